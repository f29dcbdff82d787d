//! A register's value in all 32 lanes.

/// 32 values of 64 bits, or in its first half 32 of 32 bits. A predicate is all ones or all zeros.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Row(pub [u64; 32]);

impl Row {
    pub const ZERO: Self = Self([0; 32]);

    pub fn packed(values: &[u64; 32], wide: bool) -> Self {
        let mut row = Self(*values);
        if !wide {
            row.narrow_mut().iter_mut().zip(values).for_each(|(lane, &value)| *lane = value as u32);
        }
        row
    }

    #[inline(always)]
    pub fn narrow(&self) -> &[u32; 32] {
        &bytemuck::must_cast_ref::<_, [[u32; 32]; 2]>(&self.0)[0]
    }

    #[inline(always)]
    pub fn narrow_mut(&mut self) -> &mut [u32; 32] {
        &mut bytemuck::must_cast_mut::<_, [[u32; 32]; 2]>(&mut self.0)[0]
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize, wide: bool) -> u64 {
        if wide { self.0[lane] } else { self.narrow()[lane].into() }
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, wide: bool, value: u64) {
        if wide { self.0[lane] = value } else { self.narrow_mut()[lane] = value as u32 }
    }
}

/// A type that a row can be read as. `()` stands for an absent operand.
pub(crate) trait Lane: Copy + 'static {
    fn get(row: &Row, lane: usize) -> Self;
    fn set(self, row: &mut Row, lane: usize);
}

macro_rules! lane_types {
    ($($ty:ty: $wide:literal, $from_bits:expr, $to_bits:expr;)*) => {$(
        impl Lane for $ty {
            #[inline(always)]
            fn get(row: &Row, lane: usize) -> Self {
                $from_bits(row.lane(lane, $wide))
            }

            #[inline(always)]
            fn set(self, row: &mut Row, lane: usize) {
                row.set_lane(lane, $wide, $to_bits(self));
            }
        }
    )*};
}

lane_types! {
    (): false, |_| (), |()| 0;
    bool: false, |bits| bits != 0, |value| u64::from(value).wrapping_neg();
    u32: false, |bits| bits as u32, u64::from;
    i32: false, |bits| bits as i32, |value| value as u64;
    f32: false, |bits| f32::from_bits(bits as u32), |value: f32| value.to_bits().into();
    u64: true, std::convert::identity, std::convert::identity;
    i64: true, u64::cast_signed, i64::cast_unsigned;
    f64: true, f64::from_bits, f64::to_bits;
}
