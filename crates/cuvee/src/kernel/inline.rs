//! PTX inside a kernel that is written in Rust.

use cuvee_ir::build;

use super::val::{from_each, leaves};
use super::{Symbolic, Traceable};

/// Runs PTX statements, each with its `;`, and gives their results as an `R`.
///
/// `{0}`, `{1}` and so on stand for the numbers in `R` and then those in `inputs`, and `{{` and `}}`
/// for braces. Integers of 8 and 16 bits are in 32-bit registers, extended by their sign or by zeros.
///
/// ```
/// use cuvee::kernel::{device, ptx};
///
/// #[device]
/// fn distance(a: u32, b: u32) -> u32 {
///     // SAFETY: it only computes.
///     unsafe { ptx::<u32>("sad.u32 {0}, {1}, {2}, 0;", (a, b)) }
/// }
/// ```
///
/// # Safety
///
/// The statements must write every result, in that form, and no other register. They must not
/// branch, and must keep every guarantee that the checks give the rest of the kernel.
#[track_caller]
pub unsafe fn ptx<R: Traceable>(statements: &str, inputs: impl Symbolic) -> R::Val {
    let mut types = Vec::new();
    R::from_fields(&mut |ty| {
        types.push(ty);
        0
    });
    let record = || build::ptx(statements, &types, &leaves(inputs));
    // SAFETY: the caller promises what `trusted` asks.
    from_each(build::at_line(build::here(), || unsafe { build::trusted(record) }))
}
