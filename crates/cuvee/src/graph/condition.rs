//! What decides a graph's branch or loop.

use crate::memory::{Buffer, OnDevice};
use crate::module::BuiltIn;
use crate::{Arguments, DeviceSlice, Error, Launch, Result, Stream, sys};

/// A truth value that a graph can branch or loop on.
///
/// | Type | True when |
/// |---|---|
/// | [`DeviceScalar<bool>`](crate::algorithm::DeviceScalar) | its algorithm found `true`, and did not fail |
/// | a buffer or slice of one `u32` | that is not zero |
/// | `bool` | it was `true` at the capture |
pub trait Condition {
    /// Where the value is.
    fn source(&self) -> Result<ConditionSource<'_>>;
}

/// Where the value of a [`Condition`] is.
#[derive(Clone, Copy, Debug)]
pub enum ConditionSource<'a> {
    /// The host knows it.
    Constant(bool),
    /// The device reads it in each replay.
    Memory {
        /// One element, which is zero for false.
        word: &'a DeviceSlice<u32>,
        /// One element. Unless it is zero the value is neither true nor false, and no body runs.
        failure: Option<&'a DeviceSlice<u64>>,
    },
}

impl Condition for bool {
    fn source(&self) -> Result<ConditionSource<'_>> {
        Ok(ConditionSource::Constant(*self))
    }
}

impl Condition for DeviceSlice<u32> {
    fn source(&self) -> Result<ConditionSource<'_>> {
        Ok(ConditionSource::Memory { word: self, failure: None })
    }
}

impl<Extra> Condition for Buffer<u32, OnDevice, Extra> {
    fn source(&self) -> Result<ConditionSource<'_>> {
        self.on_device().source()
    }
}

impl<C: Condition + ?Sized> Condition for &C {
    fn source(&self) -> Result<ConditionSource<'_>> {
        (**self).source()
    }
}

const SETTER: BuiltIn =
    BuiltIn { name: "cuvee_set_condition", ptx: include_str!("set_condition.ptx") };

impl ConditionSource<'_> {
    /// Captures a kernel that sets `handle` to the value, and `opposite` to its reverse.
    pub(super) fn set(
        self,
        stream: &Stream,
        handle: sys::CUgraphConditionalHandle,
        opposite: Option<sys::CUgraphConditionalHandle>,
    ) -> Result<()> {
        let mut arguments = Arguments::new();
        match self {
            Self::Constant(value) => arguments.value(0_u64).value(0_u64).value(u32::from(value)),
            Self::Memory { word, failure } => {
                let lengths = [word.len(), failure.map_or(1, DeviceSlice::len)];
                if let Some(len) = lengths.into_iter().find(|&len| len != 1) {
                    let message = format!("a condition is one element, and this has {len}");
                    return Err(Error::invalid("capturing a branch or a loop", message));
                }
                arguments.input(word).push::<*const u64>(failure).value(0_u32)
            }
        };
        arguments.value(handle).value(opposite.unwrap_or(0));
        // SAFETY: it reads the two elements, and the handles belong to the graph that it is in.
        unsafe { SETTER.on(stream.device())?.launch(stream, Launch::new(1, 1), &arguments) }
    }
}
