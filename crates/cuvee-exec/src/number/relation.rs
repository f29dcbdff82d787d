//! Comparisons.

/// The outcomes for which a comparison holds.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
}

impl Relation {
    pub fn named(name: &str) -> Self {
        let among = |names: &str| names.split(' ').any(|known| known == name);
        Self {
            less: among("ne lt le lo ls neu ltu leu num"),
            equal: among("eq le ge ls hs equ leu geu num"),
            greater: among("ne gt ge hi hs neu gtu geu num"),
            unordered: among("equ neu ltu leu gtu geu nan"),
        }
    }

    /// Its opposite if `negate` is set, and otherwise itself.
    pub fn negated(self, negate: bool) -> Self {
        let outcomes = [self.less, self.equal, self.greater, self.unordered];
        let [less, equal, greater, unordered] = outcomes.map(|holds| holds != negate);
        Self { less, equal, greater, unordered }
    }

    pub fn holds<T: PartialOrd>(self, a: T, b: T) -> bool {
        match a.partial_cmp(&b) {
            Some(std::cmp::Ordering::Less) => self.less,
            Some(std::cmp::Ordering::Equal) => self.equal,
            Some(std::cmp::Ordering::Greater) => self.greater,
            None => self.unordered,
        }
    }
}
