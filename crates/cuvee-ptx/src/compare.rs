use crate::{Operand, Type, Value};

/// A relation between two values. As in Rust, only `Ne` holds when either is NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants are the methods of PartialEq and PartialOrd")]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

macro_rules! comparisons {
    ($($method:ident $comparison:ident $operator:literal;)*) => {$(
        #[doc = concat!("`self ", $operator, " other`, as a `Bool`.")]
        #[track_caller]
        pub fn $method(self, other: impl Operand<'k>) -> Self {
            self.compare(Comparison::$comparison, other)
        }
    )*};
}

impl<'k> Value<'k> {
    comparisons! {
        eq Eq "==";
        ne Ne "!=";
        lt Lt "<";
        le Le "<=";
        gt Gt ">";
        ge Ge ">=";
    }

    /// Whether the relation holds, as a `Bool`.
    #[track_caller]
    pub fn compare(self, comparison: Comparison, other: impl Operand<'k>) -> Self {
        if self.ty == Type::Bool {
            let other = other.to_value(self.kernel, self.ty).cast(Type::U32);
            return self.cast(Type::U32).compare(comparison, other);
        }
        let relation = match comparison {
            Comparison::Eq => "eq",
            Comparison::Ne if self.ty.is_float() => "neu",
            Comparison::Ne => "ne",
            Comparison::Lt => "lt",
            Comparison::Le => "le",
            Comparison::Gt => "gt",
            Comparison::Ge => "ge",
        };
        let opcode = format!("setp.{relation}.{}", self.ty.widened());
        self.kernel.compute(Type::Bool, opcode, &[&self.widened(), &self.peer(other)])
    }

    /// Whether a float is NaN.
    pub fn is_nan(self) -> Self {
        self.ne(self)
    }

    /// `then` where this `Bool` is true, and `otherwise` elsewhere.
    #[track_caller]
    pub fn select(self, then: Self, otherwise: impl Operand<'k>) -> Self {
        let (kernel, ty) = (self.kernel, then.ty);
        self.expect(Type::Bool);
        if ty == Type::Bool {
            return self & then | !self & otherwise;
        }
        let opcode = format!("selp.{}", ty.register_suffix());
        kernel.compute(ty, opcode, &[&then, &otherwise.spell(kernel, ty), &self])
    }
}
