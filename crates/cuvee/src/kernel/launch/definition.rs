use std::any::TypeId;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use cuvee_ir::Target;
use rustc_hash::FxBuildHasher;

use super::signature::StridedViews;
use super::trace::{Settings, Trace};
use super::{Packed, Prepared, Queue, Report, Signature};
use crate::append_list::AppendList;
use crate::{Device, Dim3, Result};

/// A kernel: its name, the shape of its blocks, and a closure that records its body.
///
/// `#[kernel]` writes one of these. Write it by hand to choose the block's shape as the program runs,
/// or to build a kernel from the combinators.
#[derive(Clone, Copy)]
pub struct Definition<F> {
    name: &'static str,
    settings: Settings,
    body: F,
}

/// The definitions that a device has seen. Their number is bounded by the program's code, so none is
/// ever dropped, and a warm launch finds its own without a lock.
#[derive(Default)]
struct Definitions([AppendList<(TypeId, Prepared)>; 32]);

impl<F: Fn(&mut Signature)> Definition<F> {
    /// A kernel whose blocks have `threads`. Its body takes each parameter from the signature.
    #[inline]
    pub fn new(name: &'static str, threads: impl Into<Dim3>, body: F) -> Self {
        let (threads, strided) = (threads.into(), StridedViews::default());
        let settings = Settings { threads, resident_blocks: None, strided, awaits_previous: false };
        Self { name, settings, body }
    }

    /// Asks for few enough registers that so many blocks fit on one multiprocessor.
    #[doc(alias = "__launch_bounds__")]
    #[inline]
    #[must_use]
    pub fn resident_blocks(mut self, blocks: u32) -> Self {
        self.settings.resident_blocks = Some(blocks);
        self
    }

    /// Runs every check of the kernel for every target, with no device.
    ///
    /// # Errors
    ///
    /// If the kernel is refused. The message names the lines at fault and the remedy.
    pub fn check(&self) -> Result<Report> {
        check(self.name, self.settings, &self.body)
    }

    /// Queues the kernel, after the work that its arguments wait for. The first launch records,
    /// checks and compiles it.
    ///
    /// An index that is out of range comes back as an error from the next wait on the stream, and
    /// from the first read of anything that the kernel wrote.
    ///
    /// The closure's type stands for the kernel, so it must capture nothing. Use
    /// [`prepare`](Self::prepare) for one that does.
    #[inline(always)]
    #[track_caller]
    pub fn launch(&self, queue: impl Queue, mut packed: Packed<'_>) -> Result<()>
    where
        F: 'static,
    {
        const { assert!(size_of::<F>() == 0, "a closure that captures values needs `prepare`") };
        let options = queue.options();
        let (strided, awaits_previous) = (packed.strided, options.overlaps_previous);
        let settings = Settings { strided, awaits_previous, ..self.settings };
        let device = options.stream.device();
        find(device, TypeId::of::<F>(), self.name, settings, &self.body)?
            .queue(options, &mut packed)
    }

    /// Records and checks the kernel now, for a body that depends on values that it captures.
    /// Nothing but the result keeps it.
    pub fn prepare(&self, device: &Arc<Device>) -> Result<Prepared> {
        Prepared::new(device, self.name, self.settings, &self.body)
    }
}

#[inline]
fn find<'d>(
    device: &'d Arc<Device>,
    key: TypeId,
    name: &'static str,
    settings: Settings,
    body: &dyn Fn(&mut Signature),
) -> Result<&'d Prepared> {
    let Definitions(buckets) = device.local();
    let bucket = &buckets[FxBuildHasher.hash_one(key) as usize % buckets.len()];
    let is_wanted = |(id, known): &(TypeId, Prepared)| *id == key && known.settings() == settings;
    if let Some((_, prepared)) = bucket.iter().find(|entry| is_wanted(entry)) {
        return Ok(prepared);
    }
    std::hint::cold_path();
    Ok(&bucket.insert_unless(is_wanted, (key, Prepared::new(device, name, settings, body)?)).1)
}

fn check(name: &'static str, settings: Settings, body: &dyn Fn(&mut Signature)) -> Result<Report> {
    let mut ir = String::new();
    let variants = Target::ALL.into_iter().map(|target| {
        Trace::new(name, settings, target, body, &mut |function| ir = function.to_string())?
            .specialise(None, false)
    });
    Ok(Report { variants: variants.collect::<Result<_>>()?, ir })
}

impl<F> fmt::Debug for Definition<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Definition").field(&self.name).finish()
    }
}
