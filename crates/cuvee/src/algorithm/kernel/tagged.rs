//! Values that travel between blocks, and to the host, without fences.
//!
//! Each 32 bits of data share a 64-bit word with the tag of their launch. A word is written in one
//! access, so a reader that sees the tag has the data, and what earlier launches left never matches.

use cuvee_ptx::{Access, Address, Scope, Type, Value};

/// The size of a tagged word.
pub(crate) const WORD_BYTES: u32 = 8;

/// The number of words that carry values of these types.
pub(crate) fn word_count(types: &[Type]) -> u32 {
    types.iter().map(|ty| ty.bytes().div_ceil(4)).sum()
}

/// The values as `U32`s.
pub(crate) fn to_words<'k>(values: &[Value<'k>]) -> Vec<Value<'k>> {
    let words = |value: &Value<'k>| match value.ty() {
        Type::Bool => vec![value.cast(Type::U32)],
        ty if ty.bytes() == 8 => value.split().to_vec(),
        _ => vec![value.to_bits().cast(Type::U32)],
    };
    values.iter().flat_map(words).collect()
}

/// One value from as many `U32`s as it takes.
pub(crate) fn from_words<'k>(ty: Type, mut next: impl FnMut() -> Value<'k>) -> Value<'k> {
    match ty {
        Type::Bool => next().ne(0),
        _ if ty.bytes() == 8 => next().join(next()).bitcast(ty),
        _ => next().cast(Type::unsigned(ty.bytes())).bitcast(ty),
    }
}

/// The inverse of [`to_words`].
pub(crate) fn all_from_words<'k>(types: &[Type], words: Vec<Value<'k>>) -> Vec<Value<'k>> {
    let mut words = words.into_iter();
    let mut next = || words.next().expect("there are enough words");
    types.iter().map(|&ty| from_words(ty, &mut next)).collect()
}

/// Entries of an even number of words are aligned for accesses of two.
fn words_per_access(words: u32) -> u32 {
    2 - words % 2
}

/// Writes the values for the threads in `scope` to see.
pub(crate) fn write<'k>(to: Address<'k>, values: &[Value<'k>], tag: Value<'k>, scope: Scope) {
    let words: Vec<_> = to_words(values).into_iter().map(|data| data.join(tag)).collect();
    let step = words_per_access(words.len() as u32);
    for (i, access) in (0..).zip(words.chunks(step as usize)) {
        to.with(Access::Relaxed(scope)).offset(i * step * WORD_BYTES).store_vector(access);
    }
}

/// Waits, with the whole warp, until the values have arrived in each lane where `wanted` holds.
/// Other lanes get zeros.
pub(crate) fn wait<'k>(
    from: Address<'k>,
    types: &[Type],
    tag: Value<'k>,
    wanted: Value<'k>,
) -> Vec<Value<'k>> {
    let (kernel, count) = (tag.kernel(), word_count(types));
    let step = words_per_access(count);
    let from = from.with(Access::Relaxed(Scope::Device)).when(wanted);
    let mut data = Vec::new();
    kernel.repeat(|polling| {
        let mut arrived = kernel.constant(Type::Bool, true);
        for i in (0..count).step_by(step as usize) {
            for word in from.offset(i * WORD_BYTES).load_vector(Type::U64, step) {
                let [low, high] = word.split();
                data.push(low);
                arrived = arrived & high.eq(tag);
            }
        }
        polling.break_if(kernel.all_lanes(arrived | !wanted));
    });
    all_from_words(types, data)
}
