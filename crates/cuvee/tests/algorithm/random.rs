//! Holds the generator to Philox's published answers, and the distributions to their definitions.

use std::collections::HashMap;
use std::f64::consts::PI;

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;
use cuvee::kernel::prelude::*;
use half::{bf16, f16};

use crate::support::{LENGTHS, assert_holds, assert_refused, stream, upload};

fn block_on_host(seed: u64, sequence: u64, number: u64) -> [u32; 4] {
    let halves = |wide: u64| [wide as u32, (wide >> 32) as u32];
    let (mut counter, mut key) = ([halves(number), halves(sequence)].concat(), halves(seed));
    for _ in 0..10 {
        let first = halves(u64::from(counter[0]) * 0xd251_1f53);
        let third = halves(u64::from(counter[2]) * 0xcd9e_8d57);
        counter = vec![
            third[1] ^ counter[1] ^ key[0],
            third[0],
            first[1] ^ counter[3] ^ key[1],
            first[0],
        ];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    counter.try_into().unwrap()
}

fn words(seed: u64) -> impl Iterator<Item = u32> {
    (0..).flat_map(move |number| block_on_host(seed, 0, number))
}

fn wide_words(seed: u64) -> impl Iterator<Item = u64> {
    (0..).flat_map(move |number| bytemuck::cast::<_, [u64; 2]>(block_on_host(seed, 0, number)))
}

/// The answers are those of Random123's `kat_vectors` for `philox4x32 10`.
#[test]
fn the_generator_gives_the_published_answers() {
    let stream = stream();
    let digits_of_pi = [0x299f_31d0_a409_3822, 0x0370_7344_1319_8a2e, 0x85a3_08d3_243f_6a88];
    let questions = [[0; 3], [u64::MAX; 3], digits_of_pi];
    let answers = [
        [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8],
        [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ];
    let asked = upload(&stream, &questions);
    let found =
        asked.iter().map(|[seed, sequence, block]| Philox::new(seed, sequence).skip(block).bits());
    assert_holds(&stream, &found.collect(&stream).unwrap(), answers);
    assert_eq!(
        questions.map(|[seed, sequence, block]| block_on_host(seed, sequence, block)),
        answers
    );
}

#[test]
fn uniform_items_are_the_top_bits_of_the_words_in_any_kernel() {
    let stream = stream();
    for len in LENGTHS {
        let seed = u64::MAX / 7 * (len as u64 % 7);
        let fractions = |digits: u32| {
            words(seed)
                .take(len)
                .map(move |word| (word >> (32 - digits)) as f32 / (1 << digits) as f32)
        };
        let singles = || random::uniform::<f32>(seed, len);
        let expected = Vec::from_iter(fractions(24));
        assert_holds(&stream, &singles().collect(&stream).unwrap(), expected.clone());
        assert_holds(
            &stream,
            &singles().rev().collect(&stream).unwrap(),
            expected.iter().rev().copied(),
        );
        let small = singles().filter(|x| x.lt(0.5)).map(|x| [x; 5]).collect(&stream).unwrap();
        assert_holds(&stream, &small, expected.iter().filter(|&&x| x < 0.5).map(|&x| [x; 5]));
        assert_eq!(singles().max(&stream).unwrap(), expected.into_iter().reduce(f32::max));

        let doubles =
            wide_words(seed).take(len).map(|word| (word >> 11) as f64 / (1u64 << 53) as f64);
        assert_holds(
            &stream,
            &random::uniform::<f64>(seed, len).collect(&stream).unwrap(),
            doubles,
        );
        let halves = random::uniform::<f16>(seed, len).zip(random::uniform::<bf16>(seed, len));
        let (half, brain) = halves.unzip(&stream).unwrap();
        assert_holds(&stream, &half, fractions(11).map(f16::from_f32));
        assert_holds(&stream, &brain, fractions(8).map(bf16::from_f32));
    }
}

#[test]
fn normal_items_follow_box_and_muller_and_the_normal_distribution() {
    let (stream, len) = (stream(), 100_000);
    let check = |found: Vec<f64>, fractions: Vec<f64>, tolerance: f64| {
        for (found, pair) in found.chunks(2).zip(fractions.chunks(2)) {
            let radius = (-2.0 * pair[0].ln()).sqrt();
            // The top bit of the second word is half a turn, and the rest are a signed half turn.
            let quarter = (4.0 * pair[1]) as usize;
            let angle = 2.0 * PI * pair[1] + PI * (quarter % 2) as f64;
            let error = (found[0] - radius * angle.cos()).hypot(found[1] - radius * angle.sin());
            assert!(error < tolerance * (radius + 1.0 / radius), "{found:?} from {pair:?}");
        }
        let mut sorted = found;
        sorted.sort_by(f64::total_cmp);
        let gap = |(rank, x): (usize, &f64)| {
            (0.5 + libm::erf(x / 2f64.sqrt()) / 2.0 - rank as f64 / len as f64).abs()
        };
        // Kolmogorov's bound, which chance passes once in a thousand times.
        assert!(
            sorted.iter().enumerate().map(gap).fold(0.0, f64::max) < 1.95 / (len as f64).sqrt()
        );
    };
    let singles = random::normal::<f32>(5, len).map(|x| x.cast::<f64>()).collect(&stream).unwrap();
    let fractions = words(5).take(len).map(|word| (f64::from(word) + 0.5) / 2f64.powi(32));
    check(singles.to_vec(&stream).unwrap(), fractions.collect(), 1e-6);
    let doubles = random::normal::<f64>(6, len).collect(&stream).unwrap();
    let fractions = wide_words(6).take(len).map(|word| word as f64 / 2f64.powi(64));
    check(doubles.to_vec(&stream).unwrap(), fractions.collect(), 4e-15);
}

#[test]
fn integers_scale_a_long_fraction_to_their_range() {
    let (stream, len) = (stream(), 1001);
    let narrow = random::integers(3, -128i8..127, len).collect(&stream).unwrap();
    let scaled = wide_words(3).take(len).map(|word| (((i128::from(word) * 255) >> 64) - 128) as i8);
    assert_holds(&stream, &narrow, scaled);

    let count = u128::from(u64::MAX - 5);
    let wide = random::integers(3, 5..u64::MAX, len).collect(&stream).unwrap();
    let words = Vec::from_iter(wide_words(3).take(2 * len).map(u128::from));
    let scaled = |pair: &[u128]| 5 + ((pair[0] * count + ((pair[1] * count) >> 64)) >> 64) as u64;
    assert_holds(&stream, &wide, words.chunks(2).map(scaled));
    assert_refused(random::integers(3, 4..4, len).sum(&stream), "not empty");
}

#[kernel(threads = 64)]
fn roll_until_six(grid: Grid, seed: u64, rolls: &mut [u32]) {
    for (player, rolls) in rolls.cells(grid) {
        let mut dice = Philox::new(seed, player);
        let mut count = 1u32;
        while dice.integer(1u32..=6) != 6 {
            count += 1;
        }
        *rolls = count;
    }
}

#[test]
fn a_kernel_draws_the_same_numbers_on_any_grid() {
    let stream = stream();
    let is_six =
        |[low, high, ..]: [u32; 4]| ((u128::from(high) << 32 | u128::from(low)) * 6) >> 64 == 5;
    let on_host =
        |player| (1..).find(|&n| is_six(block_on_host(9, player, u64::from(n) - 1))).unwrap();
    for blocks in [1, 5] {
        let mut rolls = DeviceBuffer::<u32>::zeroed(&stream, 300).unwrap();
        roll_until_six(stream.grid(blocks), 9, &mut rolls).unwrap();
        assert_holds(&stream, &rolls, (0..300).map(on_host));
    }
}

#[test]
fn a_shuffle_keeps_every_element_and_follows_the_permutation() {
    let stream = stream();
    for len in LENGTHS {
        let mut x = range(0..len).collect(&stream).unwrap();
        x.shuffle(&stream, 12).unwrap();
        let mut shuffled = x.to_vec(&stream).unwrap();
        assert_holds(
            &stream,
            &random::permutation(12, len).collect(&stream).unwrap(),
            shuffled.clone(),
        );
        if len > 1000 {
            let rises = shuffled.windows(2).filter(|pair| pair[0] < pair[1]).count() as f64;
            assert!((rises - len as f64 / 2.0).abs() < 4.0 * (len as f64 / 12.0).sqrt());
        }
        shuffled.sort_unstable();
        assert!(shuffled.into_iter().eq(0..len));
    }
}

#[test]
fn every_order_of_a_short_slice_is_as_likely() {
    let (stream, mut counts) = (stream(), HashMap::<_, f64>::new());
    let mut orders = DeviceBuffer::<usize>::zeroed(&stream, 4 * 480).unwrap();
    for (seed, order) in (0u64..).zip(orders.chunks_mut(4)) {
        random::permutation(seed, 4).write_to(&stream, order).unwrap();
    }
    let orders = orders.to_vec(&stream).unwrap();
    orders.chunks(4).for_each(|order| *counts.entry(order).or_default() += 1.0);
    let chi_squared: f64 = counts.values().map(|count| (count - 20.0).powi(2) / 20.0).sum();
    // With 23 degrees of freedom, chance passes this once in a thousand times.
    assert!(counts.len() == 24 && chi_squared < 49.7, "{counts:?}");
}
