//! A bitmap over a range of addresses that many threads update at once.

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{ByteSet, byte_set, word_masks};

const PAGE_WORDS: u64 = 1024;

/// Which bytes of a range have been written. Memory for it is taken as they are.
pub struct Shadow {
    range: Range<u64>,
    first_page: u64,
    pages: Box<[OnceLock<Box<[AtomicU64]>>]>,
}

impl Shadow {
    /// A shadow of these addresses, none of them written. Others count as written.
    pub fn new(range: Range<u64>) -> Self {
        let first_page = range.start / (PAGE_WORDS * 64);
        let pages = (first_page..range.end.div_ceil(PAGE_WORDS * 64)).map(|_| OnceLock::new());
        Self { range, first_page, pages: pages.collect() }
    }

    #[inline]
    fn words(&self, range: Range<u64>) -> impl Iterator<Item = (u64, u64)> {
        word_masks(range.start.max(self.range.start)..range.end.min(self.range.end))
    }

    #[inline]
    fn page(&self, word: u64) -> &OnceLock<Box<[AtomicU64]>> {
        &self.pages[(word / PAGE_WORDS - self.first_page) as usize]
    }

    fn existing(&self, word: u64) -> Option<&AtomicU64> {
        Some(&self.page(word).get()?[(word % PAGE_WORDS) as usize])
    }

    /// Marks bytes as written.
    pub fn mark(&self, range: Range<u64>) {
        for (word, mask) in self.words(range) {
            let page = self.page(word).get_or_init(|| (0..PAGE_WORDS).map(|_| 0.into()).collect());
            let bits = &page[(word % PAGE_WORDS) as usize];
            // Looking first keeps the cache line shared among threads that mark the same bytes.
            if bits.load(Relaxed) & mask == mask {
                continue;
            }
            if mask == u64::MAX {
                bits.store(mask, Relaxed);
            } else {
                bits.fetch_or(mask, Relaxed);
            }
        }
    }

    /// Marks bytes as unwritten.
    pub fn clear(&self, range: Range<u64>) {
        for (word, mask) in self.words(range) {
            if let Some(bits) = self.existing(word) {
                bits.fetch_and(!mask, Relaxed);
            }
        }
    }

    /// The lowest address in `range` that is not written.
    pub fn first_unwritten(&self, range: Range<u64>) -> Option<u64> {
        self.words(range).find_map(|(word, mask)| {
            let missing = mask & !self.existing(word).map_or(0, |bits| bits.load(Relaxed));
            (missing != 0).then(|| word * 64 + u64::from(missing.trailing_zeros()))
        })
    }

    pub(super) fn add_to(&self, set: &mut ByteSet) {
        for (number, page) in (self.first_page..).zip(&self.pages) {
            let Some(page) = page.get() else { continue };
            // Interleaved threads mostly end up covering whole pages.
            if page.iter().all(|bits| bits.load(Relaxed) == u64::MAX) {
                set.insert(number * PAGE_WORDS * 64..(number + 1) * PAGE_WORDS * 64);
                continue;
            }
            let first = number * PAGE_WORDS / byte_set::PAGE_WORDS as u64;
            for (number, chunk) in (first..).zip(page.chunks(byte_set::PAGE_WORDS)) {
                set.insert_page(number, &std::array::from_fn(|word| chunk[word].load(Relaxed)));
            }
        }
    }
}

impl std::fmt::Debug for Shadow {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shadow").field("range", &self.range).finish_non_exhaustive()
    }
}
