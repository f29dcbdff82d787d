use crate::kernel::raw::{Address, Type, Value};

/// Reads whole words from an address of any alignment, by loading the aligned words around them.
/// It touches up to three bytes before them and four after.
#[derive(Clone, Copy)]
pub(crate) struct Unaligned {
    pub aligned: Address,
    selector: Value,
}

impl Unaligned {
    pub fn new(address: Address) -> Self {
        let skew = address.value().cast(Type::U32) & 3;
        Self {
            aligned: address.index((-skew).cast(Type::I32), 1),
            selector: skew * 0x1111 + 0x3210,
        }
    }

    /// Reads `count` words from `at`, which is `aligned` moved by a multiple of four bytes.
    pub fn load(self, at: Address, count: u32) -> Vec<Value> {
        let words: Vec<_> = (0..=count).map(|i| at.offset(4 * i).load(Type::U32)).collect();
        words.windows(2).map(|pair| pair[0].permute_bytes(pair[1], self.selector)).collect()
    }
}
