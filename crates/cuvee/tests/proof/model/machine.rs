//! Runs a program's steps through cuvee, and compares what it sees with the oracle.

use super::memory::Memory;
use super::oracle::{self, Oracle, assert_same, words};
use super::program::*;
use super::{Rig, hold_briefly};
use cuvee::algorithm::prelude::*;
use cuvee::graph::{Capture, Scratch};
use cuvee::{DeviceBuffer, DeviceSlice, Graph, Result, Stream};
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, RwLock};
use std::task::{Context, Waker};

type Check = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// The schedule keeps conflicting steps apart, so the locks on buffers and graphs never block.
pub struct Machine<'a> {
    pub rig: &'a Rig,
    oracle: Mutex<Oracle>,
    streams: Mutex<Vec<Arc<Stream>>>,
    buffers: Vec<RwLock<Option<Memory>>>,
    graphs: Vec<Mutex<Option<Graph>>>,
    scratch: Scratch,
    awaited: Mutex<Vec<Check>>,
}

impl<'a> Machine<'a> {
    pub fn new(rig: &'a Rig, program: &Program) -> Result<Self> {
        let streams: Vec<_> =
            (0..STREAMS).map(|_| rig.device.new_stream()).collect::<Result<_>>()?;
        rig.bias.write(&streams[1], 0)?;
        rig.counter.write(&streams[2], 0)?;
        Ok(Self {
            rig,
            oracle: Mutex::default(),
            streams: Mutex::new(streams),
            buffers: (0..program.buffers).map(|_| RwLock::default()).collect(),
            graphs: (0..program.graphs).map(|_| Mutex::default()).collect(),
            scratch: Scratch::new(),
            awaited: Mutex::default(),
        })
    }

    fn oracle(&self) -> MutexGuard<'_, Oracle> {
        self.oracle.lock().unwrap()
    }

    fn graph(&self, id: Id) -> MutexGuard<'_, Option<Graph>> {
        self.graphs[id].lock().unwrap()
    }

    pub fn stream(&self, index: usize) -> Arc<Stream> {
        self.streams.lock().unwrap()[index].clone()
    }

    /// The graphs are for the whole device.
    fn stream_for_graphs(&self, index: usize) -> Result<Arc<Stream>> {
        let stream = Some(self.stream(index)).filter(|it| it.partition().is_none());
        stream.map_or_else(|| self.rig.device.new_stream(), Ok)
    }

    pub fn put(&self, id: Id, memory: Memory) {
        *self.buffers[id].try_write().unwrap() = Some(memory);
    }

    pub fn take(&self, id: Id) -> Option<Memory> {
        self.buffers[id].try_write().unwrap().take()
    }

    fn with<R>(&self, id: Id, body: impl FnOnce(&Memory) -> R) -> R {
        body(self.buffers[id].try_read().unwrap().as_ref().unwrap())
    }

    pub fn with_mut<R>(&self, id: Id, body: impl FnOnce(&mut Memory) -> R) -> R {
        body(self.buffers[id].try_write().unwrap().as_mut().unwrap())
    }

    pub fn reading<R>(&self, span: &Span, body: impl FnOnce(&DeviceSlice<u32>) -> R) -> R {
        self.with(span.buffer, |memory| body(&memory.on_device()[span.range.clone()]))
    }

    pub fn writing<R>(&self, span: &Span, body: impl FnOnce(&mut DeviceSlice<u32>) -> R) -> R {
        self.with_mut(span.buffer, |memory| body(&mut memory.on_device_mut()[span.range.clone()]))
    }

    pub fn step(&self, step: &Step) -> Result<()> {
        match *step {
            Step::Queue(stream, ref work) => {
                self.queue(&self.stream(stream), work)?;
                self.oracle().apply(work);
            }
            Step::Look(stream, how, ref span) => self.look(&self.stream(stream), how, span)?,
            Step::LookAtSymbols(stream) => self.look_at_symbols(&self.stream(stream))?,
            Step::Await => self.await_all()?,
            Step::HostRead(ref span, graph) => self.with(span.buffer, |memory| {
                let graph = graph.map(|id| self.graph(id));
                let graph = graph.as_ref().and_then(|graph| graph.as_ref());
                let found = memory.on_host(span.range.clone(), graph);
                found.map(|found| assert_same(step, found, self.oracle().at(span)))
            })?,
            Step::HostWrite(ref span, graph, salt) => self.with_mut(span.buffer, |memory| {
                let (graph, new) = (graph.map(|id| self.graph(id)), words(span.range.len(), salt));
                let graph = graph.as_ref().and_then(|graph| graph.as_ref());
                memory.on_host_mut(span.range.clone(), graph).map(|elements| {
                    elements.copy_from_slice(&new);
                    self.oracle().at(span).copy_from_slice(&new);
                })
            })?,
            Step::AddInPieces(how, ref span, amount) => {
                self.writing(span, |all| self.add_in_pieces(how, all, amount))?;
                oracle::add(self.oracle().at(span), amount);
            }
            Step::Capture { graph, shares_scratch, adopts, ref body } => {
                let scratch = if shares_scratch { self.scratch.clone() } else { Scratch::new() };
                let record = |capture: &Capture| self.record(capture, adopts, body);
                match &mut *self.graph(graph) {
                    Some(graph) => graph.update(record)?,
                    none => *none = Some(Graph::capture_in(&self.rig.device, &scratch, record)?.0),
                }
            }
            Step::Replay(stream, graph, ref body, is_nested) => {
                let (stream, mut graph) = (self.stream_for_graphs(stream)?, self.graph(graph));
                let mut replay = |on: &Stream| graph.as_mut().unwrap().replay(on);
                match is_nested {
                    true => Graph::capture(&self.rig.device, |it| replay(it))?.0.replay(&stream)?,
                    false => replay(&stream)?,
                }
                body.iter().for_each(|(_, work)| self.oracle().apply(work));
            }
            Step::AddByEdit(stream, ref span, amount) => {
                let stream = self.stream_for_graphs(stream)?;
                let add = |on: &Stream, to: &mut _, by| self.write(on, Write::AddByKernel, to, by);
                let mut first = DeviceBuffer::zeroed(&stream, 1)?;
                let (mut graph, launch) = Graph::capture(&self.rig.device, |capture| {
                    capture.editable(|on| add(on, &mut first, 1))
                })?;
                graph.replay(&stream)?;
                self.writing(span, |to| graph.edit(launch, |on| add(on, to, amount)))?;
                graph.replay(&stream)?;
                oracle::add(self.oracle().at(span), amount);
            }
            Step::DropGraph(id) => drop(self.graph(id).take()),
            Step::ForgetGraph(id) => std::mem::forget(self.graph(id).take()),
            Step::Forget(id) => std::mem::forget(self.take(id)),
            Step::DropInHostClosure(stream, id) => {
                let memory = self.take(id);
                self.stream(stream).enqueue_host(move || drop(memory))?;
            }
            Step::Hold(stream) => hold_briefly(&self.stream(stream))?,
            Step::Synchronize(stream) => self.stream(stream).synchronize()?,
            Step::WaitForEvent(stream, other) => {
                self.stream(stream).wait_event(&self.stream(other).record_event()?)?;
            }
            Step::ReplaceStream(index, kind) => {
                let new = kind.on(&self.rig.device)?;
                let _old = std::mem::replace(&mut self.streams.lock().unwrap()[index], new);
            }
            Step::Trim => self.rig.device.trim()?,
        }
        Ok(())
    }

    fn record(&self, capture: &Capture, adopts: Option<Id>, body: &Body) -> Result<()> {
        if let Some(id) = adopts {
            let Some(Memory::Pinned(buffer)) = self.take(id) else { unreachable!() };
            self.put(id, Memory::Adopted(capture.adopt(buffer)));
        }
        let others: Vec<_> = (1..BRANCHES).map(|_| capture.new_stream()).collect::<Result<_>>()?;
        let branch = |index: usize| others.get(index).map_or(&**capture, |other| other);
        body.iter().try_for_each(|(index, work)| match *work {
            Work::Repeat(rounds, ref body) => self.repeat(capture, branch(*index), rounds, body),
            _ => self.queue(branch(*index), work),
        })
    }

    fn repeat(&self, capture: &Capture, branch: &Stream, rounds: u32, body: &Body) -> Result<()> {
        let mut left = DeviceBuffer::from_slice(branch, &[rounds])?;
        if rounds < 2 {
            return capture.if_true(left, |inner| self.record(inner, None, body));
        }
        capture.while_true(true, |inner| {
            self.record(inner, None, body)?;
            left.update(inner, |left| left - 1).map(|()| left)
        })
    }

    fn look(&self, stream: &Stream, how: Look, span: &Span) -> Result<()> {
        let (mut expected, what) = (self.oracle().at(span).to_vec(), (how, span.clone()));
        self.reading(span, |slice| {
            let found = match how {
                Look::ToVec => slice.to_vec(stream)?,
                Look::ToSlice => {
                    let mut found = vec![0; slice.len()];
                    slice.copy_to_slice(stream, &mut found).map(|()| found)?
                }
                Look::Sum => {
                    expected = vec![oracle::sum(&expected)];
                    vec![slice.iter().sum(stream)?]
                }
                Look::Filter => {
                    expected.retain(|word| word & 1 == 1);
                    slice.iter().filter(|word| (word & 1).eq(1)).collect(stream)?.to_vec(stream)?
                }
                Look::SortFiltered => {
                    expected.retain(|word| word & 1 == 1);
                    expected.sort_unstable();
                    let odd = slice.iter().filter(|word| (word & 1).eq(1));
                    let mut kept = odd.collect(stream.deferred())?;
                    kept.sort(stream.deferred())?;
                    kept.to_vec(stream)?
                }
                Look::AwaitLater | Look::Cancel | Look::ForgetFuture => {
                    let found = slice.to_vec_async(stream);
                    let check =
                        async move { found.await.map(|it| assert_same(&what, &it, &expected)) };
                    return self.keep_or_abandon(how, Box::pin(check));
                }
            };
            assert_same(&what, &found, &expected);
            Ok(())
        })
    }

    fn keep_or_abandon(&self, how: Look, mut check: Check) -> Result<()> {
        match (check.as_mut().poll(&mut Context::from_waker(Waker::noop())), how) {
            (std::task::Poll::Ready(outcome), _) => outcome?,
            (_, Look::AwaitLater) => self.awaited.lock().unwrap().push(check),
            (_, Look::ForgetFuture) => std::mem::forget(check),
            _ => drop(check),
        }
        Ok(())
    }

    fn look_at_symbols(&self, stream: &Stream) -> Result<()> {
        let found = [self.rig.bias.read(stream)?, self.rig.counter.read(stream)?];
        let Oracle { bias, counter, .. } = *self.oracle();
        assert_same(&"bias and counter", &found, &[bias, counter]);
        Ok(())
    }

    fn await_all(&self) -> Result<()> {
        let checks = std::mem::take(&mut *self.awaited.lock().unwrap());
        checks.into_iter().try_for_each(pollster::block_on)
    }

    /// Checks each buffer that is left, and each future.
    pub fn check_the_rest(&self, is_spoiled: impl Fn(Id) -> bool) -> Result<()> {
        let lens: Vec<_> = self.oracle().buffers.iter().map(|(&id, all)| (id, all.len())).collect();
        for (buffer, len) in lens.into_iter().filter(|(id, _)| !is_spoiled(*id)) {
            if self.buffers[buffer].try_read().unwrap().is_some() {
                let stream = self.stream(buffer % STREAMS);
                self.look(&stream, Look::ToVec, &Span { buffer, range: 0..len })?;
            }
        }
        self.await_all()
    }
}
