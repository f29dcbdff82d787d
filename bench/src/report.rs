//! Writes a case's timings, for people and for programs.

use std::io::Write;

use anyhow::Result;
use serde_json::json;

use crate::race::Timing;

pub fn write(case: &str, timings: &[Timing], out: &mut impl Write) -> Result<()> {
    let ours = timings.iter().find(|timing| timing.contender == "cuvee");
    print!("{case:<22}");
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
