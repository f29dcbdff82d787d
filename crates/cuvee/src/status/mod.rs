//! Errors that kernels report, and how they reach the host.
//!
//! A kernel that can fail gets a [`StatusRecord`] in pinned memory. Each such launch, and each
//! operation that uses what an unchecked one wrote, has an [`Outcome`]. Two lists lead to it: its
//! stream's [`Ledger`], which host waits look at, and the [`Provenance`] of each allocation that it
//! writes, which host reads and later operations look at. Other work touches none of this.

mod failure;
mod ledger;
mod outcome;
mod provenance;
mod record;
mod replayed;

pub(crate) use ledger::{Ledger, Ledgers, Reading};
pub(crate) use outcome::Status;
pub(crate) use provenance::{Provenance, note_operation};
pub use record::StatusRecord;
pub(crate) use replayed::{GraphStatus, Move};

use failure::Failure;
use outcome::{Check, Outcome};
