//! The list of cases. Each is a function that enters its contenders in a race.

mod chains;
mod groups;
mod job;
mod kernel;
mod order;
mod random;
mod rows;
mod runtime;
mod sorts;
mod tiles;

pub use runtime::startup::short_program;

use anyhow::{Context, Result};

use crate::peers::Gpu;
use crate::race::Timings;

/// A name, its race, and its standard sizes. A size in brackets is left out of the case's name. One
/// that is more than a number reaches the race as text.
type Family<Size = usize> = (&'static str, fn(&Gpu, Size) -> Timings, &'static [&'static str]);

const AREAS: &[&[Family]] = &[
    runtime::FAMILIES,
    chains::FAMILIES,
    sorts::FAMILIES,
    groups::FAMILIES,
    rows::FAMILIES,
    order::FAMILIES,
    random::FAMILIES,
    kernel::FAMILIES,
    job::FAMILIES,
];

fn families() -> impl Iterator<Item = &'static Family> {
    AREAS.iter().copied().flatten()
}

pub struct Case {
    pub name: String,
    pub run: Box<dyn Fn(&Gpu) -> Timings>,
}

pub fn standard() -> Result<Vec<Case>> {
    let case = |family: &str, size: &str| match size.strip_prefix('[') {
        Some(size) => {
            let case = named(&format!("{family}/{}", size.trim_end_matches(']')))?;
            Ok(Case { name: family.into(), ..case })
        }
        None => named(&format!("{family}/{size}")),
    };
    let all =
        families().map(|it| (it.0, it.2)).chain(tiles::FAMILIES.iter().map(|it| (it.0, it.2)));
    all.flat_map(|(family, sizes)| sizes.iter().map(|size| case(family, size))).collect()
}

/// The case that `FAMILY/SIZE` names, at any size.
pub fn named(name: &str) -> Result<Case> {
    let (family, size) =
        name.rsplit_once('/').with_context(|| format!("{name} is not CASE/SIZE"))?;
    if let Some(&(_, run, _)) = tiles::FAMILIES.iter().find(|(known, ..)| *known == family) {
        let size = &*size.to_owned().leak();
        return Ok(Case { name: name.into(), run: Box::new(move |gpu| run(gpu, size)) });
    }
    let found = families().find(|(known, ..)| *known == family);
    let &(_, run, _) = found.with_context(|| format!("there is no case {family}; see --list"))?;
    let size = crate::size::parse(size)?;
    Ok(Case { name: name.into(), run: Box::new(move |gpu| run(gpu, size)) })
}

/// The check of a call that has no result but its success.
fn succeeded<S, R>(_: &mut S, _: R) -> Result<bool> {
    Ok(true)
}
