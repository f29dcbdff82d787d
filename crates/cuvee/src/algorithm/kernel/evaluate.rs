//! Writes the instructions of a routine.

use cuvee_ptx::{Access, Atomic, Value};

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
    /// The value of every node, for the item after this one to look back at.
    nodes: Vec<Value<'k>>,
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
        self.item(self.routine(role), &Sources { inputs, ..Sources::default() }, place)
    }

    /// The chain's item at one position, loaded by itself.
    pub fn item_at(&self, position: Value<'k>) -> Item<'k> {
        let place = Place { base: position, offset: 0, live: None };
        self.chain(&self.fields_at(place), place, None)
    }

    /// The chain's item, from columns that are loaded already.
    pub(super) fn chain(
        &self,
        fields: &Fields<'k>,
        place: Place<'k>,
        neighbour: Option<&Item<'k>>,
    ) -> Item<'k> {
        let routine = self.routine(Role::Chain);
        let looks_back = self.shape.nodes.iter().position(|node| node.op == Op::Previous);
        let previous = match (looks_back, neighbour) {
            (None, _) => Vec::new(),
            (Some(_), Some(neighbour)) => neighbour.nodes.clone(),
            (Some(needed), None) => {
                let position = place.base + place.offset;
                let live = both(place.live, Some(position.ne(0)));
                let place = Place { base: position - 1, offset: 0, live };
                let sources = Sources { fields: &self.fields_at(place), ..Sources::default() };
                self.evaluate(0..needed as u32, &sources, place)
            }
        };
        self.item(routine, &Sources { inputs: &[], fields, previous: &previous }, place)
    }

    fn fields_at(&self, place: Place<'k>) -> Fields<'k> {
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

    fn item(&self, routine: &Routine, sources: &Sources<'_, 'k>, place: Place<'k>) -> Item<'k> {
        let nodes = self.evaluate(routine.nodes.clone(), sources, place);
        let value = |node: u32| nodes[(node - routine.nodes.start) as usize];
        let values = self.shape.list(&routine.results).iter().map(|&node| value(node)).collect();
        Item { values, present: both(place.live, routine.keep.map(value)), place, nodes }
    }

    fn evaluate(
        &self,
        nodes: std::ops::Range<u32>,
        sources: &Sources<'_, 'k>,
        place: Place<'k>,
    ) -> Vec<Value<'k>> {
        let mut values: Vec<Value<'k>> = Vec::with_capacity(nodes.len());
        let mut element = Vec::new();
        for number in nodes.clone() {
            let Node { op, ty, args: [a, b, c] } = self.shape.nodes[number as usize];
            let value = |node: u32| values[(node - nodes.start) as usize];
            let guard = |node: u32| place.live.map_or(value(node), |live| live & value(node));
            let target = |buffer: u32| {
                let buffer = self.buffer(buffer);
                (buffer.element(value(a)).when(guard(b)), buffer.shape)
            };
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
                        let (at, table) = target(buffer);
                        element =
                            load_bytes(at.with(Access::ReadOnly), &(table.fields)(), table.align);
                    }
                    element[c as usize]
                }
                Op::Write { buffer } => {
                    let (at, table) = target(buffer);
                    let list = self.shape.list(&(c..c + (table.fields)().len() as u32));
                    let fields: Vec<_> = list.iter().map(|&node| value(node)).collect();
                    store_bytes(at, &fields, table.align);
                    value(b)
                }
                Op::Search { buffer } => {
                    super::search::count_before(self.buffer(buffer), [a, b, c].map(value))
                }
                Op::Raise { buffer } => target(buffer).0.fetch(Atomic::Max, value(c)),
                Op::Fail => {
                    self.note_bad_index(guard(a), value(b), value(c));
                    value(a)
                }
            };
            assert_eq!(result.ty(), ty, "an operation gave another type than it declared");
            values.push(result);
        }
        values
    }
}
