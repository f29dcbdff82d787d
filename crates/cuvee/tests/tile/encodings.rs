//! Products of `tf32`, 8-bit floats and 8-bit integers. Their sums are chosen to be exact.

use cuvee::kernel::LaunchOptions;
use cuvee::kernel::prelude::*;
use cuvee::kernel::tile::{E4m3, E5m2, Encoding, RegisterTile, Tf32, Tiled, TiledMut};
use cuvee::matmul::matmul_as;
use fastrand::Rng;
use half::f16;

use crate::fixtures::{output, stream, upload};
use crate::paths;

/// An encoding, as the host understands it.
pub trait OnHost: Encoding<Sum: Into<f64>> + Send + Sync {
    fn value(element: Self::Stored) -> f64;
    /// One of a few elements, whose products have exact sums.
    fn random(random: &mut Rng) -> Self::Stored;
}

macro_rules! on_host {
    ($($name:ty: $value:expr, $random:expr;)*) => {$(
        impl OnHost for $name {
            fn value(element: Self::Stored) -> f64 {
                $value(element)
            }
            fn random(random: &mut Rng) -> Self::Stored {
                $random(random)
            }
        }
    )*};
}

on_host! {
    i8: f64::from, |random: &mut Rng| random.i8(..);
    u8: f64::from, |random: &mut Rng| random.u8(..);
    Tf32: |it: f32| f32::from_bits(it.to_bits() >> 13 << 13).into(),
        |random: &mut Rng| f32::from_bits(f32::from(random.i8(1..60) * 2 - 61).to_bits() | random.u32(..1 << 13));
    E4m3: e4m3, |random: &mut Rng| random.u8(0x38..0x40) | random.u8(..) & 0x80;
    E5m2: |it| f16::from_bits(u16::from(it) << 8).into(),
        |random: &mut Rng| random.u8(0x38..0x40) | random.u8(..) & 0x80;
}

fn e4m3(bits: u8) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 3 & 15), f64::from(bits & 7));
    let size = match exponent {
        0 => fraction / 512.0,
        15 if fraction == 7.0 => f64::NAN,
        _ => (8.0 + fraction) * 2.0_f64.powi(exponent - 10),
    };
    if bits < 0x80 { size } else { -size }
}

/// Each factor lies by rows or by columns, as a bit of `layout` says.
fn multiplies<E: OnHost>(options: LaunchOptions<'_>, [m, n, k]: [usize; 3], layout: usize) {
    let (stream, mut random) = (options.stream(), Rng::with_seed(layout as u64));
    let [a, b] = [m, n].map(|side| Vec::from_iter((0..side * k).map(|_| E::random(&mut random))));
    let in_a = if layout & 1 == 0 { [k, 1] } else { [1, m] };
    let in_b = if layout & 2 == 0 { [1, k] } else { [n, 1] };
    let (a_buffer, b_buffer) = (upload(stream, &a), upload(stream, &b));
    let found = output(stream, m * n, |c| {
        let (a, b) = (a_buffer.as_strided([m, k], in_a)?, b_buffer.as_strided([k, n], in_b)?);
        matmul_as(E::default(), options, a, b, c.as_matrix_mut(m, n)?, (), |c, ()| c.sum)
    });
    for (i, found) in found.into_iter().enumerate().rev().step_by(1 + m * n / 3000) {
        let term = |j| {
            E::value(a[i / n * in_a[0] + j * in_a[1]]) * E::value(b[j * in_b[0] + i % n * in_b[1]])
        };
        let (name, expected) = (std::any::type_name::<E>(), (0..k).map(term).sum::<f64>());
        assert_eq!(
            found.into(),
            expected,
            "{name}, {m} by {n} by {k}, {layout}, {options:?} at {i}"
        );
    }
}

fn multiplies_on_every_path<E: OnHost>() {
    let stream = stream();
    for (path, options) in paths(&stream).into_iter().enumerate() {
        multiplies::<E>(options, [80, 48, 160], 0);
        multiplies::<E>(options, [48, 80, 70], 3);
        multiplies::<E>(options, [[250, 500, 144], [130, 140, 150], [9, 20, 3000]][path], path + 1);
    }
    multiplies::<E>(paths(&stream)[0], [1, 50, 333], 0);
}

#[test]
fn products_of_integers_are_exact() {
    multiplies_on_every_path::<i8>();
    paths(&stream()).into_iter().for_each(|it| multiplies::<u8>(it, [80, 48, 160], 0));
}

#[test]
fn products_of_tf32_ignore_the_last_bits() {
    multiplies_on_every_path::<Tf32>();
}

#[test]
fn products_of_8_bit_floats_are_right() {
    multiplies_on_every_path::<E4m3>();
    paths(&stream()).into_iter().for_each(|it| multiplies::<E5m2>(it, [80, 48, 160], 0));
}

#[kernel(threads = 128)]
pub fn from_registers<E: Encoding>(
    block: Block,
    x: Tiled<E::Stored>,
    out: TiledMut<E::Sum, 128, 48>,
) {
    for tile in out.tiles(block) {
        let (a, b) = block.pipeline::<1>().load((x.tile::<128, 64>(0, 0), x.tile::<48, 64>(1, 0)));
        let mut sum = RegisterTile::<E::Sum, 128, 48>::zero(block);
        sum.add_product_as(E::default(), &a.to_registers(block), b.transposed());
        tile.store(&sum);
    }
}

fn takes_registers<E: OnHost>() {
    let (stream, mut random) = (stream(), Rng::with_seed(1));
    let x = Vec::from_iter((0..128 * 64).map(|_| E::random(&mut random)));
    let term = |i: usize, k| E::value(x[i / 48 * 64 + k]) * E::value(x[(48 + i % 48) * 64 + k]);
    let expected = Vec::from_iter((0..128 * 48).map(|i| (0..64).map(|k| term(i, k)).sum::<f64>()));
    let x = upload(&stream, &x);
    for options in paths(&stream) {
        let found = output(&stream, 128 * 48, |out| {
            from_registers::<E>(options, x.as_matrix(128, 64)?, out.as_matrix_mut(128, 48)?)
        });
        assert!(found.into_iter().map(Into::into).eq(expected.iter().copied()), "{options:?}");
    }
}

#[test]
fn a_left_factor_of_any_encoding_may_be_in_registers() {
    takes_registers::<i8>();
    takes_registers::<Tf32>();
    takes_registers::<E4m3>();
}

#[kernel]
fn convert(grid: Grid, x: &[f32], codes: &mut [[u8; 2]], values: &mut [[f32; 2]]) {
    for (i, cell) in codes.cells(grid) {
        *cell = [E4m3::encode(x[i]), E5m2::encode(x[i])];
    }
    for (i, cell) in values.cells(grid) {
        *cell = [E4m3::decode(i as u8), E5m2::decode(i as u8)];
    }
}

/// The even one of the nearest finite floats.
fn nearest<E: OnHost<Stored = u8>>(x: f32) -> u8 {
    let distance = |code: u8| ((E::value(code) - f64::from(x.abs().min(1e6))).abs(), code % 2);
    let finite = (0..0x80).filter(|&code| E::value(code).is_finite());
    let code = finite.min_by(|&a, &b| distance(a).partial_cmp(&distance(b)).unwrap()).unwrap();
    if x.is_nan() { 0x7f } else { code | u8::from(x.is_sign_negative()) << 7 }
}

#[test]
fn every_8_bit_float_is_decoded_and_is_the_nearest_to_what_it_encodes() {
    // Each power of two is cut in 16, so these hold every tie, and its neighbours.
    let ties = (100 << 4..146 << 4).map(|bits: u32| bits << 19);
    let sizes = ties.flat_map(|bits| [bits - 1, bits, bits + 1].map(f32::from_bits));
    let x =
        Vec::from_iter(sizes.chain([0.0, f32::INFINITY]).flat_map(|x| [x, -x]).chain([f32::NAN]));
    let expected = Vec::from_iter(x.iter().map(|&x| [nearest::<E4m3>(x), nearest::<E5m2>(x)]));
    let stream = stream();
    for options in paths(&stream) {
        let mut values = upload(&stream, &[[0.0; 2]; 256]);
        let codes =
            output(&stream, x.len(), |it| convert(options, &upload(&stream, &x), it, &mut values));
        assert!(codes == expected, "{options:?}");
        for (code, found) in (0..=255).zip(values.to_vec(&stream).unwrap()) {
            let expected = [E4m3::value(code) as f32, E5m2::value(code) as f32];
            assert_eq!(format!("{found:?}"), format!("{expected:?}"), "{code}");
        }
    }
}
