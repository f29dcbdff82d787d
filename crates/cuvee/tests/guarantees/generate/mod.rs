//! Makes a kernel from a seed.
//!
//! Random code nearly always races, and is refused at a glance. So kernels are put together from
//! idioms that are sound, with random code between them, and then get up to three small changes.
//! That puts many of them close to the line between sound and unsound, on either side.

mod expression;
mod mutation;
mod outputs;
mod shared;
mod statement;

use fastrand::Rng;

use crate::program::{Argument, Expr, Place, Position, Program, Statement, Team, Type, WARP, size};

/// Numbers at which some type wraps.
pub const EDGES: [u64; 9] =
    [127, 255, 256, 65_535, 1 << 31, u32::MAX as u64, 1 << 32, 1 << 63, u64::MAX];

/// Small blocks are quick to check, and an odd index is often sound in them.
const BLOCKS: [[u32; 3]; 20] = [
    [1, 1, 1],
    [2, 1, 1],
    [2, 1, 1],
    [3, 1, 1],
    [4, 1, 1],
    [4, 1, 1],
    [7, 1, 1],
    [8, 1, 1],
    [16, 1, 1],
    [32, 1, 1],
    [33, 1, 1],
    [64, 1, 1],
    [64, 1, 1],
    [96, 1, 1],
    [2, 2, 1],
    [3, 3, 1],
    [8, 4, 1],
    [2, 2, 2],
    [8, 4, 2],
    [1, 5, 1],
];

pub trait Choices {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T;

    fn one_in(&mut self, times: u32) -> bool;
}

impl Choices for Rng {
    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.usize(..options.len())].clone()
    }

    fn one_in(&mut self, times: u32) -> bool {
        self.u32(..times) == 0
    }
}

/// The largest group of threads in which a value is meant to be the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Launch,
    Block,
    Warp,
    Thread,
}

/// What the next statement may use and do, if it is to be sound.
#[derive(Clone)]
struct Scope {
    /// The threads that get here together.
    control: Level,
    /// For each loop around, the threads that go round together.
    loops: Vec<Level>,
    variables: Vec<(Expr, Level)>,
    /// The places that no other thread reaches.
    owned: Vec<Place>,
    depth: u32,
}

struct Generator {
    random: Rng,
    /// Decides what must be the same throughout a kernel, such as who owns which element.
    seed: u64,
    threads: [u32; 3],
    variables: Vec<Type>,
    scope: Scope,
    /// Each kernel has only some kinds of statement, so that those meet often.
    kinds: Vec<statement::Kind>,
}

pub fn generate(random: &mut Rng) -> Program {
    let threads = if random.one_in(200) { [288, 1, 1] } else { random.pick(&BLOCKS) };
    let (loops, variables, owned) = Default::default();
    let mut generator = Generator {
        seed: random.u64(..),
        kinds: statement::some_kinds(random),
        random: random.fork(),
        threads,
        variables: Vec::new(),
        scope: Scope { control: Level::Block, loops, variables, owned, depth: 0 },
    };
    let count = generator.count();
    let shared_lengths = [(); 3].map(|()| match random.u8(..8) {
        0 => Expr::Argument(Argument::N) + count,
        _ => size(random.pick(&[count, count, count + 1, 2 * count, 2 * count + 3, 4 * count])),
    });
    let body = generator.body();
    let mut program = Program { threads, variables: Vec::new(), shared_lengths, body };
    for _ in 0..random.pick(&[0, 1, 1, 1, 2, 2, 3]) {
        generator.mutate(&mut program);
    }
    Program { variables: generator.variables, ..program }
}

fn rank() -> Expr {
    Expr::Position(Position::Rank(Team::Block))
}

impl Generator {
    fn count(&self) -> u64 {
        self.threads.iter().product::<u32>().into()
    }

    fn has_warps(&self) -> bool {
        self.count().is_multiple_of(WARP)
    }

    /// A block, or a warp where there are any.
    fn group(&mut self) -> Team {
        if self.has_warps() && self.random.bool() { Team::Warp } else { Team::Block }
    }

    /// A new variable, by its number and as an expression.
    fn declare(&mut self, ty: Type, level: Level) -> (usize, Expr) {
        let number = self.variables.len();
        self.variables.push(ty);
        self.scope.variables.push((Expr::Variable(ty, number), level.max(self.scope.control)));
        (number, Expr::Variable(ty, number))
    }

    /// Adds a statement that gives a value a name.
    fn bind(&mut self, value: Expr, level: Level, to: &mut Vec<Statement>) -> Expr {
        let (number, variable) = self.declare(value.ty(), level);
        to.push(Statement::Assign(number, value));
        variable
    }

    /// Generates the inside of a branch, which threads enter together at this level.
    fn inside<R>(&mut self, level: Level, generate: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.scope.clone();
        (self.scope.control, self.scope.depth) = (level.max(outer.control), outer.depth + 1);
        let result = generate(self);
        self.scope = outer;
        result
    }

    fn inside_loop<R>(&mut self, level: Level, generate: impl FnOnce(&mut Self) -> R) -> R {
        self.inside(level, |this| {
            this.scope.loops.push(this.scope.control);
            generate(this)
        })
    }

    /// Makes the same choices each time that a kernel asks about the same topic.
    fn as_before<R>(&mut self, topic: u64, generate: impl FnOnce(&mut Self) -> R) -> R {
        let random = std::mem::replace(&mut self.random, Rng::with_seed(self.seed ^ topic));
        let variables = std::mem::take(&mut self.scope.variables);
        let owned = std::mem::take(&mut self.scope.owned);
        let result = generate(self);
        (self.random, self.scope.variables, self.scope.owned) = (random, variables, owned);
        result
    }
}
