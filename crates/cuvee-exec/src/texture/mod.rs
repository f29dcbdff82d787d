//! The texture and surface objects that kernels reach by handle.

mod cube;
mod sampler;
mod texels;

use std::collections::BTreeMap;

pub(crate) use cube::on_cube;
pub use sampler::{AddressMode, Sampler};
pub(crate) use sampler::{Coordinate, Tap};
pub use texels::{Channel, Texels};

/// The objects that exist, by handle.
pub type Textures = BTreeMap<u64, Texture>;

/// A texture object or a surface object.
#[derive(Clone, Copy, Debug)]
pub struct Texture {
    /// The memory behind it.
    pub texels: Texels,
    /// How it is read. A surface has none.
    pub sampler: Option<Sampler>,
}
