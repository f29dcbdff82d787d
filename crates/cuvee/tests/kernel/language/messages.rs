//! `assert!`, `print!` and the other ways in which a thread tells the host something.

use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;

use super::{run, stream};
use crate::process::run_child;

#[kernel(threads = 32)]
fn vet(grid: Grid, x: &[i32], out: &mut [i32]) {
    for (i, out) in out.cells(grid) {
        assert!(x[i] >= 0 && x[i] < 100);
        assert_ne!(x[i], 7, "element {i} is unlucky");
        debug_assert_eq!(x[i] % 10 == 8, false);
        *out = [1, 2, 3][x[i] / 10] + (0..2).step_by(x[i]).sum::<i32>();
    }
}

#[test]
fn a_failed_assertion_is_an_error_that_names_its_line() {
    let outcome = |x: i32| {
        let stream = stream();
        let x = DeviceBuffer::from_slice(&stream, &[1, x])?;
        let mut out = DeviceBuffer::zeroed(&stream, 2)?;
        vet(&stream, &x, &mut out)?;
        out.to_vec(&stream)
    };
    assert_eq!(outcome(21).unwrap(), [2, 3]);
    let mut failures = vec![
        (100, "assert!(x[i] >= 0 && x[i] < 100) failed", 12),
        (7, "element {i} is unlucky", 13),
        (30, "index 3", 15),
        (0, "the step of a range", 15),
    ];
    failures.extend(cfg!(debug_assertions).then_some((
        8,
        "assert_eq!(x[i] % 10 == 8, false) failed",
        14,
    )));
    for (x, text, line) in failures {
        let said = outcome(x).unwrap_err().to_string();
        assert!(said.contains(text) && said.contains(&format!("messages.rs:{line}:")), "{said}");
    }
}

#[test]
fn the_closure_of_an_algorithm_can_fail_too() {
    let said = run::<u32>(on_device!(|a: u32, b: u32| [a, b][a.min(2)])).unwrap_err().to_string();
    assert!(said.contains("index 2 is out of range for length 2"), "{said}");
    #[device]
    fn small(a: u32, b: u32) -> u32 {
        assert!(a < 1000);
        b
    }
    let (line, said) = (line!() - 3, run::<u32>(small).unwrap_err().to_string());
    assert!(said.contains(&format!("(a < 1000) failed (at {}:{line}:", file!())), "{said}");
}

/// Declares a kernel that prints, and gives what Rust makes of the same formats.
macro_rules! printed {
    ($kernel:ident($($name:ident: $ty:ty = $value:expr),*) { $(($($line:tt)*))* }) => {{
        #[kernel(threads = 1)]
        fn $kernel($($name: $ty),*) {
            $(println!($($line)*);)*
        }
        $(let $name: $ty = $value;)*
        (move |stream: &cuvee::Stream| $kernel(stream.grid(1), $($name),*), [$(format!($($line)*)),*].join("\n"))
    }};
}

#[test]
fn printing_follows_rusts_formats() {
    let (launch, expected) = printed!(speak(n: i8 = -5, big: u64 = 1 << 40, x: f32 = 2.5, is: bool = true) {
        ("{} {big} {} {is} {}", n, x, !is)
        ("100% {{%s}} \"é\" {0}{0} {name}", n + 1, name = "text")
        ("[{n:4}] [{n:<4}] [{n:04}] [{big:+}] [{is:6}] [{is:>6}] [{:5}]", "ab")
        ("{n:x} {big:#X} {big:#018x} {n:o} {x:.3} {x:8.1} {x:?}")
    });
    let child = run_child(&[], || {
        let stream = stream();
        launch(&stream).unwrap();
        stream.synchronize().unwrap();
    });
    if let Some(output) = child {
        let said = String::from_utf8(output.stdout).unwrap();
        assert!(said.contains(&expected), "{said}{}", String::from_utf8_lossy(&output.stderr));
    }
}
