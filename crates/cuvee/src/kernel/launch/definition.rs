use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use cuvee_ir::Target;
use cuvee_ir::checked::Guarantee;

use super::prepared::Prepared;
use super::trace::{Settings, Trace};
use super::{LaunchOptions, Packed, Queue, Report, Signature};
use crate::append_list::{AppendList, ByType};
use crate::{Device, Dim3, Result};

/// A kernel: its name, the shape of its blocks, and a closure that records its body.
///
/// [`#[kernel]`](macro@crate::kernel::kernel) writes one of these. Write it by hand to choose the
/// block's shape or the body as the program runs.
///
/// ```
/// use cuvee::kernel::prelude::*;
/// use cuvee::kernel::{Definition, Packed};
/// # let stream = cuvee::Device::new(0)?.new_stream()?;
///
/// let power = 3;
/// let raise = Definition::new("raise", 128, move |signature| {
///     let grid = signature.parameter::<Grid>("grid");
///     let x = signature.parameter::<SliceMut<u32>>("x");
///     x.cells(grid).for_each(|(_, x)| x.update(|x| *x = (1..power).fold(*x, |so_far, _| so_far * *x)));
/// });
///
/// let mut x = cuvee::DeviceBuffer::from_slice(&stream, &[2_u32, 10])?;
/// let mut arguments = Packed::new();
/// arguments.push::<SliceMut<u32>>(&mut x);
/// raise.launch(&stream, arguments)?;
/// assert_eq!(x.to_vec(&stream)?, [8, 1000]);
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Definition {
    name: &'static str,
    settings: Settings,
    body: Box<dyn Fn(&mut Signature) + Send + Sync>,
    home: Home,
}

/// Where the kernel stays once it has been recorded.
enum Home {
    /// With the device, under the type of a closure that captures nothing.
    Device(TypeId),
    Own(AppendList<(Arc<Device>, Prepared)>),
}

/// The kernels that stay with a device. The program's code bounds their number, so none is ever
/// dropped, and a warm launch finds its own without a lock.
#[derive(Default)]
struct Residents(ByType<Prepared>);

impl Definition {
    /// A kernel whose blocks have `threads`. Its body takes each parameter from the signature.
    ///
    /// If the closure captures nothing, every definition made from it is the same kernel, and making
    /// one costs nothing. Otherwise the kernel is compiled for this value, and is dropped with it.
    #[inline]
    pub fn new<F>(name: &'static str, threads: impl Into<Dim3>, body: F) -> Self
    where
        F: Fn(&mut Signature) + Send + Sync + 'static,
    {
        let settings = Settings::new(threads.into());
        let home = match size_of::<F>() {
            0 => Home::Device(TypeId::of::<F>()),
            _ => Home::Own(AppendList::default()),
        };
        Self { name, settings, body: Box::new(body), home }
    }

    /// Asks for few enough registers that so many blocks fit on one multiprocessor.
    #[doc(alias = "__launch_bounds__")]
    #[inline]
    #[must_use]
    pub fn resident_blocks(mut self, blocks: u32) -> Self {
        self.settings.resident_blocks = Some(blocks);
        self
    }

    /// Turns one check off, for a test which shows that it is needed.
    ///
    /// # Safety
    ///
    /// The kernel must keep that guarantee by itself, or be launched only on the CPU device.
    #[doc(hidden)]
    #[must_use]
    pub unsafe fn without(mut self, guarantee: Guarantee) -> Self {
        self.settings.skipped = Some(guarantee);
        self
    }

    /// Runs every check of the kernel for every target, with no device.
    ///
    /// # Errors
    ///
    /// If the kernel is refused. The message names the lines at fault and the remedy.
    pub fn check(&self) -> Result<Report> {
        let (mut report, mut has_tiles) =
            (Report { ir: String::new(), variants: Vec::new() }, false);
        // The shared memory that a block can have on the T4, the A100 and the H100.
        let devices = Target::ALL.into_iter().chain([Target::Sm90a]).zip([64, 163, 227, 227]);
        for (target, kibibytes) in devices {
            if target < Target::Sm90a || has_tiles {
                let trace =
                    Trace::new(self.name, self.settings, target, kibibytes << 10, &self.body)?;
                (report.ir, has_tiles) =
                    (trace.checked.source().to_string(), trace.tiles.has_steps());
                report.variants.push(trace.specialise(None, false)?);
            }
        }
        Ok(report)
    }

    /// Queues the kernel, after the work that its arguments wait for. The first launch records,
    /// checks and compiles it.
    ///
    /// An index that is out of range comes back as an error from the next wait on the stream, and
    /// from the first read of anything that the kernel wrote.
    #[inline(always)]
    #[track_caller]
    pub fn launch(&self, queue: impl Queue, mut packed: Packed<'_>) -> Result<()> {
        self.queue(queue.options(), &mut packed)
    }

    /// [`launch`](Self::launch) for the macro, which spares the arguments a move.
    #[doc(hidden)]
    #[track_caller]
    pub fn queue(&self, options: LaunchOptions<'_>, packed: &mut Packed<'_>) -> Result<()> {
        let has_tiles = !packed.tiled.is_empty();
        let settings = Settings {
            strided: packed.strided,
            awaits_previous: options.overlaps_previous,
            prefetches: options.prefetched.is_some(),
            newest: options.newest,
            orders: has_tiles.then_some(packed.tiled.orders),
            pairings: match options.shape.cluster.filter(|_| has_tiles).map(Dim3::axes) {
                Some([blocks @ (2 | 4), 1, 1]) => blocks.ilog2(),
                _ => 0,
            },
            ..self.settings
        };
        let device = options.stream.device();
        let prepared = match &self.home {
            Home::Device(key) => {
                let Residents(all) = device.local();
                self.find(all.list(*key), key, device, settings)
            }
            Home::Own(list) => self.find(list, device, device, settings),
        };
        prepared?.queue(options, packed)
    }

    /// The kernel that a list has for this key and these settings, which is recorded if there is none.
    #[inline]
    fn find<'l, K: Clone + Eq>(
        &self,
        list: &'l AppendList<(K, Prepared)>,
        key: &K,
        device: &Device,
        settings: Settings,
    ) -> Result<&'l Prepared> {
        let is_wanted = |entry: &(K, Prepared)| entry.0 == *key && entry.1.settings() == settings;
        if let Some((_, prepared)) = list.iter().find(|entry| is_wanted(entry)) {
            return Ok(prepared);
        }
        let prepared = Prepared::new(device, self.name, settings, &self.body)?;
        Ok(&list.insert_unless(is_wanted, (key.clone(), prepared)).1)
    }
}

impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Definition").field(&self.name).finish()
    }
}
