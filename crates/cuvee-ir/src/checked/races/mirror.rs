//! Indices that come in pairs, as `i` and `i ^ distance` do in a sorting network or a butterfly.

use crate::checked::symbolic::{Analysis, Polynomial};
use crate::{Binary, Op};

/// The map from an index to its partner under one mask, which is the same in the whole launch.
pub(super) struct Mirror {
    mask: Polynomial,
    /// Each `a` for which the kernel computes `a ^ mask`, with that.
    pairs: Vec<[Polynomial; 2]>,
}

impl Mirror {
    pub fn all(analysis: &Analysis<'_, '_, '_>) -> Vec<Self> {
        let (function, mut mirrors) = (analysis.function, Vec::<Self>::new());
        let is_xor = |&id: &_| function[id].op == Op::Binary(Binary::Xor);
        for id in function.ids().filter(is_xor).filter(|&id| !function[id].ty.is_signed()) {
            let [a, b] = [0, 1].map(|place| function.operands(id)[place]);
            let (a, mask) = if analysis.is_host[a.index()] { (b, a) } else { (a, b) };
            let [Some(a), Some(mask), Some(image)] =
                [a, mask, id].map(|id| analysis.polynomial(id).cloned())
            else {
                continue;
            };
            match mirrors.iter_mut().find(|mirror| mirror.mask == mask) {
                Some(mirror) => mirror.pairs.push([a, image]),
                None if mask.is_host() => mirrors.push(Self { mask, pairs: vec![[a, image]] }),
                None => {}
            }
        }
        mirrors
    }

    /// `index ^ mask`, for an index that was made from that.
    pub fn source(&self, index: &Polynomial) -> Option<Polynomial> {
        let pair = self.pairs.iter().find(|[a, image]| image == index && !a.is_lost());
        pair.map(|[a, _]| a.clone())
    }

    /// `index ^ mask`, if it has a name where these facts hold. One that they do not mention may not
    /// have been computed there.
    pub fn partner(&self, index: &Polynomial, facts: &[Polynomial]) -> Option<Polynomial> {
        let is_mentioned = |image: &Polynomial| {
            facts.iter().flat_map(Polynomial::atoms).any(|atom| image.as_atom() == Some(atom))
        };
        let pair = self.pairs.iter().find(|[a, image]| a == index && is_mentioned(image));
        self.source(index).or(pair.map(|[_, image]| image.clone())).filter(|_| !index.is_lost())
    }
}
