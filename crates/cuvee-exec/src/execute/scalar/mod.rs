//! What each [`Scalar`] computes.

mod bits;
mod convert;
mod float;
mod integer;
pub(super) mod mbarrier;
mod video;

use crate::code::{AddressOp, Scalar, Space, window};

/// A predicate's value.
pub(super) fn truth(holds: bool) -> u64 {
    u64::from(holds).wrapping_neg()
}

#[inline(never)]
pub(super) fn compute(scalar: &Scalar, sources: [u64; 4]) -> u64 {
    match scalar {
        Scalar::Integer(operation, ty) => integer::compute(*operation, ty, sources),
        Scalar::Bits(operation) => bits::compute(*operation, sources),
        Scalar::Float(operation, mode) => float::compute(*operation, mode, sources),
        Scalar::Convert(conversion) => convert::compute(conversion, sources),
        Scalar::Video(video) => video::packed(video, sources),
        Scalar::WordVideo(video) => video::scalar(video, sources),
        Scalar::Address(operation) => address(operation, sources),
        Scalar::Mbarrier(operation) => mbarrier::compute(*operation, sources),
        Scalar::EachHalf(half) => {
            let high = compute(half, sources.map(|value| value >> 16));
            compute(half, sources) & 0xffff | (high & 0xffff) << 16
        }
    }
}

fn address(operation: &AddressOp, [address, block, ..]: [u64; 4]) -> u64 {
    let (space, rank) = (window::classify(address).0, window::rank(address).unwrap_or(block));
    match operation {
        AddressOp::InBlock => window::in_block(address, block),
        AddressOp::Rank => rank,
        AddressOp::IsIn(wanted) => truth(space == *wanted),
        AddressOp::IsInOwnBlock => truth(space == Space::Shared && rank == block),
        AddressOp::IsConstant { inside, ranges } => {
            let is_constant = ranges.iter().any(|range| range.contains(&address));
            truth(space == Space::Global && is_constant == *inside)
        }
    }
}
