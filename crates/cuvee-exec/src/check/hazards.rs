//! Finds accesses to shared memory that lack a wait or a fence for asynchronous work.

use std::ops::Range;

/// Asynchronous work touches whole, aligned words.
const WORD_BYTES: usize = 4;

#[derive(Clone, Copy, Default)]
struct Word {
    /// How many unfinished operations read it, and how many write it.
    users: [u32; 2],
    /// The instruction of the latest of each.
    sites: [u16; 2],
    /// The count of proxy fences when an ordinary store last wrote it, and that store's instruction.
    stored: (u32, u16),
}

/// What an access comes too soon after. Each has the other's instruction.
pub(crate) enum Hazard {
    UnfinishedRead(u16),
    UnfinishedWrite(u16),
    UnfencedStore(u16),
}

pub(crate) struct Hazards {
    words: Vec<Word>,
    /// Any thread's fence counts for all, which can hide a hazard but cannot invent one.
    fences: u32,
}

impl Hazards {
    pub fn new(bytes: usize) -> Self {
        Self { words: vec![Word::default(); bytes / WORD_BYTES], fences: 1 }
    }

    pub fn fence(&mut self) {
        self.fences = self.fences.wrapping_add(1).max(1);
    }

    #[inline]
    fn words(&mut self, bytes: Range<usize>) -> &mut [Word] {
        &mut self.words[bytes.start / WORD_BYTES..bytes.end.div_ceil(WORD_BYTES)]
    }

    /// Notes an access. An asynchronous one lasts until it is [finished](Self::finish).
    #[inline]
    pub fn access(
        &mut self,
        bytes: Range<usize>,
        writes: bool,
        asynchronous: bool,
        site: u16,
    ) -> Option<Hazard> {
        let (fences, mut hazard) = (self.fences, None);
        for word in self.words(bytes) {
            // Compilers let several threads copy the same data to one place.
            if word.users[1] != 0 && !(writes && asynchronous) {
                hazard = Some(Hazard::UnfinishedWrite(word.sites[1]));
            } else if word.users[0] != 0 && writes {
                hazard = Some(Hazard::UnfinishedRead(word.sites[0]));
            } else if word.stored.0 == fences && asynchronous && !writes {
                hazard = Some(Hazard::UnfencedStore(word.stored.1));
            }
            if writes {
                word.stored = (if asynchronous { 0 } else { fences }, site);
            }
            if asynchronous {
                word.users[usize::from(writes)] += 1;
                word.sites[usize::from(writes)] = site;
            }
        }
        hazard
    }

    pub fn finish(&mut self, bytes: Range<usize>, writes: bool) {
        self.words(bytes).iter_mut().for_each(|word| word.users[usize::from(writes)] -= 1);
    }
}
