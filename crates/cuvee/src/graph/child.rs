//! A replay that is itself captured, which the driver calls a child graph.

use super::position::{self, Position};
use super::{Graph, Recording};
use crate::driver::{self, ask};
use crate::stream::Recorder;
use crate::{Error, ErrorKind, Result, Stream};
use std::any::Any;

const OPERATION: &str = "capturing a replay";

impl Graph {
    /// Adds a copy of this graph's work to the capture that `stream` is in.
    pub(super) fn replay_in_capture(&self, stream: &Stream) -> Result<()> {
        let refuse = |message| Err(Error::new(ErrorKind::Capture, OPERATION, message));
        let recorder = stream.recording().map(|recorder| &**recorder as &dyn Any);
        let Some(recording) = recorder.and_then(|it| it.downcast_ref::<Recording>()) else {
            return refuse("a replay cannot be captured by a borrowed stream's owner");
        };
        driver::require(position::LEAST_DRIVER, OPERATION)?;
        if self.template.has_conditionals {
            return refuse(
                "the driver cannot copy a graph that has branches or loops; queue its work on this \
                 capture instead",
            );
        }
        recording.expect_options(self.template.may_have_clusters);
        let _entered = self.device.context().enter()?;
        // SAFETY: both graphs are live, and the recording keeps other threads from the outer one.
        recording.add_child(&*stream.timeline()?, &self.footprint, || unsafe {
            let (outer, inner) = (Position::of(stream)?.graph, self.template.raw.get());
            let node = ask!(cuGraphAddChildGraphNode(outer, std::ptr::null(), 0, inner))?;
            Position::advance(stream, node)
        })
    }
}
