//! Writes the instructions of a routine.

use std::iter::zip;

use cuvee_ptx::{Access, Type, Value};

use super::Frame;
use super::bytes::{load_bytes, store_bytes};
use crate::algorithm::trace::{BufferUse, Lower, Node, Op, Role, Routine};

/// Where an item is in the sequence.
#[derive(Clone, Copy)]
pub(crate) struct Place<'k> {
    /// The position is `base + offset`. Few routines ask for it, so it is added only then.
    pub base: Value<'k>,
    pub offset: u32,
    /// Whether the position is in range, unless that is certain.
    pub live: Option<Value<'k>>,
}

/// What a routine gives for one place.
#[derive(Clone)]
pub(crate) struct Item<'k> {
    pub values: Vec<Value<'k>>,
    /// Whether the item is in range and has passed its filters, unless that is certain.
    pub present: Option<Value<'k>>,
    pub place: Place<'k>,
}

/// The fields of one item in each buffer that is a column, by the buffer's number.
pub(super) type Fields<'k> = Vec<Vec<Value<'k>>>;

#[derive(Default)]
struct Sources<'a, 'k> {
    inputs: &'a [Value<'k>],
    fields: &'a [Vec<Value<'k>>],
    previous: &'a [Value<'k>],
}

/// Both conditions, where `None` is one that always holds.
pub(super) fn both<'k>(a: Option<Value<'k>>, b: Option<Value<'k>>) -> Option<Value<'k>> {
    a.into_iter().chain(b).reduce(|a, b| a & b)
}

impl<'k> Frame<'k> {
    fn routine(&self, role: Role) -> &'k Routine {
        self.shape.routine(role).expect("the call traced every routine of its generator")
    }

    /// The results of a routine that has no place in the sequence.
    pub fn call(&self, role: Role, inputs: &[Value<'k>]) -> Vec<Value<'k>> {
        self.call_at(role, inputs, Place { base: self.len, offset: 0, live: None }).values
    }

    pub fn call_at(&self, role: Role, inputs: &[Value<'k>], place: Place<'k>) -> Item<'k> {
        let (routine, mut nodes) = (self.routine(role), Vec::new());
        self.evaluate(
            routine.nodes.clone(),
            &Sources { inputs, ..Sources::default() },
            place,
            &mut nodes,
        );
        self.item(routine, &nodes, place)
    }

    /// The chain's items, from columns that are loaded already. Each `run` of them is consecutive.
    pub(super) fn chain(&self, loaded: &[(Fields<'k>, Place<'k>)], run: usize) -> Vec<Item<'k>> {
        let routine = self.routine(Role::Chain);
        let before_runs: Vec<_> = loaded.chunks(run).map(|run| self.before(run[0].1)).collect();
        let mut nodes = vec![Vec::new(); loaded.len()];
        let evaluate_all = |nodes: &mut [Vec<Value<'k>>], end: u32| {
            for (i, (fields, place)) in loaded.iter().enumerate() {
                let (earlier, rest) = nodes.split_at_mut(i);
                let previous = if i % run == 0 { &before_runs[i / run] } else { &earlier[i - 1] };
                let sources = Sources { inputs: &[], fields, previous };
                self.evaluate(0..end, &sources, *place, &mut rest[0]);
            }
        };
        // The items meet at each search, so that they can wait for its loads together.
        for number in routine.nodes.clone() {
            if let Node { op: Op::Search { buffer }, args, .. } = self.shape.nodes[number as usize]
            {
                evaluate_all(&mut nodes, number);
                let [key, len, counts_equal] = args.map(|node| node as usize);
                let keys: Vec<_> = nodes.iter().map(|item| item[key]).collect();
                let found = self.count_before(buffer, &keys, nodes[0][len], nodes[0][counts_equal]);
                zip(&mut nodes, found).for_each(|(item, index)| item.push(index));
            }
        }
        evaluate_all(&mut nodes, routine.nodes.end);
        zip(loaded, nodes).map(|((_, place), nodes)| self.item(routine, &nodes, *place)).collect()
    }

    /// The nodes that the item at `place` looks back at, of the item before it.
    fn before(&self, place: Place<'k>) -> Vec<Value<'k>> {
        let mut nodes = Vec::new();
        if let Some(needed) = self.shape.nodes.iter().position(|node| node.op == Op::Previous) {
            let position = place.base + place.offset;
            let live = both(place.live, Some(position.ne(0)));
            let place = Place { base: position - 1, offset: 0, live };
            let sources = Sources { fields: &self.fields_at(place), ..Sources::default() };
            self.evaluate(0..needed as u32, &sources, place, &mut nodes);
        }
        nodes
    }

    /// The columns of one item, loaded by themselves.
    pub(super) fn fields_at(&self, place: Place<'k>) -> Fields<'k> {
        let mut fields = vec![Vec::new(); self.shape.buffers.len()];
        let position = place.base + place.offset;
        for column in self.columns() {
            let is_reversed = column.shape.usage == BufferUse::ReversedColumn;
            let at = column.element(if is_reversed { self.len - 1 - position } else { position });
            let at = place.live.map_or(at, |live| at.when(live));
            fields[column.number] = load_bytes(at, &(column.shape.fields)(), column.shape.align);
        }
        fields
    }

    fn item(&self, routine: &Routine, nodes: &[Value<'k>], place: Place<'k>) -> Item<'k> {
        let value = |node: u32| nodes[(node - routine.nodes.start) as usize];
        let values = self.shape.list(&routine.results).iter().map(|&node| value(node)).collect();
        Item { values, present: both(place.live, routine.keep.map(value)), place }
    }

    /// Adds to `values` those of `nodes` that it lacks.
    fn evaluate(
        &self,
        nodes: std::ops::Range<u32>,
        sources: &Sources<'_, 'k>,
        place: Place<'k>,
        values: &mut Vec<Value<'k>>,
    ) {
        let mut element = Vec::new();
        for number in nodes.clone().skip(values.len()) {
            let Node { op, ty, args: [a, b, c] } = self.shape.nodes[number as usize];
            let value = |node: u32| values[(node - nodes.start) as usize];
            let guard = |node: u32| place.live.map_or(value(node), |live| live & value(node));
            let result = match op {
                Op::Host | Op::Constant | Op::Recorded => {
                    self.uniforms[number as usize].expect("the frame has loaded it")
                }
                Op::Input => sources.inputs[a as usize],
                Op::Position => place.base + place.offset,
                Op::IsFirst if place.offset > 0 => self.kernel.constant(ty, false),
                Op::IsFirst => place.base.eq(0),
                Op::Length => self.len,
                Op::Column => sources.fields[a as usize][b as usize],
                Op::Previous => sources.previous[a as usize],
                Op::Apply(Lower::Unary(lower)) => lower(value(a)),
                Op::Apply(Lower::Binary(lower)) => lower(value(a), value(b)),
                Op::Apply(Lower::Ternary(lower)) => lower(value(a), value(b), value(c)),
                Op::Read { buffer } => {
                    if c == 0 {
                        // The node's own guard keeps it in range, so an item past the end may read too.
                        let (table, index) = (self.buffer(buffer), value(a));
                        let index = index.cast(Type::unsigned(index.ty().bytes().max(4)));
                        let at = table.element(index).when(value(b)).with(Access::ReadOnly);
                        element = load_bytes(at, &(table.shape.fields)(), table.shape.align);
                    }
                    element[c as usize]
                }
                Op::Write { buffer } => {
                    let table = self.buffer(buffer);
                    let list = self.shape.list(&(c..c + (table.shape.fields)().len() as u32));
                    let fields: Vec<_> = list.iter().map(|&node| value(node)).collect();
                    store_bytes(table.element(value(a)).when(guard(b)), &fields, table.shape.align);
                    value(b)
                }
                Op::Search { buffer } => {
                    self.count_before(buffer, &[value(a)], value(b), value(c))[0]
                }
                Op::Fail => {
                    self.note_bad_index(guard(a), value(b), value(c));
                    value(a)
                }
            };
            assert_eq!(result.ty(), ty, "an operation gave another type than it declared");
            values.push(result);
        }
    }
}
