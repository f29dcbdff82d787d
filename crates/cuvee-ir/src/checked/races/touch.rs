//! One run of an access by the threads of a block.

use super::bases::Bases;
use super::congruence::Lanes;
use super::ownership::Ownership;
use super::values::Values;
use crate::checked::access::ArrayAccess;
use crate::checked::symbolic::{Polynomial, gcd};
use crate::checked::threads::ThreadSet;
use crate::checked::uniformity::Uniformity;
use crate::{Id, MemoryId};

/// One coordinate of the elements that some threads reach.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Column {
    pub lanes: Lanes,
    /// A modulus that serves for all those threads.
    pub modulus: u128,
    /// Their least and greatest residue.
    pub extent: (i128, i128),
}

impl Column {
    fn new(lanes: Lanes, threads: ThreadSet) -> Self {
        let counted = if matches!(lanes, Lanes::All(_)) { 1 } else { usize::MAX };
        let (mut modulus, mut extent) = (0, (i128::MAX, i128::MIN));
        for known in threads.iter().take(counted).map(|thread| lanes.at(thread)) {
            modulus = gcd(known.modulus.into(), modulus);
            extent = (extent.0.min(known.residue), extent.1.max(known.residue));
        }
        Self { lanes, modulus, extent }
    }
}

/// An index as `base + offset`, where the base is unknown but the same in the whole block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Anchor {
    pub axis: usize,
    pub base: Polynomial,
    pub offset: Column,
    /// The last instruction that the base depends on. A loop around that changes the base.
    pub latest: Id,
}

/// Two touches of an array reach the same element only if they agree in every coordinate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Touch {
    pub access: Id,
    pub array: MemoryId,
    /// The part of the array that it keeps to, if the array has been split.
    pub part: Option<usize>,
    pub writes: bool,
    pub is_atomic: bool,
    pub threads: ThreadSet,
    pub indices: Vec<Column>,
    pub digits: Vec<Column>,
    pub anchors: Vec<Anchor>,
}

/// What it takes to work out the touches of accesses.
pub struct Sources<'s> {
    pub ownership: &'s Ownership,
    pub bases: &'s Bases,
    pub uniformity: &'s Uniformity<'s>,
}

impl Sources<'_> {
    /// The touch of the elements `offset` along the span of an access.
    pub fn touch(
        &self,
        values: &Values<'_, '_, '_, '_>,
        access: ArrayAccess<'_>,
        offset: u32,
        threads: ThreadSet,
    ) -> Touch {
        let column = |lanes| Column::new(lanes, threads);
        let (mut indices, mut anchors) = (Vec::new(), Vec::new());
        for axis in 0..access.checks.len() {
            let offset = if axis + 1 == access.checks.len() { offset.into() } else { 0 };
            let first = values.get(access.index(axis));
            indices.push(column(Lanes::map(&[first, &Lanes::exactly(offset)], |at| {
                at[0].plus(at[1])
            })));
            let based = self.bases.of_indices.get(&(access.id, axis));
            if let Some(based) = based.filter(|_| indices[axis].modulus != 0) {
                let rest = values.of_polynomial(&(&based.rest + offset));
                let offset = column(Lanes::map(&[&rest], |known| known[0].reduced(based.modulus)));
                anchors.push(Anchor {
                    axis,
                    base: based.base.clone(),
                    offset,
                    latest: based.latest,
                });
            }
        }
        let digits = self.ownership.digits.get(&(access.id, offset)).into_iter().flatten();
        Touch {
            access: access.id,
            array: access.array.id,
            part: self.ownership.parts.get(&access.id).copied(),
            writes: access.writes,
            is_atomic: access.is_atomic,
            threads,
            indices,
            digits: digits.map(|digit| column(values.of_polynomial(digit))).collect(),
            anchors,
        }
    }
}
