use std::fmt;

/// One piece of code in an image, and what it runs on. Displays as `PTX 9.0 for sm_75` or
/// `machine code for sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The form of the code.
    pub code: Code,
    /// What it was compiled for.
    pub architecture: Architecture,
}

/// The form of a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    /// PTX, which the driver compiles for this architecture or a later one.
    Ptx {
        /// The version of the PTX language, as (major, minor).
        version: (u32, u32),
    },
    /// Machine code, which runs on its own generation of GPUs only.
    Machine,
    /// A compiler's intermediate code, such as that for link-time optimisation.
    Intermediate,
}

/// A GPU architecture. Displays as `sm_90` or `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Architecture {
    /// The compute capability as 10 × major + minor.
    pub number: u32,
    /// `a` for code tied to this architecture, `f` for code tied to its family.
    pub suffix: Option<char>,
}

impl Architecture {
    /// Reads `sm_90a` or `compute_75`.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?;
        let suffix = name.chars().last().filter(char::is_ascii_lowercase);
        let digits = &name[..name.len() - usize::from(suffix.is_some())];
        Some(Self { number: digits.parse().ok()?, suffix })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}", self.number)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "{suffix}"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.code {
            Code::Ptx { version: (major, minor) } => write!(f, "PTX {major}.{minor}")?,
            Code::Machine => f.write_str("machine code")?,
            Code::Intermediate => f.write_str("intermediate code")?,
        }
        write!(f, " for {}", self.architecture)
    }
}
