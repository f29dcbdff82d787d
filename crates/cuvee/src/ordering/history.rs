//! Which stream positions use which bytes of an allocation.

use super::{Backend, Point, Timeline};
use smallvec::{SmallVec, smallvec};
use std::{ops::Range, sync::Arc};

/// Every byte of any allocation.
pub(crate) const WHOLE: Range<usize> = 0..usize::MAX;

/// Past this many ranges, neighbours merge: a use may then wait for more than it has to.
const MAX_SEGMENTS: usize = 192;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Read,
    Write,
    /// A write that is ordered against reads and writes, but not against others of its kind.
    SharedWrite,
}

impl Kind {
    #[inline]
    pub fn conflicts_with(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

/// The allocation cut into segments, sorted, the first at 0 and the last without an end.
pub(super) struct History<B: Backend> {
    segments: SmallVec<[Segment<B>; 2]>,
}

struct Segment<B: Backend> {
    start: usize,
    /// The latest use of each kind on each timeline, sorted by those, as weights have many readers.
    uses: SmallVec<[(Kind, Point<B>); 2]>,
}

impl<B: Backend> Default for History<B> {
    fn default() -> Self {
        Self { segments: smallvec![Segment { start: 0, uses: SmallVec::new() }] }
    }
}

impl<B: Backend> History<B> {
    /// The uses, not known to have finished, that must come before one of `kind` on `range`.
    #[inline]
    pub fn conflicts(&self, range: &Range<usize>, kind: Kind) -> impl Iterator<Item = &Point<B>> {
        let end = range.end;
        self.segments[self.index_of(range.start)..]
            .iter()
            .take_while(move |segment| segment.start < end)
            .flat_map(|segment| &segment.uses)
            .filter(move |(earlier, point)| earlier.conflicts_with(kind) && !point.is_reached())
            .map(|(_, point)| point)
    }

    /// Whether every use that may be unfinished is on the timeline with this id.
    #[inline]
    pub fn is_confined_to(&self, id: u64) -> bool {
        let is_harmless =
            |(_, point): &(_, Point<B>)| point.timeline.id() == id || point.is_reached();
        self.segments.iter().all(|segment| segment.uses.iter().all(is_harmless))
    }

    /// The common case: moves the timeline's use of this kind and this range forward,
    /// if it has one and `is_waited_for` holds for every conflict. Says whether it did.
    ///
    /// A wider use moves too if no event follows it yet, since a wait for it would then cover this
    /// position anyway.
    #[inline(always)]
    pub fn try_renew(
        &mut self,
        range: &Range<usize>,
        kind: Kind,
        on: &Timeline<B>,
        position: u64,
        is_waited_for: impl Fn(&Point<B>) -> bool,
    ) -> bool {
        let index = self.index_of(range.start);
        let [segment, later @ ..] = &mut self.segments[index..] else { return false };
        let end = later.first().map_or(usize::MAX, |next| next.start);
        if range.end > end {
            return false;
        }
        let is_exact = *range == (segment.start..end);
        let Ok(own) = segment.find(kind, on) else { return false };
        let conflicts = |(earlier, _): &&(Kind, Point<B>)| earlier.conflicts_with(kind);
        // The uses of its own kind lie around it, so any that conflict are at the ends.
        let (before, after) = (segment.uses[..own].iter(), segment.uses[own + 1..].iter().rev());
        let is_behind = |(_, point): &(Kind, Point<B>)| {
            point.is_on(on) || point.is_reached() || is_waited_for(point)
        };
        // Chaining the two would cost a launch a tenth of its instructions.
        let renews = before.take_while(conflicts).all(is_behind)
            && after.take_while(conflicts).all(is_behind)
            && (is_exact || on.is_unmarked(segment.uses[own].1.position));
        if renews {
            segment.uses[own].1.position = position;
        }
        renews
    }

    /// Notes a use that has been ordered after all its conflicts.
    pub fn note(&mut self, range: &Range<usize>, kind: Kind, on: &Arc<Timeline<B>>, position: u64) {
        self.change(range, |segment| segment.note(kind, on, position));
    }

    /// Notes a use that has yet to be ordered after its conflicts, and so stands for none of them.
    pub fn note_unordered(
        &mut self,
        range: &Range<usize>,
        kind: Kind,
        on: &Arc<Timeline<B>>,
        position: u64,
    ) {
        self.change(range, |segment| segment.absorb(kind, on.at(position)));
    }

    #[inline]
    fn change(&mut self, range: &Range<usize>, change: impl FnMut(&mut Segment<B>)) {
        let (first, last) = (self.split_at(range.start), self.split_at(range.end));
        self.segments[first..last].iter_mut().for_each(change);
        if last - first > 1 {
            self.segments.dedup_by(|next, segment| segment.has_same_uses(next));
        }
        if self.segments.len() > MAX_SEGMENTS {
            self.coarsen();
        }
    }

    /// Every range in use, once for each kind of use.
    pub fn footprint(&self) -> SmallVec<[(Range<usize>, Kind); 2]> {
        let mut footprint = SmallVec::<[(Range<usize>, Kind); 2]>::new();
        for kind in [Kind::Read, Kind::SharedWrite, Kind::Write] {
            for (index, segment) in self.segments.iter().enumerate() {
                let has = |wanted| segment.uses.iter().any(|(kind, _)| *kind == wanted);
                if !has(kind) || (kind != Kind::Write && has(Kind::Write)) {
                    continue;
                }
                let end = self.segments.get(index + 1).map_or(usize::MAX, |next| next.start);
                match footprint.last_mut() {
                    Some((range, last)) if *last == kind && range.end == segment.start => {
                        range.end = end;
                    }
                    _ => footprint.push((segment.start..end, kind)),
                }
            }
        }
        footprint
    }

    #[inline]
    fn index_of(&self, byte: usize) -> usize {
        match byte {
            0 => 0,
            _ => self.segments.partition_point(|segment| segment.start <= byte) - 1,
        }
    }

    /// The index of the segment that starts at `byte`, which is made if there is none.
    #[inline]
    fn split_at(&mut self, byte: usize) -> usize {
        if byte == usize::MAX {
            return self.segments.len();
        }
        let index = self.index_of(byte);
        if self.segments[index].start == byte {
            return index;
        }
        let uses = self.segments[index].uses.clone();
        self.segments.insert(index + 1, Segment { start: byte, uses });
        index + 1
    }

    /// Frees a quarter of the segments, in the way that costs the least precision.
    #[cold]
    fn coarsen(&mut self) {
        for segment in &mut self.segments {
            segment.uses.retain(|(_, point)| !point.is_reached());
        }
        self.segments.dedup_by(|next, segment| segment.has_same_uses(next));
        self.merge_pairs(|a, b| a.has_users_of(b) && b.has_users_of(a));
        self.merge_pairs(|a, b| a.has_users_of(b) || b.has_users_of(a));
        self.merge_pairs(|_, _| true);
    }

    fn merge_pairs(&mut self, may_merge: impl Fn(&Segment<B>, &Segment<B>) -> bool) {
        if self.segments.len() <= MAX_SEGMENTS * 3 / 4 {
            return;
        }
        let mut merged = false;
        self.segments.dedup_by(|next, segment| {
            merged = !merged && may_merge(segment, next);
            if merged {
                next.uses.drain(..).for_each(|(kind, point)| segment.absorb(kind, point));
            }
            merged
        });
    }
}

impl<B: Backend> Segment<B> {
    #[inline]
    fn note(&mut self, kind: Kind, on: &Arc<Timeline<B>>, position: u64) {
        // A write comes after every earlier use, so it stands for them.
        self.uses.retain(|(_, point)| kind != Kind::Write && !point.is_reached());
        self.absorb(kind, on.at(position));
    }

    /// Where the timeline's use of this kind is, or would go.
    #[inline]
    fn find(&self, kind: Kind, on: &Timeline<B>) -> Result<usize, usize> {
        self.uses
            .binary_search_by_key(&(kind, on.id()), |(kind, point)| (*kind, point.timeline.id()))
    }

    fn position_of(&self, kind: Kind, on: &Timeline<B>) -> Option<u64> {
        self.find(kind, on).ok().map(|index| self.uses[index].1.position)
    }

    fn has_users_of(&self, other: &Self) -> bool {
        other.uses.iter().all(|(kind, point)| self.position_of(*kind, &point.timeline).is_some())
    }

    fn has_same_uses(&self, other: &Self) -> bool {
        self.uses.len() == other.uses.len()
            && other.uses.iter().all(|(kind, point)| {
                self.position_of(*kind, &point.timeline) == Some(point.position)
            })
    }

    fn absorb(&mut self, kind: Kind, point: Point<B>) {
        match self.find(kind, &point.timeline) {
            Ok(own) => self.uses[own].1.position = self.uses[own].1.position.max(point.position),
            Err(index) => self.uses.insert(index, (kind, point)),
        }
    }
}
