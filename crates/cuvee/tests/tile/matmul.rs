//! `matmul` against sums in `f64`.

use cuvee::kernel::tile::Factor;
use cuvee::kernel::{LaunchOptions, Number, Strided, Subscript, Target};
use cuvee::matmul::{matmul, matmul_with};
use cuvee::{DeviceBuffer, DeviceSlice, Graph, Stream};
use fastrand::Rng;
use half::{bf16, f16};

use crate::fixtures::{assert_fails, stream, upload};
use crate::paths;

pub trait Real: Number + std::fmt::Debug {
    /// The greatest relative error of rounding to it.
    const ROUNDING: f64;
    fn rounded(value: f64) -> Self;
    fn exact(self) -> f64;
}

macro_rules! reals {
    ($($ty:ty: $from:expr),*) => {$(
        impl Real for $ty {
            const ROUNDING: f64 = 1.0 / (1_u64 << <$ty>::MANTISSA_DIGITS) as f64;
            fn rounded(value: f64) -> Self {
                $from(value)
            }
            fn exact(self) -> f64 {
                self.into()
            }
        }
    )*};
}

reals!(f16: f16::from_f64, bf16: bf16::from_f64, f32: |it| it as f32, f64: |it| it);

pub fn random_values<T: Real>(random: &mut Rng, len: usize) -> Vec<T> {
    (0..len).map(|_| T::rounded(2.0 * random.f64() - 1.0)).collect()
}

/// Where a batch of matrices lies in a buffer.
#[derive(Clone, Copy, Debug)]
struct Placement {
    shape: [usize; 3],
    strides: [usize; 3],
    offset: usize,
}

impl Placement {
    /// Row-major or column-major. An unaligned one has gaps, and may start anywhere.
    fn random(random: &mut Rng, shape: [usize; 3], is_aligned: bool) -> Self {
        let (across, along) = if random.bool() { (1, 2) } else { (2, 1) };
        let mut strides = [0; 3];
        strides[along] = if is_aligned { 1 } else { random.usize(1..3) };
        let length = shape[along] * strides[along];
        strides[across] =
            if is_aligned { length.next_multiple_of(8) } else { length + random.usize(..3) };
        strides[0] = strides[across] * shape[across] + 8;
        Self { shape, strides, offset: if is_aligned { 8 } else { random.usize(..8) } }
    }

    fn len(&self) -> usize {
        self.offset + self.shape[0] * self.strides[0] + 8
    }

    fn at(&self, batch: usize, row: usize, column: usize) -> usize {
        let [a, b, c] = self.strides;
        self.offset + batch.min(self.shape[0] - 1) * a + row * b + column * c
    }

    fn of<'a, T>(&self, buffer: &'a DeviceBuffer<T>) -> Strided<&'a DeviceSlice<T>, 3> {
        buffer[self.offset..].as_strided(self.shape, self.strides).unwrap()
    }
}

/// Multiplies random matrices in random layouts, and checks the whole of the output's buffer.
pub fn check<T, U>(
    options: LaunchOptions<'_>,
    seed: u64,
    [batches, m, n, k]: [usize; 4],
    is_aligned: bool,
) where
    T: Real + Factor<Sum: Real>,
    U: Real,
{
    let (stream, mut random) = (options.stream(), Rng::with_seed(seed));
    let shapes =
        [[batches, m, k], [if random.bool() { batches } else { 1 }, k, n], [batches, m, n]];
    let [in_a, in_b, in_c] = shapes.map(|shape| Placement::random(&mut random, shape, is_aligned));
    let [a, b] = [in_a, in_b].map(|it| random_values::<T>(&mut random, it.len()));
    let mut old = random_values::<U>(&mut random, in_c.len());
    let (a_buffer, b_buffer, mut c) =
        (upload(stream, &a), upload(stream, &b), upload(stream, &old));
    let view = c[in_c.offset..].as_strided_mut(in_c.shape, in_c.strides).unwrap();
    matmul(options, in_a.of(&a_buffer), in_b.of(&b_buffer), view).unwrap();

    let case =
        || format!("seed {seed}, {:?}: {in_a:?} {in_b:?} {in_c:?}", options.tile_target().unwrap());
    let found = c.to_vec(stream).unwrap_or_else(|error| panic!("{}: {error}", case()));
    let [a, b] = [a, b].map(|values| values.into_iter().map(T::exact).collect::<Vec<_>>());
    // A large output is sampled, evenly and at its end.
    let (count, mut sampled) = (batches * m * n, 0);
    for number in 0..count {
        let (batch, row, column) = (number / n / m, number / n % m, number % n);
        let place = in_c.at(batch, row, column);
        old[place] = found[place];
        if sampled * k * count > number << 21 && number + 20 < count {
            continue;
        }
        sampled += 1;
        let terms = (0..k).map(|i| a[in_a.at(batch, row, i)] * b[in_b.at(batch, i, column)]);
        let (sum, size) = terms.fold((0.0, 0.0), |(sum, size), it| (sum + it, size + it.abs()));
        let bound = 2.0 * k as f64 * <T::Sum>::ROUNDING * size
            + U::ROUNDING * f64::abs(sum)
            + 1e-7 * U::ROUNDING.sqrt();
        let error = (found[place].exact() - sum).abs();
        assert!(
            error <= bound.max(1e-4 * U::ROUNDING),
            "{}: {:?} for {sum} at {batch}, {row}, {column}",
            case(),
            found[place]
        );
    }
    let bytes = bytemuck::cast_slice::<U, u8>;
    assert!(bytes(&old) == bytes(&found), "{}: it wrote between the elements", case());
}

/// Wide, square, narrow on either side, long and batched, with ragged edges.
const SHAPES: [[usize; 4]; 7] = [
    [1, 500, 504, 136],
    [1, 250, 250, 72],
    [1, 130, 65, 70],
    [1, 1, 200, 300],
    [1, 150, 9, 40],
    [1, 40, 48, 3000],
    [3, 33, 24, 17],
];

fn shapes_of<T: Real + Factor<Sum: Real>, U: Real>(first_seed: u64) {
    let stream = stream();
    for (path, options) in (0..).zip(paths(&stream)) {
        for (number, shape) in (0..).zip(SHAPES) {
            // The older paths share their kernels between the first two shapes.
            if number > 0 || path == 0 {
                check::<T, U>(
                    options,
                    first_seed + 10 * path + number,
                    shape,
                    (number + path) % 3 != 2,
                );
            }
        }
    }
}

#[test]
fn products_of_bf16_are_within_their_bound() {
    shapes_of::<bf16, bf16>(100);
}

#[test]
fn products_of_f16_are_within_their_bound() {
    shapes_of::<f16, f32>(200);
}

#[test]
fn products_of_f32_are_within_their_bound() {
    shapes_of::<f32, f32>(300);
}

#[test]
fn products_of_f64_are_within_their_bound() {
    shapes_of::<f64, f64>(400);
}

/// `CUVEE_FUZZ=0..1000` gives the seeds, and `CUVEE_FUZZ_SIDE` the longest side.
#[test]
fn random_products_are_within_their_bound() {
    let variable = |name, default: &str| std::env::var(name).unwrap_or(default.into());
    let (seeds, longest) = (variable("CUVEE_FUZZ", "0..12"), variable("CUVEE_FUZZ_SIDE", "200"));
    let ((first, end), stream) = (seeds.split_once("..").unwrap(), stream());
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let mut random = Rng::with_seed(!seed);
        let mut side = || match random.u8(..4) {
            0 => random.usize(1..20),
            _ => random.usize(1..=longest.parse().unwrap()),
        };
        let shape = [1 + side() % 4 / 3, side(), side(), side()];
        let check = [check::<bf16, bf16>, check::<f16, f16>, check::<f32, f32>, check::<f64, f64>];
        check[seed as usize % 4](paths(&stream)[seed as usize % 3], seed, shape, random.bool());
    }
}

#[test]
fn empty_sums_are_zero_and_empty_outputs_do_nothing() {
    let stream = stream();
    for shape in [[1, 20, 24, 0], [1, 0, 8, 8], [2, 8, 0, 8]] {
        check::<bf16, bf16>(paths(&stream)[0], 1, shape, true);
    }
}

#[test]
fn a_stride_of_zero_repeats_a_matrix_or_a_row() {
    let (stream, values) = (stream(), (0..64).map(|i| i as f32).collect::<Vec<_>>());
    let (x, mut c) = (upload(&stream, &values), upload(&stream, &[0.0f32; 3 * 64]));
    let identity = upload(&stream, &(0..64).map(|i| f32::from(i % 9 == 0)).collect::<Vec<_>>());
    for (strides, period) in [([0, 8, 1], 64), ([0, 0, 1], 8)] {
        let (a, b) = (x.as_strided([3, 8, 8], strides).unwrap(), identity.as_matrix(8, 8).unwrap());
        matmul(&stream, a, b, c.as_tensor_mut([3, 8, 8]).unwrap()).unwrap();
        assert_eq!(c.to_vec(&stream).unwrap(), values[..period].repeat(3 * 64 / period));
    }
}

#[test]
fn an_epilogue_gets_its_place_its_inputs_and_the_old_value() {
    let stream = stream();
    // Plain, transposed, and split.
    for (options, [m, n, k]) in paths(&stream)
        .into_iter()
        .flat_map(|it| [[70, 72, 16], [3, 100, 16], [20, 24, 4096]].map(|shape| (it, shape)))
    {
        let count = |len: usize, step: f32| (0..len).map(|i| i as f32 * step).collect::<Vec<_>>();
        let (ones, bias) =
            (upload(&stream, &vec![bf16::ONE; m.max(n) * k]), upload(&stream, &count(n, 1.0)));
        let (gate, mut c) =
            (upload(&stream, &count(m * n, 0.5)), upload(&stream, &count(m * n, 2.0)));
        let (a, b) =
            (ones.as_strided([m, k], [k, 1]).unwrap(), ones.as_strided([k, n], [1, k]).unwrap());
        let inputs = (&bias, gate.as_matrix(m, n).unwrap(), 3.0f32);
        matmul_with(
            options,
            a,
            b,
            c.as_matrix_mut(m, n).unwrap(),
            inputs,
            |c, (bias, gate, beta)| {
                c.sum + bias.at(c.column).get() - gate.at((c.row, c.column)).get() + beta * c.old
            },
        )
        .unwrap();
        let expected: Vec<_> = (0..m * n).map(|i| (k + i % n) as f32 + 5.5 * i as f32).collect();
        assert!(c.to_vec(&stream).unwrap() == expected, "{m} by {n} by {k}");
    }
}

#[test]
fn an_epilogue_that_reads_out_of_range_is_reported() {
    let stream = stream();
    let (a, short, mut c) = (
        upload(&stream, &[1.0f32; 64]),
        upload(&stream, &[0.0f32; 7]),
        upload(&stream, &[0.0f32; 64]),
    );
    let a = a.as_matrix(8, 8).unwrap();
    matmul_with(&stream, a, a, c.as_matrix_mut(8, 8).unwrap(), &short, |c, short| {
        short.at(c.column).get()
    })
    .unwrap();
    assert_fails(stream.synchronize(), &["index 7 is out of range for length 7"]);
}

#[test]
fn a_split_sum_of_unaligned_factors_repeats_its_bits_in_a_graph() {
    let (stream, [m, k]) = (stream(), [33, 2049]);
    let a = upload(&stream, &random_values::<f16>(&mut Rng::with_seed(0), m * k));
    let (a, mut c) = (a.as_matrix(m, k).unwrap(), upload(&stream, &vec![0.0f32; m * m]));
    matmul(&stream, a, a.transposed(), c.as_matrix_mut(m, m).unwrap()).unwrap();
    let (first, mut again) = (c.to_vec(&stream).unwrap(), upload(&stream, &vec![0.0f32; m * m]));
    let record = |capture: &_| matmul(capture, a, a.transposed(), again.as_matrix_mut(m, m)?);
    let (mut graph, ()) = Graph::capture(stream.device(), record).unwrap();
    graph.replay(&stream).unwrap();
    assert!(again.to_vec(&stream).unwrap() == first && first[0] > 100.0);
}

#[test]
fn shapes_that_do_not_fit_are_named() {
    let stream = stream();
    let (x, mut c) = (upload(&stream, &[0.0f32; 24]), upload(&stream, &[0.0f32; 24]));
    let a = x.as_matrix(4, 6).unwrap();
    let result = matmul(&stream, a, a, c.as_matrix_mut(4, 6).unwrap());
    assert_fails(result, &["the product of [4, 6] and [4, 6] does not have the shape [4, 6]"]);
    let (a, b) = (x.as_tensor([2, 4, 3]).unwrap(), x.as_strided([3, 2], [2, 1]).unwrap());
    assert_fails(
        matmul(&stream, a, b, c.as_tensor_mut([3, 4, 2]).unwrap()),
        &["[2, 4, 3]", "[3, 4, 2]"],
    );
    let long = x.as_strided([1, 1 << 31], [0, 0]).unwrap();
    let result =
        matmul(&stream, long, long.transposed(), c.as_strided_mut([1, 1], [1, 1]).unwrap());
    assert_fails(result, &["2147483648", "1073741824"]);
}

/// Sides for which `f32`s are cut into pieces, on this device.
fn large_enough_for_pieces(stream: &Stream) -> [usize; 3] {
    if stream.multiprocessor_count().unwrap() > 8 { [1500, 1400, 700] } else { [250, 250, 400] }
}

#[test]
fn large_products_of_f32_are_within_their_bound() {
    let stream = stream();
    let [m, n, k] = large_enough_for_pieces(&stream);
    for seed in 0..4 {
        check::<f32, f32>(
            paths(&stream)[0],
            500 + seed,
            [1 + seed as usize / 3, m, n, k],
            seed != 1,
        );
    }
}

#[test]
fn a_large_product_of_f32_keeps_every_bit_of_any_number() {
    let stream = stream();
    let [m, n, k] = large_enough_for_pieces(&stream);
    // Each column of the product is a column of `a`, so that it must be exact.
    let picks = Vec::from_iter((0..k * n).map(|i| f32::from(i / n == i % n % k)));
    let (b, mut c) = (upload(&stream, &picks), upload(&stream, &vec![0.0f32; m * n]));
    for odd_one in [1.0, f32::MAX, 1e-35, f32::from_bits(1), f32::INFINITY, f32::NAN] {
        let mut random = Rng::with_seed(1);
        let any = |_| f32::from_bits(random.u32(30 << 23..185 << 23) | random.u32(..2) << 31);
        let mut values = Vec::from_iter((0..m * k).map(any));
        values[3 * k + 5] = odd_one;
        let a = upload(&stream, &values);
        let (mut graph, ()) = Graph::capture(stream.device(), |capture| {
            let (a, b) = (a.as_matrix(m, k)?, b.as_matrix(k, n)?);
            matmul_with(capture, a, b, c.as_matrix_mut(m, n)?, (), |c, ()| c.old + c.sum)
        })
        .unwrap();
        let has_pieces = paths(&stream)[0].tile_target().unwrap() == Target::Sm90a;
        assert_eq!(graph.node_count().unwrap() > 3, has_pieces);
        c.fill_zero(&stream).unwrap();
        graph.replay(&stream).unwrap();
        for (i, found) in c.to_vec(&stream).unwrap().into_iter().enumerate() {
            let (row, column) = (i / n, i % n % k);
            let spoils = if row == 3 && column != 5 { odd_one * 0.0 } else { 0.0 };
            let exact = values[row * k + column] + spoils;
            assert!(found == exact || found.is_nan() && exact.is_nan(), "{found} for {exact}");
        }
    }
}

#[test]
fn long_sums_of_positive_f32_do_not_drift() {
    let stream = stream();
    let ([m, n, _], k) = (large_enough_for_pieces(&stream), 2048);
    let values =
        Vec::from_iter(random_values(&mut Rng::with_seed(2), m * k).into_iter().map(f32::abs));
    let (a, mut c) = (upload(&stream, &values), upload(&stream, &vec![0.0f32; m * n]));
    let a = a.as_matrix(m, k).unwrap();
    let b = a.slice(0, ..n).unwrap().transposed();
    matmul(&stream, a, b, c.as_matrix_mut(m, n).unwrap()).unwrap();
    let first_row = c[..n].to_vec(&stream).unwrap();
    let error = |(found, row): (f32, &[f32])| {
        let exact: f64 = row.iter().zip(&values).map(|(&a, &b)| a.exact() * b.exact()).sum();
        found.exact() / exact - 1.0
    };
    let drift = first_row.into_iter().zip(values.chunks(k)).map(error).sum::<f64>() / n as f64;
    assert!(drift.abs() < 4.0 * f64::from(f32::EPSILON), "{drift}");
}
