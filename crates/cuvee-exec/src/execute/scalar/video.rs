//! The video instructions, which compute exactly and then saturate or cut their results.

use super::bits::count;
use crate::code::{ScalarVideo, Subword, Video, VideoOp};
use crate::number::low_bits;
use crate::parse::Type;

fn apply(operation: VideoOp, a: i128, b: i128) -> i128 {
    match operation {
        VideoOp::Add => a + b,
        VideoOp::Subtract => a - b,
        VideoOp::Average => (a + b + i128::from(a + b >= 0)) >> 1,
        VideoOp::Difference => (a - b).abs(),
        VideoOp::Min => a.min(b),
        VideoOp::Max => a.max(b),
        VideoOp::Shift { left: true, wraps } => a << count(b as u64, wraps),
        VideoOp::Shift { left: false, wraps } => a >> count(b as u64, wraps),
        VideoOp::Compare(relation) => relation.holds(a, b).into(),
    }
}

fn insert(Subword { ty, shift }: Subword, value: u64, word: u64) -> u64 {
    word & !(low_bits(ty.bits) << shift) | (value & low_bits(ty.bits)) << shift
}

pub(super) fn packed(video: &Video, [a, b, c, _]: [u64; 4]) -> u64 {
    let [result_ty, a_ty, b_ty] = video.types;
    let pick = |ty: Type, element: u32| ty.integer((b << 32 | a) >> (element * ty.bits));
    video.elements.iter().fold(c, |d, &[index, from_a, from_b]| {
        let value = apply(video.operation, pick(a_ty, from_a), pick(b_ty, from_b));
        let value = if video.saturate { result_ty.clamp(value) } else { value } as u64;
        match video.accumulate {
            true => d.wrapping_add(value),
            false => insert(Subword { ty: a_ty, shift: index * a_ty.bits }, value, d),
        }
    })
}

pub(super) fn scalar(video: &ScalarVideo, [a, b, c, _]: [u64; 4]) -> u64 {
    let (ty, [from_a, from_b]) = (video.result_ty, video.fields);
    let pick = |from: Subword, word: u64| from.ty.integer(word >> from.shift);
    let value = apply(video.operation, pick(from_a, a), pick(from_b, b));
    let value = if video.saturate { ty.clamp(value) } else { value };
    // On an H100, an unsigned result that fell below zero compares as greater than any `c`.
    let value = if ty == Type::U32 { i128::from(value as u64) } else { value };
    video.second.map_or(value, |second| apply(second, value, ty.integer(c))) as u64 & low_bits(32)
}
