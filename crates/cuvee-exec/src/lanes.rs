//! Sets of a warp's lanes, as bit masks.

use std::ops::BitOrAssign;

use bytemuck::{Pod, cast_mut, cast_ref};

/// The lanes in `mask`, lowest first.
#[inline]
pub(crate) fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| first_lane(mask));
        mask &= mask.wrapping_sub(1);
        lane
    })
}

#[inline]
pub(crate) fn first_lane(mask: u32) -> usize {
    mask.trailing_zeros() as usize % 32
}

#[inline]
pub(crate) fn last_lane(mask: u32) -> usize {
    (mask | 1).ilog2() as usize
}

/// Like a loop over `lanes(mask)`, but with a plain one for a whole warp.
#[inline(always)]
pub(crate) fn for_lanes(mask: u32, mut f: impl FnMut(usize)) {
    if mask == u32::MAX {
        for lane in 0..32 {
            f(lane);
        }
    } else {
        for lane in lanes(mask) {
            f(lane);
        }
    }
}

/// The mask of the lanes that pass `test`.
#[inline(always)]
pub(crate) fn lanes_where(test: impl Fn(usize) -> bool) -> u32 {
    let mut mask = 0;
    for lane in 0..32 {
        mask |= u32::from(test(lane)).wrapping_neg() & 1 << lane;
    }
    mask
}

/// `f` of every lane. Unlike `array::from_fn` it is always inlined, and so is always vectorised.
#[inline(always)]
pub(crate) fn each_lane<T: Copy + Default, const N: usize>(f: impl Fn(usize) -> T) -> [T; N] {
    let mut values = [T::default(); N];
    for (lane, value) in values.iter_mut().enumerate() {
        *value = f(lane);
    }
    values
}

/// All ones for the lanes in `mask`, and zeros for the others. Looking them up is quicker than
/// computing them, and keeps compilers from turning a blend into a masked store, which is slow.
#[inline(always)]
pub(crate) fn spread(mask: u32) -> [i32; 32] {
    static EIGHTS: [[i32; 8]; 256] = {
        let (mut table, mut index) = ([[0; 8]; 256], 0);
        while index < 256 * 8 {
            table[index / 8][index % 8] = -((index / 8) as i32 >> (index % 8) & 1);
            index += 1;
        }
        table
    };
    let [a, b, c, d] = mask.to_le_bytes();
    bytemuck::must_cast([
        EIGHTS[a as usize],
        EIGHTS[b as usize],
        EIGHTS[c as usize],
        EIGHTS[d as usize],
    ])
}

/// Copies the lanes in `mask`, which have 32 or 64 bits.
#[inline(always)]
pub(crate) fn blend<T: Pod>(old: &mut [T; 32], new: &[T; 32], mask: u32) {
    let taken = spread(mask);
    macro_rules! blend_as {
        ($ty:ty) => {{
            let (old, new): (&mut [$ty; 32], &[$ty; 32]) = (cast_mut(old), cast_ref(new));
            *old = each_lane(|lane| old[lane] ^ (old[lane] ^ new[lane]) & <$ty>::from(taken[lane]));
        }};
    }
    if size_of::<T>() == 4 { blend_as!(i32) } else { blend_as!(i64) }
}

/// The bits that are set in `f` of any lane.
#[inline(always)]
pub(crate) fn or_lanes<T: Default + BitOrAssign>(f: impl Fn(usize) -> T) -> T {
    let mut all = T::default();
    for lane in 0..32 {
        all |= f(lane);
    }
    all
}

/// Tests every lane, with no early exit, so that it vectorises.
#[inline(always)]
pub(crate) fn any_lane(test: impl Fn(usize) -> bool) -> bool {
    or_lanes(
        #[inline(always)]
        |lane| u64::from(test(lane)),
    ) != 0
}
