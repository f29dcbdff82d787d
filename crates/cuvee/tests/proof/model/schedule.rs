//! Runs a program on its threads.
//!
//! A step starts once the earlier steps that conflict with it have returned, which is all that the
//! borrow checker would see to. Their work may still be queued. Other steps overlap freely.

use super::machine::Machine;
use super::program::*;
use super::rig::Rig;
use cuvee::Error;
use std::sync::{Condvar, Mutex};

#[derive(Clone, Copy, PartialEq)]
enum Object {
    /// A capture needs only this, and a replay only the contents.
    Handle(Id),
    Contents(Id),
    Graph(Id),
    Symbols,
}

/// An object, and whether it is changed.
type Touch = (Object, bool);

fn buffer(id: Id, changes: bool) -> Vec<Touch> {
    vec![(Object::Handle(id), changes), (Object::Contents(id), changes)]
}

fn graph(id: Option<Id>) -> Vec<Touch> {
    id.map(|id| (Object::Graph(id), true)).into_iter().collect()
}

impl Work {
    fn touches(&self) -> Vec<Touch> {
        match self {
            Self::Allocate(id, ..) => buffer(*id, true),
            Self::Drop(id) => vec![(Object::Handle(*id), true)],
            Self::Write(_, to, _) => buffer(to.buffer, true),
            Self::Transfer(_, from, to) => {
                [buffer(from.buffer, false), buffer(to.buffer, true)].concat()
            }
            Self::Repeat(_, body) => body.iter().flat_map(|(_, work)| work.touches()).collect(),
            Self::SetBias(_) => vec![(Object::Symbols, true)],
            Self::AddBias => [buffer(BIASED, true), vec![(Object::Symbols, true)]].concat(),
        }
    }
}

impl Step {
    fn touches(&self) -> Vec<Touch> {
        let of_body = |body: &Body, handles: bool| -> Vec<_> {
            let all = body.iter().flat_map(|(_, work)| work.touches());
            all.filter(|(object, _)| matches!(object, Object::Handle(_)) == handles).collect()
        };
        match *self {
            Self::Queue(_, ref work) => work.touches(),
            Self::Look(_, _, ref span) => buffer(span.buffer, false),
            Self::LookAtSymbols(_) => vec![(Object::Symbols, false)],
            Self::HostRead(ref span, owner) => [buffer(span.buffer, false), graph(owner)].concat(),
            Self::HostWrite(ref span, owner, _) => {
                [buffer(span.buffer, true), graph(owner)].concat()
            }
            Self::AddInPieces(_, ref span, _) | Self::AddByEdit(_, ref span, _) => {
                buffer(span.buffer, true)
            }
            Self::Capture { graph: id, adopts, ref body, .. } => {
                let adopted = adopts.map_or(vec![], |id| buffer(id, true));
                [graph(Some(id)), adopted, of_body(body, true)].concat()
            }
            Self::Replay(_, id, ref body, _) => [graph(Some(id)), of_body(body, false)].concat(),
            Self::DropGraph(id) | Self::ForgetGraph(id) => graph(Some(id)),
            Self::Forget(id) | Self::DropInHostClosure(_, id) => Work::Drop(id).touches(),
            _ => vec![],
        }
    }
}

fn conflict(first: &[Touch], second: &[Touch]) -> bool {
    first.iter().any(|(a, changes)| second.iter().any(|(b, too)| a == b && (*changes || *too)))
}

struct Progress {
    done: Vec<bool>,
    failures: Vec<(usize, Error)>,
}

impl Program {
    /// Runs until a step fails, and checks all that no failed step was to write. A wrong value
    /// panics, and leaves other threads waiting.
    pub fn run(&self, rig: &Rig) -> Vec<Error> {
        let machine = match Machine::new(rig, self) {
            Ok(machine) => machine,
            Err(error) => return vec![error],
        };
        let touches: Vec<_> = self.steps.iter().map(|(_, step)| step.touches()).collect();
        let progress = Mutex::new(Progress { done: vec![false; touches.len()], failures: vec![] });
        let advanced = Condvar::new();
        let run_thread = |thread: usize| {
            for (index, (_, step)) in self.steps.iter().enumerate().filter(|it| it.1.0 == thread) {
                let after: Vec<_> =
                    (0..index).filter(|&old| conflict(&touches[old], &touches[index])).collect();
                let must_wait = |now: &mut Progress| {
                    now.failures.is_empty() && after.iter().any(|&old| !now.done[old])
                };
                let now = advanced.wait_while(progress.lock().unwrap(), must_wait).unwrap();
                if !now.failures.is_empty() {
                    return;
                }
                drop(now);
                let outcome = machine.step(step);
                let mut now = progress.lock().unwrap();
                now.done[index] = true;
                now.failures.extend(outcome.err().map(|error| (index, error)));
                advanced.notify_all();
            }
        };
        std::thread::scope(|scope| {
            for thread in 1..=self.steps.iter().map(|(thread, _)| *thread).max().unwrap() {
                scope.spawn(move || run_thread(thread));
            }
            run_thread(0);
        });

        let (failed, mut errors): (Vec<_>, Vec<_>) =
            progress.into_inner().unwrap().failures.into_iter().unzip();
        let is_spoiled =
            |id| failed.iter().any(|&step| touches[step].contains(&(Object::Contents(id), true)));
        errors.extend(machine.check_the_rest(is_spoiled).err());
        if errors.is_empty() {
            errors.extend(machine.step(&Step::LookAtSymbols(0)).err());
        }
        errors
    }
}
