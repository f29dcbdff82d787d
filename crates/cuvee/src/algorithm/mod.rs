//! Parallel algorithms that read like iterators, and need no `unsafe` and no toolkit.
//!
//! ```
//! use cuvee::{Device, DeviceBuffer, algorithm::prelude::*};
//!
//! let stream = Device::new(0)?.new_stream()?;
//! let x = DeviceBuffer::from_slice(&stream, &[1.0f32, 2.0, 3.0])?;
//! let y = DeviceBuffer::from_slice(&stream, &[4.0f32, 5.0, 6.0])?;
//!
//! let dot = x.iter().zip(&y).map(|(a, b)| a * b).sum(&stream)?;
//! assert_eq!(dot, 32.0);
//!
//! let large = y.iter().filter(|y| y.gt(4.5)).collect(&stream)?;
//! assert_eq!(large.to_vec(&stream)?, [5.0, 6.0]);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! A chain starts from a slice, a [`range`] or a [`repeat`], passes through the adaptors of
//! [`DeviceIterator`], and ends in a method of [`Reduce`], [`Collect`] or [`Group`]. Its closures
//! run once, on the host, over symbolic [`Val`]s, and the whole chain becomes one kernel, which is
//! compiled on first use. [`Submit`] chooses whether a result comes to the host or stays on the
//! device.

mod arrangement;
mod call;
mod cleared_record;
mod collect;
mod columns;
mod destination;
mod device_scalar;
mod device_vec;
mod even_bins;
mod expand;
mod fill;
mod group;
mod histogram;
mod in_place;
mod iter;
mod kernel_parameters;
mod launch;
mod lines;
mod lookup;
mod order;
mod parts;
pub mod random;
mod reduce;
mod result_copier;
mod results;
mod scratch;
mod search;
mod shrink;
mod skeleton;
mod sort;
mod submit;
mod total;
mod trace;
mod transpose;
mod update;

pub use collect::Collect;
pub use columns::Columns;
pub use device_scalar::DeviceScalar;
pub use device_vec::DeviceVec;
pub use expand::{Expand, Expanded};
pub use group::Group;
pub use histogram::Histogram;
pub use iter::{
    Arranged, DeviceIterator, Exact, Filtered, IntoDeviceIterator, Iter, Map, Positioned, Scanned,
    Shared, Unscanned, range, range_to, repeat, repeat_n,
};
pub use lines::{Line, LineResult, Lines, Segments};
pub use lookup::Lookup;
pub use order::{Merged, Order, Ordering, Sorted};
pub use reduce::Reduce;
pub use search::{Search, Side};
pub use submit::{Deferred, LoadOnly, Submit};
pub use total::Total;

use crate::kernel::leaves;
pub use crate::kernel::{
    Float, Integer, IntoVal, Maybe, Number, Scalar, Symbolic, Traceable, Val, val,
};

/// The traits that give chains their methods, and what closures need.
pub mod prelude {
    pub use super::{
        Collect, DeviceIterator, Expand, Group, Histogram, Order, Reduce, Search, Val, random,
        range, range_to, repeat, repeat_n, val,
    };
    pub use crate::kernel::{Philox, on_device};

    // A program's own `Order` or `Group` hides the trait of that name, but not its methods too.
    pub use super::{
        Collect as _, Group as _, Histogram as _, Order as _, Reduce as _, Search as _,
    };
}
