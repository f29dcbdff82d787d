//! Values that travel between blocks, and to the host, without fences.
//!
//! Each 32 bits of data share a 64-bit word with the tag of their launch. A word is written in one
//! access, so a reader that sees the tag has the data, and what earlier launches left never matches.

use super::Variables;
use crate::kernel::raw::build::{self, all_lanes, constant};
use crate::kernel::raw::{Access, Address, Scope, Type, Value};

/// The size of a tagged word.
pub(crate) const WORD_BYTES: u32 = 8;

/// The number of words that carry values of these types.
pub(crate) fn word_count(types: &[Type]) -> u32 {
    types.iter().map(|ty| ty.bytes().div_ceil(4)).sum()
}

/// The values as `U32`s.
pub(crate) fn to_words(values: &[Value]) -> Vec<Value> {
    let words = |value: &Value| match value.ty() {
        Type::Bool => vec![value.cast(Type::U32)],
        ty if ty.bytes() == 8 => value.split().to_vec(),
        _ => vec![value.to_bits().cast(Type::U32)],
    };
    values.iter().flat_map(words).collect()
}

/// One value from as many `U32`s as it takes.
pub(crate) fn from_words(ty: Type, mut next: impl FnMut() -> Value) -> Value {
    match ty {
        Type::Bool => next().ne(0),
        _ if ty.bytes() == 8 => next().join(next()).bitcast(ty),
        _ => next().cast(Type::unsigned(ty.bytes())).bitcast(ty),
    }
}

/// The inverse of [`to_words`].
pub(crate) fn all_from_words(types: &[Type], words: Vec<Value>) -> Vec<Value> {
    let mut words = words.into_iter();
    let mut next = || words.next().expect("there are enough words");
    types.iter().map(|&ty| from_words(ty, &mut next)).collect()
}

/// Entries of an even number of words are aligned for accesses of two.
fn words_per_access(words: u32) -> u32 {
    2 - words % 2
}

/// Writes the values for the threads in `scope` to see.
pub(crate) fn write(to: Address, values: &[Value], tag: Value, scope: Scope) {
    let words: Vec<_> = to_words(values).into_iter().map(|data| data.join(tag)).collect();
    let step = words_per_access(words.len() as u32);
    for (i, access) in (0..).zip(words.chunks(step as usize)) {
        to.with(Access::Relaxed(scope)).offset(i * step * WORD_BYTES).store_vector(access);
    }
}

/// Waits, with the whole warp, until the values have arrived in each lane where `wanted` holds.
/// Other lanes get zeros.
pub(crate) fn wait(from: Address, types: &[Type], tag: Value, wanted: Value) -> Vec<Value> {
    let count = word_count(types);
    let step = words_per_access(count);
    let from = from.with(Access::Relaxed(Scope::Device)).when(wanted);
    let data = Variables::zeros(&vec![Type::U32; count as usize]);
    build::repeat(|polling| {
        let (mut arrived, mut read) = (constant(Type::Bool, true), Vec::new());
        for i in (0..count).step_by(step as usize) {
            for word in from.offset(i * WORD_BYTES).load_vector(Type::U64, step) {
                let [low, high] = word.split();
                read.push(low);
                arrived = arrived & high.eq(tag);
            }
        }
        data.set(&read);
        polling.break_if(all_lanes(arrived | !wanted));
    });
    all_from_words(types, data.finish())
}
