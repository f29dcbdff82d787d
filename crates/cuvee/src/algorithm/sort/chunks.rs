//! Some of the equal chunks of a slice, which kernels read as one sequence.

use cuvee_ptx::{Address, Kernel, Type, Value};

use super::arrays::Bytes;
use crate::Arguments;

#[derive(Clone, Copy)]
pub(super) struct Chunks<'a> {
    /// Their rising `usize` numbers, unless the whole slice is meant.
    numbers: Option<&'a Bytes>,
    /// The length of a chunk, a power of two.
    chunk: usize,
    whole_len: usize,
}

impl<'a> Chunks<'a> {
    pub fn all(whole_len: usize) -> Self {
        Self { numbers: None, chunk: 1, whole_len }
    }

    pub fn only(self, numbers: &'a Bytes, chunk: usize) -> Self {
        Self { numbers: Some(numbers), chunk, ..self }
    }

    /// The length of the sequence, unless it ends with the slice's last chunk and that is short.
    pub fn most(self) -> usize {
        self.numbers.map_or(self.whole_len, |bytes| bytes.len() / size_of::<usize>() * self.chunk)
    }

    /// Adds what [`Chosen::new`] receives.
    pub fn append_to(self, arguments: &mut Arguments<'a>) {
        match self.numbers {
            Some(numbers) => arguments.read(numbers),
            None => arguments.value(0u64),
        };
        arguments.value(self.whole_len as u64).value(self.most() as u64).value(self.chunk.ilog2());
    }
}

/// [`Chunks`] as a kernel sees them.
#[derive(Clone, Copy)]
pub(super) struct Chosen<'k> {
    /// The length of the sequence, as a `U64`.
    pub len: Value<'k>,
    numbers: Address<'k>,
    chunk_bits: Value<'k>,
}

impl<'k> Chosen<'k> {
    pub fn new(kernel: &'k Kernel) -> Self {
        let numbers = kernel.pointer_parameter();
        let [whole_len, most, chunk_bits] =
            [Type::U64, Type::U64, Type::U32].map(|ty| kernel.parameter(ty));
        let this = Self { len: most, numbers, chunk_bits };
        let end = this.place(most - 1) + 1;
        Self { len: most - (end - end.min(whole_len)), ..this }
    }

    /// The index in the slice of this item of the sequence. Both are `U64`s.
    pub fn place(self, item: Value<'k>) -> Value<'k> {
        let (is_partial, nth) = (self.numbers.value().ne(0), item >> self.chunk_bits);
        let number = self.numbers.index(nth, 8).when(is_partial).load(Type::U64);
        is_partial.select(item + ((number - nth) << self.chunk_bits), item)
    }
}
