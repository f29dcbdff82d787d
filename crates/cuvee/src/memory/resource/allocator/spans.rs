//! Free ranges of addresses, which merge with their neighbours and are found by best fit.

use crate::stream::Point;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// The owner of a span that no work uses, and the id that a request without a stream goes by.
const NO_TIMELINE: u64 = 0;

/// A span's owner, length and address.
type SizeKey = (u64, u64, u64);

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

    /// Whether it can be one with a neighbour that `timeline` may use.
    fn may_join(&self, neighbour: &Self, timeline: u64) -> bool {
        self.segment == neighbour.segment && [NO_TIMELINE, timeline].contains(&self.owner())
    }

    fn absorb(&mut self, Self { range, busy_until, .. }: Self) {
        self.range = range.start.min(self.range.start)..range.end.max(self.range.end);
        let both = busy_until.into_iter().chain(self.busy_until.take());
        self.busy_until = both.max_by_key(|point| point.position);
    }

    fn key(&self) -> SizeKey {
        (self.owner(), self.len(), self.range.start)
    }
}

/// A timeline is only ever given spans that are idle or its own, so it waits for no other.
#[derive(Default)]
pub(super) struct Spans {
    /// A cut from the front leaves a span's end as it is, and so does a merge with one before it.
    by_end: BTreeMap<u64, Span>,
    by_size: BTreeSet<SizeKey>,
}

impl Spans {
    pub fn iter(&self) -> impl Iterator<Item = &Span> {
        self.by_end.values()
    }

    /// Adds a span that is idle or busy on `timeline`, and merges it with neighbours that are too.
    pub fn merge(&mut self, mut span: Span, timeline: u64) {
        if let Entry::Occupied(before) = self.by_end.entry(span.range.start)
            && before.get().may_join(&span, timeline)
        {
            self.by_size.remove(&before.get().key());
            span.absorb(before.remove());
        }
        let after = self.by_end.range_mut(span.range.end..).next().map(|(_, after)| after);
        match after.filter(|it| it.range.start == span.range.end && it.may_join(&span, timeline)) {
            Some(after) => Self::change(&mut self.by_size, after, |after| after.absorb(span)),
            None => self.insert(span),
        }
    }

    /// The spans that `timeline` may use, and that end where `span` starts or start where it ends.
    pub fn neighbours(&self, span: &Span, timeline: u64) -> [Option<&Span>; 2] {
        let after = self.overlapping(span.range.end..span.range.end + 1).next();
        [self.by_end.get(&span.range.start), after]
            .map(|neighbour| neighbour.filter(|it| it.may_join(span, timeline)))
    }

    /// The length and address of the shortest span of at least `bytes` that `timeline` may use.
    pub fn best_fit(&self, bytes: u64, timeline: u64) -> Option<(u64, u64)> {
        let shortest_of = |wanted| {
            let &(owner, len, start) = self.by_size.range((wanted, bytes, 0)..).next()?;
            (owner == wanted).then_some((len, start))
        };
        [NO_TIMELINE, timeline].into_iter().filter_map(shortest_of).min()
    }

    /// Takes the first `bytes` of a span that [`best_fit`](Self::best_fit) has found.
    pub fn cut_front(&mut self, (len, start): (u64, u64), bytes: u64) -> Span {
        if len == bytes {
            return self.remove(start + len);
        }
        let span = self.by_end.get_mut(&(start + len)).expect("the caller found it");
        Self::change(&mut self.by_size, span, |span| span.range.start += bytes);
        Span { range: start..start + bytes, ..span.clone() }
    }

    /// The spans that have bytes in `range`.
    pub fn overlapping(&self, range: Range<u64>) -> impl Iterator<Item = &Span> {
        let above = self.by_end.range(range.start + 1..).map(|(_, span)| span);
        above.take_while(move |span| span.range.start < range.end)
    }

    /// Takes out all of `range`, and returns the work that may still use it.
    pub fn cut(&mut self, range: Range<u64>) -> Vec<Point> {
        let mut busy_until = Vec::new();
        loop {
            let first = self.overlapping(range.clone()).next().map(|span| span.range.end);
            let Some(span) = first.map(|end| self.remove(end)) else { return busy_until };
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
            .map(|&(_, len, start)| start + len)
            .filter(|end| self.by_end[end].busy_until.iter().all(&mut has_finished))
            .collect();
        for end in finished {
            let span = self.remove(end);
            self.merge(Span::idle(span.range, span.segment), timeline);
        }
    }

    /// Changes a span's start or its owner, and its place among the sizes with them.
    fn change(by_size: &mut BTreeSet<SizeKey>, span: &mut Span, change: impl FnOnce(&mut Span)) {
        by_size.remove(&span.key());
        change(span);
        span.busy_until.take_if(|point| point.is_reached());
        by_size.insert(span.key());
    }

    fn insert(&mut self, mut span: Span) {
        span.busy_until.take_if(|point| point.is_reached());
        self.by_size.insert(span.key());
        self.by_end.insert(span.range.end, span);
    }

    fn remove(&mut self, end: u64) -> Span {
        let span = self.by_end.remove(&end).expect("the caller found it");
        self.by_size.remove(&span.key());
        span
    }
}
