//! What each buffer and symbol must hold, worked out on the host.

use super::program::*;
use std::collections::BTreeMap;

/// Words in which no two nearby ranges look alike.
pub fn words(len: usize, salt: u32) -> Vec<u32> {
    (0..len as u32).map(|index| index.wrapping_mul(2_654_435_761) ^ salt).collect()
}

pub fn sum(values: &[u32]) -> u32 {
    values.iter().fold(0, |total, &value| total.wrapping_add(value))
}

#[derive(Default)]
pub struct Oracle {
    /// A buffer that a capture made is absent until a replay.
    pub buffers: BTreeMap<Id, Vec<u32>>,
    pub bias: u32,
    pub counter: u32,
}

impl Oracle {
    pub fn at(&mut self, span: &Span) -> &mut [u32] {
        &mut self.buffers.get_mut(&span.buffer).unwrap()[span.range.clone()]
    }

    pub fn apply(&mut self, work: &Work) {
        match *work {
            Work::Allocate(id, _, len, salt) => drop(self.buffers.insert(id, words(len, salt))),
            // A graph may still use it.
            Work::Drop(_) => {}
            Work::Write(how, ref span, value) => write(how, self.at(span), value),
            Work::Transfer(how, ref from, ref to) => {
                let from = self.at(from).to_vec();
                transfer(how, &from, self.at(to));
            }
            Work::Repeat(rounds, ref body) => {
                (0..rounds).flat_map(|_| body).for_each(|(_, work)| self.apply(work));
            }
            Work::SetBias(bias) => self.bias = bias,
            Work::AddBias => {
                add(self.buffers.get_mut(&BIASED).unwrap(), self.bias);
                self.counter += 1;
            }
        }
    }
}

pub fn add(to: &mut [u32], amount: u32) {
    to.iter_mut().for_each(|word| *word = word.wrapping_add(amount));
}

fn write(how: Write, to: &mut [u32], value: u32) {
    match how {
        Write::Upload => to.copy_from_slice(&words(to.len(), value)),
        Write::Sort => to.sort_unstable(),
        Write::Zero => to.fill(0),
        Write::Fill | Write::Lend => to.fill(value),
        Write::AddByKernel | Write::AddByAlgorithm | Write::AddByBorrower => add(to, value),
    }
}

fn transfer(how: Transfer, from: &[u32], to: &mut [u32]) {
    match how {
        Transfer::Copy | Transfer::CopyByKernel | Transfer::CopyThroughArray => {
            to.copy_from_slice(from)
        }
        Transfer::Rectangle => {
            let rows = to.chunks_exact_mut(3).zip(from.chunks_exact(3));
            rows.for_each(|(to, from)| to[..2].copy_from_slice(&from[..2]));
        }
        Transfer::Ranges => {
            let runs = to.chunks_exact_mut(7).rev().zip(from.chunks_exact(7));
            runs.for_each(|(to, from)| to.copy_from_slice(from));
        }
        Transfer::Mix => to.iter_mut().zip(from).for_each(|(to, from)| *to = (*to >> 1) ^ from),
        Transfer::Scan => {
            to.iter_mut().zip(from).fold(0_u32, |total, (to, &from)| {
                *to = total.wrapping_add(from);
                *to
            });
        }
        Transfer::AddSum => add(to, sum(from)),
    }
}

#[track_caller]
pub fn assert_same(what: &dyn std::fmt::Debug, found: &[u32], expected: &[u32]) {
    if found != expected {
        assert_eq!(found.len(), expected.len(), "the length of {what:?}");
        let index = found.iter().zip(expected).position(|(a, b)| a != b).unwrap();
        panic!("element {index} of {what:?} is {:#x}, not {:#x}", found[index], expected[index]);
    }
}
