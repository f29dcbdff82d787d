/// The instruction set that a kernel may use.
///
/// The driver compiles PTX for any newer GPU, so there is one target for each set of instructions
/// that cuvee uses, and not one for each GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// Turing.
    #[default]
    Sm75,
    /// Ampere and Ada: adds warp reductions, `bf16` conversions and asynchronous copies.
    Sm80,
    /// Hopper and later: adds clusters, bulk copies and dependent launches.
    Sm90,
    /// Hopper alone: adds `wgmma`, which later GPUs lack. Only kernels with tiles are recorded for it.
    Sm90a,
}

impl Target {
    /// Every target that also runs on later GPUs, oldest first.
    pub const ALL: [Self; 3] = [Self::Sm75, Self::Sm80, Self::Sm90];

    /// The newest of [`ALL`](Self::ALL) that runs on this compute capability, or `None` below 7.5.
    pub fn for_capability(major: u32, minor: u32) -> Option<Self> {
        match (major, minor) {
            (9.., _) => Some(Self::Sm90),
            (8, _) => Some(Self::Sm80),
            (7, 5..) => Some(Self::Sm75),
            _ => None,
        }
    }

    /// The name that `.target` and `ptxas` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sm75 => "sm_75",
            Self::Sm80 => "sm_80",
            Self::Sm90 => "sm_90",
            Self::Sm90a => "sm_90a",
        }
    }
}
