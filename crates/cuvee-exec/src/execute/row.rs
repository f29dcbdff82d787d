//! A register's value in all 32 lanes, and functions over whole rows.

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

/// Computes every lane of the first row from the other three.
pub(crate) type RowFn = Box<dyn Fn(&mut Row, &Row, &Row, &Row) + Send + Sync>;

/// A macro, because a closure is compiled with the features of the function that it is written in.
macro_rules! over_lanes {
    ($f:ident) => {
        Box::new(move |d: &mut Row, a: &Row, b: &Row, c: &Row| {
            for lane in 0..32 {
                $f(A::get(a, lane), B::get(b, lane), C::get(c, lane)).set(d, lane);
            }
        })
    };
}

pub(crate) fn row_fn<A: Lane, B: Lane, C: Lane, D: Lane, F>(f: F) -> RowFn
where
    F: Fn(A, B, C) -> D + Copy + Send + Sync + 'static,
{
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<A: Lane, B: Lane, C: Lane, D: Lane, F>(f: F) -> RowFn
        where
            F: Fn(A, B, C) -> D + Copy + Send + Sync + 'static,
        {
            over_lanes!(f)
        }
        if has_avx2() {
            // SAFETY: the processor has the features that the function is compiled for.
            return unsafe { with_avx2(f) };
        }
    }
    over_lanes!(f)
}

#[cfg(target_arch = "x86_64")]
pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
}
