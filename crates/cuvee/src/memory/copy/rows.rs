//! Where the bytes of a copy lie in ordinary host memory.

use std::ops::Range;

/// The first `width` bytes of every `pitch`. On the other side of the copy they have no gaps.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rows {
    pub width: usize,
    pub pitch: usize,
}

impl Rows {
    pub const ONE: Self = Self { width: usize::MAX, pitch: usize::MAX };

    /// How much host memory a copy of `bytes` spans.
    pub fn extent(self, bytes: usize) -> usize {
        bytes.checked_sub(1).map_or(0, |last| self.place_of(last) + 1)
    }

    #[inline]
    fn place_of(self, packed: usize) -> usize {
        packed / self.width * self.pitch + packed % self.width
    }

    /// Calls `copy` with each stretch of `packed` that lies in one row, and its place on the host.
    #[inline]
    pub fn for_each_run(self, packed: Range<usize>, mut copy: impl FnMut(Range<usize>, usize)) {
        let (mut start, mut place) = (packed.start, self.place_of(packed.start));
        let mut rest_of_row = self.width - start % self.width;
        while start < packed.end {
            let len = rest_of_row.min(packed.end - start);
            copy(start..start + len, place);
            (start, place, rest_of_row) =
                (start + len, place + len + (self.pitch - self.width), self.width);
        }
    }
}
