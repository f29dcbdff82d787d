//! `cuvee doctor`: whether this machine can run cuvee, and what to do if not.

mod gpu;
mod libraries;

use std::fmt;

use serde::Serialize;

#[derive(Serialize)]
pub struct Report {
    /// No check failed.
    pub ok: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    /// What was found, with the remedy if that is a problem.
    detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    /// Only an optional feature is affected.
    Warning,
    Failed,
}

impl Check {
    fn new(name: impl Into<String>, if_wrong: Status, finding: anyhow::Result<String>) -> Self {
        let (status, detail) = match finding {
            Ok(detail) => (Status::Ok, detail),
            Err(error) => (if_wrong, format!("{error:#}")),
        };
        Self { name: name.into(), status, detail }
    }
}

pub fn examine() -> Report {
    let checks: Vec<_> = gpu::checks().into_iter().chain(libraries::checks()).collect();
    Report { ok: checks.iter().all(|check| check.status != Status::Failed), checks }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Check { name, status, detail } in &self.checks {
            let status = match status {
                Status::Ok => "ok",
                Status::Warning => "warning",
                Status::Failed => "FAILED",
            };
            let detail = detail.trim_end().replace('\n', &format!("\n{:19}", ""));
            writeln!(f, "{status:<8}{name:<11}{detail}")?;
        }
        Ok(())
    }
}
