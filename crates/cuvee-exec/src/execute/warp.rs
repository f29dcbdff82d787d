//! A warp: its lanes, split into paths that are at different instructions or in different calls.

use super::grid::Grid;
use super::registers::Registers;
use super::spin::Spin;
use super::stack::Stack;
use crate::code::{Routine, Row};
use crate::lanes::first_lane;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)] // A narrower field makes copies of a path stall the processor.
pub(super) enum State {
    Ready,
    /// Lets the other paths run first.
    Yielded,
    /// Waits at a shuffle, a vote or the like for the other members.
    AtCollective,
    AtBarrier,
}

#[derive(Clone, Copy)]
pub(super) struct Path {
    pub pc: u32,
    pub frame: usize,
    pub mask: u32,
    pub state: State,
}

impl Path {
    /// These lanes, ready at the next operation.
    pub fn step(self) -> Self {
        Self { pc: self.pc + 1, state: State::Ready, ..self }
    }
}

/// One call, made together by `lanes`.
pub(super) struct Frame<'c> {
    /// Empty while the frame is the current one.
    rows: Vec<Row>,
    pub routine: &'c Routine,
    pub lanes: u32,
    /// The frame and the operation of the call.
    pub caller: Option<(usize, u32)>,
    pub depth: u32,
    /// The registers of the calls that led to it.
    pub rows_below: usize,
    /// Its part of local memory.
    pub base: u32,
    pub top: u32,
}

impl Frame<'_> {
    pub fn rows_in_use(&self) -> usize {
        self.rows_below + self.routine.rows
    }
}

pub(super) struct Warp<'c> {
    pub registers: Registers,
    pub current: usize,
    pub frames: Vec<Frame<'c>>,
    free_frames: Vec<usize>,
    /// All but the one that is running.
    pub paths: Vec<Path>,
    /// Where all live lanes go on, if they stopped together in the current frame. Then there are no `paths`.
    pub together_at: Option<u32>,
    /// Where the kernel starts: after its prologue, once the warp has run that for an earlier block.
    entry: u32,
    pub live: u32,
    pub stack: Stack,
    pub spin: Spin,
    /// The operation that is running, or that the warp waits at.
    pub pc: u32,
    /// The latest store since the last barrier, with its lanes.
    pub last_store: (u32, u32),
    /// The last store of a lane that has exited since the last barrier, with that lane.
    pub parting_store: Option<(u32, usize)>,
}

impl<'c> Warp<'c> {
    pub fn new(grid: &'c Grid<'c>) -> Self {
        let routine = &grid.code.kernel;
        let registers = Registers { rows: vec![Row::ZERO; routine.rows], absent: 0 };
        let frame = Frame {
            rows: Vec::new(),
            routine,
            lanes: 0,
            caller: None,
            depth: 0,
            rows_below: 0,
            base: 0,
            top: 0,
        };
        Self {
            registers,
            current: 0,
            frames: vec![frame],
            free_frames: Vec::new(),
            paths: Vec::new(),
            together_at: None,
            entry: routine.entry,
            live: 0,
            stack: Stack::new(grid.launch.check_unwritten),
            spin: Spin::default(),
            pc: 0,
            last_store: (0, 0),
            parting_store: None,
        }
    }

    /// Starts a warp that is new or has exited.
    pub fn start(&mut self, mask: u32) {
        let frame = &mut self.frames[0];
        (frame.lanes, frame.top, self.live) = (mask, frame.routine.frame_bytes, mask);
        self.stack.extend(mask, 0..frame.top);
        let pc = std::mem::replace(&mut self.entry, frame.routine.body);
        let path = Path { pc, frame: 0, mask, state: State::Ready };
        self.enter(&path);
        self.together_at = Some(path.pc);
        (self.last_store, self.parting_store) = ((0, 0), None);
    }

    #[inline]
    pub fn frame(&self) -> &Frame<'c> {
        &self.frames[self.current]
    }

    #[inline]
    pub fn enter(&mut self, path: &Path) {
        if path.frame != self.current {
            std::mem::swap(&mut self.registers.rows, &mut self.frames[self.current].rows);
            std::mem::swap(&mut self.registers.rows, &mut self.frames[path.frame].rows);
            self.current = path.frame;
        }
        (self.registers.absent, self.pc) = (!self.frame().lanes, path.pc);
    }

    /// Sets a path aside, joined with any that is in the same place.
    #[inline]
    pub fn park(&mut self, path: Path) {
        let same = |other: &&mut Path| {
            (other.pc, other.frame, other.state) == (path.pc, path.frame, path.state)
        };
        match self.paths.iter_mut().find(same) {
            Some(other) => other.mask |= path.mask,
            None if path.mask != 0 => self.paths.push(path),
            None => {}
        }
    }

    /// Enters the ready path that is furthest behind, so that the others wait for it. Gives its place,
    /// its lanes, and the first operation at which another waits in the same frame.
    #[inline(always)]
    pub fn take_next(&mut self) -> Option<(u32, u32, u32)> {
        if let Some(pc) = self.together_at.take() {
            return Some((pc, self.live, u32::MAX));
        }
        let (mask, meeting_point) = self.choose_path()?;
        Some((self.pc, mask, meeting_point))
    }

    #[inline]
    fn choose_path(&mut self) -> Option<(u32, u32)> {
        let is_ready = |path: &Path| path.state == State::Ready;
        let ready = self.paths.iter().enumerate().filter(|(_, path)| is_ready(path));
        let (index, _) = ready.min_by_key(|(_, path)| (!self.frames[path.frame].depth, path.pc))?;
        let path = self.paths.swap_remove(index);
        self.enter(&path);
        let waiting =
            self.paths.iter().filter(|other| is_ready(other) && other.frame == path.frame);
        Some((path.mask, waiting.map(|other| other.pc).min().unwrap_or(u32::MAX)))
    }

    /// Makes yielded paths ready, and says whether there were any.
    pub fn wake(&mut self) -> bool {
        let mut woke = false;
        while let Some(index) = self.paths.iter().position(|path| path.state == State::Yielded) {
            let path = self.paths.swap_remove(index);
            self.park(Path { state: State::Ready, ..path });
            woke = true;
        }
        woke
    }

    /// Opens a frame at `base` for the call that `path` makes, and returns the path that starts in it.
    pub fn open_frame(&mut self, path: &Path, routine: &'c Routine, base: u32) -> Path {
        let index = self.free_frames.pop().unwrap_or(self.frames.len());
        let is_warm = self.frames.get(index).is_some_and(|old| std::ptr::eq(old.routine, routine));
        let mut rows =
            self.frames.get_mut(index).map_or(Vec::new(), |old| std::mem::take(&mut old.rows));
        rows.resize(rows.len().max(routine.rows), Row::ZERO);
        let (depth, top) = (self.frames[path.frame].depth + 1, base + routine.frame_bytes);
        let caller = Some((path.frame, path.pc));
        let rows_below = self.frames[path.frame].rows_in_use();
        let frame = Frame { rows, routine, lanes: path.mask, caller, depth, rows_below, base, top };
        if index == self.frames.len() {
            self.frames.push(frame)
        } else {
            self.frames[index] = frame
        }
        self.stack.extend(path.mask, base..top);
        Path { pc: if is_warm { routine.body } else { routine.entry }, frame: index, ..*path }
    }

    /// Takes lanes out of a frame, and returns its caller.
    pub fn leave(&mut self, frame: usize, mask: u32) -> Option<(usize, u32)> {
        self.frames[frame].lanes &= !mask;
        if self.frames[frame].lanes == 0 && frame != 0 {
            self.free_frames.push(frame);
        }
        self.frames[frame].caller
    }

    pub fn exit(&mut self, path: &Path) {
        self.live &= !path.mask;
        if let (pc, stored @ 1..) = (self.last_store.0, self.last_store.1 & path.mask) {
            self.parting_store = Some((pc, first_lane(stored)));
        }
        let mut frame = path.frame;
        while let Some((caller, _)) = self.leave(frame, path.mask) {
            frame = caller;
        }
    }

    /// The running operation, and then those of the calls that led to it.
    pub fn call_chain(&self) -> impl Iterator<Item = u32> {
        let next = |&(frame, _): &(usize, u32)| self.frames[frame].caller;
        std::iter::successors(Some((self.current, self.pc)), next).map(|(_, pc)| pc)
    }
}
