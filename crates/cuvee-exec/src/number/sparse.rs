//! Products in which A keeps two of every four units along K.
//!
//! A unit is an element of 8 or 16 bits, two of 4 bits, or half of one of 32. The metadata gives each
//! kept unit two bits, which say where it is among its four.

use super::dot::Product;

impl Product {
    /// The place along the whole of K of each element that a row of A keeps.
    fn places(
        &self,
        metadata: &[u32; 32],
        selector: usize,
        row: usize,
    ) -> impl Iterator<Item = usize> {
        let (k, bits) = (self.shape[2], self.elements[1].bits());
        let unit_bits = bits.clamp(8, 16);
        // Four neighbouring lanes serve rows `r` and `r + 8`. The selector picks as many as those need.
        let lanes = (k * bits / unit_bits / 8).max(1);
        let (own, is_lower) = (&metadata[row % 8 * 4..][..4], row / 8);
        (0..k).map(move |element| {
            let unit = element * bits / unit_bits;
            // The two rows take turns, in pieces of 16 bits for wide units and of 32 for narrow ones.
            let piece = 128 / unit_bits;
            let index = (unit / piece * 2 + is_lower) * piece + unit % piece;
            let word = own[(selector * lanes + index / 16) % 4];
            let place = unit / 2 * 4 + (word >> (index % 16 * 2) & 3) as usize;
            (place * unit_bits + element * bits % unit_bits) / bits
        })
    }

    /// As [`compute`](Self::compute), where B has twice as many rows. Those that meet no element of
    /// A take no part, even if they hold infinities.
    pub fn compute_sparse(
        &self,
        (metadata, selector): (&[u32; 32], usize),
        a: &mut [u64],
        b: &[u64],
        c: &mut [u64],
    ) {
        let [_, n, k] = self.shape;
        let one_row = Self { shape: [1, n, k], ..*self };
        for (row, (a, c)) in a.chunks_mut(k).zip(c.chunks_mut(n)).enumerate() {
            let met = self.places(metadata, selector, row).flat_map(|place| &b[place * n..][..n]);
            one_row.compute(a, &mut met.copied().collect::<Vec<_>>(), c);
        }
    }
}
