//! The keys and values in global memory.

use cuvee_ptx::{Address, Kernel, Target, Type, Value};

use super::{Block, Header};
use crate::algorithm::kernel::bytes::{load_bytes, pieces, store_bytes};
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::shape::{Items, THREADS};

/// What every kernel of a sort takes before any parameters of its own.
pub(crate) struct Parameters<'k> {
    /// The user's memory.
    pub home: Side<'k>,
    pub spare: Side<'k>,
    /// The items before any has moved. They are at home unless `has_source`.
    pub source: Side<'k>,
    pub has_source: Value<'k>,
    /// For each tile of the sweep and each digit, a status word.
    pub statuses: Address<'k>,
    pub header: Header<'k>,
    /// The header of the next sort, or null.
    pub next_header: Address<'k>,
    /// A `U64`.
    pub len: Value<'k>,
}

impl<'k> Parameters<'k> {
    pub fn new(Block { kernel, .. }: Block<'k>, items: Items) -> Self {
        let pointer = || kernel.pointer_parameter();
        let [home, spare] = [(); 2].map(|()| Side { keys: pointer(), values: pointer(), items });
        let (statuses, header, next_header) = (pointer(), Header::new(pointer()), pointer());
        let (source, len_on_device, most) = (pointer(), pointer(), kernel.parameter(Type::U64));
        let has_source = source.value().ne(0);
        let source = Side { keys: either(has_source, source, home.keys), ..home };
        let is_given = len_on_device.value().ne(0);
        let len = is_given.select(len_on_device.when(is_given).load(Type::U64).min(most), most);
        Self { home, spare, source, has_source, statuses, header, next_header, len }
    }

    /// Where the items are after this many passes.
    pub fn side_after(&self, passes: Value<'k>) -> Side<'k> {
        let (is_odd, home, spare) = ((passes & 1).ne(0), self.home, self.spare);
        let keys = either(is_odd, spare.keys, home.keys);
        Side {
            keys: if home.items.is_numbered {
                either(passes.eq(0), self.source.keys, keys)
            } else {
                keys
            },
            values: either(is_odd, spare.values, home.values),
            ..home
        }
    }
}

/// One of two addresses in the same space.
pub(crate) fn either<'k>(
    wanted: Value<'k>,
    then: Address<'k>,
    otherwise: Address<'k>,
) -> Address<'k> {
    let chosen = wanted.select(then.value(), otherwise.value());
    if chosen.ty() == Type::U64 { Address::global(chosen) } else { Address::shared(chosen) }
}

/// An array of keys and one of values, seen from some item on.
#[derive(Clone, Copy)]
pub(crate) struct Side<'k> {
    pub keys: Address<'k>,
    pub values: Address<'k>,
    pub items: Items,
}

impl<'k> Side<'k> {
    pub fn index(self, item: Value<'k>) -> Self {
        let Items { key, value, .. } = self.items;
        Self {
            keys: self.keys.index(item, key.bytes()),
            values: self.values.index(item, value.bytes),
            ..self
        }
    }

    pub fn offset(self, items: u32) -> Self {
        let Items { key, value, .. } = self.items;
        let (keys, values) =
            (self.keys.offset(items * key.bytes()), self.values.offset(items * value.bytes));
        Self { keys, values, ..self }
    }

    pub fn when(self, condition: Value<'k>) -> Self {
        Self { keys: self.keys.when(condition), values: self.values.when(condition), ..self }
    }

    /// The same items, for blocks that may read or write one at the same time.
    pub fn relaxed(self) -> Self {
        let relaxed = cuvee_ptx::Access::Relaxed(cuvee_ptx::Scope::Device);
        Self { keys: self.keys.with(relaxed), values: self.values.with(relaxed), ..self }
    }

    /// The same memory, holding codes in place of keys.
    pub fn of_codes(self) -> Self {
        Self { items: Items { key: self.items.key.of_codes(), ..self.items }, ..self }
    }

    pub fn code(self) -> Value<'k> {
        self.items.key.load(self.keys)
    }

    fn load_value(self, from: Address<'k>) -> Vec<Value<'k>> {
        let value = self.items.value;
        load_bytes(from, &pieces(value.bytes, value.width), value.width)
    }

    /// Writes an item, whose value is at that address.
    pub fn write(self, code: Value<'k>, value: Address<'k>) {
        self.items.key.store(self.keys, code);
        store_bytes(self.values, &self.load_value(value), self.items.value.width);
    }

    fn stages_directly(self, kernel: &Kernel) -> bool {
        self.items.has_values() && self.items.value.width >= 4 && kernel.target() >= Target::Sm80
    }

    /// Starts to copy the value to shared memory.
    pub fn stage_value(self, kernel: &Kernel, to: Address<'k>) {
        let value = self.items.value;
        if !self.stages_directly(kernel) {
            return store_bytes(to, &self.load_value(self.values), value.width);
        }
        for at in (0..value.bytes).step_by(value.width as usize) {
            self.values.offset(at).copy_async(to.offset(at), value.width);
        }
    }

    /// Writes the value of a numbered item, in place of staging it.
    pub fn stage_number(self, index: Value<'k>, to: Address<'k>) {
        to.store(index.cast(Type::unsigned(self.items.value.bytes)));
    }

    /// Waits for the values that this thread has staged.
    pub fn await_staged(self, kernel: &Kernel) {
        if self.stages_directly(kernel) {
            kernel.await_copies();
        }
    }

    /// Copies the items that lie a block's threads apart, each where its guard holds.
    pub fn copy_to(self, to: Self, guards: &[Value<'k>]) {
        let key = self.items.key;
        let nth = |side: Self, i: usize| side.offset(i as u32 * THREADS).when(guards[i]);
        let load = |from: Self| (key.load_bits(from.keys), self.load_value(from.values));
        let loaded: Vec<_> = (0..guards.len()).map(|i| load(nth(self, i))).collect();
        for (i, (bits, value)) in loaded.into_iter().enumerate() {
            key.store_bits(nth(to, i).keys, bits);
            store_bytes(nth(to, i).values, &value, self.items.value.width);
        }
    }
}

/// The codes of `count` keys that lie `stride` apart. A key that is `available` or more keys from
/// the first is not read, and gives `padding`. `available` is an `I32`, and may be negative.
pub(crate) fn load_codes<'k>(
    key: Encoding,
    first: Address<'k>,
    (count, stride): (u32, u32),
    available: Value<'k>,
    padding: Value<'k>,
) -> Vec<Value<'k>> {
    let kernel = padding.kernel();
    let codes: Vec<_> = (0..count).map(|_| kernel.variable(padding)).collect();
    let places = || (0..).map(|i| i * stride).zip(&codes);
    kernel.if_else(
        available.gt((count - 1) * stride),
        || places().for_each(|(at, code)| code.set(key.load(first.offset(at * key.bytes())))),
        || {
            for (at, code) in places() {
                let exists = available.gt(at);
                code.set(
                    exists.select(key.load(first.offset(at * key.bytes()).when(exists)), padding),
                );
            }
        },
    );
    codes.iter().map(|code| code.get()).collect()
}
