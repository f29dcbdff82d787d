use std::fmt;

use cuvee_ir::Target;
use cuvee_ir::checked::{Note, Specialised};

/// What the checks found in a kernel that they accept. [`Definition::check`](super::Definition::check)
/// makes it, and it prints as a list.
///
/// It describes the variant for the best arguments: those that are aligned, contiguous and in range.
/// A launch with others compiles another variant, which may keep more checks.
///
/// ```
/// use cuvee::kernel::{Target, prelude::*};
///
/// #[kernel]
/// fn gather(grid: Grid, table: Slice<f32>, indices: Slice<u32>, out: SliceMut<f32>) {
///     for (i, cell) in out.cells(grid) {
///         *cell = table[indices[i]];
///     }
/// }
///
/// let report = gather::check()?;
/// println!("{report}");
/// assert!(report.ptx(Target::Sm90).contains(".entry gather"));
/// # Ok::<(), cuvee::Error>(())
/// ```
pub struct Report {
    pub(super) ir: String,
    /// One for each target, oldest first.
    pub(super) variants: Vec<Specialised>,
}

impl Report {
    /// The kernel as it was recorded, in the text form of the IR.
    pub fn ir(&self) -> &str {
        &self.ir
    }

    /// The kernel as a PTX module.
    pub fn ptx(&self, target: Target) -> String {
        let variant = self.variants.iter().rfind(|variant| variant.function.target() <= target);
        cuvee_ptx::emit(&variant.expect("every target has been checked").function)
    }

    /// The bounds checks that could not be proved, each with its line and where it is made.
    pub fn checks(&self) -> &[Note] {
        self.newest().notes()
    }

    /// What the host makes sure of before it launches this variant.
    pub fn requirements(&self) -> Vec<String> {
        self.newest().requirements()
    }

    fn newest(&self) -> &Specialised {
        self.variants.last().expect("there are targets")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} passes its checks.", self.newest().function.name())?;
        self.checks().iter().try_for_each(|check| write!(f, "\n  {check}"))?;
        self.requirements().iter().try_for_each(|demand| write!(f, "\n  It needs: {demand}"))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
