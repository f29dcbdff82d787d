//! Records a [`Program`] through the public API, as the code from `#[kernel]` would.

use cuvee::kernel::prelude::*;
use cuvee::kernel::raw::build::{self, Label};
use cuvee::kernel::raw::{Unroll, Value, Variable};
use cuvee::kernel::{Cell, Readable, Signature, Steps, View, Xyz, local};

use crate::program::{self, Array, Collective, Expr, Items, Order, Part, Place, Position, Program};
use crate::program::{LOCAL_LEN, REGISTERS, SHARED_MATRIX, Shuffle, Statement, TILE, Type, Update};

/// Runs an expression with `$team` as the team that `$which` names.
macro_rules! with_team {
    ($recorder:expr, $which:expr, |$team:ident| $body:expr) => {
        match $which {
            program::Team::Grid => {
                let $team = $recorder.block.grid();
                $body
            }
            group => with_group!($recorder, group, |$team| $body),
        }
    };
}

macro_rules! with_group {
    ($recorder:expr, $which:expr, |$group:ident| $body:expr) => {
        if $which == program::Team::Warp {
            let $group = $recorder.block.warp();
            $body
        } else {
            let $group = $recorder.block;
            $body
        }
    };
}

#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "a kernel has a few, and only while it is recorded")]
enum Handle {
    Input(Slice<u32>),
    InputMatrix(Matrix<u32>),
    List(SliceMut<u32>),
    Matrix(MatrixMut<u32>),
    Quads(SliceMut<[u32; 4]>),
    Segments(SegmentsMut<u32>),
}

/// Where `break` and `continue` go in a loop.
#[derive(Clone, Copy)]
struct Exits {
    after: Label,
    next_round: Label,
}

struct Recorder {
    block: Block,
    arguments: [Value; 5],
    /// The sum of all that is observed, and then the shape of the grid.
    digest: AtomicSlice<usize>,
    arrays: Vec<(Array, Handle)>,
    variables: Vec<Variable>,
    registers: [Variable; REGISTERS],
}

/// The kernel takes the five numbers, the digest, and those of `arrays` that are in global memory.
pub fn record(program: &Program, arrays: &[Array], signature: &mut Signature) {
    let zero = |ty| Variable::new(build::from_bits(ty, 0));
    let mut recorder = Recorder {
        block: signature.parameter::<Block>("block"),
        arguments: [
            signature.parameter::<usize>("n").value(),
            signature.parameter::<usize>("m").value(),
            signature.parameter::<u32>("unsigned").value(),
            signature.parameter::<i32>("signed").value(),
            signature.parameter::<u64>("wide").value(),
        ],
        digest: signature.parameter::<AtomicSlice<usize>>("digest"),
        arrays: Vec::new(),
        variables: program.variables.iter().copied().map(zero).collect(),
        registers: [Type::U32; REGISTERS].map(zero),
    };
    for &array in arrays {
        let (block, len) =
            (recorder.block, |it: usize| recorder.index(&program.shared_lengths[it]));
        let handle = match array {
            Array::Input => Handle::Input(signature.parameter::<Slice<_>>("input")),
            Array::InputMatrix => Handle::InputMatrix(signature.parameter::<Matrix<_>>("matrix")),
            Array::Output => Handle::List(signature.parameter::<SliceMut<_>>("output")),
            Array::OutputMatrix => Handle::Matrix(signature.parameter::<MatrixMut<_>>("table")),
            Array::OutputQuads => Handle::Quads(signature.parameter::<SliceMut<_>>("quads")),
            Array::Segments => Handle::Segments(signature.parameter::<SegmentsMut<_>>("segments")),
            Array::Shared => Handle::List(block.shared_slice(len(0))),
            Array::Scratch => Handle::List(block.shared_slice(len(1))),
            Array::SharedQuads => Handle::Quads(block.shared_slice(len(2))),
            Array::SharedMatrix => Handle::Matrix(
                block.shared::<[[u32; SHARED_MATRIX[1]]; SHARED_MATRIX[0]]>().as_matrix(),
            ),
            Array::Local => Handle::List(local::<[u32; LOCAL_LEN]>().as_slice()),
        };
        recorder.arrays.push((array, handle));
    }
    let Xyz { x, y, z } = recorder.block.grid().shape();
    (1..).zip([x, y, z]).for_each(|(at, blocks)| recorder.digest.at(at).store(blocks));
    recorder.body(&program.body, &[]);
}

#[device]
fn register(registers: [u32; REGISTERS], index: usize) -> u32 {
    registers[index]
}

#[device]
fn with_register(mut registers: [u32; REGISTERS], index: usize, value: u32) -> [u32; REGISTERS] {
    registers[index] = value;
    registers
}

impl Recorder {
    fn body(&self, body: &[Statement], loops: &[Exits]) {
        for statement in body.iter().take_while(|_| build::is_reachable()) {
            self.statement(statement, loops);
        }
    }

    fn statement(&self, statement: &Statement, loops: &[Exits]) {
        let leave = |outwards: usize, label: fn(&Exits) -> Label| {
            let exits = loops.iter().rev().nth(outwards);
            build::jump(exits.map(label).or_else(build::outermost).unwrap());
        };
        match statement {
            // The macro puts copies in some places, which the checks must see through.
            Statement::Assign(number, value) if number % 3 == 0 => {
                self.variables[*number].set(self.value(value).scoped());
            }
            Statement::Assign(number, value) => self.variables[*number].set(self.value(value)),
            Statement::Store(place, value) => self.store(place, self.typed(value)),
            Statement::Update(update, place, value) => _ = self.atomic(*update, place, value),
            Statement::SetRegister(index, value) => {
                let changed = with_register(self.registers(), self.index(index), self.typed(value));
                self.registers.iter().zip(changed).for_each(|(to, new)| to.set(new.value()));
            }
            Statement::Observe(value) => _ = self.observe(self.value(value)),
            Statement::Assert(condition) => build::assert(self.value(condition), "an assertion"),
            Statement::Sync(team) => with_group!(self, *team, |group| group.sync()),
            Statement::If(condition, then, otherwise) => build::if_else(
                self.value(condition),
                || self.body(then, loops),
                || self.body(otherwise, loops),
            ),
            Statement::For(numbers, items, body) => {
                let after = build::begin_block();
                self.for_each(items, &|item| {
                    numbers.iter().zip(item).for_each(|(&to, &new)| self.variables[to].set(new));
                    self.round(body, after, loops);
                });
                build::end();
            }
            Statement::While(condition, body) => {
                let after = build::begin_block();
                build::begin_loop(Unroll::Auto);
                build::jump_if(!self.value(condition), after);
                self.round(body, after, loops);
                build::end();
                build::end();
            }
            Statement::Break(outwards) => leave(*outwards, |exits| exits.after),
            Statement::Continue(outwards) => leave(*outwards, |exits| exits.next_round),
        }
    }

    fn observe(&self, value: Value) -> Value {
        let wide = Val::<usize>::from_value(value.cast(Type::U64));
        self.digest.at(0).fetch_add((wide + 1) * (self.block.rank() * 2 + 1));
        value
    }

    fn round(&self, body: &[Statement], after: Label, loops: &[Exits]) {
        let exits = Exits { after, next_round: build::begin_block() };
        self.body(body, &[loops, &[exits]].concat());
        build::end();
    }

    fn for_each(&self, items: &Items, round: &dyn Fn(&[Value])) {
        match (items, items.array().map(|array| self.handle(array))) {
            (Items::Range { start, .. }, _) => match start.ty() {
                Type::U8 => self.for_each_number::<u8>(items, round),
                Type::I32 => self.for_each_number::<i32>(items, round),
                Type::U32 => self.for_each_number::<u32>(items, round),
                Type::I64 => self.for_each_number::<i64>(items, round),
                _ => self.for_each_number::<u64>(items, round),
            },
            (Items::Cells(_, team), Some(Handle::Matrix(matrix))) => {
                let round = |((row, column), _): ((Val<_>, Val<_>), _)| {
                    round(&[row.value(), column.value()]);
                };
                with_team!(self, *team, |team| matrix.cells(team).for_each(round));
            }
            (_, Some(Handle::Matrix(matrix))) => {
                let tiles = matrix.tiles::<{ TILE[0] }, { TILE[1] }>(self.block);
                tiles.for_each(|tile| round(&tile.origin().map(Val::value)));
            }
            _ => panic!("{items} is not of a mutable matrix"),
        }
    }

    fn for_each_number<T: Integer>(&self, items: &Items, round: &dyn Fn(&[Value])) {
        let Items::Range { start, end, step, is_inclusive, order } = items else { unreachable!() };
        let [start, end] = [start, end].map(|it| self.typed::<T>(it));
        let range =
            if *is_inclusive { Steps::inclusive(start, end) } else { Steps::new(start, end) };
        let (range, round) = (range.step_by(self.index(step)), |it: Val<T>| round(&[it.value()]));
        match *order {
            Order::Rising => range.for_each(round),
            Order::Falling => range.rev().for_each(round),
            Order::Shared(team) => with_team!(self, team, |team| team.share(range).for_each(round)),
            Order::Claimed(team) => with_group!(self, team, |by| by.claim(range).for_each(round)),
        }
    }

    fn typed<T: Integer>(&self, expr: &Expr) -> Val<T> {
        Val::from_value(self.value(expr).cast(T::TYPE))
    }

    fn index(&self, expr: &Expr) -> Val<usize> {
        self.typed(expr)
    }

    fn registers(&self) -> [Val<u32>; REGISTERS] {
        self.registers.map(|register| Val::from_value(register.get()))
    }

    fn value(&self, expr: &Expr) -> Value {
        match expr {
            Expr::Constant(ty, bits) => build::from_bits(*ty, *bits),
            Expr::Variable(_, number) => self.variables[*number].get(),
            Expr::Argument(argument) => self.arguments[*argument as usize],
            Expr::Position(position) => self.position(*position).value(),
            Expr::Len(array, axis) => self.len(*array, *axis).value(),
            Expr::Cast(ty, a) => self.value(a).cast(*ty),
            Expr::Unary(unary, a) => self.value(a).unary(*unary),
            Expr::Binary(binary, it) => self.value(&it[0]).binary(*binary, self.value(&it[1])),
            Expr::Compare(by, it) => self.value(&it[0]).compare(*by, self.value(&it[1])),
            Expr::Select(it) => self.value(&it[0]).select(self.value(&it[1]), self.value(&it[2])),
            Expr::Choose(it) => {
                let (condition, after) = (self.value(&it[0]), build::begin_block());
                build::begin_if(condition);
                build::jump_with(after, &[self.value(&it[1])]);
                build::end();
                build::jump_with(after, &[self.value(&it[2])]);
                build::end()[0]
            }
            Expr::Load(place) if place.array.is_input() => self.load(place).value(),
            Expr::Load(place) => self.observe(self.load(place).value()),
            Expr::Atomic(update, at, value) => {
                self.observe(self.atomic(*update, at, value).value())
            }
            Expr::Register(index) => register(self.registers(), self.index(index)).value(),
            Expr::Collective(team, collective, a) => {
                with_group!(self, *team, |group| combine(group, *collective, self.typed(a))).value()
            }
            Expr::Shuffle(mode, it) => {
                let (value, lane) = (self.typed::<u32>(&it[0]), self.index(&it[1]));
                let shuffle = match mode {
                    Shuffle::Index => Warp::shuffle,
                    Shuffle::Up => Warp::shuffle_up,
                    Shuffle::Down => Warp::shuffle_down,
                    Shuffle::Xor => Warp::shuffle_xor,
                };
                shuffle(self.block.warp(), value, lane).value()
            }
        }
    }

    fn position(&self, position: Position) -> Val<usize> {
        let along = |Xyz { x, y, z }, axis| [x, y, z][axis as usize];
        match position {
            Position::Thread(axis) => along(self.block.thread(), axis),
            Position::Block(axis) => along(self.block.index(), axis),
            Position::Blocks(axis) => along(self.block.grid().shape(), axis),
            Position::BlockNumber => self.block.number(),
            Position::Rank(team) => with_team!(self, team, |team| team.rank()),
            Position::Size(team) => with_team!(self, team, |team| team.size()),
        }
    }

    fn handle(&self, array: Array) -> Handle {
        self.arrays.iter().find(|known| known.0 == array).expect("the summary lists it").1
    }

    fn len(&self, array: Array, axis: usize) -> Val<usize> {
        match self.handle(array) {
            Handle::Input(list) => list.len(),
            Handle::InputMatrix(matrix) => matrix.shape()[axis],
            Handle::List(list) => list.len(),
            Handle::Matrix(matrix) => matrix.shape()[axis],
            Handle::Quads(quads) => quads.len(),
            Handle::Segments(segments) => segments.count(),
        }
    }

    fn part_of_list<A: Readable>(&self, list: View<u32, 1, A>, parts: &[Part]) -> View<u32, 1, A> {
        parts.iter().fold(list, |list, part| match part {
            Part::Slice(start, end) => list.slice(self.index(start), self.index(end)),
            Part::Masked => list.masked(),
            _ => panic!("a list has no {part:?}"),
        })
    }

    fn part_of_matrix<A: Readable>(&self, of: View<u32, 2, A>, parts: &[Part]) -> View<u32, 1, A> {
        let rest = &parts[1..];
        match &parts[0] {
            Part::Row(row) => self.part_of_list(of.row(self.index(row)), rest),
            Part::Column(column) => self.part_of_list(of.column(self.index(column)), rest),
            Part::Tile(top, left) => {
                let tile = of.tile::<{ TILE[0] }, { TILE[1] }>(self.index(top), self.index(left));
                self.part_of_matrix(tile, rest)
            }
            Part::Masked => self.part_of_matrix(of.masked(), rest),
            part => panic!("a matrix has no {part:?}"),
        }
    }

    fn mutable_list(&self, Place { array, parts, .. }: &Place) -> SliceMut<u32> {
        match (self.handle(*array), &parts[..]) {
            (Handle::List(list), _) => self.part_of_list(list, parts),
            (Handle::Matrix(matrix), _) => self.part_of_matrix(matrix, parts),
            (Handle::Quads(quads), [Part::Row(row), rest @ ..]) => {
                self.part_of_list(quads.at(self.index(row)).as_slice(), rest)
            }
            (Handle::Segments(segments), [Part::Row(row), rest @ ..]) => {
                self.part_of_list(segments.segment(self.index(row)), rest)
            }
            _ => panic!("{array:?} has no mutable {parts:?}"),
        }
    }

    /// The place as one element, if it is a whole quad.
    fn quad(&self, place: &Place) -> Option<Cell<[u32; 4]>> {
        match (self.handle(place.array), &place.parts[..], &place.index, place.width) {
            (Handle::Quads(quads), [Part::Row(row)], Expr::Constant(_, 0), 4) => {
                Some(quads.at(self.index(row)))
            }
            _ => None,
        }
    }

    fn load(&self, place: &Place) -> Val<u32> {
        let elements = match (self.quad(place), self.handle(place.array)) {
            (Some(quad), _) => quad.get().to_vec(),
            (_, Handle::Input(list)) => self.read(self.part_of_list(list, &place.parts), place),
            (_, Handle::InputMatrix(of)) => self.read(self.part_of_matrix(of, &place.parts), place),
            _ => self.read(self.mutable_list(place), place),
        };
        (1..).zip(elements).fold(val(0_u32), |sum, (weight, it): (u32, _)| sum + it * weight)
    }

    fn read<A: Readable>(&self, list: View<u32, 1, A>, place: &Place) -> Vec<Val<u32>> {
        let index = self.index(&place.index);
        match place.width {
            1 => vec![list.at(index).get()],
            2 => list.load::<2>(index).to_vec(),
            _ => list.load::<4>(index).to_vec(),
        }
    }

    fn store(&self, place: &Place, value: Val<u32>) {
        let four = [0, 1, 2, 3].map(|offset| value + offset);
        if let Some(quad) = self.quad(place) {
            return quad.set(four);
        }
        let (list, index) = (self.mutable_list(place), self.index(&place.index));
        match place.width {
            1 => list.at(index).set(value),
            2 => list.store(index, [four[0], four[1]]),
            _ => list.store(index, four),
        }
    }

    fn atomic(&self, update: Update, place: &Place, value: &Expr) -> Val<u32> {
        let value = self.typed::<u32>(value);
        let cell = self.mutable_list(place).atomic().at(self.index(&place.index));
        match update {
            Update::Load => cell.load(),
            Update::Store => {
                cell.store(value);
                value
            }
            Update::Add => cell.fetch_add(value),
            Update::Max => cell.fetch_max(value),
            Update::Swap => cell.swap(value),
            Update::Multiply => cell.fetch_update(|old| old * value),
        }
    }
}

fn combine(group: impl ThreadGroup, collective: Collective, value: Val<u32>) -> Val<u32> {
    let is_odd = (value & 1).eq(1);
    match collective {
        Collective::Any => group.any(is_odd).cast(),
        Collective::Count => group.count(is_odd),
        Collective::Sum => group.sum(value),
        Collective::Max => group.max(value),
        Collective::InclusiveSum => group.inclusive_sum(value),
        Collective::FromLast => group.broadcast(value, group.size() - 1),
    }
}
