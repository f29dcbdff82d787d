//! How a texture turns a place into a value.

use crate::{Error, Result, sys};

/// How a [`Texture`](super::Texture) reads its array. The centre of texel `i` is at `i + 0.5`.
///
/// ```
/// use cuvee::texture::{AddressMode, Sampling};
///
/// let tiled = Sampling::LINEAR.normalized_coordinates().address_mode(AddressMode::Wrap);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "it takes effect in `Array::texture`"]
pub struct Sampling {
    filter: Filter,
    address_modes: [AddressMode; 3],
    has_normalized_coordinates: bool,
}

/// Which texels make a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The one that the place is in.
    Nearest,
    /// The two whose centres are nearest along each axis, with weights in steps of 1/256. The
    /// texture must give floats.
    Linear,
}

/// What lies past an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressMode {
    /// The texel at the edge.
    Clamp,
    /// Zeros.
    Border,
    /// The array again. It needs normalized coordinates.
    Wrap,
    /// The array's reflection. It needs normalized coordinates.
    Mirror,
}

impl Sampling {
    /// The nearest texel, with coordinates that count texels and are clamped.
    pub const NEAREST: Self = Self::new(Filter::Nearest);

    /// Like [`NEAREST`](Self::NEAREST), with [`Filter::Linear`].
    pub const LINEAR: Self = Self::new(Filter::Linear);

    /// This filter, with coordinates that count texels and are clamped.
    pub const fn new(filter: Filter) -> Self {
        Self { filter, address_modes: [AddressMode::Clamp; 3], has_normalized_coordinates: false }
    }

    /// Lets coordinates run from 0 to 1, whatever the size.
    pub const fn normalized_coordinates(self) -> Self {
        Self { has_normalized_coordinates: true, ..self }
    }

    /// Uses `mode` along every axis.
    pub const fn address_mode(self, mode: AddressMode) -> Self {
        self.address_modes([mode; 3])
    }

    /// Uses a mode of its own along x, y and z.
    pub const fn address_modes(self, address_modes: [AddressMode; 3]) -> Self {
        Self { address_modes, ..self }
    }

    /// Refuses what the driver would accept and then ignore.
    pub(super) fn describe(
        mut self,
        has_rows: bool,
        gives_floats: bool,
    ) -> Result<sys::CUDA_TEXTURE_DESC> {
        let invalid = |message| Err(Error::invalid("making a texture", message));
        if self.filter == Filter::Linear && !gives_floats {
            return invalid(
                "integers cannot be blended; use `Sampling::NEAREST`, or `normalized_texture`",
            );
        }
        let repeats = |mode: &AddressMode| matches!(mode, AddressMode::Wrap | AddressMode::Mirror);
        if self.address_modes.iter().any(repeats) && !self.has_normalized_coordinates {
            return invalid("wrapping and mirroring need `Sampling::normalized_coordinates`");
        }
        // The hardware samples a line as a picture of one row, at that row's upper edge, and so would
        // blend in the border above it.
        if !has_rows {
            self.address_modes[1] = AddressMode::Clamp;
        }
        let flag = |is_set, flag| if is_set { flag } else { 0 };
        Ok(sys::CUDA_TEXTURE_DESC {
            addressMode: self.address_modes.map(|mode| match mode {
                AddressMode::Clamp => sys::CUaddress_mode_enum_CU_TR_ADDRESS_MODE_CLAMP,
                AddressMode::Border => sys::CUaddress_mode_enum_CU_TR_ADDRESS_MODE_BORDER,
                AddressMode::Wrap => sys::CUaddress_mode_enum_CU_TR_ADDRESS_MODE_WRAP,
                AddressMode::Mirror => sys::CUaddress_mode_enum_CU_TR_ADDRESS_MODE_MIRROR,
            }),
            filterMode: match self.filter {
                Filter::Nearest => sys::CUfilter_mode_enum_CU_TR_FILTER_MODE_POINT,
                Filter::Linear => sys::CUfilter_mode_enum_CU_TR_FILTER_MODE_LINEAR,
            },
            flags: flag(!gives_floats, sys::CU_TRSF_READ_AS_INTEGER)
                | flag(self.has_normalized_coordinates, sys::CU_TRSF_NORMALIZED_COORDINATES),
            ..Default::default()
        })
    }
}
