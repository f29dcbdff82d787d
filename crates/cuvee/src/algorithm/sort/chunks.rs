//! Some of the equal chunks of a slice, which kernels read as one sequence.

use crate::kernel::raw::{Address, Bytes, Read, Type, Value, parameters};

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

    pub fn arguments(self) -> ChunkArguments<'a> {
        let Self { numbers, chunk, whole_len } = self;
        ChunkArguments { numbers, whole_len, most: self.most(), chunk_bits: chunk.ilog2() }
    }
}

parameters! {
    pub(super) ChunkParameters from ChunkArguments {
        numbers: Option<Read>,
        whole_len: usize,
        most: usize,
        chunk_bits: u32,
    }
}

/// [`Chunks`] as a kernel sees them.
#[derive(Clone, Copy)]
pub(super) struct Chosen {
    /// The length of the sequence, as a `U64`.
    pub len: Value,
    numbers: Address,
    chunk_bits: Value,
}

impl Chosen {
    pub fn new(ChunkParameters { numbers, whole_len, most, chunk_bits }: ChunkParameters) -> Self {
        let this = Self { len: most, numbers, chunk_bits };
        let end = this.place(most - 1) + 1;
        Self { len: most - (end - end.min(whole_len)), ..this }
    }

    /// The index in the slice of this item of the sequence. Both are `U64`s.
    pub fn place(self, item: Value) -> Value {
        let (is_partial, nth) = (self.numbers.value().ne(0), item >> self.chunk_bits);
        let number = self.numbers.index(nth, 8).when(is_partial).load(Type::U64);
        is_partial.select(item + ((number - nth) << self.chunk_bits), item)
    }
}
