//! Host memory that shows a write after cuvee has given it back.

use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

const CANARY: u32 = 0xdead_beef;

static DROPPED: Mutex<Vec<Vec<u32>>> = Mutex::new(Vec::new());

/// When it drops, its words are overwritten and kept.
pub struct Watched(pub Vec<u32>);

impl Drop for Watched {
    fn drop(&mut self) {
        self.0.fill(CANARY);
        DROPPED.lock().unwrap().push(std::mem::take(&mut self.0));
    }
}

pub fn assert_untouched() {
    for words in std::mem::take(&mut *DROPPED.lock().unwrap()) {
        assert!(words == vec![CANARY; words.len()], "memory was written after it was handed back");
    }
}

impl Deref for Watched {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl DerefMut for Watched {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}
