//! What a view or a cell lets a thread do, known at compile time.

mod sealed {
    pub trait Sealed {}
}

/// What a [`View`](super::View) or a [`Cell`](super::Cell) lets a thread do.
pub trait Access: sealed::Sealed + Copy + 'static {}

/// Plain reads are allowed.
#[diagnostic::on_unimplemented(
    message = "an element of an atomic view cannot be read as a plain value",
    note = "call `.load()` on it"
)]
pub trait Readable: Access {}

/// Any thread may read any element, and nothing writes.
#[derive(Clone, Copy, Debug)]
pub enum ReadOnly {}

/// Threads read and write. The kernel is refused if two of them could race.
#[derive(Clone, Copy, Debug)]
pub enum ReadWrite {}

/// Any thread may load, store and update any element, with relaxed atomics.
#[derive(Clone, Copy, Debug)]
pub enum Atomic {}

impl sealed::Sealed for ReadOnly {}
impl sealed::Sealed for ReadWrite {}
impl sealed::Sealed for Atomic {}
impl Access for ReadOnly {}
impl Access for ReadWrite {}
impl Access for Atomic {}
impl Readable for ReadOnly {}
impl Readable for ReadWrite {}
