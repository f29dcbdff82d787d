//! What a [`Program`] means, worked out with no IR, no checks and no passes.
//!
//! Blocks run one after another, and the threads of a block in step. Each access is compared with
//! every earlier one to its element, so that no race of the launch can hide behind that order.

mod history;
mod items;
mod place;

use std::collections::BTreeMap;

use cuvee::kernel::raw::{Op, evaluate};
use history::{History, Kind};

use crate::launch::{Launch, Layout, Outcome};
use crate::program::{Array, Collective, Expr, Position, Program, Shuffle, Statement, Team, Type};
use crate::program::{LOCAL_LEN, REGISTERS, SHARED_MATRIX, Update, WARP};

/// How many values and comparisons a launch may cost.
const FUEL: usize = 1_000_000;

/// Why a launch has no outcome.
#[derive(Clone, Debug, PartialEq)]
pub enum Stop {
    /// A race or a divergent barrier, in words.
    Hazard(String),
    /// The outcome depends on the order of some atomics.
    Undetermined,
    TooLong,
}

/// The ranks of the threads that are somewhere.
type Threads = Vec<usize>;

/// The bits of a value in each thread of the block. Those of absent threads mean nothing.
type Values = Vec<u64>;

struct Machine<'a> {
    program: &'a Program,
    launch: &'a Launch,
    grid: [u64; 3],
    block: u64,
    /// Local memory has a row for each thread.
    memory: BTreeMap<Array, (Layout, Vec<u32>)>,
    variables: Vec<Values>,
    registers: Vec<[u64; REGISTERS]>,
    /// For each open loop, the threads that wait for its next round.
    continued: Vec<Threads>,
    /// And those that wait after it.
    broken: Vec<Threads>,
    history: History,
    digest: u64,
    has_failed: bool,
    fuel: usize,
}

pub fn run(program: &Program, launch: &Launch, grid: [u32; 3]) -> Result<Outcome, Stop> {
    let (grid, count) = (grid.map(u64::from), program.thread_count() as usize);
    let mut machine = Machine {
        program,
        launch,
        grid,
        block: 0,
        memory: launch.arrays.clone(),
        variables: Vec::new(),
        registers: Vec::new(),
        continued: Vec::new(),
        broken: Vec::new(),
        history: History::default(),
        digest: 0,
        has_failed: false,
        fuel: FUEL,
    };
    for block in 0..grid.iter().product() {
        machine.begin_block(block)?;
        machine.body(&program.body, (0..count).collect())?;
    }
    let Machine { mut memory, history, digest, has_failed, .. } = machine;
    if history.is_undetermined {
        return Err(Stop::Undetermined);
    }
    memory.retain(|array, _| launch.arrays.contains_key(array) && !array.is_input());
    let outputs = memory.into_iter().map(|(array, (_, words))| (array, words)).collect();
    Ok(Outcome { has_failed, digest, outputs })
}

impl Machine<'_> {
    fn count(&self) -> usize {
        self.program.thread_count() as usize
    }

    fn spend(&mut self, fuel: usize) -> Result<(), Stop> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or(Stop::TooLong)?;
        Ok(())
    }

    fn begin_block(&mut self, block: u64) -> Result<(), Stop> {
        self.block = block;
        self.history.begin_block(block);
        self.variables = vec![vec![0; self.count()]; self.program.variables.len()];
        self.registers = vec![[0; REGISTERS]; self.count()];
        let mut len =
            |it: usize| Ok(self.value(&self.program.shared_lengths[it], &[0])?[0] as usize);
        for (array, shape) in [
            (Array::Shared, [len(0)?, 1]),
            (Array::Scratch, [len(1)?, 1]),
            (Array::SharedQuads, [len(2)?, 4]),
            (Array::SharedMatrix, SHARED_MATRIX),
            (Array::Local, [self.count(), LOCAL_LEN]),
        ] {
            self.memory.insert(array, (Layout::dense(shape), vec![0; shape[0] * shape[1]]));
        }
        self.spend(100)
    }

    /// Gives the threads that get to its end.
    fn body(&mut self, body: &[Statement], mut threads: Threads) -> Result<Threads, Stop> {
        for statement in body {
            if !threads.is_empty() {
                threads = self.statement(statement, threads)?;
            }
        }
        Ok(threads)
    }

    fn statement(&mut self, statement: &Statement, threads: Threads) -> Result<Threads, Stop> {
        match statement {
            Statement::Assign(number, value) => {
                let values = self.value(value, &threads)?;
                threads.iter().for_each(|&t| self.variables[*number][t] = values[t]);
            }
            Statement::Store(place, value) => {
                let values = self.value(value, &threads)?;
                self.access(place, Kind::Write, &threads, |t, offset, word| {
                    *word = (values[t] as u32).wrapping_add(offset);
                })?;
            }
            Statement::Update(update, place, value) => {
                let commutes = matches!(update, Update::Add | Update::Max | Update::Multiply);
                let kind = if commutes { Kind::Commuting(*update) } else { Kind::of(*update) };
                self.atomic(*update, kind, place, value, &threads)?;
            }
            Statement::SetRegister(index, value) => {
                let (indices, values) =
                    (self.index(index, &threads)?, self.value(value, &threads)?);
                for &t in &threads {
                    match self.registers[t].get_mut(indices[t] as usize) {
                        Some(register) => *register = values[t],
                        None => self.has_failed = true,
                    }
                }
            }
            Statement::Observe(value) => {
                let values = self.index(value, &threads)?;
                self.observe(values, &threads);
            }
            Statement::Assert(condition) => {
                self.has_failed |= !self.split(condition, &threads)?.1.is_empty();
            }
            Statement::Sync(team) => {
                self.gather(*team, &threads)?;
                if *team == Team::Warp {
                    self.history.pass_warp_barrier(&threads);
                }
            }
            Statement::If(condition, then, otherwise) => {
                let (taken, rest) = self.split(condition, &threads)?;
                return Ok([self.body(then, taken)?, self.body(otherwise, rest)?].concat());
            }
            Statement::For(numbers, items, body) => {
                let mut items = self.items(items, &threads)?;
                return self.repeat(body, threads, |this, threads| {
                    Ok(threads.iter().partition(|&&t| {
                        let item = items[t].pop_front();
                        let pairs = numbers.iter().zip(item.into_iter().flatten());
                        pairs.for_each(|(&number, bits)| this.variables[number][t] = bits);
                        item.is_some()
                    }))
                });
            }
            Statement::While(condition, body) => {
                return self.repeat(body, threads, |this, threads| this.split(condition, threads));
            }
            Statement::Break(outwards) | Statement::Continue(outwards) => {
                let is_break = matches!(statement, Statement::Break(_));
                let loops = if is_break { &mut self.broken } else { &mut self.continued };
                loops.iter_mut().nth_back(*outwards).into_iter().for_each(|it| it.extend(&threads));
                return Ok(Vec::new());
            }
        }
        Ok(threads)
    }

    fn observe(&mut self, values: Values, threads: &[usize]) -> Values {
        for &t in threads {
            let term = values[t].wrapping_add(1).wrapping_mul(2 * t as u64 + 1);
            self.digest = self.digest.wrapping_add(term);
        }
        values
    }

    /// `enter` parts the threads that begin another round from those that have finished.
    fn repeat(
        &mut self,
        body: &[Statement],
        mut threads: Threads,
        mut enter: impl FnMut(&mut Self, &[usize]) -> Result<(Threads, Threads), Stop>,
    ) -> Result<Threads, Stop> {
        let mut finished = Vec::new();
        self.broken.push(Vec::new());
        while !threads.is_empty() {
            self.spend(20)?;
            let (going_on, done) = enter(self, &threads)?;
            finished.extend(done);
            self.continued.push(Vec::new());
            threads = self.body(body, going_on)?;
            threads.extend(self.continued.pop().unwrap());
        }
        Ok([finished, self.broken.pop().unwrap()].concat())
    }

    fn split(&mut self, condition: &Expr, threads: &[usize]) -> Result<(Threads, Threads), Stop> {
        let holds = self.value(condition, threads)?;
        Ok(threads.iter().partition(|&&t| holds[t] != 0))
    }

    /// Demands whole blocks or warps, and gives their size. All that a block does together is a barrier.
    fn gather(&mut self, team: Team, threads: &[usize]) -> Result<usize, Stop> {
        let size = if team == Team::Warp { WARP as usize } else { self.count() };
        let mut present = vec![0; self.count().div_ceil(size)];
        threads.iter().for_each(|t| present[t / size] += 1);
        if present.iter().any(|&present| present != 0 && present != size) {
            let block = self.block;
            return Err(Stop::Hazard(format!(
                "only {threads:?} of block {block} wait for a {team:?}"
            )));
        }
        if team == Team::Block && !threads.is_empty() {
            self.history.pass_block_barrier();
        }
        Ok(size)
    }

    fn each(&self, threads: &[usize], mut of_thread: impl FnMut(usize) -> u64) -> Values {
        let mut values = vec![0; self.count()];
        threads.iter().for_each(|&t| values[t] = of_thread(t));
        values
    }

    fn index(&mut self, expr: &Expr, threads: &[usize]) -> Result<Values, Stop> {
        let (ty, values) = (expr.ty(), self.value(expr, threads)?);
        Ok(values.into_iter().map(|bits| ty.number(bits) as u64).collect())
    }

    fn value(&mut self, expr: &Expr, threads: &[usize]) -> Result<Values, Stop> {
        self.spend(threads.len() + 4)?;
        let mut apply = |op: Op, operands: &[Expr]| {
            let values = operands.iter().map(|it| Ok((it.ty(), self.value(it, threads)?)));
            let (values, ty) = (values.collect::<Result<Vec<_>, Stop>>()?, expr.ty());
            let mut own = [(Type::Bool, 0); 3];
            Ok(self.each(threads, |t| {
                own.iter_mut().zip(&values).for_each(|(own, (ty, all))| *own = (*ty, all[t]));
                evaluate(op, ty, &own[..values.len()]).unwrap()
            }))
        };
        Ok(match expr {
            Expr::Cast(_, a) => apply(Op::Cast, std::slice::from_ref(a))?,
            Expr::Unary(unary, a) => apply(Op::Unary(*unary), std::slice::from_ref(a))?,
            Expr::Binary(binary, operands) => apply(Op::Binary(*binary), &operands[..])?,
            Expr::Compare(by, operands) => apply(Op::Compare(*by), &operands[..])?,
            Expr::Select(operands) => apply(Op::Select, &operands[..])?,
            Expr::Constant(_, bits) => vec![*bits; self.count()],
            Expr::Variable(_, number) => self.variables[*number].clone(),
            Expr::Argument(argument) => vec![self.launch.numbers[*argument as usize]; self.count()],
            Expr::Position(position) => self.each(threads, |t| self.position(*position, t)),
            Expr::Len(array, axis) => vec![self.shape(*array)[*axis]; self.count()],
            Expr::Choose(it) => {
                let (taken, rest) = self.split(&it[0], threads)?;
                let (then, mut values) = (self.value(&it[1], &taken)?, self.value(&it[2], &rest)?);
                taken.into_iter().for_each(|t| values[t] = then[t]);
                values
            }
            Expr::Load(place) => {
                let mut sums = vec![0_u32; self.count()];
                self.access(place, Kind::Read, threads, |t, offset, word| {
                    sums[t] = sums[t].wrapping_add(word.wrapping_mul(offset + 1));
                })?;
                let sums = sums.into_iter().map(u64::from).collect();
                if place.array.is_input() { sums } else { self.observe(sums, threads) }
            }
            Expr::Atomic(update, place, value) => {
                let olds = self.atomic(*update, Kind::of(*update), place, value, threads)?;
                self.observe(olds, threads)
            }
            Expr::Register(index) => {
                let indices = self.index(index, threads)?;
                self.has_failed |= threads.iter().any(|&t| indices[t] >= REGISTERS as u64);
                self.each(threads, |t| *self.registers[t].get(indices[t] as usize).unwrap_or(&0))
            }
            Expr::Collective(team, collective, a) => {
                let (values, size) = (self.value(a, threads)?, self.gather(*team, threads)?);
                self.each(threads, |t| {
                    combine(*collective, &values[t / size * size..][..size], t % size)
                })
            }
            Expr::Shuffle(mode, it) => {
                let (values, lanes) = (self.value(&it[0], threads)?, self.index(&it[1], threads)?);
                let size = self.gather(Team::Warp, threads)?;
                self.each(threads, |t| {
                    let (own, by) = (t % size, lanes[t] as usize % size);
                    let source = match mode {
                        Shuffle::Index => by,
                        Shuffle::Up => own.wrapping_sub(by),
                        Shuffle::Down => own + by,
                        Shuffle::Xor => own ^ by,
                    };
                    values[if source < size { t - own + source } else { t }]
                })
            }
        })
    }

    fn position(&self, position: Position, thread: usize) -> u64 {
        let (threads, thread) = (self.program.threads.map(u64::from), thread as u64);
        let digit = |rank: u64, sizes: [u64; 3], axis: usize| {
            rank / sizes[..axis].iter().product::<u64>() % sizes[axis]
        };
        let count = self.program.thread_count();
        match position {
            Position::Thread(axis) => digit(thread, threads, axis as usize),
            Position::Block(axis) => digit(self.block, self.grid, axis as usize),
            Position::Blocks(axis) => self.grid[axis as usize],
            Position::BlockNumber => self.block,
            Position::Rank(Team::Grid) => self.block * count + thread,
            Position::Rank(Team::Block) => thread,
            Position::Rank(Team::Warp) => thread % WARP,
            Position::Size(Team::Grid) => self.grid.iter().product::<u64>() * count,
            Position::Size(Team::Block) => count,
            Position::Size(Team::Warp) => WARP,
        }
    }
}

fn combine(collective: Collective, values: &[u64], own: usize) -> u64 {
    let sum = |values: &[u64]| values.iter().sum::<u64>() & Type::U32.mask();
    match collective {
        Collective::Any => values.iter().any(|value| value % 2 == 1).into(),
        Collective::Count => values.iter().map(|value| value % 2).sum(),
        Collective::Sum => sum(values),
        Collective::Max => *values.iter().max().unwrap(),
        Collective::InclusiveSum => sum(&values[..=own]),
        Collective::FromLast => *values.last().unwrap(),
    }
}
