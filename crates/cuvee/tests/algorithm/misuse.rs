use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cuvee::DeviceBuffer;
use cuvee::algorithm::prelude::*;

use crate::support::{assert_holds, assert_refused, stream};

#[test]
fn unequal_lengths_are_refused_before_anything_is_written() {
    let stream = stream();
    let mut out = DeviceBuffer::<i32>::zeroed(&stream, 3).unwrap();
    assert_refused(out.iter().zip(range(0..4)).count(&stream), "lengths 3 and 4");
    assert_refused(range(1..3).write_to(&stream, &mut out), "lengths 2 and 3");
    assert_refused(range(1..9).filter(|i| i.gt(0)).write_to(&stream, &mut out), "room for 3");
    assert_refused(out.update_with(&stream, range(1..9), |_, i| i), "lengths 3 and 8");
    assert_holds(&stream, &out, [0; 3]);
}

#[test]
fn chains_that_cannot_run_say_why() {
    let stream = stream();
    assert_refused(repeat(1).sum(&stream), "never ends");
    assert_refused(range(0..u64::MAX).sum(&stream), "a chain can have");
    assert_refused(range(0..3).map(|i| i.gt(1)).sum(&stream), "bool cannot be summed");
    let long = range(0..3).map(|i| (0..2000).fold(i, |sum, term| sum + term));
    assert_refused(long.sum(&stream), "bytes of host values");
    let longer = range(0..3).map(|i| (0..20_000).fold(i, |sum, _| sum + i));
    assert_refused(longer.sum(&stream), "operations");
    assert_refused(range(0..3u8).map(|i| [i; 129]).sum(&stream), "129 fields");
}

#[test]
fn a_val_from_another_closure_is_refused() {
    let stream = stream();
    let smuggled = Cell::new(None);
    let leak = |i| smuggled.replace(Some(i)).map_or(i, |_| i);
    let taken = || smuggled.get().unwrap();
    assert_eq!(range(0..3).map(leak).sum(&stream).unwrap(), 3);
    assert_refused(range(0..3).map(|i| i + taken()).sum(&stream), "outside the closure");
    assert_refused(range(0..3).map(|_| taken()).collect(&stream), "outside the closure");
    assert_refused(
        range(0..3).map(leak).reduce(&stream, |a, _| a + taken()),
        "outside the closure",
    );
}

#[test]
#[should_panic(expected = "only inside a kernel or the closure")]
fn a_val_cannot_be_made_outside_a_closure() {
    let _ = val(1.0);
}

#[test]
fn a_closure_may_run_another_algorithm_or_panic() {
    let stream = stream();
    let failing = || range(0..3).map(|_| -> Val<i32> { panic!("on purpose") }).sum(&stream);
    let nested = range(0..4).map(|i| {
        assert!(catch_unwind(AssertUnwindSafe(failing)).is_err());
        i * range(0..5).sum(&stream).unwrap()
    });
    assert_eq!(nested.sum(&stream).unwrap(), 60);
}
