//! An allocation's history, against an oracle that keeps every use of every byte.
//!
//! `CUVEE_HISTORY_CASES` says how many seeds to try.

use crate::mock::{Gpu, Memory, Mock, STREAMS, submit};
use crate::ordering::{Kind, Marking, Timeline, WHOLE};
use crate::setting;
use fastrand::Rng;
use std::ops::Range;
use std::sync::Arc;

const KINDS: [Kind; 3] = [Kind::Read, Kind::Write, Kind::SharedWrite];

struct Case<const ATTEMPTS: u32> {
    rng: Rng,
    gpu: Arc<Gpu>,
    streams: [Arc<Timeline<Mock<ATTEMPTS>>>; STREAMS],
    memory: Memory<ATTEMPTS>,
    bytes: usize,
}

fn for_each_case<const ATTEMPTS: u32>(share: u64, bytes: usize, test: fn(Case<ATTEMPTS>)) {
    for seed in 0..setting("CUVEE_HISTORY_CASES", 200) / share {
        println!("seed {seed}");
        let gpu = Arc::new(Gpu::default());
        let marking = |index| if index == 0 { Marking::Always } else { Marking::OnDemand };
        let streams = std::array::from_fn(|index| gpu.timeline(index, marking(index)));
        test(Case { rng: Rng::with_seed(seed), gpu, streams, memory: Memory::new(bytes), bytes });
    }
}

impl<const ATTEMPTS: u32> Case<ATTEMPTS> {
    fn pick(&mut self, longest: usize) -> (usize, Range<usize>, Kind) {
        let start = self.rng.usize(..self.bytes);
        let range = start..self.bytes.min(start + self.rng.usize(1..=longest));
        let range = if longest >= self.bytes && self.rng.u8(..4) == 0 { WHOLE } else { range };
        (self.rng.usize(..STREAMS), range, self.rng.choice(KINDS).unwrap())
    }

    fn submit(&self, (stream, range, kind): (usize, Range<usize>, Kind)) -> cuvee::Result<u64> {
        submit(&self.streams[stream], &[(&self.memory, range, kind)])
    }

    fn touch_on_host(&self, range: &Range<usize>, kind: Kind) {
        let tracker = &self.memory.tracker;
        if tracker.is_settled_for(kind) || tracker.settle(range, kind).is_ok() {
            self.memory.assert_follows(self.gpu.state().finished, range, kind);
        }
    }
}

fn with_failures_and_host_access<const ATTEMPTS: u32>(mut case: Case<ATTEMPTS>) {
    for _ in 0..300 {
        let (first, second) = (case.pick(case.bytes), case.pick(4));
        match case.rng.u8(..20) {
            0 => case.touch_on_host(&first.1, first.2),
            1 => drop(case.streams[first.0].drain()),
            2 => case.gpu.state().calls_left = Some(case.rng.usize(..5)),
            3..10 => {
                let uses = [(&case.memory, first.1, first.2), (&case.memory, second.1, second.2)];
                drop(submit(&case.streams[first.0], &uses));
            }
            _ => drop(case.submit(first)),
        }
    }
}

#[test]
fn every_use_follows_every_earlier_conflict_even_when_calls_fail() {
    for_each_case(1, 16, with_failures_and_host_access::<3>);
    for_each_case(1, 16, with_failures_and_host_access::<0>);
}

#[test]
fn a_use_waits_only_if_it_has_a_conflict_that_its_stream_has_not_waited_for() {
    for_each_case::<3>(1, 32, |mut case| {
        for _ in 0..100 {
            let (stream, range, kind) = case.pick(3);
            let (needed, waits) = (case.memory.conflicts(&range, kind), case.gpu.state().waits);
            case.submit((stream, range.clone(), kind)).unwrap();
            let others = (0..STREAMS).filter(|&other| other != stream && needed[other] > 0).count();
            assert!(case.gpu.state().waits - waits <= others);

            let waits = case.gpu.state().waits;
            case.submit((stream, range, kind)).unwrap();
            assert_eq!(case.gpu.state().waits, waits, "a repeated use waits again");
        }
    });
}

#[test]
fn merging_ranges_keeps_every_conflict_and_bounds_the_history() {
    for_each_case::<3>(20, 3000, |mut case| {
        let mut used = Vec::new();
        for _ in 0..2500 {
            let next = case.pick(3);
            case.submit(next.clone()).unwrap();
            used.push(next);
        }
        let footprint = case.memory.tracker.footprint();
        for kind in KINDS {
            assert!(footprint.iter().filter(|(_, listed)| *listed == kind).count() <= 256);
        }
        for (_, range, kind) in used {
            let covers = |byte, (listed, as_kind): &(Range<usize>, Kind)| {
                listed.contains(&byte) && [kind, Kind::Write].contains(as_kind)
            };
            assert!(range.into_iter().all(|byte| footprint.iter().any(|it| covers(byte, it))));
        }
        (0..case.bytes).for_each(|byte| case.touch_on_host(&(byte..byte + 1), Kind::Write));
    });
}
