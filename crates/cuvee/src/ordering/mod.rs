//! Orders work across streams and with the host. It calls no driver, only a [`Backend`].
//!
//! Each stream is a [`Timeline`] on which operations take consecutive positions. Each allocation
//! has a [`Tracker`], whose history says which positions use which of its bytes. An operation
//! makes its stream wait for the earlier uses that conflict with its own, and for no others.

mod history;
mod marks;
mod submit;
mod timeline;
mod tracker;

pub(crate) use history::{Kind, WHOLE};
pub(crate) use timeline::{Marking, Point, Timeline};
pub(crate) use tracker::Tracker;

use crate::Result;
use std::ops::Range;

/// What ordering needs of a stream.
pub(crate) trait Backend {
    /// Finishes when all that was queued before its latest recording has.
    type Event;

    /// How often an operation meets new conflicts before it makes the others wait their turn.
    const ATTEMPTS: u32 = 3;

    fn new_event(&self) -> Result<Self::Event>;
    /// Records `event` at the end of this stream.
    fn record(&self, event: &Self::Event) -> Result<()>;
    /// Makes what is queued later on this stream wait for another stream's event.
    fn wait(&self, event: &Self::Event) -> Result<()>;
    /// Hears, with no lock held, that this stream has been made to wait for `other`.
    fn report_wait(&self, _other: &Self) {}
    fn has_finished(&self, event: &Self::Event) -> Result<bool>;
    /// Blocks the host until `event` finishes.
    fn block_on(&self, event: &Self::Event) -> Result<()>;
    /// Blocks the host until the stream is empty.
    fn drain(&self) -> Result<()>;
}

/// What one operation does to one range of one allocation.
pub(crate) struct Claim<'a, B: Backend> {
    pub tracker: &'a Tracker<B>,
    pub range: Range<usize>,
    pub kind: Kind,
}
