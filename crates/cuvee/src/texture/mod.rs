//! Arrays, which kernels sample through textures and write through surfaces.
//!
//! An [`Array`] holds texels in a layout that only the hardware knows, and that suits neighbours
//! along every axis. A [`Texture`] reads one at any place, with filtering and a rule for the edges.
//! A [`Surface`] parameter reads and writes single texels. All are ordered and kept alive as
//! buffers are.
//!
//! ```
//! use cuvee::kernel::prelude::*;
//! use cuvee::texture::{Array, D2, Sampling, Surface, Texture};
//!
//! #[kernel(threads = (16, 16))]
//! fn shrink(grid: Grid, from: Texture<f32>, to: Surface<f32>) {
//!     for ((y, x), texel) in to.cells(grid) {
//!         *texel = from.sample(2.0 * x as f32 + 1.0, 2.0 * y as f32 + 1.0);
//!     }
//! }
//!
//! let stream = cuvee::Device::new(0)?.new_stream()?;
//! let texels = [1.0, 2.0, 10.0, 20.0, 3.0, 4.0, 30.0, 40.0];
//! let large = Array::from_slice(&stream, D2 { width: 4, height: 2 }, &texels)?;
//! let mut small = Array::<f32>::zeroed(&stream, D2 { width: 2, height: 1 })?;
//! shrink(&stream, &large.texture(Sampling::LINEAR)?, &mut small)?;
//! assert_eq!(small.to_vec(&stream)?, [2.5, 25.0]);
//! # Ok::<(), cuvee::Error>(())
//! ```

mod array;
mod copy;
mod geometry;
mod object;
mod sampling;
mod surface;
mod texel;

pub use array::Array;
pub use geometry::{D1, D2, D3, Geometry, Layered1, Layered2};
pub use object::Texture;
pub use sampling::{AddressMode, Filter, Sampling};
pub use surface::Surface;
pub use texel::{NarrowTexel, Texel};
