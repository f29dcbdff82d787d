//! Brings a record to the host by a kernel. The driver's copy of a few bytes that waits for a
//! kernel takes longer than that kernel's whole call.

use std::sync::Arc;

use super::parts::{tagged, word};
use crate::kernel::raw::build::thread_index;
use crate::kernel::raw::{Address, Kernel, Read, Scope, Type, parameters};
use crate::{Device, DeviceSlice, Launch, Mailbox, Result, Stream};

/// Each half of a word travels in a tagged word of its own.
const MOST_WORDS: usize = Mailbox::WORDS / 2;

parameters!(pub(super) ResultCopier from ResultCopierArguments { words: Read, mailbox: u64 });

pub(super) fn load(device: &Arc<Device>) -> Result<Kernel<ResultCopier>> {
    Kernel::load(device, &(), "cuvee_copy_results", |ResultCopier { words, mailbox }| {
        let half = words.index(thread_index(), 4).load(Type::U32);
        let to = Address::global(mailbox).index(thread_index(), tagged::WORD_BYTES);
        tagged::write(to, &[half], word(1), Scope::System);
    })
}

/// Queues the delivery of `words`, unless they are too many or on another device.
pub(super) fn send(
    stream: &Stream,
    words: &DeviceSlice<u64>,
    home: &Device,
) -> Option<Result<Mailbox>> {
    let queue = || {
        let (copier, halves) = (load(stream.device())?, 2 * words.len());
        let mailbox = Mailbox::new(stream, halves)?;
        let arguments =
            ResultCopierArguments { words: words.untyped(), mailbox: mailbox.address() };
        // SAFETY: each thread reads one of the halves, and writes one of the expected words.
        unsafe { copier.launch(stream, Launch::new(1, halves as u32), arguments) }?;
        Ok(mailbox)
    };
    (words.len() <= MOST_WORDS && **stream.device() == *home).then(queue)
}

/// The `len` words that were sent.
pub(super) fn unpack(delivered: [u64; Mailbox::WORDS], len: usize) -> Vec<u64> {
    delivered.chunks(2).take(len).map(|pair| u64::from(pair[0] as u32) | pair[1] << 32).collect()
}
