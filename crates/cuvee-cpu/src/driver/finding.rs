//! What follows a finding: the context is lost, unless the program is to keep going.

use super::{Context, Driver, Id};
use crate::journal::{self, Entry};
use crate::status::{Failure, Result};
use std::io::Write;

impl Driver {
    /// Fails, unless the device is set to keep going. Then it reports the first finding at each
    /// place, which is any text that tells one bug from another.
    pub fn tolerate(&mut self, context: Id<Context>, place: String, finding: Failure) -> Result {
        if !self.config_of(context).keep_going {
            return Err(finding);
        }
        if self.reported.insert(place) {
            self.report_finding(&finding);
        }
        Ok(())
    }

    pub(super) fn report_finding(&mut self, finding: &Failure) {
        let Some(report) = &finding.report else { return };
        if finding.is_unsupported() {
            return self.report_unsupported(report);
        }
        warn(report);
        self.reported.insert(report.to_string());
        journal::record(Entry::Finding(report.to_string()));
    }

    /// Says, once, that the program needs something that the CPU device lacks.
    pub fn report_unsupported(&mut self, report: &str) {
        if self.warn_once(report) {
            journal::record(Entry::Unsupported(report.into()));
        }
    }

    /// Says why a call failed, to a program under `cuvee run`, which has only the status.
    pub fn explain(&mut self, failure: &Failure) {
        match failure.report.as_ref().filter(|_| journal::is_kept()) {
            Some(report) if failure.is_unsupported() => self.report_unsupported(report),
            Some(report) => _ = self.warn_once(report),
            None => {}
        }
    }

    pub fn warn_once(&mut self, text: &str) -> bool {
        let is_new = self.reported.insert(text.into());
        if is_new {
            warn(text);
        }
        is_new
    }
}

/// Tells programs that cannot ask for reports. A closed stderr is no reason to stop.
pub fn warn(text: &str) {
    let _ = std::io::stderr().write_all(format!("cuvee-cpu: {text}\n").as_bytes());
}
