//! The hardware's approximations, which trade accuracy for speed.

use std::f64::consts::{LN_2, LOG2_E};

use cuvee_ir::build::Value;
use cuvee_ir::{Approximate, Type};

use super::{Float, IntoVal, Val};

macro_rules! approximations {
    ($($(#[$doc:meta])* $method:ident $function:ident [$($before:ident)?] [$($after:ident)?] $(.$exact:ident())+;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        pub fn $method(self) -> Self {
            if T::TYPE == Type::F64 {
                return self$(.$exact())+;
            }
            let argument = self.single() $(* $before)?;
            let result = argument.approximate(Approximate::$function, None) $(* $after)?;
            Self::from_value(result.cast(T::TYPE))
        }
    )*};
}

/// Each of these takes one or two instructions. Their last bits differ between devices, and
/// subnormal numbers may count as zero. `docs/maths.md` gives their accuracy. The hardware has none
/// for `f64`, which gets the accurate function.
impl<T: Float> Val<T> {
    approximations! {
        /// About [`exp`](Self::exp).
        fast_exp Exp2 [LOG2_E] [] .exp();
        /// About [`exp2`](Self::exp2).
        fast_exp2 Exp2 [] [] .exp2();
        /// About [`ln`](Self::ln).
        fast_ln Log2 [] [LN_2] .ln();
        /// About [`log2`](Self::log2).
        fast_log2 Log2 [] [] .log2();
        /// About [`sin`](Self::sin), for an angle within a few turns of zero.
        fast_sin Sin [] [] .sin();
        /// About [`cos`](Self::cos), for an angle within a few turns of zero.
        fast_cos Cos [] [] .cos();
        /// About [`tanh`](Self::tanh).
        fast_tanh Tanh [] [] .tanh();
        /// About [`sqrt`](Self::sqrt).
        fast_sqrt Sqrt [] [] .sqrt();
        /// About `1 / sqrt(self)`.
        fast_rsqrt Rsqrt [] [] .sqrt().recip();
        /// About [`recip`](Self::recip).
        fast_recip Recip [] [] .recip();
    }

    /// About `self / divisor`. It is zero for a divisor beyond 2^126.
    #[track_caller]
    pub fn fast_div(self, divisor: impl IntoVal<T>) -> Self {
        if T::TYPE == Type::F64 {
            return self / divisor;
        }
        let quotient =
            self.single().approximate(Approximate::Div, Some(divisor.into_val().single()));
        Self::from_value(quotient.cast(T::TYPE))
    }

    #[track_caller]
    fn single(self) -> Value {
        self.value.cast(Type::F32)
    }
}
