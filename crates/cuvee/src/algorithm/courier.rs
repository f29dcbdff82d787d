//! Brings a record to the host by a kernel. The driver's copy of a few bytes that waits for a
//! kernel takes longer than that kernel's whole call.

use std::sync::Arc;

use cuvee_ptx::{Kernel, Scope, Target, Type};

use super::cache::{self, Generator, Loaded};
use super::kernel::tagged::{self, WORD_BYTES};
use crate::{Arguments, Device, DeviceSlice, Launch, Mailbox, Result, Stream};

/// Each half of a word travels in a tagged word of its own.
const MOST_WORDS: usize = Mailbox::WORDS / 2;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Courier;

/// Loading waits for the whole device, so it is done with a chain's kernel, and not at a read.
pub(super) fn load(device: &Arc<Device>) -> Result<Arc<Loaded<()>>> {
    cache::load(device, &Courier)
}

/// Queues the delivery of `words`, unless they are too many or on another device.
pub(super) fn send(
    stream: &Stream,
    words: &DeviceSlice<u64>,
    home: &Device,
) -> Option<Result<Mailbox>> {
    let queue = || {
        let (courier, halves) = (load(stream.device())?, 2 * words.len());
        let mailbox = Mailbox::new(stream, halves)?;
        let mut arguments = Arguments::new();
        arguments.read(words).value(mailbox.address());
        // SAFETY: each thread reads one of the halves, and writes one of the expected words.
        unsafe { courier.function.launch(stream, Launch::new(1, halves as u32), &arguments) }?;
        Ok(mailbox)
    };
    (words.len() <= MOST_WORDS && **stream.device() == *home).then(queue)
}

/// The `len` words that were sent.
pub(super) fn unpack(delivered: [u64; Mailbox::WORDS], len: usize) -> Vec<u64> {
    delivered.chunks(2).take(len).map(|pair| u64::from(pair[0] as u32) | pair[1] << 32).collect()
}

impl Generator for Courier {
    type Facts = ();

    fn generate(&self, target: Target) -> (Kernel, ()) {
        let kernel = Kernel::new("cuvee_courier", target);
        let (from, to) = (kernel.pointer_parameter(), kernel.pointer_parameter());
        let (thread, tag) = (kernel.thread_index(), kernel.constant(Type::U32, 1));
        let half = from.index(thread, 4).load(Type::U32);
        tagged::write(to.index(thread, WORD_BYTES), &[half], tag, Scope::System);
        (kernel, ())
    }
}
