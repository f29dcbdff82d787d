//! Closures in a body, and `on_device!`.

use cuvee::algorithm::prelude::*;

use super::stream;

agree! {
    fn a_closure_returns_from_itself(a: u32, b: u32) -> u32 {
        let capped = |mut x: u32| -> u32 {
            if x > b {
                return b;
            }
            x >>= 1;
            x
        };
        capped(a) ^ capped(6)
    }

    fn a_closure_carries_what_it_assigns(a: u32, b: u32) -> u32 {
        let mut count = 0;
        let mut note = |x: u32| {
            if x > 4 {
                count += 1;
            }
        };
        note(a);
        note(b);
        count
    }
}

#[test]
fn the_closures_of_algorithms_branch_loop_and_capture_numbers() {
    let stream = stream();
    for (limit, weights) in [(3u32, [1.0f32, 2.0]), (40, [0.5, 8.0])] {
        let weighed = range(0u32..100).filter(on_device!(|n| n % 3 == 1 || n < limit)).map(
            on_device!(|mut n| {
                let mut sum = 0.0;
                while n > limit {
                    sum += if n & 1 == 0 { weights[0] } else { weights[1] };
                    n /= 2;
                }
                sum
            }),
        );
        let halvings = |n: u32| (0..8).map(move |i| n >> i).filter(move |&n| n > limit);
        let kept = (0..100).filter(|&n| n % 3 == 1 || n < limit);
        let expected: f32 = kept.flat_map(halvings).map(|n| weights[n as usize % 2]).sum();
        assert_eq!(weighed.sum(&stream).unwrap(), expected);
    }
}

#[test]
fn a_captured_divisor_of_zero_is_shielded_by_its_condition() {
    let (total, parts) = (12u32, 0u32);
    let shares = range(0u32..3).map(on_device!(|n| if parts > 0 { total / parts } else { n }));
    assert_eq!(shares.sum(&stream()).unwrap(), 3);
}

#[test]
fn a_reduction_takes_a_closure_of_two_tuples() {
    let pairs = range(0i32..50).map(on_device!(|n| ((n - 20).abs(), n)));
    let nearest = pairs.reduce(&stream(), on_device!(|a, b| if b.0 < a.0 { b } else { a }));
    assert_eq!(nearest.unwrap(), Some((0, 20)));
}
