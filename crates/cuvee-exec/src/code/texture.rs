//! Instructions on textures and surfaces. The sources are the handle, the layer, three coordinates,
//! and then what a store writes.

use super::Access;

#[derive(Clone, Copy)]
pub(crate) struct TextureOp {
    pub action: TextureAction,
    /// How many of the coordinates count.
    pub axes: usize,
    pub is_layered: bool,
    /// For a texture, the size is the texel's and is set when it is known.
    pub access: Access,
}

#[derive(Clone, Copy)]
pub(crate) enum TextureAction {
    Fetch(Fetch),
    Load(Boundary),
    Store(Boundary),
}

#[derive(Clone, Copy)]
pub(crate) struct Fetch {
    /// Whether the coordinates are indices, and not floats.
    pub by_index: bool,
    /// Whether the coordinates are a direction from the centre of a cube.
    pub is_cube: bool,
    /// For `tld4`: the channel that it takes from each of four texels.
    pub gathered: Option<usize>,
}

/// What an access outside a surface does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Boundary {
    Trap,
    Clamp,
    /// A load gives zero, and a store does nothing.
    Zero,
}
