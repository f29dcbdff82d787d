//! Finds the shared arrays that are never read before they are written, and so need no zeroing.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::state::{State, Writer};
use super::touch::Touch;
use crate::checked::access::{ArrayAccess, ArrayLayout};
use crate::checked::threads::ThreadSet;
use crate::{Function, Id, MemoryId, MemoryKind, Op, Refusal};

/// No shared memory holds more elements than this.
const MOST_ELEMENTS: u64 = 1 << 18;

/// The arrays of a constant size, each with the lengths of its axes.
pub struct Written {
    arrays: Vec<(MemoryId, Vec<usize>)>,
    /// Those that no read has found wanting so far.
    pub needs_no_zeros: FxHashSet<MemoryId>,
}

impl Written {
    pub fn new(function: &Function) -> Self {
        let follow = |(_, array): (_, ArrayLayout<'_>)| {
            let lengths = array.lengths.iter().map(|&len| function.constant(len));
            let lengths: Vec<_> = lengths.collect::<Option<_>>()?;
            let elements = lengths.iter().copied().try_fold(1, u64::checked_mul)?;
            let is_unseen = |access: ArrayAccess<'_>| {
                access.array.id == array.id && function[access.id].is_trusted
            };
            let suits = array.memory.kind == MemoryKind::Shared
                && elements <= MOST_ELEMENTS
                && !ArrayAccess::all(function).any(is_unseen);
            suits.then(|| (array.id, lengths.into_iter().map(|len| len as usize).collect()))
        };
        let arrays: Vec<(_, Vec<_>)> = ArrayLayout::all(function).filter_map(follow).collect();
        Self { needs_no_zeros: arrays.iter().map(|array| array.0).collect(), arrays }
    }

    pub fn nothing_yet(&self) -> Vec<Rc<Vec<Writer>>> {
        let blank = |lengths: &[usize]| Rc::new(vec![Writer::Nobody; lengths.iter().product()]);
        self.arrays.iter().map(|(_, lengths)| blank(lengths)).collect()
    }

    /// Each time that an array is declared, it is a new one.
    pub fn declare(&self, array: MemoryId, state: &mut State) {
        if let Some(number) = self.arrays.iter().position(|own| own.0 == array) {
            Rc::make_mut(&mut state.writers[number]).fill(Writer::Nobody);
        }
    }

    /// `certain` has the threads of the touch whose guard and checks cannot fail.
    pub fn note(
        &mut self,
        function: &Function,
        touch: &Touch,
        certain: ThreadSet,
        state: &mut State,
    ) {
        let number = self.arrays.iter().position(|array| array.0 == touch.array);
        let Some(number) = number.filter(|_| self.needs_no_zeros.contains(&touch.array)) else {
            return;
        };
        let (lengths, writers) = (&self.arrays[number].1, &mut state.writers[number]);
        let whole: usize = lengths[touch.indices.len()..].iter().product();
        let elements = |thread: usize| {
            let first = touch.indices.iter().zip(lengths).try_fold(0, |first, (column, &len)| {
                let index = usize::try_from(column.lanes.at(thread).number()?).ok();
                Some(first * len + index.filter(|&index| index < len)?)
            });
            first.map(|first| first * whole..(first + 1) * whole)
        };
        if let Op::Write { .. } = function[touch.access].op {
            let access = ArrayAccess::new(function, touch.access);
            if access.scalars() == Some(access.values.len() as u64) {
                let writers = Rc::make_mut(writers);
                for (thread, elements) in certain.iter().filter_map(|t| Some((t, elements(t)?))) {
                    let unsettled =
                        writers[elements].iter_mut().filter(|by| **by != Writer::Settled);
                    unsettled.for_each(|writer| *writer = Writer::Thread(thread as u16));
                }
            }
            return;
        }
        // Another thread's write that might not come first is a race, unless both are atomic.
        let is_written = |thread: usize, writer: &Writer| match *writer {
            Writer::Thread(by) => !touch.is_atomic || usize::from(by) == thread,
            writer => writer == Writer::Settled,
        };
        let is_whole = writers.iter().all(|writer| is_written(usize::MAX, writer));
        let finds_data = |thread: usize| {
            elements(thread).is_some_and(|at| writers[at].iter().all(|by| is_written(thread, by)))
        };
        if !is_whole && !touch.threads.iter().all(finds_data) {
            self.needs_no_zeros.remove(&touch.array);
        }
    }
}

/// Refuses a shared array that would need zeros in each round of a loop. They are written only once,
/// as the block starts, so a later round would find what an earlier one left.
pub fn demand_zeros_once(
    function: &Function,
    needs_no_zeros: &FxHashSet<MemoryId>,
) -> Result<(), Refusal> {
    let mut seen = FxHashSet::default();
    for (id, ArrayLayout { id: array, memory, .. }) in ArrayLayout::all(function) {
        let is_around = |this: Id| matches!(function[this].op, Op::Loop { end, .. } if end > id);
        if memory.kind == MemoryKind::Shared
            && !needs_no_zeros.contains(&array)
            && (!seen.insert(array) || Id::all(function.body().start..id).any(is_around))
        {
            let refusal = Refusal::new(
                "a shared array that is made in a loop might be read before that round has written it",
                "Make it before the loop, and write zeros in each round if they are needed.",
            );
            return Err(refusal.at(function.line(id), "it is made here"));
        }
    }
    Ok(())
}
