//! Merges two sorted runs by cutting the *merge path*, the order in which their items are taken.
//!
//! An order that is not consistent, or runs that are not sorted, give items in no useful order. No
//! index leaves its run because of that.

use crate::algorithm::parts::{
    VECTOR_BYTES, Variables, branch, choose, load_bytes, partition_point, store_bytes, tagged, word,
};
use crate::algorithm::skeleton::Frame;
use crate::algorithm::skeleton::evaluate::Place;
use crate::algorithm::trace::Role;
use crate::kernel::raw::build::{all_lanes, constant, if_then};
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

    pub fn skip_one_if(self, condition: Value) -> Self {
        let start = self.start.value();
        Self { start: Address::shared(condition.select(start + self.item_bytes(), start)), ..self }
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
    lens: [Value; 2],
    precedes: impl FnOnce(Value, Value) -> Value,
) -> Value {
    let [fewest, most] = split_bounds(taken, lens);
    partition_point(fewest, most, |i| !precedes(taken - 1 - i, i))
}

/// The least and the most that a [`split`] of runs of these lengths can be.
pub(super) fn split_bounds(taken: Value, [first, second]: [Value; 2]) -> [Value; 2] {
    [taken - taken.min(second), taken.min(first)]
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

/// A thread's part of a merge.
pub(in crate::algorithm::skeleton) struct Stretch {
    pub items: Vec<Vec<Value>>,
    /// A `U32` with a bit for each item that is of the second run.
    pub seconds: Value,
}

/// Two runs that follow each other in shared memory, and how far a thread is in each.
pub(in crate::algorithm::skeleton) struct Cursor<'a> {
    runs: &'a Slots,
    less: Less<'a>,
    lens: [Value; 2],
    /// How many items of each run lie before it.
    pub taken: [Value; 2],
}

impl<'a> Cursor<'a> {
    /// The place before item `taken` of the result. Of equal items, those of the first run come first.
    pub fn new(runs: &'a Slots, lens: [Value; 2], taken: Value, less: Less<'a>) -> Self {
        let (second, always) = (runs.skip(lens[0]), constant(Type::Bool, true));
        let split = split(taken, lens, |j, i| less(&second.get(j), &runs.get(i), always));
        Self { runs, less, lens, taken: [split, taken - split] }
    }

    /// The item before it, whether that is of the second run, and whether there is one.
    pub fn previous(&self) -> (Vec<Value>, Value, Value) {
        let [has_a, has_b] = self.taken.map(|taken| taken.ne(0));
        let a = self.runs.skip(self.taken[0] - 1).read(0, has_a);
        let b = self.runs.skip(self.lens[0] + self.taken[1] - 1).read(0, has_b);
        let is_second = has_b & !(has_a & (self.less)(&b, &a, has_a & has_b));
        (choose(is_second, &b, &a), is_second, has_a | has_b)
    }

    /// The next so many items. Those past the end of both runs are not real.
    pub fn take(&self, count: u32) -> Stretch {
        self.steps(count, true)
    }

    /// The same for a whole warp. That needs a second copy of the code, but most warps are far from
    /// the ends of both runs, and need not watch for them.
    pub fn take_in_warp(&self, count: u32) -> Stretch {
        let is_far = [0, 1].map(|run| (self.taken[run] + count).le(self.lens[run]));
        let types = [self.runs.types.repeat(count as usize), vec![Type::U32]].concat();
        let [quickly, carefully] = [false, true].map(|may_end| {
            move || {
                let Stretch { items, seconds } = self.steps(count, may_end);
                [items.concat(), vec![seconds]].concat()
            }
        });
        let mut values =
            branch(all_lanes(is_far[0] & is_far[1]), &types, quickly, carefully).into_iter();
        let item = |_| values.by_ref().take(self.runs.types.len()).collect();
        Stretch {
            items: (0..count).map(item).collect(),
            seconds: values.next().expect("it is last"),
        }
    }

    fn steps(&self, count: u32, may_end: bool) -> Stretch {
        let Self { runs, less, lens, taken } = *self;
        // The runs are followed by their addresses, which spares a multiplication in each step.
        let address = |index| runs.skip(index).start.value();
        let [mut a, mut b] = [taken[0], lens[0] + taken[1]].map(address);
        let [a_end, b_end] = [lens[0], lens[0] + lens[1]].map(address);
        let has = |at: Value, end| if may_end { at.lt(end) } else { constant(Type::Bool, true) };
        let read = |at: Value, guard| runs.read_at(Address::shared(at).when(guard));
        let [mut has_a, mut has_b] = [has(a, a_end), has(b, b_end)];
        let ([mut head_a, mut head_b], mut seconds) = ([read(a, has_a), read(b, has_b)], word(0));
        let step = |number: u32| {
            let is_second = has_b & (!has_a | less(&head_b, &head_a, has_a & has_b));
            let item = choose(is_second, &head_b, &head_a);
            seconds = is_second.select(seconds | 1 << number, seconds);
            if number + 1 == count {
                return item;
            }
            let [next_a, next_b] = [a, b].map(|it| it + runs.item_bytes());
            [a, b] = [is_second.select(a, next_a), is_second.select(next_b, b)];
            [has_a, has_b] = [has(a, a_end), has(b, b_end)];
            // A load under a condition keeps the old head with no selection.
            for (head, at, moves) in
                [(&mut head_a, a, !is_second & has_a), (&mut head_b, b, is_second & has_b)]
            {
                let held = Variables::new(head);
                if_then(moves, || held.set(&runs.read_at(Address::shared(at))));
                *head = held.finish();
            }
            item
        };
        Stretch { items: (0..count).map(step).collect(), seconds }
    }
}
