//! One form of `for` that serves both a loop on the device and one that is unrolled.
//!
//! The expansion is `while let Some(item) = passes.next(saved) { restore; body }` and then `restore`.

use std::iter;

use cuvee_ir::{Refusal, Unroll, build};

use crate::kernel::control::Repeat;
use crate::kernel::{Carrier, Sequence};

/// The most passes that one loop is unrolled to.
const MOST_UNROLLED: usize = 16_384;

/// Gives one item, for which the body of a loop on the device is recorded.
pub struct OnDevice<S> {
    sequence: Option<S>,
    repeat: Option<Repeat>,
    variables: Option<Carrier>,
}

impl<S: Sequence> OnDevice<S> {
    pub fn new(sequence: S) -> Self {
        Self { sequence: Some(sequence), repeat: None, variables: None }
    }

    #[track_caller]
    pub fn saver(&self) -> Carrier {
        Carrier::saving()
    }

    #[track_caller]
    pub fn next(&mut self, variables: Carrier) -> Option<S::Item> {
        let Some(sequence) = self.sequence.take() else {
            self.variables = Some(self.repeat.take()?.end(variables));
            return None;
        };
        let (repeat, item) = Repeat::begin(sequence, variables);
        (self.variables, self.repeat) = (Some(repeat.variables()), Some(repeat));
        Some(item)
    }

    /// What `#[unroll(ROUNDS)]` does, once the loop has begun.
    pub fn unroll_by<const ROUNDS: usize>(&self) {
        const { assert!(ROUNDS >= 1 && ROUNDS <= 128, "#[unroll(..)] takes a number from 1 to 128") };
        build::set_unroll(if ROUNDS == 1 { Unroll::Never } else { Unroll::By(ROUNDS as u8) });
    }

    pub fn restorer(&mut self) -> Carrier {
        self.variables.take().expect("each call of next is followed by one of this")
    }
}

/// Gives each item of a host iterator, until no thread is left in the loop.
pub struct OnHost<I> {
    items: I,
    count: usize,
}

/// Stands in for a carrier. An unrolled loop may change anything, of the host too.
pub struct Untouched;

impl Untouched {
    pub fn visit<T: ?Sized>(&mut self, _: &mut T) {}
}

impl OnHost<iter::Repeat<()>> {
    pub fn endless() -> Self {
        Self::new(iter::repeat(()))
    }
}

impl<I: Iterator> OnHost<I> {
    #[track_caller]
    pub fn new(items: impl IntoIterator<IntoIter = I>) -> Self {
        Self { items: items.into_iter(), count: 0 }
    }

    pub fn saver(&self) -> Untouched {
        Untouched
    }

    #[track_caller]
    pub fn next(&mut self, _: Untouched) -> Option<I::Item> {
        let line = build::here();
        let item = build::is_reachable().then(|| build::at_line(line, || self.items.next()))??;
        self.count += 1;
        if self.count > MOST_UNROLLED {
            let refusal = Refusal::new(
                format!("a loop cannot be unrolled to more than {MOST_UNROLLED} passes"),
                "Let a constant end it sooner, or loop over a range without #[unroll].",
            );
            build::refuse(refusal.at(line, "it is unrolled here"));
            // A `loop` has no value to go on with, so the threads must get no further.
            build::begin_loop(Unroll::Never);
            build::end();
            return None;
        }
        Some(item)
    }

    pub fn restorer(&mut self) -> Untouched {
        Untouched
    }
}
