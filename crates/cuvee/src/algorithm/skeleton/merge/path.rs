//! Merges two sorted runs by cutting the *merge path*, the order in which their items are taken.
//!
//! An order that is not consistent, or runs that are not sorted, give items in no useful order. No
//! index leaves its run because of that.

use crate::algorithm::parts::{
    VECTOR_BYTES, choose, load_bytes, partition_point, store_bytes, tagged,
};
use crate::algorithm::skeleton::Frame;
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::constant;
use crate::kernel::raw::{Address, Type, Value};

/// Tells whether one item goes before another. Where the condition fails, either may be no item.
pub(in crate::algorithm::skeleton) type Less<'a> = &'a dyn Fn(&[Value], &[Value], Value) -> Value;

impl Frame {
    /// The order that the call traced. It looks at no values after those of the chain's item.
    pub(in crate::algorithm::skeleton) fn is_less(
        &self,
        a: &[Value],
        b: &[Value],
        are_real: Value,
    ) -> Value {
        let fields = self.trace.result_types(Role::Chain).len();
        let inputs = [&a[..fields], &b[..fields]].concat();
        self.call_at(Role::Less, &inputs, Place::at(self.len, Some(are_real))).values[0]
    }
}

/// An array of items, with whole words for each of their values.
#[derive(Clone)]
pub(in crate::algorithm::skeleton) struct Slots {
    pub start: Address,
    pub types: Vec<Type>,
}

impl Slots {
    pub fn item_bytes(&self) -> u32 {
        4 * tagged::word_count(&self.types)
    }

    /// The array from this item on.
    pub fn skip(&self, items: Value) -> Self {
        Self { start: self.start.index(items, self.item_bytes()), types: self.types.clone() }
    }

    pub fn read(&self, ahead: u32, guard: Value) -> Vec<Value> {
        self.read_at(self.start.offset(ahead * self.item_bytes()).when(guard))
    }

    /// The item with this index.
    pub fn get(&self, index: Value) -> Vec<Value> {
        self.read_at(self.skip(index).start)
    }

    fn read_at(&self, at: Address) -> Vec<Value> {
        let words = vec![Type::U32; self.item_bytes() as usize / 4];
        tagged::all_from_words(&self.types, load_bytes(at, &words, VECTOR_BYTES))
    }

    pub fn write(&self, ahead: u32, guard: Value, item: &[Value]) {
        let at = self.start.offset(ahead * self.item_bytes()).when(guard);
        store_bytes(at, &tagged::to_words(item), VECTOR_BYTES);
    }
}

/// How many of the first `taken` merged items are of the first run. `precedes(j, i)` tells whether item
/// `j` of the second goes before item `i` of the first.
pub(in crate::algorithm::skeleton) fn split(
    taken: Value,
    [first, second]: [Value; 2],
    precedes: impl FnOnce(Value, Value) -> Value,
) -> Value {
    partition_point(taken - taken.min(second), taken.min(first), |i| !precedes(taken - 1 - i, i))
}

/// The lengths of the runs' shares of a tile of `len` items, from the splits at its two ends.
pub(in crate::algorithm::skeleton) fn shares<const N: usize>(
    starts: [Value; N],
    ends: [Value; N],
    len: Value,
) -> [Value; N] {
    // A split that goes backwards leaves the other runs more than the tile has room for.
    let mut left = len.cast(Type::U64);
    std::array::from_fn(|run| {
        let share = (ends[run] - starts[run].min(ends[run])).min(left);
        left = left - share;
        share.cast(Type::U32)
    })
}

/// One step of a merge.
pub(in crate::algorithm::skeleton) struct Taken {
    pub item: Vec<Value>,
    pub is_second: Value,
    /// The next item of the second run before this step, and whether there was one.
    pub second_head: (Vec<Value>, Value),
}

/// Merges two runs that follow each other in shared memory, from item `taken` of the result on. It
/// gives how many items of the first run lie before that, and so many steps. Of equal items, those of
/// the first run come first.
pub(in crate::algorithm::skeleton) fn merge_steps(
    runs: &Slots,
    lens: [Value; 2],
    taken: Value,
    steps: u32,
    less: Less<'_>,
) -> (Value, Vec<Taken>) {
    let second = runs.skip(lens[0]);
    let always = constant(Type::Bool, true);
    let split = split(taken, lens, |j, i| less(&second.get(j), &runs.get(i), always));
    // The runs are followed by their addresses, which spares a multiplication in each step.
    let [mut a, mut b] = [runs.skip(split), second.skip(taken - split)].map(|it| it.start.value());
    let [a_end, b_end] = [second.clone(), second.skip(lens[1])].map(|it| it.start.value());
    let read = |at: Value, guard| runs.read_at(Address::shared(at).when(guard));
    let [mut has_a, mut has_b] = [a.lt(a_end), b.lt(b_end)];
    let [mut head_a, mut head_b] = [read(a, has_a), read(b, has_b)];
    let step = |_| {
        let is_second = has_b & (!has_a | less(&head_b, &head_a, has_a & has_b));
        let item = choose(is_second, &head_b, &head_a);
        let second_head = (head_b.clone(), has_b);
        if knob!(PRED, 0) == 1 {
            let [na, nb] = [a, b].map(|it| it + runs.item_bytes());
            [a, b] = [is_second.select(a, na), is_second.select(nb, b)];
            [has_a, has_b] = [a.lt(a_end), b.lt(b_end)];
            for (head, at, moves) in
                [(&mut head_a, a, !is_second & has_a), (&mut head_b, b, is_second & has_b)]
            {
                let held = crate::algorithm::parts::Variables::new(head);
                crate::kernel::raw::build::if_then(moves, || {
                    held.set(&runs.read_at(Address::shared(at)))
                });
                *head = held.finish();
            }
            return Taken { item, is_second, second_head };
        }
        let next = is_second.select(b, a) + runs.item_bytes();
        [a, b] = [is_second.select(a, next), is_second.select(next, b)];
        [has_a, has_b] = [a.lt(a_end), b.lt(b_end)];
        let head = read(next, is_second & has_b | !is_second & has_a);
        [head_a, head_b] = [choose(is_second, &head_a, &head), choose(is_second, &head, &head_b)];
        Taken { item, is_second, second_head }
    };
    (split, (0..steps).map(step).collect())
}
