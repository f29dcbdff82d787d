//! The options of NVRTC that nvJitLink must be given too.
//!
//! With link-time optimisation it is the linker that generates code, for all sources at once. It
//! takes no notice of what NVRTC was told about rounding or registers.

use super::program::Unit;
use super::{Program, error};
use crate::{ErrorKind, Result};

/// NVRTC's name, nvJitLink's name, the default, and what `--use_fast_math` makes of it.
const FLOAT_MODES: [(&str, &str, bool, bool); 4] = [
    ("ftz", "ftz", false, true),
    ("prec-div", "prec-div", true, false),
    ("prec-sqrt", "prec-sqrt", true, false),
    ("fmad", "fma", true, true),
];

pub(super) fn of(program: &Program) -> Result<Vec<String>> {
    let mut options = Vec::new();
    for (name, linkers_name, default, fast) in FLOAT_MODES {
        let mode = |unit| match value(unit, name) {
            Some(value) => value != "false",
            None if value(unit, "use_fast_math").is_some() => fast,
            None => default,
        };
        let wanted = mode(&program.unit);
        if let Some(other) = program.units().find(|unit| mode(unit) != wanted) {
            let (first, other) = (program.unit.name.display(), other.name.display());
            let message = format!(
                "{first} has --{name}={wanted}, and {other}, which is linked to it, does not. \
                 Linked sources are optimised as one, so give each the same --use_fast_math, \
                 --ftz, --prec-div, --prec-sqrt and --fmad"
            );
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        options.push(format!("-{linkers_name}={}", u8::from(wanted)));
    }
    let limits = program.units().filter_map(|unit| value(unit, "maxrregcount")?.parse().ok());
    options.extend(limits.min().map(|least: u32| format!("-maxrregcount={least}")));
    Ok(options)
}

/// What follows the last use of an option. NVRTC takes that in the same string or in the next.
fn value<'a>(unit: &'a Unit, name: &str) -> Option<&'a str> {
    unit.options.iter().enumerate().rev().find_map(|(place, option)| {
        let next = unit.options.get(place + 1).map_or("", String::as_str);
        let option = option.trim();
        let (key, value) = option.split_once(['=', ' ']).unwrap_or((option, next));
        (key.trim_start_matches('-') == name).then(|| value.trim())
    })
}
