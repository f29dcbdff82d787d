use std::fmt;
use std::panic::Location;

/// A place in Rust source.
pub type Line = &'static Location<'static>;

/// Why a kernel must not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// What is wrong, as a sentence without its full stop.
    pub problem: String,
    /// The lines at fault, each with what it does.
    pub lines: Vec<(Line, String)>,
    /// What to do about it.
    pub remedy: String,
}

impl Refusal {
    /// A refusal that names no line yet.
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), lines: Vec::new(), remedy: remedy.into() }
    }

    /// Adds a line at fault.
    #[must_use]
    pub fn at(mut self, line: Line, what: impl Into<String>) -> Self {
        self.lines.push((line, what.into()));
        self
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        for (line, what) in &self.lines {
            write!(f, "\n  {line}: {what}")?;
        }
        write!(f, "\n{}", self.remedy)
    }
}

impl std::error::Error for Refusal {}
