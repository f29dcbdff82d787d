//! A reduction whose result goes through more closures, or into a buffer, in the same launch.

use bytemuck::Pod;

use super::call::Call;
use super::reduce::Host;
use super::skeleton::{Reduction, Skeleton};
use super::trace::close;
use super::{DeviceIterator, Submit, Symbolic, Val};
use crate::{DeviceSlice, Element, Result};

/// The one value that a chain reduces to. [`Reduce::total`](super::Reduce::total) and
/// [`total_by`](super::Reduce::total_by) make it.
///
/// ```
/// # use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
/// # let stream = Device::new(0)?.new_stream()?;
/// let x = DeviceBuffer::from_slice(&stream, &[3.0f32, -4.0])?;
/// let norm = x.iter().map(|x| x * x).total().map(|sum| sum.sqrt());
/// assert_eq!(norm.get(&stream)?, 5.0);
///
/// let mut history = DeviceBuffer::<f32>::zeroed(&stream, 3)?;
/// let peak = x.iter().map(|x| x.abs()).total_by(0.0, |a, b| a.max(b));
/// peak.write_to(&stream, &mut history[1..=1])?;
/// assert_eq!(history.to_vec(&stream)?, [0.0, 4.0, 0.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "a total does nothing until it is fetched with `get`, or written"]
pub struct Total<I> {
    /// Its tracing ends in `Finish`, with the total as its item.
    pub(super) chain: I,
    pub(super) reduction: Reduction,
}

impl<I: DeviceIterator> Total<I> {
    /// Replaces the value by what `f` makes of it. That runs once on the device.
    pub fn map<U>(self, f: impl FnOnce(I::Item) -> U) -> Total<impl DeviceIterator<Item = U>> {
        Total { chain: self.chain.map(f), reduction: self.reduction }
    }

    /// The value, on the host or on the device as `stream` chooses.
    #[track_caller]
    pub fn get<S: Submit>(self, stream: S) -> Result<S::Scalar<Host<I>>>
    where
        I::Item: Symbolic,
    {
        let mut call = Call::new("Total::get");
        close(self.chain.trace(&mut call));
        Ok(S::scalar(&call.run(stream, Skeleton::Reduce(self.reduction))?))
    }

    /// Writes the value to `output`, which must have one element. The host waits only if the chain
    /// can fail.
    #[track_caller]
    pub fn write_to<S: Submit>(
        self,
        stream: S,
        output: &mut DeviceSlice<impl Element<Host<I>>>,
    ) -> Result<S::Scalar<()>>
    where
        I::Item: Symbolic<Host: Pod>,
    {
        let mut call = Call::new("Total::write_to");
        let value = self.chain.trace(&mut call);
        if output.len() != 1 {
            call.fail(format!("a total is one value, and the output has {}", output.len()));
        }
        call.store(output, Val::default(), value);
        close(());
        Ok(S::scalar(&call.run(stream, Skeleton::Reduce(self.reduction))?))
    }
}
