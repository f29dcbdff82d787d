//! Host memory whose drop a test can see.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// The `Arc` has one more owner for as long as the words live.
pub struct Counted(pub Vec<u32>, pub Arc<()>);

impl Deref for Counted {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        &self.0
    }
}

impl DerefMut for Counted {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0
    }
}
