//! The grid that a kernel asks for.

use super::host::{Arguments, HostId, HostProgram, host_values};
use super::prepare::axes_read;
use crate::{Axis, Function, Op, Special};

/// How many blocks a kernel wants along an axis, when its launch names no grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// It never asks for its place along this axis, so one will do.
    Unused,
    /// With so many, each of its stride loops runs once. It is right with any other number too.
    Blocks(u64),
    /// It shares out work whose amount only the device knows.
    Any,
    /// It uses its place in ways of its own, so only its caller can say.
    Unknown,
}

/// What a kernel's requests come to, for any arguments.
#[derive(Debug)]
pub(super) struct GridRule {
    program: HostProgram,
    /// Each request, by its value if the host knows that.
    requests: [Vec<Option<HostId>>; 3],
    is_read: [bool; 3],
}

impl GridRule {
    /// `function` has been prepared.
    pub fn new(function: &Function) -> Self {
        let (is_host, mut program) = (host_values(function), HostProgram::default());
        let requests = Axis::ALL.map(|axis| {
            let own = function.ids().filter(|&id| function[id].op == Op::RequestBlocks(axis));
            let value = |request| {
                let blocks = function.operands(request)[0];
                let sources = function.dependencies(|id| id == blocks);
                let is_circular = function.ids().any(|id| {
                    sources[id.index()]
                        && matches!(function[id].op, Op::Special(Special::GridSize(_)))
                });
                (is_host[blocks.index()] && !is_circular).then(|| program.import(function, blocks))
            };
            own.map(value).collect()
        });
        Self { program, requests, is_read: axes_read(function) }
    }

    pub fn wanted(&self, parameter: &[u8]) -> [Wanted; 3] {
        let numbers = self.program.numbers(Arguments { parameter, grid: [1; 3] });
        std::array::from_fn(|axis| match &self.requests[axis][..] {
            [] if self.is_read[axis] => Wanted::Unknown,
            [] => Wanted::Unused,
            requests => {
                let most = |most: u64, id: &Option<HostId>| {
                    Some(most.max(numbers[(*id)?.0 as usize] as u64))
                };
                requests.iter().try_fold(0, most).map_or(Wanted::Any, Wanted::Blocks)
            }
        })
    }
}
