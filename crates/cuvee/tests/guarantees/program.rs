//! A kernel as plain data, which can be generated, changed, recorded and evaluated.
//!
//! Every variable belongs to the whole kernel and starts as zero, and a jump out of more loops than
//! there are is a return. So any statement is valid anywhere, and can be moved or dropped.

use std::ops::{Add, BitAnd, BitXor, Div, Mul, Rem, Sub};

pub use cuvee::kernel::raw::{Axis, Binary, Comparison, Shuffle, Type, Unary};

pub const WARP: u64 = 32;
/// The length of the array that each thread keeps in registers.
pub const REGISTERS: usize = 4;
pub const LOCAL_LEN: usize = 6;
pub const SHARED_MATRIX: [usize; 2] = [8, 9];
pub const TILE: [usize; 2] = [4, 8];

#[derive(Clone, Debug)]
pub struct Program {
    pub threads: [u32; 3],
    pub variables: Vec<Type>,
    /// The length of `Shared`, `Scratch` and `SharedQuads`.
    pub shared_lengths: [Expr; 3],
    pub body: Vec<Statement>,
}

/// The arrays that every kernel may use. All hold `u32`s, and the elements of quads are four of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Array {
    Input,
    InputMatrix,
    Output,
    OutputMatrix,
    OutputQuads,
    Segments,
    Shared,
    Scratch,
    SharedQuads,
    SharedMatrix,
    Local,
}

/// The numbers that every kernel takes. The first two are always small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    N,
    M,
    Unsigned,
    Signed,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Team {
    Grid,
    Block,
    Warp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Position {
    Thread(Axis),
    Block(Axis),
    Blocks(Axis),
    BlockNumber,
    Rank(Team),
    Size(Team),
}

/// A step from an array towards a list in it.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Row(Expr),
    Column(Expr),
    Slice(Expr, Expr),
    Tile(Expr, Expr),
    Masked,
}

/// One, two or four neighbours in a list.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub array: Array,
    pub parts: Vec<Part>,
    pub index: Expr,
    pub width: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    Load,
    Store,
    Add,
    Max,
    Swap,
    /// By a loop around a compare-and-swap.
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Collective {
    Any,
    Count,
    Sum,
    Max,
    InclusiveSum,
    FromLast,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Constant(Type, u64),
    Variable(Type, usize),
    Argument(Argument),
    Position(Position),
    Len(Array, usize),
    Cast(Type, Box<Expr>),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<[Expr; 2]>),
    Compare(Comparison, Box<[Expr; 2]>),
    /// Computes both sides.
    Select(Box<[Expr; 3]>),
    /// Computes one side, as `if`, `&&` and `||` do.
    Choose(Box<[Expr; 3]>),
    /// The sum of the elements, each times one more than its place. Unless it is of an input it is
    /// observed too, as an atomic's result is: a read that nothing uses is dropped, and cannot race.
    Load(Box<Place>),
    Atomic(Update, Box<Place>, Box<Expr>),
    Register(Box<Expr>),
    Collective(Team, Collective, Box<Expr>),
    /// A value and a lane.
    Shuffle(Shuffle, Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Rising,
    Falling,
    Shared(Team),
    Claimed(Team),
}

/// What a `for` goes through. Cells and tiles give a row and a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Items {
    Range { start: Expr, end: Expr, step: Expr, is_inclusive: bool, order: Order },
    Cells(Array, Team),
    Tiles(Array),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Assign(usize, Expr),
    /// Writes the value, plus its place, to each element.
    Store(Place, Expr),
    /// An atomic whose result is not used.
    Update(Update, Place, Expr),
    SetRegister(Expr, Expr),
    /// Adds the value to a digest that the host compares.
    Observe(Expr),
    Assert(Expr),
    Sync(Team),
    If(Expr, Vec<Statement>, Vec<Statement>),
    For(Vec<usize>, Items, Vec<Statement>),
    While(Expr, Vec<Statement>),
    /// Each counts loops from the innermost, which is zero.
    Break(usize),
    Continue(usize),
}

impl Array {
    pub const ARGUMENTS: [Self; 6] = [
        Self::Input,
        Self::InputMatrix,
        Self::Output,
        Self::OutputMatrix,
        Self::OutputQuads,
        Self::Segments,
    ];

    pub fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::InputMatrix)
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Self::InputMatrix | Self::OutputMatrix | Self::SharedMatrix)
    }

    pub fn is_list(self) -> bool {
        matches!(self, Self::Input | Self::Output | Self::Shared | Self::Scratch | Self::Local)
    }

    pub fn at(self, index: Expr) -> Place {
        Place { array: self, parts: Vec::new(), index, width: 1 }
    }

    pub fn at_row(self, row: Expr, column: Expr) -> Place {
        Place { parts: vec![Part::Row(row)], ..self.at(column) }
    }

    pub fn len(self) -> Expr {
        Expr::Len(self, 0)
    }
}

impl Argument {
    pub const ALL: [Self; 5] = [Self::N, Self::M, Self::Unsigned, Self::Signed, Self::Wide];
}

impl Place {
    pub fn load(self) -> Expr {
        Expr::Load(self.into())
    }

    fn operands(&mut self) -> Vec<&mut Expr> {
        let of_parts = self.parts.iter_mut().flat_map(|part| match part {
            Part::Row(index) | Part::Column(index) => vec![index],
            Part::Slice(a, b) | Part::Tile(a, b) => vec![a, b],
            Part::Masked => Vec::new(),
        });
        of_parts.chain([&mut self.index]).collect()
    }
}

pub fn size(number: u64) -> Expr {
    Expr::Constant(Type::U64, number)
}

impl Expr {
    pub fn ty(&self) -> Type {
        match self {
            Self::Constant(ty, _) | Self::Variable(ty, _) | Self::Cast(ty, _) => *ty,
            Self::Argument(Argument::Unsigned) => Type::U32,
            Self::Argument(Argument::Signed) => Type::I32,
            Self::Argument(_) | Self::Position(_) | Self::Len(..) => Type::U64,
            Self::Unary(_, a) => a.ty(),
            Self::Binary(_, operands) | Self::Shuffle(_, operands) => operands[0].ty(),
            Self::Compare(..) => Type::Bool,
            Self::Select(operands) | Self::Choose(operands) => operands[1].ty(),
            Self::Load(_) | Self::Atomic(..) | Self::Register(_) => Type::U32,
            Self::Collective(..) => Type::U32,
        }
    }

    pub fn cast(self, ty: Type) -> Self {
        if self.ty() == ty { self } else { Self::Cast(ty, self.into()) }
    }

    /// The other operand is cast to the type that the operation needs.
    pub fn binary(self, binary: Binary, other: impl Operand) -> Self {
        let is_shift = matches!(binary, Binary::Shl | Binary::Shr);
        let other = other.to_expr(if is_shift { Type::U32 } else { self.ty() });
        Self::Binary(binary, [self, other].into())
    }

    pub fn compare(self, comparison: Comparison, other: impl Operand) -> Self {
        let other = other.to_expr(self.ty());
        Self::Compare(comparison, [self, other].into())
    }

    pub fn below(self, other: impl Operand) -> Self {
        self.compare(Comparison::Lt, other)
    }

    pub fn equals(self, other: impl Operand) -> Self {
        self.compare(Comparison::Eq, other)
    }

    pub fn and_then(self, other: Self) -> Self {
        Self::Choose([self, other, Self::Constant(Type::Bool, 0)].into())
    }

    pub fn or_else(self, other: Self) -> Self {
        Self::Choose([self, Self::Constant(Type::Bool, 1), other].into())
    }

    pub fn operands(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Cast(_, a) | Self::Unary(_, a) | Self::Register(a) => vec![a],
            Self::Collective(_, _, a) => vec![a],
            Self::Binary(_, pair) | Self::Compare(_, pair) | Self::Shuffle(_, pair) => {
                pair.iter_mut().collect()
            }
            Self::Select(three) | Self::Choose(three) => three.iter_mut().collect(),
            Self::Load(place) => place.operands(),
            Self::Atomic(_, place, a) => place.operands().into_iter().chain([&mut **a]).collect(),
            _ => Vec::new(),
        }
    }

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        self.operands().into_iter().for_each(|operand| operand.visit(visit));
        visit(self);
    }
}

/// An expression, or a number that takes the other operand's type.
pub trait Operand {
    fn to_expr(self, ty: Type) -> Expr;
}

impl Operand for Expr {
    fn to_expr(self, ty: Type) -> Expr {
        self.cast(ty)
    }
}

impl Operand for u64 {
    fn to_expr(self, ty: Type) -> Expr {
        Expr::Constant(ty, self & ty.mask())
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $binary:ident),*) => {$(
        impl<O: Operand> $trait<O> for Expr {
            type Output = Self;

            fn $method(self, other: O) -> Self {
                self.binary(Binary::$binary, other)
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem);
operators!(BitAnd bitand And, BitXor bitxor Xor);

impl Items {
    pub fn range(start: Expr, end: Expr, order: Order) -> Self {
        Self::Range { start, end, step: size(1), is_inclusive: false, order }
    }

    pub fn array(&self) -> Option<Array> {
        match *self {
            Self::Range { .. } => None,
            Self::Cells(array, _) | Self::Tiles(array) => Some(array),
        }
    }

    /// Whether there are few of them, whatever the threads have read.
    fn are_few(&self) -> bool {
        match self {
            Self::Range { end: Expr::Constant(ty, end), .. } => !ty.is_signed() && *end < 1000,
            Self::Range { end, .. } => {
                matches!(end, Expr::Len(..) | Expr::Argument(Argument::N | Argument::M))
            }
            Self::Cells(..) | Self::Tiles(_) => true,
        }
    }
}

impl Statement {
    pub const RETURN: Self = Self::Break(usize::MAX);

    pub fn when(condition: Expr, body: Vec<Self>) -> Self {
        Self::If(condition, body, Vec::new())
    }

    pub fn bodies(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::For(.., body) | Self::While(_, body) => vec![body],
            _ => Vec::new(),
        }
    }

    fn operands(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Assign(_, a) | Self::Observe(a) | Self::Assert(a) => vec![a],
            Self::If(a, ..) | Self::While(a, _) => vec![a],
            Self::Store(place, a) | Self::Update(_, place, a) => {
                place.operands().into_iter().chain([a]).collect()
            }
            Self::SetRegister(a, b) => vec![a, b],
            Self::For(_, Items::Range { start, end, step, .. }, _) => vec![start, end, step],
            _ => Vec::new(),
        }
    }
}

impl Program {
    pub fn thread_count(&self) -> u64 {
        self.threads.iter().product::<u32>().into()
    }

    /// Visits each statement by its list and its place there, inner ones first.
    pub fn visit_statements(&mut self, visit: &mut dyn FnMut(&mut Vec<Statement>, usize)) {
        fn walk(body: &mut Vec<Statement>, visit: &mut dyn FnMut(&mut Vec<Statement>, usize)) {
            for place in (0..body.len()).rev() {
                body[place].bodies().into_iter().for_each(|inner| walk(inner, visit));
                visit(body, place);
            }
        }
        walk(&mut self.body, visit);
    }

    pub fn visit_expressions(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.visit_statements(&mut |body, place| {
            body[place].operands().into_iter().for_each(|operand| operand.visit(visit));
        });
    }

    /// The number of statements and of expressions.
    pub fn size(&mut self) -> (usize, usize) {
        let mut size = (0, 0);
        self.visit_statements(&mut |_, _| size.0 += 1);
        self.visit_expressions(&mut |_| size.1 += 1);
        size
    }

    /// Changes the statement with this number.
    pub fn change_statement(
        &mut self,
        number: usize,
        mut change: impl FnMut(&mut Vec<Statement>, usize),
    ) {
        let mut numbers = 0..;
        self.visit_statements(&mut |body, place| {
            if numbers.next() == Some(number) {
                change(body, place);
            }
        });
    }

    /// Changes the expression with this number.
    pub fn change_expression(&mut self, number: usize, mut change: impl FnMut(&mut Expr)) {
        let mut numbers = 0..;
        self.visit_expressions(&mut |expr| {
            if numbers.next() == Some(number) {
                change(expr);
            }
        });
    }

    pub fn summary(&mut self) -> Summary {
        let (mut arrays, mut ends_soon, mut axes) = (Vec::new(), true, [false; 3]);
        self.visit_statements(&mut |body, place| match &body[place] {
            Statement::Store(place, _) | Statement::Update(_, place, _) => arrays.push(place.array),
            Statement::For(_, items @ Items::Range { order, .. }, _) => {
                ends_soon &= items.are_few();
                axes[0] |= matches!(order, Order::Shared(Team::Grid) | Order::Claimed(_));
            }
            Statement::For(_, Items::Cells(array, _) | Items::Tiles(array), _) => {
                arrays.push(*array);
                axes[..2].fill(true);
            }
            Statement::While(..) => ends_soon = false,
            _ => {}
        });
        let mut note = |expr: &mut Expr| match expr {
            Expr::Len(array, _) => arrays.push(*array),
            Expr::Load(place) | Expr::Atomic(_, place, _) => arrays.push(place.array),
            Expr::Position(Position::Block(axis)) => axes[*axis as usize] = true,
            Expr::Position(Position::BlockNumber | Position::Rank(Team::Grid)) => axes[0] = true,
            _ => {}
        };
        self.visit_expressions(&mut note);
        self.shared_lengths.iter_mut().for_each(|len| len.visit(&mut note));
        arrays.sort();
        arrays.dedup();
        Summary { arrays, ends_soon, axes }
    }
}

/// What a launch needs to know of a kernel.
#[derive(Clone)]
pub struct Summary {
    /// The arrays that it names, in order.
    pub arrays: Vec<Array>,
    /// Whether its loops are short, whatever its threads read and whichever grid they are in.
    pub ends_soon: bool,
    /// The axes along which it may ask for its block's place.
    pub axes: [bool; 3],
}
