//! The axes that an array has, and how long they may be.

use crate::device::Context;
use crate::{Result, sys};
use std::fmt;

/// The axes of an [`Array`](super::Array), and as a value their lengths. Texels are listed along x
/// first, then y, then z or the layers.
pub trait Geometry:
    sealed::Axes + Copy + fmt::Debug + Default + PartialEq + Send + Sync + 'static
{
}

pub(super) mod sealed {
    pub trait Axes {
        /// Which of the driver's width, height and depth it has. Layers count as the depth.
        const HAS: [bool; 3];
        const IS_LAYERED: bool;
        /// The attribute that limits each of its own axes, in a texture and in a surface.
        const LIMITS: &[[crate::sys::CUdevice_attribute; 2]];

        /// Its numbers along the driver's three axes, with `absent` for those that it lacks.
        fn along_axes(self, absent: usize) -> [usize; 3];
    }
}

macro_rules! geometries {
    ($(
        $(#[$doc:meta])*
        $name:ident, layered: $is_layered:literal {
            $($(#[$field_doc:meta])* $field:ident @ $axis:literal: $texture:ident, $surface:ident;)*
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: usize,)*
        }

        impl Geometry for $name {}

        impl sealed::Axes for $name {
            const HAS: [bool; 3] = {
                let mut has = [false; 3];
                $(has[$axis] = true;)*
                has
            };
            const IS_LAYERED: bool = $is_layered;
            const LIMITS: &[[sys::CUdevice_attribute; 2]] = &[$([sys::$texture, sys::$surface]),*];

            fn along_axes(self, absent: usize) -> [usize; 3] {
                let mut numbers = [absent; 3];
                $(numbers[$axis] = self.$field;)*
                numbers
            }
        }
    )*};
}

geometries! {
    /// A row of texels.
    D1, layered: false {
        /// Texels along x.
        width @ 0: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_WIDTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_WIDTH;
    }
    /// A picture.
    D2, layered: false {
        /// Texels along x.
        width @ 0: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_WIDTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH;
        /// Texels along y.
        height @ 1: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_HEIGHT,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT;
    }
    /// A volume.
    D3, layered: false {
        /// Texels along x.
        width @ 0: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_WIDTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_WIDTH;
        /// Texels along y.
        height @ 1: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_HEIGHT,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_HEIGHT;
        /// Texels along z.
        depth @ 2: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE3D_DEPTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE3D_DEPTH;
    }
    /// Rows of one length. No filter blends two of them.
    Layered1, layered: true {
        /// Texels along x.
        width @ 0: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_WIDTH;
        /// The number of rows.
        layers @ 2: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE1D_LAYERED_LAYERS;
    }
    /// Pictures of one size. No filter blends two of them.
    Layered2, layered: true {
        /// Texels along x.
        width @ 0: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_WIDTH;
        /// Texels along y.
        height @ 1: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_HEIGHT;
        /// The number of pictures.
        layers @ 2: CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS,
            CUdevice_attribute_enum_CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_LAYERED_LAYERS;
    }
}

/// What a size is held against.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Texture,
    Surface,
}

/// Says why a device cannot use this size for a purpose, if it cannot.
pub(super) fn find_fault<G: Geometry>(
    context: &Context,
    size: G,
    purpose: Purpose,
) -> Result<Option<String>> {
    let most = G::LIMITS.iter().map(|limits| context.attribute(limits[purpose as usize]));
    let most: Vec<_> = most.collect::<Result<_>>()?;
    let sides = size.along_axes(0).into_iter().zip(G::HAS).filter(|(_, has)| *has);
    let fits = sides.zip(&most).all(|((side, _), &most)| (1..=most as usize).contains(&side));
    Ok((!fits).then(|| format!("the size is {size:?}, and this device takes from 1 to {most:?}")))
}
