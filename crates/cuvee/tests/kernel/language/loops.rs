//! `for`, `while`, `loop`, `break` and `continue`.

use cuvee::kernel::{Sequence, Steps, Val, device};

use super::assert_agree;

agree! {
    fn a_halving_counter_is_on_the_device(a: u32, _b: u32) -> u32 {
        let (mut s, mut sum) = (256 / 2, 0);
        while s > 0 && s > a {
            sum += s;
            s /= 2;
        }
        sum
    }

    fn a_loop_gives_the_value_of_its_break(a: u32, b: u32) -> u32 {
        let (mut a, mut b) = (a, b);
        loop {
            if b == 0 {
                break a;
            }
            (a, b) = (b, a % b);
        }
    }

    fn labels_reach_outer_loops(a: u32, b: u32) -> u32 {
        let mut sum = 0;
        'rows: for i in 0..a & 7 {
            for j in i..b & 7 {
                if i + j == 3 {
                    continue;
                }
                if i * j == 6 {
                    continue 'rows;
                }
                if i + j > 8 {
                    break 'rows;
                }
                sum += i * 10 + j;
            }
            sum += 1000;
        }
        sum
    }

    fn return_leaves_a_loop(a: u32, b: u32) -> i32 {
        for bit in 0.. {
            if bit == 32 || (a ^ b) >> bit & 1 == 1 {
                return bit;
            }
        }
        -1
    }

    fn ranges_reach_the_ends_of_their_type(a: u32, b: u32) -> [u32; 3] {
        let mut sums = [0u32; 3];
        for i in a as u8..=b as u8 {
            sums[0] += i as u32 + 1;
        }
        for i in (a as u8..b as u8).step_by(100) {
            sums[1] += i as u32 + 1;
        }
        for i in (a as i8..=b as i8).step_by(127) {
            sums[2] = sums[2].wrapping_mul(3) ^ i as u32;
        }
        sums
    }

    fn ranges_fall_step_and_count(a: u32, b: u32) -> [u64; 3] {
        let (low, high, step) = (a as i8, b as i8, (a as usize & 3) + 1);
        let mut trails = [1u64; 3];
        for i in (low..high).rev().step_by(step) {
            trails[0] = trails[0].rotate_left(3) ^ i as u64;
        }
        for i in (low..=high).step_by(step).rev() {
            trails[1] = trails[1].rotate_left(3) ^ i as u64;
        }
        for (n, i) in (low..high).step_by(7).enumerate() {
            trails[2] = trails[2].wrapping_add((n as u64).wrapping_mul(i as u64));
        }
        trails
    }

    fn ranges_map_filter_sum_and_fold(a: u32, b: u32) -> [u32; 3] {
        let squares = (0..a & 15).filter(|i| *i != b).map(|i| i * i).sum::<u32>();
        let greatest = (0..b & 15).fold(0, |most, i| most.max(i * 7 % 5));
        [squares, greatest, (3..=b).contains(&a) as u32]
    }

    fn a_host_iterator_is_unrolled_and_can_be_left(a: u32, b: u32) -> u32 {
        let (row, mut sum, mut seen) = ([a & 7, 3, b & 7, 5], 0, Vec::new());
        for (i, x) in row.iter().enumerate() {
            if *x == 2 {
                continue;
            }
            if x == &6 {
                break;
            }
            sum += x * i as u32;
        }
        for x in row {
            seen.push(x + sum);
        }
        seen.iter().sum()
    }

    fn a_loop_changes_elements_through_references(a: u32, b: u32) -> [u32; 3] {
        let mut row = [a, b, 4];
        for _ in 0..b & 3 {
            for x in &mut row {
                if *x & 1 == 0 {
                    *x /= 2;
                }
            }
        }
        row
    }
}

#[test]
fn a_marked_loop_is_unrolled_so_that_its_counter_is_a_constant() {
    #[device]
    fn on_device(a: u32, b: u32) -> u32 {
        let (mut known, mut step) = (Vec::new(), 4u32);
        #[unroll]
        for i in (0u32..6).step_by(2).rev() {
            known.push(Val::constant(i.known().unwrap()));
        }
        let mut sum = known.iter().sum::<Val<u32>>();
        #[unroll]
        while step > 0 {
            sum += step.known().unwrap() * (a & b & 1);
            step /= 2;
        }
        sum
    }
    assert_agree("", |a, b| 6 + 7 * (a & b & 1), on_device);
}

#[test]
fn a_sequence_loops_without_the_macros() {
    let on_device = |a: Val<u32>, b: Val<u32>| Steps::from(0..5).fold(a, |x, i| x ^ b >> i);
    assert_agree("", |a, b| (0..5).fold(a, |x, i| x ^ b >> i), on_device);
}
