//! What compiles, and is refused when it is recorded. Each refusal names the line at fault.

use std::cell::RefCell;
use std::ops::DerefMut;

use cuvee::kernel::{Val, device};

use super::run;

/// For each body, a test that it is refused with this text, and with a line of the body.
macro_rules! refused {
    ($($text:literal: fn $name:ident($($parameters:tt)*) { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[device]
            fn on_device($($parameters)*) -> u32 { $($body)* }
            let said = run::<u32>(on_device).unwrap_err().to_string();
            assert!(said.contains($text) && said.contains("refusals.rs"), "{said}");
        }
    )*};
}

refused! {
    "outside the closure, branch or loop":
    fn an_assignment_that_is_not_carried_is_never_unconditional(a: u32, b: u32) {
        let hidden = RefCell::new(a);
        if a > 3 {
            *hidden.borrow_mut().deref_mut() = b;
        }
        hidden.into_inner()
    }

    "only the host knows":
    fn a_vec_cannot_grow_in_a_branch(a: u32, b: u32) {
        let mut row = vec![a];
        if a > 3 {
            row.push(b);
        }
        row[0]
    }

    "change what it captures by `=`":
    fn a_closure_cannot_change_a_capture_by_a_method(a: u32, b: u32) {
        let mut row = [a, b];
        let mut order = || {
            if a > b {
                row.swap(0, 1);
            }
        };
        order();
        row[0]
    }

    "change what it captures by `=`":
    fn a_closure_cannot_lend_a_capture_out(mut a: u32, mut b: u32) {
        let (first, second) = (&mut a, &mut b);
        let mut order = || {
            if *first > *second {
                std::mem::swap(first, second);
            }
        };
        order();
        a
    }

    "only the host knows":
    fn a_reference_cannot_be_chosen_by_a_thread(a: u32, b: u32) {
        *(if a > b { &a } else { &b })
    }

    "index 2 is out of range for an array of length 2":
    fn a_constant_index_must_be_in_range(a: u32, b: u32) {
        [a, b][2]
    }

    "only a constant index can borrow":
    fn an_element_is_borrowed_mutably_only_at_a_constant(a: u32, b: u32) {
        let mut row = [a, b];
        std::mem::take(&mut row[a & 1])
    }

    "cannot be unrolled":
    fn an_unrolled_range_must_be_constant(a: u32, mut b: u32) {
        #[unroll]
        for i in 0..a {
            b ^= i;
        }
        b
    }

    "more than 16384 passes":
    fn unrolling_has_a_limit(mut a: u32, b: u32) {
        #[unroll]
        while a > b {
            a /= 2;
        }
        a
    }
}

#[test]
fn a_refusal_points_at_the_token_and_not_at_the_attribute() {
    const LINE: u32 = line!() + 4;
    #[device]
    fn on_device(a: u32, b: u32) -> u32 {
        let row = [a, b];
        a + row[5]
    }
    let said = run::<u32>(|a: Val<u32>, b| on_device(a, b)).unwrap_err().to_string();
    assert!(said.contains(&format!("refusals.rs:{LINE}:")), "{said}");
}
