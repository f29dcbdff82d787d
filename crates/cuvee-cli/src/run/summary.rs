//! What a run ends with.

use std::fmt::{self, Display};
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use cuvee_cpu::journal::{self, Entry};
use serde::Serialize;

/// Each was printed in full when it happened, so the text repeats only this many of a kind.
const MOST_LISTED: usize = 20;
/// In bytes.
const LONGEST_NAME: usize = 200;

#[derive(Default, Serialize)]
pub struct Summary {
    /// Whether the program succeeded, with no finding and nothing missing.
    pub ok: bool,
    exit_code: Option<i32>,
    signal: Option<i32>,
    launches: u64,
    findings: Vec<String>,
    unsupported: Vec<String>,
}

impl Summary {
    pub fn read(path: &Path, ended: ExitStatus) -> io::Result<Self> {
        let mut it = Self { exit_code: ended.code(), signal: ended.signal(), ..Self::default() };
        for entry in journal::read(path)? {
            match entry? {
                Entry::Launch => it.launches += 1,
                Entry::Finding(report) => it.findings.push(report),
                // Each process of a test suite tells of the same gap.
                Entry::Unsupported(report) if it.unsupported.contains(&report) => {}
                Entry::Unsupported(report) => it.unsupported.push(report),
            }
        }
        it.ok = ended.success() && it.findings.is_empty() && it.unsupported.is_empty();
        Ok(it)
    }
}

/// The readable form of a C++ symbol. That of a library's template can fill a screen, and is cut.
fn demangle(symbol: &str) -> Option<String> {
    let symbol = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"))?;
    let mut name = symbol.demangle().ok()?;
    if name.len() > LONGEST_NAME {
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        name.push_str("...");
    }
    Some(name)
}

/// A report with the C++ names in it made readable. Reports put names between backticks.
fn demangled(report: &str) -> String {
    let readable = |part: &str| demangle(part).unwrap_or_else(|| part.to_owned());
    report.split('`').map(readable).collect::<Vec<_>>().join("`")
}

fn counted(count: u64, one: &str, several: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { several })
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (kind, reports) in [("finding", &self.findings), ("unsupported", &self.unsupported)] {
            for report in reports.iter().take(MOST_LISTED) {
                writeln!(f, "cuvee run: {kind}: {}", demangled(report))?;
            }
            if reports.len() > MOST_LISTED {
                writeln!(f, "cuvee run: and {} more", reports.len() - MOST_LISTED)?;
            }
        }
        let launches = counted(self.launches, "kernel launch", "kernel launches");
        let findings = counted(self.findings.len() as u64, "finding", "findings");
        write!(f, "cuvee run: {launches}, {findings}")?;
        if !self.unsupported.is_empty() {
            let count = self.unsupported.len() as u64;
            write!(f, ", {}", counted(count, "unsupported feature", "unsupported features"))?;
        }
        match (self.exit_code, self.signal) {
            (Some(code @ 1..), _) => writeln!(f, "; the program exited with {code}"),
            (_, Some(signal)) => writeln!(f, "; the program was ended by signal {signal}"),
            _ => writeln!(f),
        }
    }
}
