//! The keys and values in global memory.

use super::Header;
use crate::algorithm::parts::{Tile, branch, load_bytes, pieces, store_bytes};
use crate::algorithm::sort::arrays::ArrayParameters;
use crate::algorithm::sort::key::Encoding;
use crate::algorithm::sort::sizes::{Items, THREADS};
use crate::kernel::raw::{Access, Address, Scope, Target, Type, Value, build};

/// The memory of a sort, as its kernels see it.
pub(crate) struct DeviceArrays {
    /// The user's memory.
    pub home: ItemAddress,
    pub spare: ItemAddress,
    /// The items before any has moved. They are at home unless `has_source`.
    pub source: ItemAddress,
    pub has_source: Value,
    /// For each tile of the sweep and each digit, a status word.
    pub statuses: Address,
    pub header: Header,
    /// The header of the next sort, or null.
    pub next_header: Address,
    /// A `U64`.
    pub len: Value,
}

impl DeviceArrays {
    pub fn new(passed: ArrayParameters, items: Items) -> Self {
        let ArrayParameters { keys, values, source, len_on_device, len: most, scratch } = passed;
        let [spare_keys, spare_values, statuses, header, next_header] = scratch;
        let home = ItemAddress { keys, values, items };
        let spare = ItemAddress { keys: spare_keys, values: spare_values, items };
        let header = Header::new(header);
        let has_source = source.value().ne(0);
        let source = ItemAddress { keys: either(has_source, source, home.keys), ..home };
        let is_given = len_on_device.value().ne(0);
        let len = is_given.select(len_on_device.when(is_given).load(Type::U64).min(most), most);
        Self { home, spare, source, has_source, statuses, header, next_header, len }
    }

    /// Where the items are after this many passes.
    pub fn side_after(&self, passes: Value) -> ItemAddress {
        let (is_odd, home, spare) = ((passes & 1).ne(0), self.home, self.spare);
        let keys = either(is_odd, spare.keys, home.keys);
        ItemAddress {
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
pub(crate) fn either(wanted: Value, then: Address, otherwise: Address) -> Address {
    let chosen = wanted.select(then.value(), otherwise.value());
    if chosen.ty() == Type::U64 { Address::global(chosen) } else { Address::shared(chosen) }
}

/// An array of keys and one of values, seen from some item on.
#[derive(Clone, Copy)]
pub(crate) struct ItemAddress {
    pub keys: Address,
    pub values: Address,
    pub items: Items,
}

impl ItemAddress {
    pub fn index(self, item: Value) -> Self {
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

    pub fn when(self, condition: Value) -> Self {
        Self { keys: self.keys.when(condition), values: self.values.when(condition), ..self }
    }

    /// The same items, for blocks that may read or write one at the same time.
    pub fn relaxed(self) -> Self {
        let relaxed = Access::Relaxed(Scope::Device);
        Self { keys: self.keys.with(relaxed), values: self.values.with(relaxed), ..self }
    }

    /// The same memory, holding codes in place of keys.
    pub fn of_codes(self) -> Self {
        Self { items: Items { key: self.items.key.of_codes(), ..self.items }, ..self }
    }

    pub fn code(self) -> Value {
        self.items.key.load(self.keys)
    }

    fn load_value(self, from: Address) -> Vec<Value> {
        let value = self.items.value;
        load_bytes(from, &pieces(value.bytes, value.width), value.width)
    }

    /// Writes an item, whose value is at that address.
    pub fn write(self, code: Value, value: Address) {
        self.items.key.store(self.keys, code);
        store_bytes(self.values, &self.load_value(value), self.items.value.width);
    }

    fn stages_directly(self) -> bool {
        self.items.has_values() && self.items.value.width >= 4 && build::target() >= Target::Sm80
    }

    /// Starts to copy the value to shared memory.
    pub fn stage_value(self, to: Address) {
        let value = self.items.value;
        if !self.stages_directly() {
            return store_bytes(to, &self.load_value(self.values), value.width);
        }
        for at in (0..value.bytes).step_by(value.width as usize) {
            self.values.offset(at).copy_async(to.offset(at), value.width);
        }
    }

    /// Writes the value of a numbered item, in place of staging it.
    pub fn stage_number(self, index: Value, to: Address) {
        to.store(index.cast(Type::unsigned(self.items.value.bytes)));
    }

    /// Waits for the values that this thread has staged.
    pub fn await_staged(self) {
        if self.stages_directly() {
            build::await_copies();
        }
    }

    /// Copies the items that lie a block's threads apart, each where its guard holds.
    pub fn copy_to(self, to: Self, guards: &[Value]) {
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

/// The codes of a thread's keys in a striped tile. A key that is `available` or more keys from the
/// thread's first is not read, and gives `padding`. `available` is an `I32`, and may be negative.
pub(crate) fn load_codes(
    key: Encoding,
    first: Address,
    tile: Tile,
    available: Value,
    padding: Value,
) -> Vec<Value> {
    let place = |row: u32| first.offset(row * key.bytes());
    let if_there =
        |row| available.gt(row).select(key.load(place(row).when(available.gt(row))), padding);
    branch(
        available.gt(tile.items() - tile.row_items()),
        &vec![key.code(); tile.rows as usize],
        || tile.row_starts().map(|row| key.load(place(row))).collect(),
        || tile.row_starts().map(if_there).collect(),
    )
}
