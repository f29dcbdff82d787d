//! Moves elements of any layout between memory and registers, in the widest accesses that fit.

use super::{Address, Value, ptx, target, with};
use crate::{Op, Target, Type};

/// The widest access that the hardware has.
pub const VECTOR_BYTES: u32 = 16;

/// The widest access that tiles `bytes` at an address that is a multiple of `align`.
pub fn access_width(bytes: u32, align: u32) -> u32 {
    1 << (bytes | align | VECTOR_BYTES).trailing_zeros()
}

/// The size of values of these types, one after another.
pub fn size_of_all(types: &[Type]) -> u32 {
    types.iter().map(|ty| ty.bytes()).sum()
}

/// The type of each value.
pub fn types_of(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty()).collect()
}

/// The unsigned pieces in which accesses of `width` move `bytes`.
pub fn pieces(bytes: u32, width: u32) -> Vec<Type> {
    let piece = Type::unsigned(width.min(4));
    vec![piece; (bytes / piece.bytes()) as usize]
}

/// Reads consecutive values of these types from an address that is a multiple of `align`.
pub fn load_bytes(address: Address, types: &[Type], align: u32) -> Vec<Value> {
    let bytes = size_of_all(types);
    let width = access_width(bytes, align);
    let access = pieces(width, width);
    let loaded: Vec<_> = (0..bytes / width)
        .flat_map(|i| address.offset(i * width).load_vector(access[0], access.len() as u32))
        .collect();
    recut(&loaded, types)
}

/// Writes the values one after another to an address that is a multiple of `align`.
pub fn store_bytes(address: Address, values: &[Value], align: u32) {
    let bytes = size_of_all(&types_of(values));
    let width = access_width(bytes, align);
    let pieces = recut(values, &pieces(bytes, width));
    for (i, access) in (0..).zip(pieces.chunks(width.div_ceil(4) as usize)) {
        address.offset(i * width).store_vector(access);
    }
}

/// Two 16-bit floats as a `U32`, with `low` in its low half. If both have just been rounded from
/// `F32`s, one instruction rounds and packs them. It is inline PTX, which a checked kernel must trust.
pub fn pack_halves(low: Value, high: Value) -> Value {
    let unrounded = |half: Value| {
        let id = half.usable_id();
        with(|builder| {
            let function = &builder.function;
            let id = function.original(id);
            let single = function.operands(id).first().filter(|_| function[id].op == Op::Cast)?;
            (function[*single].ty == Type::F32).then(|| builder.value(*single))
        })
    };
    match (unrounded(low), unrounded(high)) {
        (Some(a), Some(b)) if target() >= Target::Sm80 => {
            ptx(&format!("cvt.rn.{}x2.f32 {{0}}, {{2}}, {{1}};", low.ty()), &[Type::U32], &[a, b])
                [0]
        }
        _ => recut(&[low, high], &[Type::U32])[0],
    }
}

/// The same little-endian bytes, cut into values of other types.
pub fn recut(values: &[Value], types: &[Type]) -> Vec<Value> {
    if types_of(values) == types {
        return values.to_vec();
    }
    let mut sources = Vec::new();
    let mut end = 0;
    for &value in values {
        let parts = if value.ty().bytes() == 8 { value.split().to_vec() } else { vec![value] };
        for part in parts {
            sources.push((end, end + part.ty().bytes(), part.to_bits().cast(Type::U32)));
            end += part.ty().bytes();
        }
    }
    // A word whose low bytes are those from `start` to `end`.
    let word = |start: u32, end: u32| {
        let first = sources.partition_point(|&(_, source_end, _)| source_end <= start);
        let overlapping = sources[first..].iter().take_while(|source| source.0 < end);
        let placed = overlapping.map(|&(at, _, bits)| match at.cmp(&start) {
            std::cmp::Ordering::Less => bits >> (8 * (start - at)),
            std::cmp::Ordering::Equal => bits,
            std::cmp::Ordering::Greater => bits << (8 * (at - start)),
        });
        placed.reduce(|a, b| a | b).expect("both sides have the same size")
    };
    let mut next = 0;
    let cut = types.iter().map(|&ty| {
        let start = next;
        next += ty.bytes();
        match ty.bytes() {
            8 => word(start, start + 4).join(word(start + 4, next)).bitcast(ty),
            _ if ty.is_integer() => word(start, next).cast(ty),
            bytes => word(start, next).cast(Type::unsigned(bytes)).bitcast(ty),
        }
    });
    cut.collect()
}
