//! Free ranges of addresses, which merge with their neighbours and are found by best fit.

use crate::stream::Point;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The owner of a span that no work uses, and the id that a request without a stream goes by.
const NO_TIMELINE: u64 = 0;

#[derive(Clone)]
pub(super) struct Span {
    pub range: Range<u64>,
    /// The address of the reservation or slab that it is in. Spans of two never merge.
    pub segment: u64,
    /// The work that may still use it.
    pub busy_until: Option<Point>,
}

impl Span {
    pub fn idle(range: Range<u64>, segment: u64) -> Self {
        Self { range, segment, busy_until: None }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn owner(&self) -> u64 {
        self.busy_until.as_ref().map_or(NO_TIMELINE, |point| point.timeline.id())
    }

    fn key(&self) -> (u64, u64, u64) {
        (self.owner(), self.len(), self.range.start)
    }
}

/// A timeline is only ever given spans that are idle or its own, so it waits for no other.
#[derive(Default)]
pub(super) struct Spans {
    by_address: BTreeMap<u64, Span>,
    /// Each span's owner, length and address.
    by_size: BTreeSet<(u64, u64, u64)>,
}

impl Spans {
    pub fn iter(&self) -> impl Iterator<Item = &Span> {
        self.by_address.values()
    }

    /// Adds a span that is idle or busy on `timeline`, and merges it with neighbours that are too.
    pub fn merge(&mut self, mut span: Span, timeline: u64) {
        let neighbours = self.neighbours(&span, timeline).map(|it| it.map(|it| it.range.start));
        for start in neighbours.into_iter().flatten() {
            let Span { range, busy_until, .. } = self.remove(start);
            span.range = range.start.min(span.range.start)..range.end.max(span.range.end);
            let both = busy_until.into_iter().chain(span.busy_until);
            span.busy_until = both.max_by_key(|point| point.position);
        }
        self.insert(span);
    }

    /// The spans that `timeline` may use, and that end where `span` starts or start where it ends.
    pub fn neighbours(&self, span: &Span, timeline: u64) -> [Option<&Span>; 2] {
        let before = self.by_address.range(..span.range.start).next_back().map(|(_, it)| it);
        let before = before.filter(|before| before.range.end == span.range.start);
        [before, self.by_address.get(&span.range.end)].map(|neighbour| {
            neighbour.filter(|it| {
                it.segment == span.segment && [NO_TIMELINE, timeline].contains(&it.owner())
            })
        })
    }

    /// The length and address of the shortest span of at least `bytes` that `timeline` may use.
    pub fn best_fit(&self, bytes: u64, timeline: u64) -> Option<(u64, u64)> {
        let shortest_of = |owner| {
            let fitting = (owner, bytes, 0)..=(owner, u64::MAX, u64::MAX);
            self.by_size.range(fitting).next().map(|&(_, len, start)| (len, start))
        };
        [NO_TIMELINE, timeline].into_iter().filter_map(shortest_of).min()
    }

    /// The spans that have bytes in `range`, last first.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = &Span> {
        let below = self.by_address.range(..range.end).rev().map(|(_, span)| span);
        below.take_while(move |span| span.range.end > range.start)
    }

    /// Takes out all of `range`, and returns the work that may still use it.
    pub fn cut(&mut self, range: Range<u64>) -> Vec<Point> {
        let mut busy_until = Vec::new();
        loop {
            let last = self.overlapping(range.clone()).next().map(|span| span.range.start);
            let Some(span) = last.map(|start| self.remove(start)) else { return busy_until };
            for rest in [span.range.start..range.start, range.end..span.range.end] {
                if !rest.is_empty() {
                    self.insert(Span { range: rest, ..span.clone() });
                }
            }
            busy_until.extend(span.busy_until.filter(|point| !point.is_reached()));
        }
    }

    /// Opens to `timeline` the spans of other timelines whose work has finished.
    pub fn take_over(&mut self, timeline: u64, mut has_finished: impl FnMut(&Point) -> bool) {
        let lower = self.by_size.range((NO_TIMELINE + 1, 0, 0)..(timeline.max(1), 0, 0));
        let others = lower.chain(self.by_size.range((timeline + 1, 0, 0)..));
        let finished: Vec<u64> = others
            .map(|&(_, _, start)| start)
            .filter(|start| self.by_address[start].busy_until.iter().all(&mut has_finished))
            .collect();
        for start in finished {
            let span = self.remove(start);
            self.merge(Span::idle(span.range, span.segment), timeline);
        }
    }

    fn insert(&mut self, mut span: Span) {
        span.busy_until.take_if(|point| point.is_reached());
        self.by_size.insert(span.key());
        self.by_address.insert(span.range.start, span);
    }

    fn remove(&mut self, start: u64) -> Span {
        let span = self.by_address.remove(&start).expect("the caller found it");
        self.by_size.remove(&span.key());
        span
    }
}
