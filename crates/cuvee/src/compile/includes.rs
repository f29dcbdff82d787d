//! Finds every file that a compilation might read. NVRTC does not say which it did.
//!
//! The scan errs towards too many: it ignores `#if` and comments, and follows a name into every
//! folder that has it. So a header that would newly hide another is noticed too.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use super::clean::cleaned;
use super::directives::{self, Include};
use super::program::Unit;

/// Shows `visit` each such file, with the name that led to it. `None` if the scan cannot be sure to
/// have seen them all.
pub(super) fn scan(
    unit: &Unit,
    toolkit_dirs: &[PathBuf],
    mut visit: impl FnMut(&Path, &Path, &[u8]),
) -> Option<()> {
    let folder_of = |file: &Path| file.parent().unwrap_or(file).to_owned();
    let mut search_dirs = vec![PathBuf::new(), folder_of(&unit.name)];
    search_dirs.extend(unit.headers.iter().map(|(name, _)| folder_of(name.as_ref())));
    search_dirs.extend(unit.include_dirs.iter().chain(toolkit_dirs).cloned());

    let (mut names, mut is_complete) = (Vec::new(), true);
    let headers = unit.headers.iter().map(|(_, text)| text);
    // An option can define a macro that asks about a file.
    for text in headers.chain(&unit.options).map(String::as_bytes).chain([&*unit.source]) {
        is_complete &= for_each_include(text, |include| names.push(PathBuf::from(include.name)));
    }
    for (option, value) in split_options(&unit.options) {
        match option {
            "-I" | "--include-path" => search_dirs.push(value.into()),
            "-include" | "--pre-include" => names.push(value.into()),
            _ if option.contains("pch") => is_complete = false,
            _ => {}
        }
    }

    search_dirs.dedup();
    let (mut names_seen, mut files_seen) = (HashSet::<OsString>::new(), HashSet::new());
    let mut candidates = Vec::new();
    loop {
        for name in names.drain(..).filter(|name| names_seen.insert(name.as_os_str().to_owned())) {
            candidates.extend(search_dirs.iter().map(|dir| (dir.join(&name), name.clone())));
        }
        let Some((candidate, name)) = candidates.pop() else { return is_complete.then_some(()) };
        let Some(file) = without_detours(candidate) else { continue };
        if !file.is_file()
            || !files_seen.insert((file.clone(), name.is_absolute().then(|| name.clone())))
        {
            continue;
        }
        let text = std::fs::read(&file).ok()?;
        visit(&file, &name, &text);
        let is_toolkit = toolkit_dirs.iter().any(|dir| file.starts_with(dir));
        let follow = |Include { name, is_quoted, .. }: Include<'_>| {
            if is_quoted || !is_toolkit {
                candidates.push((folder_of(&file).join(name), name.into()));
            }
            if !names_seen.contains(OsStr::new(name)) {
                names.push(name.into());
            }
        };
        if is_toolkit {
            // CCCL names some of its own headers by macro. They change only with the rest of it.
            directives::includes_in(&text).flatten().for_each(follow);
        } else {
            is_complete &= for_each_include(&text, follow);
        }
    }
}

/// Shows `visit` each file that a user's text names, and says whether those are surely all.
fn for_each_include(text: &[u8], mut visit: impl FnMut(Include<'_>)) -> bool {
    let text = cleaned(text);
    let spliced = directives::spliced(&text);
    let mut is_complete = !directives::may_paste_an_include(&spliced) && !has_unsure_splice(&text);
    for found in directives::includes_in(&spliced) {
        is_complete &= found.map(&mut visit).is_some();
    }
    is_complete
}

/// Whether a line ends in a backslash that some compilers, or some options, do not join on.
fn has_unsure_splice(text: &[u8]) -> bool {
    let mut lines =
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    let is_unsure = |line: &[u8]| {
        let trimmed = line.trim_ascii_end();
        trimmed.ends_with(b"??/") || trimmed.ends_with(b"\\") && trimmed.len() < line.len()
    };
    lines.any(is_unsure)
}

/// Resolves `..`, with which headers that include each other would spell ever longer paths.
fn without_detours(path: PathBuf) -> Option<PathBuf> {
    if !path.components().any(|part| part == Component::ParentDir) {
        return Some(path);
    }
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// Each option with its value, in any of the forms `-Ivalue`, `-I=value` and `-I value`.
pub(super) fn split_options(options: &[String]) -> Vec<(&str, &str)> {
    let following = options.iter().skip(1).map(String::as_str).chain([""]);
    let pairs = options.iter().map(|option| option.trim()).zip(following);
    pairs
        .map(|(option, next)| {
            let end = if option.starts_with("-I") { Some(2) } else { option.find(['=', ' ']) };
            let (name, value) = option.split_at(end.unwrap_or(option.len()));
            let value = value.trim_start_matches(['=', ' ']);
            (name, if value.is_empty() { next } else { value })
        })
        .collect()
}
