//! Finds every file that a compilation might read. NVRTC does not say which it did.
//!
//! The scan errs towards too many: it ignores `#if` and comments, and follows a name into every
//! folder that has it. So a header that would newly hide another is noticed too.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use super::program::Unit;

/// Shows `visit` each such file. `None` if the scan cannot be sure to have seen them all.
pub(super) fn scan(
    unit: &Unit,
    toolkit_dirs: &[PathBuf],
    mut visit: impl FnMut(&Path, &[u8]),
) -> Option<()> {
    let folder_of = |file: &Path| file.parent().unwrap_or(file).to_owned();
    let mut search_dirs = vec![PathBuf::new(), folder_of(&unit.name)];
    search_dirs.extend(unit.headers.iter().map(|(name, _)| folder_of(name.as_ref())));
    search_dirs.extend(unit.include_dirs.iter().chain(toolkit_dirs).cloned());

    let mut names = Vec::new();
    let in_memory = unit.headers.iter().map(|(_, text)| text.as_bytes()).chain([&*unit.source]);
    for include in in_memory.flat_map(includes_in) {
        names.push(PathBuf::from(include?.name));
    }
    for (option, value) in split_options(&unit.options) {
        match option {
            "-I" | "--include-path" => search_dirs.push(value.into()),
            "-include" | "--pre-include" => names.push(value.into()),
            _ if option.contains("pch") => return None,
            _ => {}
        }
    }

    search_dirs.dedup();
    let (mut names_seen, mut files_seen) = (HashSet::<OsString>::new(), HashSet::new());
    let mut candidates = Vec::new();
    loop {
        for name in names.drain(..).filter(|name| names_seen.insert(name.as_os_str().to_owned())) {
            candidates.extend(search_dirs.iter().map(|dir| dir.join(&name)));
        }
        let Some(candidate) = candidates.pop() else { return Some(()) };
        let Some(file) = without_detours(candidate) else { continue };
        if !files_seen.insert(file.clone()) || !file.is_file() {
            continue;
        }
        let text = std::fs::read(&file).ok()?;
        visit(&file, &text);
        // CCCL names some of its own headers by macro. They change only with the rest of it.
        let is_toolkit = toolkit_dirs.iter().any(|dir| file.starts_with(dir));
        for include in includes_in(&text).filter(|include| include.is_some() || !is_toolkit) {
            let Include { name, is_quoted } = include?;
            if is_quoted || !is_toolkit {
                candidates.push(folder_of(&file).join(name));
            }
            if !names_seen.contains(OsStr::new(name)) {
                names.push(name.into());
            }
        }
    }
}

#[derive(Debug, PartialEq)]
struct Include<'a> {
    name: &'a str,
    /// Written in quotes, so that it is looked for beside the file first.
    is_quoted: bool,
}

/// Resolves `..`, with which headers that include each other would spell ever longer paths.
fn without_detours(path: PathBuf) -> Option<PathBuf> {
    if !path.components().any(|part| part == Component::ParentDir) {
        return Some(path);
    }
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

/// Each option with its value, in any of the forms `-Ivalue`, `-I=value` and `-I value`.
fn split_options(options: &[String]) -> Vec<(&str, &str)> {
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

/// What each `#include` and `__has_include` names, or `None` where a macro supplies the name.
fn includes_in(text: &[u8]) -> impl Iterator<Item = Option<Include<'_>>> {
    let text = super::marks::without_mark(text);
    let is_line_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    memchr::memmem::find_iter(text, "include").filter_map(move |start| {
        let before = text[..start].trim_ascii_end();
        let after = &text[start + "include".len()..];
        let after = after.strip_prefix(b"_next").unwrap_or(after).trim_ascii_start();
        let (operand, is_certain) = match after.strip_prefix(b"(") {
            Some(operand) => (operand.trim_ascii_start(), before.ends_with(b"__has_")),
            None => {
                // The `#` has only blanks or a comment before it on its line.
                let indent =
                    before.strip_suffix(b"#").and_then(|rest| rest.rsplit(is_line_end).next());
                let indent = indent.map(<[u8]>::trim_ascii);
                (after, indent.is_some_and(|indent| indent.is_empty() || indent.ends_with(b"*/")))
            }
        };
        let close = match operand.first() {
            Some(b'"') => b'"',
            Some(b'<') => b'>',
            _ => return is_certain.then_some(None),
        };
        let name = operand[1..].split(|byte| *byte == close || is_line_end(byte)).next()?;
        Some(str::from_utf8(name).ok().map(|name| Include { name, is_quoted: close == b'"' }))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_every_spelling() {
        let text = "\u{feff}#include\"a.h\"\r\n # include <b/c.h> // d\n#if __has_include ( <e> )\n\
                    #include_next <f>\n#ifdef __has_include\n// this #include is prose\nint included;";
        let names: Vec<_> = includes_in(text.as_bytes()).map(|found| found.unwrap().name).collect();
        assert_eq!(names, ["a.h", "b/c.h", "e", "f"]);
    }

    #[test]
    fn a_name_that_a_macro_supplies_is_unknown() {
        for text in [
            "\u{feff}#include NAME",
            "\n  #  include F(x)",
            "#if __has_include(NAME)",
            "#include \\\n<a>",
        ] {
            assert_eq!(Vec::from_iter(includes_in(text.as_bytes())), [None], "{text}");
        }
    }
}
