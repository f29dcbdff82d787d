//! The kernel that moves a graph's status records aside, between replays that are both queued.

use crate::module::BuiltIn;
use crate::status::{GraphStatus, Move};
use crate::{Arguments, Launch, Result, Stream, Uses};

pub(super) const KERNEL: BuiltIn =
    BuiltIn { name: "cuvee_move_records", ptx: include_str!("move_records.ptx") };

#[cold]
pub(super) fn queue(status: &GraphStatus, stream: &Stream) -> Result<()> {
    let kernel = KERNEL.on(stream.device())?;
    status.move_records(stream, |Move { records, to, turns }| {
        let mut arguments = Arguments::new();
        arguments.value(records[0].address()).value(to.region.address());
        arguments.declare(Uses::new().push(records[0].as_use()).push(to));
        for turn in turns {
            arguments.declare(Uses::new().push(turn.first(1).overwritten()));
        }
        // SAFETY: each thread touches one of the records, which are on one page, and its copy.
        unsafe { kernel.launch(stream, Launch::new(1, records.len() as u32), &arguments) }
    })
}
