//! Arrays: device memory that only copies, textures and surfaces can reach.

use super::{Context, Id};
use cuvee_exec::Texels;
use cuvee_sys::CUDA_ARRAY3D_DESCRIPTOR;

pub struct Array {
    pub context: Id<Context>,
    /// As it was asked for.
    pub descriptor: CUDA_ARRAY3D_DESCRIPTOR,
    /// They fill one device allocation, with no padding.
    pub texels: Texels,
}
