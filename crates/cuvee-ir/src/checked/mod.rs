//! The checks that make a kernel safe to launch, and its way from there to plain instructions.
//!
//! They look only at the finished [`Function`], so it does not matter what recorded it.
//!
//! | Step | Module | Does |
//! |---|---|---|
//! | 1 | `verify` | Refuses raw instructions that no `unsafe` code answers for |
//! | 2 | `register_loops`, `prepare` | Put in what loops, the block's shape and the launch make constant |
//! | 3 | `uniformity` | Refuses a barrier that only some of its threads might reach |
//! | 4 | `symbolic` | Writes indices as polynomials, and proves their bounds where it can |
//! | 5 | `races` | Refuses a race between blocks or within one, and finds what needs zeroing |
//! | 6 | `streamline` | Moves checks ahead of their loops |
//! | 7 | `lower` | Makes addresses, the checks that are left, and 32-bit arithmetic |
//!
//! From step 2 on they may ask about the launch at hand, and `assumptions` keeps the answers.

mod access;
mod assumptions;
mod coverage;
mod grid;
mod host;
mod lower;
mod notes;
mod prepare;
mod races;
mod register_loops;
mod streamline;
mod symbolic;
mod threads;
mod uniformity;
mod verify;

use assumptions::{Assumptions, Oracle};
use grid::GridRule;
pub use grid::Wanted;
pub use host::Arguments;
use lower::{Failure, SharedBytes};
pub use notes::{Note, Place};
use races::Ownership;
use symbolic::{Analysis, Verdict};
use uniformity::Uniformity;

use crate::build::Value;
use crate::{Function, Op, Refusal};

/// One of the checks. A test turns each off in turn, to show that it would notice.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guarantee {
    Bounds,
    RacesBetweenBlocks,
    RacesInBlock,
    Barriers,
    Zeroing,
    Coverage,
}

/// A kernel that is well formed, and can be [specialised](Self::specialise) for launches.
#[derive(Debug)]
pub struct Checked {
    source: Function,
    grid: GridRule,
    names: Vec<(u32, String)>,
    skipped: Option<Guarantee>,
}

impl Checked {
    /// Takes a function that has one parameter at most, and says how many threads a block has.
    ///
    /// # Errors
    ///
    /// If it has raw instructions that are not [trusted](crate::build::trusted), or is too large.
    pub fn new(source: Function) -> Result<Self, Refusal> {
        verify::verify(&source)?;
        let source = register_loops::unroll(&source)?.unwrap_or(source);
        let grid = GridRule::new(&prepare::prepare(&source, &mut Oracle::new(None, false))?);
        Ok(Self { source, grid, names: Vec::new(), skipped: None })
    }

    /// Says what its [requirements](Specialised::requirements) call the numbers at these offsets of
    /// the parameter.
    #[must_use]
    pub fn with_names(self, names: Vec<(u32, String)>) -> Self {
        Self { names, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn without(self, guarantee: Guarantee) -> Self {
        Self { skipped: Some(guarantee), ..self }
    }

    /// The function as it is checked.
    pub fn source(&self) -> &Function {
        &self.source
    }

    /// The grid that it asks for with these arguments.
    pub fn wanted_grid(&self, parameter: &[u8]) -> [Wanted; 3] {
        self.grid.wanted(parameter)
    }

    /// Checks it and lowers it, for the launches that are like this one. With no launch it assumes
    /// whatever helps, and the result suits none.
    ///
    /// `report` records how a thread reports a failure, given three `U64`s for
    /// [`describe`](Specialised::describe), of which the first is not zero.
    ///
    /// # Errors
    ///
    /// If such a launch could race or leave a barrier unreached.
    pub fn specialise(
        &self,
        arguments: Option<Arguments<'_>>,
        report: &dyn Fn([Value; 3]),
    ) -> Result<Specialised, Refusal> {
        let mut specialised = self.specialise_with(Oracle::new(arguments, false), report)?;
        specialised.suits_none = arguments.is_none();
        Ok(specialised)
    }

    /// The same for as many launches as can be, at the price of more checks in the threads.
    ///
    /// # Errors
    ///
    /// As for [`specialise`](Self::specialise).
    pub fn specialise_generally(
        &self,
        arguments: Arguments<'_>,
        report: &dyn Fn([Value; 3]),
    ) -> Result<Specialised, Refusal> {
        self.specialise_with(Oracle::new(Some(arguments), true), report)
            .or_else(|_| self.specialise(Some(arguments), report))
    }

    fn demands(&self, guarantee: Guarantee) -> bool {
        self.skipped != Some(guarantee)
    }

    fn specialise_with(
        &self,
        mut oracle: Oracle<'_>,
        report: &dyn Fn([Value; 3]),
    ) -> Result<Specialised, Refusal> {
        let prepared = prepare::prepare(&self.source, &mut oracle)?;
        let uniformity = Uniformity::new(&prepared);
        if self.demands(Guarantee::Barriers) {
            uniformity.check()?;
        }
        let mut analysis = Analysis::new(&prepared, &mut oracle, false);
        let optional = analysis.prover.oracle.granted.len();
        let mut rule_out_races = |is_thorough| {
            let [between, within] =
                [Guarantee::RacesBetweenBlocks, Guarantee::RacesInBlock].map(|it| self.demands(it));
            let ownership = Ownership::prove(&mut analysis, between, is_thorough)?;
            Ok(races::simulate(&mut analysis, &uniformity, &ownership, within))
        };
        let mut found = match rule_out_races(false)? {
            Ok(found) => found,
            Err(_) => rule_out_races(true)??,
        };
        races::demand_zeros_once(&prepared, &found.needs_no_zeros)?;
        let required = &analysis.prover.oracle.granted[optional..];
        let mut requirements: Vec<_> =
            required.iter().map(|it| notes::inequality(&analysis, &self.names, it)).collect();
        requirements.sort();
        requirements.dedup();
        let notes = notes::notes(&analysis, &found.always_pass);
        let filled = coverage::filled(&mut analysis, self.demands(Guarantee::Coverage));

        for (&check, verdict) in &analysis.findings.verdicts {
            if matches!(verdict, Verdict::Proved | Verdict::OnHost)
                || !self.demands(Guarantee::Bounds)
            {
                found.always_pass.insert(check);
            }
        }
        if !self.demands(Guarantee::Zeroing) {
            found
                .needs_no_zeros
                .extend(access::ArrayLayout::all(&prepared).map(|array| array.1.id));
        }
        let streamlined = streamline::streamline(&analysis, &found.always_pass)?;
        let mut analysis = Analysis::new(&streamlined, &mut oracle, true);
        let lower::Lowered { function, failures, shared_bytes } =
            lower::lower(&mut analysis, &found.needs_no_zeros, report)?;
        debug_assert!(!function.ids().any(|id| matches!(function[id].op, Op::Check { .. })));
        let assumptions = oracle.assumptions;
        Ok(Specialised {
            function,
            assumptions,
            suits_none: false,
            shared_bytes,
            failures,
            filled,
            notes,
            requirements,
        })
    }
}

/// A kernel that is safe in every launch that it [suits](Self::suits), given its
/// [shared memory](Self::shared_bytes) and arrays that are what they were declared to be.
#[derive(Debug)]
pub struct Specialised {
    /// The kernel, in instructions that PTX has.
    pub function: Function,
    assumptions: Assumptions,
    suits_none: bool,
    shared_bytes: SharedBytes,
    failures: Vec<Failure>,
    filled: Vec<u32>,
    notes: Vec<Note>,
    requirements: Vec<String>,
}

impl Specialised {
    /// Whether all that it assumes holds of a launch.
    pub fn suits(&self, arguments: Arguments<'_>) -> bool {
        !self.suits_none && self.assumptions.hold_for(arguments)
    }

    /// The dynamic shared memory that a launch must give each block. It saturates.
    pub fn shared_bytes(&self, arguments: Arguments<'_>) -> u64 {
        self.shared_bytes.of(&self.assumptions.program, arguments)
    }

    /// Whether a thread can report a failure.
    pub fn can_fail(&self) -> bool {
        !self.failures.is_empty()
    }

    /// What a thread reported, in words.
    pub fn describe(&self, [code, index, len]: [u64; 3]) -> String {
        let failure = self.failures.get(code.wrapping_sub(1) as usize);
        failure.map_or_else(|| format!("failure {code}"), |failure| failure.describe(index, len))
    }

    /// Whether it writes every element of an output, and reads none. The output is named by the
    /// offset of its address in the parameter.
    pub fn fills(&self, address_offset: u32) -> bool {
        self.filled.contains(&address_offset)
    }

    /// The indices whose bounds could not be proved, with where each is checked.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// What keeps its blocks apart, as inequalities. A launch that breaks one is refused.
    pub fn requirements(&self) -> Vec<String> {
        self.requirements.clone()
    }
}
