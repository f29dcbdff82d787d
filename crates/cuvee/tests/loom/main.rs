//! Tries every interleaving of small programs on the concurrent cores, with weak memory.
//!
//! The cores' own sources are compiled here, over loom's primitives and stand-ins for the driver.
//! `LOOM_MAX_PREEMPTIONS` deepens the search.
#![allow(dead_code, unused_imports)]

#[macro_use]
mod sync;

mod background;
mod cache;
mod mock;
#[path = "../../src/ordering/mod.rs"]
mod ordering;
mod relay;
mod submitting;

use cache::stand_ins::{Stream, debug, memory};
use cuvee::{Error, ErrorKind, Result};

mod stream {
    pub type Point = crate::ordering::Point<crate::mock::Mock>;
    pub type Timeline = crate::ordering::Timeline<crate::mock::Mock>;
}

mod device {
    pub fn relax_capture_mode() {}

    pub fn in_host_closure() -> bool {
        false
    }

    pub fn refuse_in_host_closure() -> crate::Result<()> {
        Ok(())
    }
}
