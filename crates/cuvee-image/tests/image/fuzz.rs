//! Seeded mutations of real images. `CUVEE_FUZZ_ROUNDS` asks for a longer run.

use crate::whole::check_if_accepted;
use crate::{BINARIES, fixture};

/// Overwrites a field with a value of the sort that breaks offset arithmetic.
fn mutate(bytes: &mut [u8], random: &mut fastrand::Rng) {
    let len = bytes.len();
    // Headers and tables lie at the two ends.
    let place = match random.u8(..3) {
        0 => random.usize(..160),
        1 => random.usize(len.saturating_sub(2048)..len),
        _ => random.usize(..len),
    };
    let width = 1 << random.u8(..4);
    let start = (place / width * width).min(len - width);
    let near = [0, len as u64, 1 << 15, 1 << 31, 1 << 32, 1 << 63, random.u64(..)];
    let value = random.choice(near).unwrap().wrapping_add_signed(random.i64(-64..64));
    bytes[start..start + width].copy_from_slice(&value.to_le_bytes()[..width]);
}

#[test]
fn a_damaged_image_is_refused_or_stays_within_its_bytes() {
    let rounds = std::env::var("CUVEE_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(1);
    for name in BINARIES.into_iter().chain(["symbols.ptx"]) {
        let original = fixture(name);
        let mut refused = 0;
        for _ in 0..rounds {
            let mut bytes = original.clone();
            (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
            refused += usize::from(!check_if_accepted(&bytes));
        }
        assert!(0 < refused && refused < rounds, "{name}: {refused} of {rounds} refused");
    }
}
