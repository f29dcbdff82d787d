//! Writes a case's timings, for people and for programs.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::race::Timing;

pub const CASE_WIDTH: usize = 34;

pub fn write(case: &str, timings: &[Timing], out: &mut impl Write) -> Result<()> {
    let ours = timings.iter().find(|timing| timing.contender == "cuvee");
    print!("{case:<CASE_WIDTH$}");
    for &Timing { contender, median_us, min_us, max_us } in timings {
        let line = json!({
            "case": case, "impl": contender,
            "median_us": median_us, "min_us": min_us, "max_us": max_us,
        });
        writeln!(out, "{line}")?;
        let ratio = ours
            .filter(|ours| ours.contender != contender)
            .map_or(String::new(), |ours| format!(" ({:.2}x)", median_us / ours.median_us));
        print!(" {:<28}", format!("{contender} {median_us:.2}{ratio}"));
    }
    println!();
    Ok(())
}

/// A line on the quickest other contender, if cuvee is more than a tenth behind it.
pub fn loss(case: &str, timings: &[Timing]) -> Option<String> {
    let ours = timings.iter().find(|timing| timing.contender == "cuvee")?;
    let best = timings.iter().min_by(|a, b| a.median_us.total_cmp(&b.median_us))?;
    let ratio = best.median_us / ours.median_us;
    (ratio < 0.9).then(|| format!("{case:<CASE_WIDTH$}{} ({ratio:.2}x)", best.contender))
}
