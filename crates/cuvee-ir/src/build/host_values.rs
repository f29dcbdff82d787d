//! Numbers of the host that code mixes into its arithmetic.

use std::panic::Location;

use rustc_hash::FxHashMap;

use super::{Value, with};
use crate::{Op, Type};

/// Up to here each value gets words of its own. Were equal ones always shared, two that happen to
/// be equal in one call would make another function, and so another compile.
const UNSHARED_WORDS: usize = 64;

#[derive(Default)]
pub(super) struct HostValues {
    are_passed: bool,
    pub words: Vec<u32>,
    /// The first word of each value past [`UNSHARED_WORDS`], by its bits and whether it is wide.
    shared: FxHashMap<(u64, bool), usize>,
}

impl HostValues {
    pub fn reset(&mut self) {
        self.are_passed = false;
        self.words.clear();
        self.shared.clear();
    }

    #[inline]
    fn first_word(&mut self, bits: u64, is_wide: bool) -> usize {
        let mut first = self.words.len();
        first += usize::from(is_wide) & first;
        if first >= UNSHARED_WORDS {
            let known = *self.shared.entry((bits, is_wide)).or_insert(first);
            if known != first {
                return known;
            }
        }
        self.words.resize(first, 0);
        self.words.push(bits as u32);
        if is_wide {
            self.words.push((bits >> 32) as u32);
        }
        first
    }
}

/// From now on a [`host_value`] is read from the first parameter, after so many 32-bit words that
/// are the caller's. [`Session::stop`](super::Session::stop) gives the words to pass there.
#[track_caller]
#[inline]
pub fn pass_host_values(reserved_words: usize) {
    with(|builder| {
        builder.host_values.are_passed = true;
        builder.host_values.words.resize(reserved_words, 0);
    });
}

/// A number of the host: a constant, unless the function [passes](pass_host_values) such numbers.
#[track_caller]
#[inline]
pub fn host_value(ty: Type, bits: u64) -> Value {
    let (line, bits) = (Location::caller(), bits & ty.mask());
    with(|builder| {
        let values = &mut builder.host_values;
        let op = match values.are_passed {
            true => {
                let offset = 4 * values.first_word(bits, ty.bytes() == 8) as u32;
                Op::Parameter { number: 0, offset }
            }
            false => Op::Constant(bits),
        };
        let id = builder.append(op, ty, &[], line);
        builder.value(id)
    })
}
