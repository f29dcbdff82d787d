//! What the spelling of an expression tells about it.

use syn::punctuated::Punctuated;
use syn::{BinOp, Expr, Ident, Path, UnOp};

use super::scope::{Kind, is_capitalised};
use super::{Translator, bare};
use crate::types::{is_among, is_primitive, name_of};

/// The methods of numbers whose arguments are numbers. If either side is on the device, both go there.
const NUMERIC_METHODS: [&str; 30] = [
    "abs_diff",
    "atan2",
    "checked_add",
    "checked_sub",
    "clamp",
    "copysign",
    "div_ceil",
    "div_euclid",
    "fast_div",
    "hypot",
    "is_multiple_of",
    "max",
    "min",
    "mul_add",
    "next_multiple_of",
    "pow",
    "powf",
    "powi",
    "rem_euclid",
    "rotate_left",
    "rotate_right",
    "saturating_add",
    "saturating_sub",
    "wrapping_add",
    "wrapping_div",
    "wrapping_mul",
    "wrapping_pow",
    "wrapping_shl",
    "wrapping_shr",
    "wrapping_sub",
];

pub fn is_numeric_method(name: &Ident) -> bool {
    is_among(name, &NUMERIC_METHODS)
}

pub fn is_assigning(operator: &BinOp) -> bool {
    use BinOp::*;
    matches!(operator, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(operator, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_))
        || matches!(operator, ShlAssign(_) | ShrAssign(_))
}

/// The name of the method that a comparison calls.
pub fn comparison(operator: &BinOp) -> Option<&'static str> {
    Some(match operator {
        BinOp::Eq(_) => "eq",
        BinOp::Ne(_) => "ne",
        BinOp::Lt(_) => "lt",
        BinOp::Le(_) => "le",
        BinOp::Gt(_) => "gt",
        BinOp::Ge(_) => "ge",
        _ => return None,
    })
}

/// Whether it is a path to a `const`, a `static` or a variant.
pub fn names_constant(expression: &Expr) -> bool {
    matches!(bare(expression), Expr::Path(it) if it.path.segments.last().is_some_and(|last| is_capitalised(&last.ident)))
}

/// The name before the last of a path, such as `f32` in `f32::max`.
pub fn owner(path: &Path) -> Option<&Ident> {
    path.segments.iter().nth_back(1).map(|segment| &segment.ident)
}

impl Translator<'_> {
    pub(super) fn kind_of_name(&self, expression: &Expr) -> Option<Kind> {
        let Expr::Path(it) = bare(expression) else { return None };
        self.scope.kind(it.path.get_ident()?)
    }

    /// Whether it follows from literals and constants alone, so that the host works it out as it is.
    pub(super) fn is_constant(&self, expression: &Expr) -> bool {
        let all = |list: &Punctuated<Expr, _>| list.iter().all(|it| self.is_constant(it));
        match bare(expression) {
            Expr::Lit(_) | Expr::Const(_) => true,
            // The host has no arithmetic on a generic number, such as `T::MAX`.
            Expr::Path(it)
                if owner(&it.path).is_some_and(|it| self.types.is_generic_number(it)) =>
            {
                false
            }
            Expr::Path(_) => {
                names_constant(expression) || self.kind_of_name(expression) == Some(Kind::Constant)
            }
            Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && self.is_constant(&it.expr),
            Expr::Binary(it) => {
                !is_assigning(&it.op) && self.is_constant(&it.left) && self.is_constant(&it.right)
            }
            Expr::Cast(it) => {
                name_of(&it.ty).is_some_and(is_primitive) && self.is_constant(&it.expr)
            }
            Expr::Field(it) => self.is_constant(&it.base),
            Expr::Index(it) => self.is_constant(&it.expr) && self.is_constant(&it.index),
            Expr::MethodCall(it) => {
                let is_devices = it.method == "erf" || it.method.to_string().starts_with("fast_");
                !is_devices && self.is_constant(&it.receiver) && all(&it.args)
            }
            Expr::Call(it) => {
                let Expr::Path(function) = &*it.func else { return false };
                let is_size =
                    function.path.segments.last().is_some_and(|last| last.ident == "size_of");
                (is_size || owner(&function.path).is_some_and(is_primitive)) && all(&it.args)
            }
            Expr::Macro(it) => it.mac.path.is_ident("cfg"),
            _ => false,
        }
    }

    /// Whether its translation is on the device already, or else is of a type that only the user's
    /// own operators give.
    pub(super) fn is_lifted(&self, expression: &Expr) -> bool {
        match bare(expression) {
            _ if self.is_constant(expression) => false,
            Expr::Binary(it) => comparison(&it.op).is_none(),
            Expr::Cast(_) => true,
            Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)),
            other => self.kind_of_name(other) == Some(Kind::Lifted),
        }
    }

    /// Whether it only computes: it reaches no memory, changes nothing and cannot fail.
    pub(super) fn is_harmless(&self, expression: &Expr) -> bool {
        match bare(expression) {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Unary(it) => !matches!(it.op, UnOp::Deref(_)) && self.is_harmless(&it.expr),
            Expr::Binary(it) => {
                !is_assigning(&it.op) && self.is_harmless(&it.left) && self.is_harmless(&it.right)
            }
            Expr::Cast(it) => self.is_harmless(&it.expr),
            Expr::Field(it) => self.is_harmless(&it.base),
            _ => false,
        }
    }
}
