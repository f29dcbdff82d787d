//! Where threads part, and where they meet again.

use cuvee_ir::build::{self, Label};

use super::{Carrier, Carry};
use crate::kernel::IntoVal;

/// Far more than anyone writes, and few enough for the host's stack.
const DEEPEST_NESTING: usize = 256;

/// A stretch of code that each thread leaves with a result `R`, like a labelled block of Rust.
///
/// Each way out brings the variables that may have changed, in a [`Carrier`].
#[must_use = "it must be ended"]
#[derive(Debug)]
pub struct Join<R> {
    label: Label,
    /// The first way out: its result, that result's leaves, and the variables.
    first: Option<(R, Carrier, Carrier)>,
}

impl<R: Carry> Join<R> {
    /// Begins the stretch.
    ///
    /// # Panics
    ///
    /// If branches and loops nest more than 256 deep, as they do in endless recursion.
    #[track_caller]
    pub fn begin() -> Self {
        assert!(
            build::depth() < DEEPEST_NESTING,
            "branches and loops nest more than {DEEPEST_NESTING} deep. A device function is \
             inlined at each call, so it can recurse only until a constant ends it. Use a loop."
        );
        Self { label: build::begin_block(), first: None }
    }

    /// Sends all threads that are here to the end.
    #[track_caller]
    pub fn leave(&mut self, mut result: R, variables: Carrier) {
        if !build::is_reachable() {
            return;
        }
        let parts = Carrier::of(&mut result);
        let leaves = match &self.first {
            Some((_, first, earlier)) => {
                [first.matching(parts), earlier.matching(variables)].concat()
            }
            None => {
                let leaves = [parts.leaves(), variables.leaves()].concat();
                self.first = Some((result, parts, variables));
                leaves
            }
        };
        build::jump_with(self.label, &leaves);
    }

    /// Ends the stretch, which every thread must have left. If any came here, it gives the result,
    /// and a carrier that gives the variables their values.
    #[track_caller]
    pub fn end(self) -> Option<(R, Carrier)> {
        let mut leaves = build::end();
        let (mut result, parts, variables) = self.first?;
        let variables = variables.restoring(leaves.split_off(parts.leaves().len()));
        parts.restoring(leaves).visit(&mut result);
        Some((result, variables))
    }
}

/// Code that only some threads run, and that they leave through a [`Join`] around it.
#[must_use = "it must be ended"]
#[derive(Debug)]
pub struct Branch {
    /// The condition, if it is a constant.
    known: Option<bool>,
    variables: Carrier,
}

impl Branch {
    /// Begins code for the threads where `condition` holds, which may change these variables.
    #[track_caller]
    pub fn begin(condition: impl IntoVal<bool>, variables: Carrier) -> Self {
        let condition = condition.into_val();
        let known = condition.known();
        if known.is_none() {
            build::begin_if(condition.value());
        }
        Self { known, variables }
    }

    /// Whether any thread may take it. If not, its code must be left out.
    pub fn is_taken(&self) -> bool {
        self.known != Some(false)
    }

    /// Ends the code. If any thread may have passed it by, it gives a carrier that puts the
    /// variables back as they were.
    #[track_caller]
    pub fn end(self) -> Option<Carrier> {
        if self.known.is_none() {
            build::end();
        }
        build::is_reachable().then(|| self.variables.restoring(self.variables.leaves.clone()))
    }
}
