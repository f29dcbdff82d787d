//! Matrix products, which need only the driver.
//!
//! ```
//! use cuvee::matmul::{matmul, matmul_with};
//! use cuvee::{Device, DeviceBuffer, kernel::Subscript};
//!
//! let stream = Device::new(0)?.new_stream()?;
//! let a = DeviceBuffer::from_slice(&stream, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0])?;
//! let a = a.as_matrix(2, 3)?;
//! let mut c = DeviceBuffer::<f32>::zeroed(&stream, 4)?;
//! matmul(&stream, a, a.transposed(), c.as_matrix_mut(2, 2)?)?;
//! assert_eq!(c.to_vec(&stream)?, [14.0, 32.0, 32.0, 77.0]);
//!
//! // The same with a bias and a ReLU, in the same kernel.
//! let bias = DeviceBuffer::from_slice(&stream, &[-20.0f32, 1.0])?;
//! matmul_with(&stream, a, a.transposed(), c.as_matrix_mut(2, 2)?, &bias, |c, bias| {
//!     (c.sum + bias.at(c.column).get()).max(0.0)
//! })?;
//! assert_eq!(c.to_vec(&stream)?, [0.0, 33.0, 12.0, 78.0]);
//! # Ok::<(), cuvee::Error>(())
//! ```
//!
//! The kernels are written on the public [tiles](crate::kernel::tile). `docs/matmul.md` has the rule
//! that chooses among them, and the error of a result.

mod epilogue;
mod estimate;
mod job;
mod kernels;
mod pieces;
mod repack;
mod schedule;
#[cfg(test)]
mod tests;
mod vector;

pub use epilogue::{Element, Epilogue, Inputs};
use kernels::{add_parts, product};
use schedule::{Class, Plan, Schedule};
use vector::VectorProduct;

use crate::graph::Step;
use crate::kernel::tile::{Encoding, Factor};
use crate::kernel::{LaunchOptions, Number, Queue, Strided, Val};
use crate::{DeviceBuffer, DeviceSlice, Error, Pod, Result, Stream};

/// The order of a view's axes that transposes its matrices.
const SWAP: [usize; 4] = [0, 1, 3, 2];

type Input<'a, T> = Strided<&'a DeviceSlice<T>, 4>;
type Output<'a, T> = Strided<&'a mut DeviceSlice<T>, 4>;

/// Writes the product of `a` and `b` to `c`, converting each sum as `as` does.
///
/// Each may have any strides. Its last two axes are rows and columns, and a list counts as one row.
/// Up to two axes before those are batches, and a factor that lacks one, or has it with length one, is
/// used for all of it.
#[doc(alias = "gemm", alias = "gemv", alias = "cublasGemmEx")]
#[track_caller]
pub fn matmul<T: Factor, U: Number, const A: usize, const B: usize, const C: usize>(
    queue: impl Queue,
    a: Strided<&DeviceSlice<T>, A>,
    b: Strided<&DeviceSlice<T>, B>,
    c: Strided<&mut DeviceSlice<U>, C>,
) -> Result<()> {
    matmul_with(queue, a, b, c, (), epilogue::convert::<T::Sum, U>)
}

/// Like [`matmul`], but writes what `epilogue` makes of each [`Element`].
///
/// The closure becomes part of the kernel, and must capture nothing. It is given [`inputs`](Inputs)
/// instead: numbers, buffers and views, or a tuple of them.
#[track_caller]
pub fn matmul_with<'a, T, U, I, const A: usize, const B: usize, const C: usize>(
    queue: impl Queue,
    a: Strided<&'a DeviceSlice<T>, A>,
    b: Strided<&'a DeviceSlice<T>, B>,
    c: Strided<&'a mut DeviceSlice<U>, C>,
    inputs: I,
    epilogue: impl Fn(Element<T::Sum, U>, I::OnDevice) -> Val<U> + Copy + Send + Sync + 'static,
) -> Result<()>
where
    T: Factor,
    U: Number,
    I: Inputs<'a>,
{
    matmul_as(T::ZERO, queue, a, b, c, inputs, epilogue)
}

/// Like [`matmul_with`], for factors that are read as [`Tf32`](crate::kernel::tile::Tf32),
/// [`E4m3`](crate::kernel::tile::E4m3) or [`E5m2`](crate::kernel::tile::E5m2).
#[track_caller]
pub fn matmul_as<'a, E, U, I, const A: usize, const B: usize, const C: usize>(
    encoding: E,
    queue: impl Queue,
    a: Strided<&'a DeviceSlice<E::Stored>, A>,
    b: Strided<&'a DeviceSlice<E::Stored>, B>,
    c: Strided<&'a mut DeviceSlice<U>, C>,
    inputs: I,
    epilogue: impl Fn(Element<E::Sum, U>, I::OnDevice) -> Val<U> + Copy + Send + Sync + 'static,
) -> Result<()>
where
    E: Encoding,
    U: Number,
    I: Inputs<'a>,
{
    let (options, _) = (queue.options().without_grid().overlap_previous(), encoding);
    let (a, b, c) = (a.with_four_axes(), b.with_four_axes(), c.with_four_axes());
    run::<E, U, I, _>(options, a, b, c, inputs, epilogue)
}

#[track_caller]
fn run<'a, E: Encoding, U: Number, I: Inputs<'a>, F: Epilogue<E::Sum, U, I::OnDevice>>(
    options: LaunchOptions<'_>,
    a: Input<'a, E::Stored>,
    b: Input<'a, E::Stored>,
    mut c: Output<'a, U>,
    inputs: I,
    epilogue: F,
) -> Result<()> {
    const { assert!(size_of::<F>() == 0, "an epilogue captures nothing: pass it inputs instead") };
    let shape = c.shape();
    check_shapes(a.shape(), b.shape(), shape)?;
    if shape.contains(&0) {
        return Ok(());
    }
    if let Some(product) = VectorProduct::of(a, b, shape) {
        return product.queue::<E, _, _>(options, [a, b], c, &|it| inputs.pack(it), epilogue);
    }

    // A replay on another thread must not come between the launches.
    let _step = Step::begin();
    let ([.., rows, columns], class) = (shape, Class::of::<E>());
    let Plan { factors: [a, b], job, mut schedule } = Plan::choose(options, class, [a, b], shape)?;
    let [a_copy, b_copy] = repack::copy(options, [a, b])?;
    let (a, b) = (a.view(a_copy.as_ref())?, b.view(b_copy.as_ref())?);

    let mut flag = None;
    if const { matches!(Class::of::<E>(), Class::Singles) } && job.gains_from_pieces(schedule) {
        flag = Some(pieces::product(options, [a, b], &mut c, inputs, epilogue)?);
        schedule = Schedule::choose(&job.unsplit()).0;
    }
    if schedule.splits == 1 {
        let options = schedule.blocks(&job).map_or(options, |blocks| options.grid(blocks));
        let flag = flag.as_deref();
        return product::<E, _, _>(
            options,
            schedule,
            [a, b],
            c,
            flag,
            &|it| inputs.pack(it),
            epilogue,
        );
    }
    let parts_shape = [schedule.splits, shape[1], rows, columns];
    // SAFETY: the next launch writes every element and reads none, and the buffer has no other use
    // unless that launch is queued.
    let mut parts = unsafe { scratch::<E::Sum, 4>(options.stream(), parts_shape) }?;
    let (to, keep) = (parts.as_tensor_mut(parts_shape)?, epilogue::convert::<E::Sum, E::Sum>);
    product::<E, _, _>(options, schedule, [a, b], to, None, &|_| {}, keep)?;
    let parts = parts.as_matrix(schedule.splits, parts.len() / schedule.splits)?;
    add_parts(options, parts, c, &|it| inputs.pack(it), epilogue)
}

/// Memory for elements in this shape, with no time spent on clearing it.
///
/// # Safety
///
/// None of them is read before it is written.
unsafe fn scratch<T: Pod, const D: usize>(
    stream: &Stream,
    shape: [usize; D],
) -> Result<DeviceBuffer<T>> {
    let memory = DeviceBuffer::<T>::uninit(stream, shape.iter().product())?;
    // SAFETY: the caller's promise.
    Ok(unsafe { memory.assume_init() })
}

fn check_shapes(a: [usize; 4], b: [usize; 4], c: [usize; 4]) -> Result<()> {
    let spans_batches =
        |factor: [usize; 4]| (0..2).all(|axis| [1, c[axis]].contains(&factor[axis]));
    if spans_batches(a) && spans_batches(b) && [a[2], a[3], b[3]] == [c[2], b[2], c[3]] {
        return Ok(());
    }
    let [a, b, c] = [a, b, c].map(|shape| {
        let padding = shape[..2].iter().take_while(|&&len| len == 1).count();
        format!("{:?}", &shape[padding..])
    });
    Err(Error::invalid("matmul", format!("the product of {a} and {b} does not have the shape {c}")))
}
