//! Copies a routine into the kernel, and fills its holes.
//!
//! Arithmetic runs for every item, even one that is past the end or has been dropped. Only what
//! could do harm there is guarded: an effect, the report of a failure, and a loop, which might
//! never end on values that the program does not have.

use super::evaluate::{Fields, Item, Place};
use super::lookup::is_below;
use super::{Frame, Skeleton};
use crate::algorithm::parts::{Variables, both, choose, store_bytes, tagged, types_of};
use crate::algorithm::results::{Failure, assertion_number};
use crate::algorithm::trace::{BufferUse, Combiner, Hole, Role};
use crate::kernel::raw::build::{self, constant, from_bits, if_then};
use crate::kernel::raw::{Address, Atomic, Function, Id, Op, Rewriter, Type, Value, Variable};

/// One copy of a routine, which can be made in several stretches.
pub(super) struct Inlined<'f> {
    rewriter: Rewriter<'f>,
    /// What has not been copied yet.
    rest: std::ops::Range<Id>,
    holes: Holes<'f>,
}

/// Other copies of the same routine, which have been made at least as far.
#[derive(Clone, Copy, Default)]
pub(super) struct Neighbours<'a> {
    /// The one for the item before this.
    pub previous: Option<&'a Inlined<'a>>,
    /// Any other, whose values this one takes wherever it would compute the same.
    pub twin: Option<&'a Inlined<'a>>,
}

/// What the holes of one copy are filled from.
struct Holes<'f> {
    frame: &'f Frame,
    role: Role,
    inputs: Vec<Value>,
    fields: Fields,
    place: Place,
    /// What the last reduction or scan of a row or a column gave.
    combined: Vec<Value>,
    /// What the next lookup gives, if that has been read together with other items'.
    looked_up: Option<Vec<Value>>,
    /// Whether the item has passed every filter so far, unless there has been none.
    kept: Option<Value>,
    /// Whether a check of the item has failed, if it has any.
    failed: Option<Variable>,
    /// Within a [guarded](Self::guard) statement: the block around it.
    exit: Option<build::Label>,
}

impl<'f> Inlined<'f> {
    pub fn new(
        frame: &'f Frame,
        role: Role,
        inputs: &[Value],
        fields: Fields,
        place: Place,
    ) -> Self {
        let routine = frame.trace.routine(role).expect("the call traced what its skeleton needs");
        let failed = frame.can_fail(role).then(|| Variable::new(constant(Type::Bool, false)));
        let (inputs, combined) = (inputs.to_vec(), Vec::new());
        let holes = Holes {
            frame,
            role,
            inputs,
            fields,
            place,
            combined,
            looked_up: None,
            kept: None,
            failed,
            exit: None,
        };
        Self { rewriter: Rewriter::new(&frame.trace.closures), rest: routine.body.clone(), holes }
    }

    /// Copies the statements before `end`.
    pub fn advance(&mut self, end: Id, Neighbours { previous, twin }: Neighbours<'_>) {
        let source = self.rewriter.source;
        let (trace, role) = (&self.holes.frame.trace, self.holes.role);
        let is_own = |&id: &Id| trace.nest_of(id).is_none_or(|nest| nest == role);
        for id in source.statements(self.rest.start..end).filter(is_own) {
            match twin.filter(|twin| build::is_reachable() && self.repeats(twin, id)) {
                Some(twin) => self.rewriter.define(id, twin.rewriter.value(id)),
                None => self.rewriter.copy(id..id.next(), &mut |rewriter, id| {
                    self.holes.replace(rewriter, id, previous)
                }),
            }
        }
        self.rest.start = end;
    }

    /// Whether a statement has the value that it has in another copy.
    fn repeats(&self, twin: &Inlined<'_>, id: Id) -> bool {
        let source = self.rewriter.source;
        if let Some(Hole::Group(bits)) = self.holes.frame.trace.hole(id) {
            let group = |place: Place| (place.base.id(), place.offset >> bits);
            let (own, other) = (self.holes.place, twin.holes.place);
            return own.align >> bits != 0 && group(own) == group(other);
        }
        let is_same = |&id: &Id| self.rewriter.value(id).id() == twin.rewriter.value(id).id();
        source[id].op.is_pure() && source.operands(id).iter().all(is_same)
    }

    /// Takes `value` in place of the next statement.
    pub fn skip(&mut self, value: Value) {
        self.rewriter.define(self.rest.start, value);
        self.rest.start = self.rest.start.next();
    }

    /// Takes these values as the result of the next statement, which spans a row or a column.
    pub fn combine_as(&mut self, values: Vec<Value>) {
        self.holes.combined = values;
        self.skip(constant(Type::Bool, true));
    }

    /// Takes these fields as the element that the next statement looks up.
    pub fn look_up_as(&mut self, fields: Vec<Value>) {
        self.holes.looked_up = Some(fields);
    }

    /// From here on, the item counts only where `condition` holds.
    pub fn narrow_to(&mut self, condition: Value) {
        self.holes.place.live = Some(and(self.holes.place.live, condition));
    }

    pub fn place(&self) -> Place {
        self.holes.place
    }

    /// What the operands of the next statement have become.
    pub fn next_operands(&self) -> Vec<Value> {
        values_of(&self.rewriter, self.rewriter.source.operands(self.rest.start))
    }

    /// Copies what is left, and gives the results.
    pub fn finish(&mut self, neighbours: Neighbours<'_>) -> Item {
        self.advance(self.rest.end, neighbours);
        let (Holes { frame, fields, place, kept, .. }, mut values) =
            (&self.holes, self.next_operands());
        let failed = self.holes.failed.map(Variable::get);
        // An element that is updated in place stays as it is if its item has failed.
        let in_place = frame.buffers_where(|buffer| buffer.usage == BufferUse::InPlace);
        if let (Some(failed), [element], Skeleton::Map) =
            (failed, &in_place[..], frame.trace.skeleton)
        {
            values = choose(failed, &fields[element.number], &values);
        }
        Item { values, present: both(place.live, *kept), failed, place: *place }
    }
}

/// After a loop that nothing leaves, the rewriter has copied no more, and any values will do.
fn values_of(rewriter: &Rewriter<'_>, ids: &[Id]) -> Vec<Value> {
    let value = |&id: &Id| match build::is_reachable() {
        true => rewriter.value(id),
        false => from_bits(rewriter.source[id].ty, 0),
    };
    ids.iter().map(value).collect()
}

impl Frame {
    pub fn has(&self, role: Role, test: impl Fn(Id) -> bool) -> bool {
        let is_own = |&id: &Id| self.trace.nest_of(id).is_none_or(|nest| nest == role);
        self.trace.routine(role).is_some_and(|it| Id::all(it.body.clone()).filter(is_own).any(test))
    }

    fn can_fail(&self, role: Role) -> bool {
        self.has(role, |id| self.trace.can_fail(id))
    }

    /// Whether a routine can do harm if it is given values that the program does not have.
    pub fn needs_real_inputs(&self, role: Role) -> bool {
        self.can_fail(role) || self.has(role, |id| needs_guard(&self.trace.closures, id))
    }
}

fn is_loop(function: &Function, id: Id) -> bool {
    matches!(function[id].op, Op::Loop { .. })
}

/// Whether a statement has a loop or an effect in it.
fn needs_guard(function: &Function, id: Id) -> bool {
    let end = function[id].op.region_end().unwrap_or(id).next();
    Id::all(id..end)
        .any(|id| matches!(function[id].op, Op::Loop { .. } | Op::Print(_) | Op::Ptx(_)))
}

impl Holes<'_> {
    fn replace(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        id: Id,
        previous: Option<&Inlined<'_>>,
    ) -> bool {
        let source = rewriter.source;
        let value = match (source[id].op, self.frame.trace.hole(id)) {
            (Op::Parameter { offset, .. }, _) => {
                let words = &self.frame.host_words[offset as usize / 4..];
                tagged::all_from_words(&[source[id].ty], words.iter().take(2).copied().collect())[0]
            }
            (Op::Block { .. } | Op::Loop { .. } | Op::Print(_) | Op::Ptx(_), _)
                if self.exit.is_none() && needs_guard(source, id) =>
            {
                self.guard(rewriter, id);
                return true;
            }
            (Op::Check { span, .. }, _) => {
                let [index, len] = rewriter.operands(id)[..] else { unreachable!() };
                let fits = index.lt(len) & (len - index).ge(span);
                self.fail(!fits, index, len);
                fits
            }
            (Op::Assert(message), _) => {
                let message = format!("{} (at {})", source.text(message), source.line(id));
                let numbers = [assertion_number(message), 0].map(|bits| from_bits(Type::U64, bits));
                self.fail_with(!rewriter.operands(id)[0], Failure::Assertion, numbers)
            }
            // What a failed lookup gives could keep a loop going for ever.
            (Op::Jump(region), _) if is_loop(source, region) => {
                if let (Some(failed), Some(exit)) = (self.failed, self.exit) {
                    if_then(failed.get(), || build::jump(exit));
                }
                return false;
            }
            (_, Some(Hole::Previous)) => {
                let previous = previous.expect("only a chain looks back");
                previous.rewriter.value(source.operands(id)[0])
            }
            (_, Some(hole)) => self.fill(hole, &rewriter.operands(id)),
            _ => return false,
        };
        rewriter.define(id, value);
        true
    }

    /// Copies a statement so that only items that count run it.
    fn guard(&mut self, rewriter: &mut Rewriter<'_>, id: Id) {
        let source = rewriter.source;
        let made: Vec<_> = match source[id].op {
            Op::Block { .. } => source.phis(id).collect(),
            _ => source.parts(id).collect(),
        };
        let results = Variables::zeros(&made.iter().map(|&id| source[id].ty).collect::<Vec<_>>());
        let exit = *self.exit.insert(build::begin_block());
        if let Some(counts) = self.counts() {
            if_then(!counts, || build::jump(exit));
        }
        rewriter.copy_one(id, &mut |rewriter, id| self.replace(rewriter, id, None));
        results.set(&values_of(rewriter, &made));
        build::end();
        self.exit = None;
        made.into_iter().zip(results.finish()).for_each(|(id, value)| rewriter.define(id, value));
    }

    /// Whether the item is in range, has been kept and has not failed, unless that is certain.
    fn counts(&self) -> Option<Value> {
        both(both(self.place.live, self.kept), self.failed.map(|failed| !failed.get()))
    }

    fn fill(&mut self, hole: Hole, operands: &[Value]) -> Value {
        let (frame, place) = (self.frame, self.place);
        match (hole, operands) {
            (Hole::Input(number), []) => self.inputs[number as usize],
            (Hole::Position, []) => place.base + place.offset,
            (Hole::Group(bits), []) => (place.base + place.offset) >> bits,
            (Hole::PlaceInGroup(bits), []) => {
                let known = (place.align >> bits != 0).then(|| constant(Type::U32, place.offset));
                known.unwrap_or_else(|| place.base.cast(Type::U32) + place.offset)
                    & ((1 << bits) - 1)
            }
            (Hole::IsFirst, []) if place.offset > 0 => constant(Type::Bool, false),
            (Hole::IsFirst, []) => place.base.eq(0),
            (Hole::Length, []) => frame.len,
            (Hole::Keep, &[condition]) => *self.kept.insert(and(self.kept, condition)),
            (Hole::Field(buffer, field), []) => self.fields[buffer as usize][field as usize],
            (Hole::Len(buffer), []) => frame.table(buffer).len,
            (Hole::Read(buffer) | Hole::CheckedRead(buffer), &[_, index, ref default @ ..]) => {
                let look_up = || frame.look_up(buffer, index, default, self.kept);
                self.fields[buffer as usize] = self.looked_up.take().unwrap_or_else(look_up);
                let len = frame.table(buffer).len;
                match hole {
                    Hole::Read(_) => constant(Type::Bool, true),
                    _ => self.fail(!is_below(index, len), index.cast(Type::U64), len),
                }
            }
            (Hole::Search(buffer), &[_, key, counts_equal]) => {
                frame.count_before(buffer, &[key], counts_equal)[0]
            }
            (Hole::Write(buffer), &[index, ref fields @ ..]) => {
                let sink = frame.buffers[buffer as usize];
                let fits = types_of(fields) == (sink.layout.fields)();
                assert!(fits && sink.layout.usage == BufferUse::Sink, "that cannot be written");
                let wanted = and(self.counts(), is_below(index, sink.len));
                store_bytes(sink.element(index).when(wanted), fields, sink.layout.align);
                wanted
            }
            (Hole::Accumulate(buffer, combiner), &[index, number]) => {
                let sink = frame.buffers[buffer as usize];
                let fits = [number.ty()] == (sink.layout.fields)()[..];
                assert!(fits && sink.layout.usage == BufferUse::Sink, "that cannot be written");
                let wanted = and(self.counts(), is_below(index, sink.len));
                accumulate(
                    sink.element(index).when(wanted),
                    Combiner::from_number(combiner),
                    number,
                );
                wanted
            }
            (Hole::Equal, &[a, b]) => self.fail_with(a.ne(b), Failure::UnequalLengths, [a, b]),
            (Hole::Combined(field), []) => self.combined[field as usize],
            (Hole::Fail, &[fails, index, len]) => self.fail(fails, index, len),
            _ => panic!("a hole has operands that do not suit it"),
        }
    }

    fn fail(&self, fails: Value, index: Value, len: Value) -> Value {
        self.fail_with(fails, Failure::IndexOutOfRange, [index, len])
    }

    fn fail_with(&self, fails: Value, failure: Failure, numbers: [Value; 2]) -> Value {
        let (fails, failed) = (and(self.kept, fails), self.failed.expect("the routine can fail"));
        self.frame.note_failure(and(self.place.live, fails), failure, numbers);
        failed.set(failed.get() | fails);
        fails
    }
}

fn accumulate(at: Address, combiner: Combiner, number: Value) {
    let [operation, opposite] = match combiner {
        Combiner::Min => [Atomic::Min, Atomic::Max],
        Combiner::Max => [Atomic::Max, Atomic::Min],
        _ => [Atomic::Add; 2],
    };
    if operation == Atomic::Add || !number.ty().is_float() {
        at.fetch(operation, number);
        return;
    }
    // Against any other float, the bits of a positive one order as signed integers do, and those of a
    // negative one the opposite way to unsigned integers.
    let signed = number.bitcast(if number.ty() == Type::F64 { Type::I64 } else { Type::I32 });
    at.when(signed.ge(0)).fetch(operation, signed);
    at.when(signed.lt(0)).fetch(opposite, number.to_bits());
}

pub(super) fn and(a: Option<Value>, b: Value) -> Value {
    a.map_or(b, |a| a & b)
}
