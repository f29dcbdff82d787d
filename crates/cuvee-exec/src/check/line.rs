//! The accesses to one 128-byte line of global memory that a later access could race with.
//!
//! A record covers a run of lanes, so a coalesced access costs one. A line keeps the last write and
//! two reads of each byte.

use smallvec::SmallVec;

use super::Clocks;

pub(crate) const LINE_BYTES: u64 = 128;
/// Past this many records a line forgets its oldest, which bounds its memory and the time of a check.
const MOST_RECORDS: usize = 256;

/// An access by consecutive threads to consecutive bytes of a line.
#[derive(Clone, Copy)]
pub(crate) struct Record {
    /// One bit for each byte of the line.
    pub bytes: u128,
    /// The low bits of the cluster's number.
    pub cluster: u32,
    pub time: u32,
    /// The thread of the cluster that would touch byte 0, were the run that long. It may wrap.
    pub origin: u16,
    /// Log2 of the bytes that each thread touches.
    pub shift: u8,
    pub site: u16,
    pub writes: bool,
    /// Whether it is atomic or volatile.
    pub strong: bool,
    /// Whether it is a write that ordinary reads may race with.
    pub harmless: bool,
}

impl Record {
    /// The thread that touched `byte`.
    pub fn thread(&self, byte: u32) -> usize {
        self.origin.wrapping_add((byte >> self.shift) as u16).into()
    }
}

/// What a cluster knows of the order of accesses.
pub(crate) struct Ordering<'a> {
    pub clocks: &'a Clocks,
    /// The cluster's own accesses before this time race with nothing.
    pub horizon: u32,
    /// Whether another cluster has made an access visible to those that poll.
    pub is_published: &'a dyn Fn(&Record) -> bool,
}

impl Ordering<'_> {
    /// The bytes at which nothing orders the `earlier` access before the `later` one.
    fn unordered(&self, earlier: &Record, later: &Record) -> u128 {
        let common = earlier.bytes & later.bytes;
        // Whoever reads an atomic's result is ordered after it, without a fence.
        if self.clocks.has_polled && earlier.strong {
            return 0;
        }
        if earlier.cluster != later.cluster {
            return if self.clocks.has_polled && (self.is_published)(earlier) { 0 } else { common };
        }
        if earlier.time < self.horizon
            || (earlier.origin, earlier.shift) == (later.origin, later.shift)
        {
            return 0;
        }
        let (mut rest, mut unordered) = (common, 0);
        let step = 1 << earlier.shift.min(later.shift);
        while rest != 0 {
            let byte = rest.trailing_zeros();
            let piece = rest & u128::MAX >> (128 - step) << (byte / step * step);
            if !self.clocks.orders(earlier.thread(byte), earlier.time, later.thread(byte)) {
                unordered |= piece;
            }
            rest &= !piece;
        }
        unordered
    }
}

#[derive(Default)]
pub(crate) struct Line {
    /// Oldest first.
    records: SmallVec<[Record; 2]>,
    /// The bytes of the ordinary accesses among the records, and of the strong ones.
    touched: [u128; 2],
}

impl Line {
    /// How many records it has taken memory for.
    pub fn capacity(&self) -> usize {
        self.records.capacity()
    }

    pub fn clear(&mut self) {
        self.records.clear();
        self.touched = [0; 2];
    }

    /// Adds an access, and returns an earlier one that it races with, cut to the bytes at which it does.
    /// A write races with nothing at the bytes that it left `unchanged`.
    #[inline(always)]
    pub fn add(
        &mut self,
        mut access: Record,
        unchanged: impl Fn() -> u128,
        ordering: &Ordering<'_>,
    ) -> Option<Record> {
        let [ordinary, strong] = self.touched;
        let rivals = if access.strong { ordinary } else { ordinary | strong };
        let mut race = None;
        if access.bytes & rivals != 0 {
            race = self.compare(&mut access, &unchanged, ordering);
        }
        if access.strong {
            // One strong write stands for all, and loops that poll would crowd out everything else.
            access.bytes &= if access.writes { !self.touched[1] } else { 0 };
        }
        if access.bytes != 0 {
            if self.records.len() == MOST_RECORDS {
                self.records.remove(0);
            }
            self.touched[usize::from(access.strong)] |= access.bytes;
            self.records.push(access);
        }
        race
    }

    /// Looks for a race, and drops what `access` makes needless.
    fn compare(
        &mut self,
        access: &mut Record,
        unchanged: &dyn Fn() -> u128,
        ordering: &Ordering<'_>,
    ) -> Option<Record> {
        let (mut race, mut has_reader, mut touched) = (None, 0, [0; 2]);
        self.records.retain_mut(|earlier| {
            if earlier.bytes & access.bytes != 0 && !(earlier.strong && access.strong) {
                let unordered = ordering.unordered(earlier, access);
                let mut racing = match (earlier.writes, access.writes) {
                    (true, true) => unordered,
                    (true, false) if !earlier.harmless => unordered,
                    (false, true) if !access.harmless => unordered,
                    _ => 0,
                };
                if racing != 0 && access.writes {
                    racing &= !unchanged();
                    access.harmless |= racing == 0 && earlier.writes;
                }
                if racing != 0 {
                    race.get_or_insert(Record { bytes: racing, ..*earlier });
                }
                match (earlier.writes, access.writes) {
                    // Other strong accesses may yet race with what this one is ordered after.
                    _ if access.strong => {}
                    (_, true) => earlier.bytes &= !access.bytes,
                    (true, false) => {}
                    (false, false) => {
                        earlier.bytes &= !access.bytes | unordered & !has_reader;
                        has_reader |= unordered;
                    }
                }
            }
            touched[usize::from(earlier.strong)] |= earlier.bytes;
            earlier.bytes != 0
        });
        self.touched = touched;
        race
    }
}
