//! Makes a valid program from a seed.

use super::program::*;
use fastrand::Rng;
use std::ops::Range;

/// The CPU device interprets kernels, so only copies touch more elements than this.
const KERNEL_LEN: usize = 2500;
const WORDS_IN_A_MIB: usize = 1 << 18;

#[derive(Clone)]
struct Buffer {
    id: Id,
    len: usize,
    source: Source,
    adopted_by: Option<Id>,
    is_from_a_capture: bool,
}

struct Graph {
    id: Id,
    shares_scratch: bool,
    has_adopted: bool,
    body: Body,
    /// What its capture made, until the first replay has written that.
    outputs: Vec<Buffer>,
}

struct Generator {
    rng: Rng,
    /// Few, so that the caches reuse blocks.
    lens: [usize; 3],
    buffers: Vec<Buffer>,
    graphs: Vec<Graph>,
    program: Program,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (threads, steps) = (rng.usize(1..=4), rng.usize(10..70));
        let lens = [(); 3].map(|()| len(&mut rng));
        let first = Step::Queue(0, Work::Allocate(BIASED, Source::Cache, 40, 0));
        let program = Self { seed, steps: vec![(0, first)], buffers: 1, graphs: 0 };
        let biased = Buffer {
            id: BIASED,
            len: 40,
            source: Source::Cache,
            adopted_by: None,
            is_from_a_capture: false,
        };
        let mut generator = Generator { rng, lens, buffers: vec![biased], graphs: vec![], program };
        while generator.program.steps.len() < steps {
            let thread = generator.rng.usize(..threads);
            let steps = match generator.rng.u32(..300) {
                0 => generator.run_ahead(),
                _ => Vec::from_iter(generator.step()),
            };
            generator.program.steps.extend(steps.into_iter().map(|step| (thread, step)));
        }
        generator.program
    }
}

/// Every size class of copies, with the slow ones rare.
fn len(rng: &mut Rng) -> usize {
    let mib = |from: usize, to: usize| from * WORDS_IN_A_MIB..to * WORDS_IN_A_MIB;
    let class = match rng.u32(..6000) {
        0 => mib(64, 70),
        1..5 => mib(4, 18),
        5..30 => mib(1, 2),
        30..200 => WORDS_IN_A_MIB / 4 - 2..WORDS_IN_A_MIB / 2,
        200..600 => 0..4,
        600..1800 => 500..5000,
        _ => 4..300,
    };
    rng.usize(class)
}

impl Generator {
    fn pick<T>(&mut self, from: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
        self.rng.choice(from).unwrap()
    }

    fn buffer(&mut self, wanted: impl Fn(&Buffer) -> bool) -> Option<Buffer> {
        self.rng.choice(self.buffers.iter().filter(|it| wanted(it)).collect::<Vec<_>>()).cloned()
    }

    fn remove(&mut self, wanted: impl Fn(&Buffer) -> bool) -> Option<Id> {
        let id = self.buffer(|it| it.id != BIASED && wanted(it))?.id;
        self.buffers.retain(|it| it.id != id);
        Some(id)
    }

    fn place(&mut self, buffer: Id, within: Range<usize>, len: usize) -> Span {
        let last = within.end - len;
        let anywhere = self.rng.usize(within.start..=last);
        let start = self.pick([within.start, last, anywhere]);
        Span { buffer, range: start..start + len }
    }

    fn part_of(&mut self, most: usize) -> usize {
        let any = self.rng.usize(..=most);
        self.pick([most, most / 2, any])
    }

    fn span(&mut self, buffer: &Buffer, most: usize) -> Span {
        let len = self.part_of(buffer.len.min(most));
        self.place(buffer.id, 0..buffer.len, len)
    }

    fn allocate(&mut self, on_device: bool) -> Work {
        use Source::*;
        let source = match self.rng.u32(..if on_device { 6 } else { 10 }) {
            0..3 => Cache,
            3..6 => self.pick([
                CacheForAnyStream,
                SmallCache,
                Pool,
                DefaultPool,
                Plain,
                Adaptors,
                Imported,
            ]),
            6..9 => self.pick([Pinned, PinnedForStream, CachedManaged]),
            _ => self.pick([UncachedPinned, Registered, Managed]),
        };
        let (id, len) = (self.program.buffers, self.pick(self.lens));
        self.program.buffers += 1;
        self.buffers.push(Buffer {
            id,
            len,
            source,
            adopted_by: None,
            is_from_a_capture: on_device,
        });
        Work::Allocate(id, source, len, self.rng.u32(..100))
    }

    fn transfer(&mut self, from: &Buffer, to: &Buffer) -> Work {
        use Transfer::*;
        let how = self.pick([
            Copy,
            Copy,
            Copy,
            CopyByKernel,
            CopyThroughArray,
            Rectangle,
            Ranges,
            Mix,
            Scan,
            AddSum,
        ]);
        let mut sides = [0..from.len, 0..to.len];
        if from.id == to.id {
            sides = [0..to.len / 2, to.len / 2..to.len];
            self.rng.shuffle(&mut sides);
        }
        let most = if matches!(how, Copy) { usize::MAX } else { KERNEL_LEN };
        let len = self.part_of(most.min(sides[0].len()).min(sides[1].len()));
        let [read, written] = sides;
        Work::Transfer(how, self.place(from.id, read, len), self.place(to.id, written, len))
    }

    fn work(&mut self, capture: Option<Id>) -> Option<Work> {
        use Write::*;
        let usable =
            |it: &Buffer| capture.is_none() || it.source.is_on_device() || it.adopted_by == capture;
        let (from, to) = (self.buffer(usable)?, self.buffer(usable)?);
        Some(match self.rng.u32(..20) {
            0..5 if self.buffers.len() < 6 => self.allocate(capture.is_some()),
            0..2 | 5..7 => Work::Drop(self.remove(usable)?),
            7 => Work::SetBias(self.rng.u32(..100)),
            8 => Work::AddBias,
            9..14 => {
                let how = self.pick([
                    Upload,
                    Zero,
                    Fill,
                    Lend,
                    AddByKernel,
                    AddByAlgorithm,
                    AddByBorrower,
                    Sort,
                ]);
                let most = if matches!(how, Upload | Zero) { usize::MAX } else { KERNEL_LEN };
                Work::Write(how, self.span(&to, most), self.rng.u32(1..100))
            }
            _ => self.transfer(&from, &to),
        })
    }

    /// Less than `most` work for the capture of `graph`.
    fn body(&mut self, graph: Id, most: usize) -> Body {
        let mut body = Body::new();
        for _ in 0..self.rng.usize(..most) {
            let is_nested = most > 3 && self.rng.u32(..6) == 0;
            let work =
                if is_nested { Some(self.repeat(graph, most - 4)) } else { self.work(Some(graph)) };
            body.extend(work.map(|work| (self.rng.usize(..BRANCHES), work)));
        }
        body
    }

    fn repeat(&mut self, graph: Id, most: usize) -> Work {
        let (first_inside, mut body) = (self.program.buffers, self.body(graph, most));
        let inside = self.buffers.extract_if(.., |it| it.id >= first_inside);
        body.extend(inside.map(|buffer| (0, Work::Drop(buffer.id))));
        Work::Repeat(self.rng.u32(..4), body)
    }

    fn capture(&mut self) -> Step {
        let (graph, shares_scratch, had_adopted) =
            match self.rng.bool().then(|| self.graphs.pop()).flatten() {
                Some(updated) => (updated.id, updated.shares_scratch, updated.has_adopted),
                None => (self.program.graphs, self.rng.bool(), false),
            };
        self.program.graphs = self.program.graphs.max(graph + 1);
        let free = self.buffer(|it| it.source.is_pinned() && it.adopted_by.is_none());
        let adopts = free.map(|it| it.id).filter(|_| self.rng.bool());
        if let Some(adopted) = self.buffers.iter_mut().find(|it| Some(it.id) == adopts) {
            adopted.adopted_by = Some(graph);
        }
        let (first_output, mut body) = (self.program.buffers, self.body(graph, 10));
        let mut outputs: Vec<_> = self.buffers.extract_if(.., |it| it.id >= first_output).collect();
        // A replay of another graph in that scratch would end their validity.
        if shares_scratch {
            body.extend(outputs.drain(..).map(|output| (0, Work::Drop(output.id))));
        }
        let has_adopted = had_adopted || adopts.is_some();
        self.graphs.push(Graph {
            id: graph,
            shares_scratch,
            has_adopted,
            body: body.clone(),
            outputs,
        });
        Step::Capture { graph, shares_scratch, adopts, body }
    }

    /// One stream makes temporaries for a held one, until the cache hands it a block that is busy.
    fn run_ahead(&mut self) -> Vec<Step> {
        let (maker, user) = (self.rng.usize(..STREAMS), self.rng.usize(..STREAMS));
        let mut steps = vec![Step::Hold(user)];
        for salt in 50..62 {
            let id = self.program.buffers;
            self.program.buffers += 1;
            let [from, to] = [id, BIASED].map(|buffer| Span { buffer, range: 0..40 });
            steps.extend([
                Step::Queue(maker, Work::Allocate(id, Source::Cache, 40, salt)),
                Step::Queue(user, Work::Transfer(Transfer::Mix, from, to)),
                Step::Queue(maker, Work::Drop(id)),
            ]);
        }
        steps
    }

    fn host_access(&mut self) -> Option<Step> {
        let buffer = self.buffer(|it| !it.source.is_on_device())?;
        let (span, graph) = (self.span(&buffer, usize::MAX), buffer.adopted_by);
        if graph.is_some_and(|id| self.graphs.iter().all(|graph| graph.id != id)) {
            return None;
        }
        let (read, salt) = (Step::HostRead(span.clone(), graph), self.rng.u32(..100));
        Some(self.pick([read, Step::HostWrite(span, graph, salt)]))
    }

    fn step(&mut self) -> Option<Step> {
        use {Look::*, StreamKind::*};
        let (stream, buffer) = (self.rng.usize(..STREAMS), self.buffer(|_| true)?);
        let graph = self.rng.choice(0..self.graphs.len());
        let is_rare = self.rng.u32(..10) == 0;
        Some(match self.rng.u32(..120) {
            0..60 => Step::Queue(stream, self.work(None)?),
            60..68 => {
                let how = self.pick([
                    ToVec,
                    ToSlice,
                    Sum,
                    Filter,
                    SortFiltered,
                    AwaitLater,
                    AwaitLater,
                    Cancel,
                ]);
                let most = if matches!(how, Sum | Filter | SortFiltered) {
                    KERNEL_LEN
                } else {
                    usize::MAX
                };
                Step::Look(stream, how, self.span(&buffer, most))
            }
            68 => Step::LookAtSymbols(stream),
            69 => Step::Await,
            70..80 => self.host_access()?,
            80..82 => {
                let how = self.pick([Pieces::Threads, Pieces::SharedWrites]);
                Step::AddInPieces(how, self.span(&buffer, KERNEL_LEN), self.rng.u32(1..100))
            }
            82 if is_rare && buffer.len > 700 => {
                Step::AddInPieces(Pieces::Slivers, self.place(buffer.id, 0..buffer.len, 700), 1)
            }
            83..87 => self.capture(),
            87 if buffer.source.is_on_device() && !buffer.is_from_a_capture => {
                let span = Some(self.span(&buffer, KERNEL_LEN)).filter(|it| !it.range.is_empty());
                Step::AddByEdit(stream, span?, self.rng.u32(1..100))
            }
            87..99 => {
                let Graph { id, body, outputs, has_adopted, .. } = &mut self.graphs[graph?];
                self.buffers.append(outputs);
                let has_bodies = body.iter().any(|(_, work)| matches!(work, Work::Repeat(..)));
                let is_nested = !*has_adopted && !has_bodies && self.rng.u32(..3) == 0;
                Step::Replay(stream, *id, body.clone(), is_nested)
            }
            99..101 => Step::DropGraph(self.graphs.swap_remove(graph?).id),
            101 if is_rare => Step::ForgetGraph(self.graphs.swap_remove(graph?).id),
            102 if is_rare => Step::Forget(self.remove(|_| true)?),
            103 if is_rare => Step::Look(stream, ForgetFuture, self.span(&buffer, KERNEL_LEN)),
            104 => Step::DropInHostClosure(stream, self.remove(|_| true)?),
            105..111 => Step::Hold(stream),
            111 => Step::Synchronize(stream),
            112 => Step::WaitForEvent(stream, self.rng.usize(..STREAMS)),
            113..118 => Step::ReplaceStream(
                stream,
                self.pick([Owned, Partitioned, Urgent, Borrowed, Borrowed]),
            ),
            118 if self.rng.bool() => Step::ReplaceStream(stream, self.pick([Legacy, PerThread])),
            119 if is_rare => Step::Trim,
            _ => return None,
        })
    }
}
