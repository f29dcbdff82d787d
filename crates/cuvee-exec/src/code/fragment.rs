//! How a matrix is spread over the registers of a warp.
//!
//! A register holds 8 rows of the matrix. Each row goes to 4 neighbouring lanes, which take a few
//! neighbouring elements each. Registers go down the matrix first, and then across. B is laid out as its
//! transpose, so that for both factors the columns run along K.

/// The layout of one operand of a product.
#[derive(Clone, Copy)]
pub(crate) struct Fragment {
    pub rows: usize,
    pub columns: usize,
    /// The bits in an element.
    pub bits: usize,
    /// The neighbouring elements that a lane takes.
    pub run: usize,
}

impl Fragment {
    /// A lane takes as many of a factor's elements as fill a register.
    pub fn factor(rows: usize, k: usize, bits: usize) -> Self {
        Self { rows, columns: k, bits, run: (32 / bits).max(1) }
    }

    pub fn accumulator(m: usize, n: usize, bits: usize) -> Self {
        Self { rows: m, columns: n, bits, run: 2 }
    }

    /// Whether whole registers cover the matrix.
    pub fn is_whole(&self) -> bool {
        self.rows.is_multiple_of(8) && self.columns.is_multiple_of(4 * self.run)
    }

    pub fn per_register(&self) -> usize {
        (32 / self.bits).max(1)
    }

    pub fn registers(&self) -> usize {
        self.rows * self.columns / 32 / self.per_register()
    }

    /// The row and column of a register's first element in lane 0. The others in it follow along the row.
    pub fn corner(&self, register: usize) -> (usize, usize) {
        let element = register * self.per_register();
        let (block, blocks_down) = (element / self.run, self.rows / 8);
        (block % blocks_down * 8, block / blocks_down * 4 * self.run + element % self.run)
    }

    /// How far a lane's elements are from those of lane 0.
    #[inline(always)]
    pub fn lane_offset(&self, lane: usize) -> (usize, usize) {
        (lane / 4, lane % 4 * self.run)
    }
}

impl crate::number::dot::Product {
    /// The layouts of D, A, B and C.
    pub fn fragments(&self) -> [Fragment; 4] {
        let ([m, n, k], [d, a, b, c]) = (self.shape, self.elements.map(|element| element.bits()));
        [
            Fragment::accumulator(m, n, d),
            Fragment::factor(m, k, a),
            Fragment::factor(n, if self.selector.is_some() { 2 * k } else { k }, b),
            Fragment::accumulator(m, n, c),
        ]
    }
}
