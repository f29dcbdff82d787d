//! Makes sources what NVRTC expects, where it is stricter than nvcc.
//!
//! It refuses the byte-order mark that Visual Studio writes, and takes a carriage return for no line
//! end, so that a comment swallows the rest of the file. It also knows a header in memory by one
//! spelling of its name alone.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::program::Unit;
use super::{directives, includes};

const MARK: &[u8] = "\u{feff}".as_bytes();

/// The text with no byte-order mark, and a line feed for each carriage return that has none.
pub(super) fn cleaned(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.strip_prefix(MARK).unwrap_or(text);
    let mut clean = Cow::Borrowed(text);
    for lone in memchr::memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n')) {
        clean.to_mut()[lone] = b'\n';
    }
    clean
}

/// The path with `.` and `..` worked out, without a look at the disk.
fn normalised(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components().filter(|part| *part != Component::CurDir) {
        match part == Component::ParentDir && normal.file_name().is_some() {
            true => _ = normal.pop(),
            false => normal.push(part),
        }
    }
    normal
}

/// The cleaned text of the in-memory file `name`, in which each include of a header in memory has
/// that header's own name. As on disk, a quoted name is looked for beside the file first.
pub(super) fn in_memory(unit: &Unit, name: &Path, text: &[u8]) -> Vec<u8> {
    let mut text = cleaned(text).into_owned();
    let header_at = |path: PathBuf| {
        let path = normalised(&path);
        unit.headers.iter().map(|(name, _)| name).find(|name| normalised(name.as_ref()) == path)
    };
    let includes = directives::includes_in(&text).flatten().filter(|include| include.is_certain);
    let mut renamed: Vec<_> = includes
        .filter_map(|include| {
            let beside =
                name.parent().filter(|_| include.is_quoted).map(|it| it.join(include.name));
            let header = beside.into_iter().chain([include.name.into()]).find_map(header_at)?;
            Some((include.offset..include.offset + include.name.len(), header))
        })
        .collect();
    renamed.sort_unstable_by_key(|(place, _)| place.start);
    for (place, header) in renamed.into_iter().rev() {
        text.splice(place, header.bytes());
    }
    text
}

/// If a header on disk needs cleaning: the unit, set to read clean copies that live in the folder.
///
/// NVRTC reads headers itself, and finds each by its place among the others, so the copies keep
/// their whole paths.
pub(super) fn with_clean_headers(
    unit: &Unit,
    toolkit_dirs: &[PathBuf],
) -> io::Result<Option<(Unit, TempDir)>> {
    let mut headers = Vec::new();
    let is_complete = includes::scan(unit, toolkit_dirs, |path, name, text| {
        if !toolkit_dirs.iter().any(|dir| path.starts_with(dir)) {
            headers.push((path.to_owned(), name.to_owned(), text.to_owned()));
        }
    });
    if is_complete.is_none() {
        // NVRTC refuses a mark itself, but would misread these line ends in silence.
        let misread = headers.iter().find(|(.., text)| matches!(cleaned(text), Cow::Owned(_)));
        return misread.map_or(Ok(None), |(path, ..)| {
            Err(io::Error::other(format!(
                "{} has CR line ends, and not all headers can be listed, as when a macro names one; \
                 save it with LF or CRLF line ends",
                path.display()
            )))
        });
    }
    if headers.iter().all(|(.., text)| cleaned(text) == *text) {
        return Ok(None);
    }

    let root = tempfile::tempdir()?;
    let mirror = |folder: &Path| {
        let Ok(real) = Path::new(".").join(folder).canonicalize() else { return Ok(folder.into()) };
        let parts = real.components().filter(|part| matches!(part, Component::Normal(_)));
        let copy = root.path().join(parts.collect::<PathBuf>());
        fs::create_dir_all(&copy).map(|()| copy)
    };
    let mirror_file = |file: &Path| -> io::Result<_> {
        let folder = mirror(file.parent().unwrap_or(file))?;
        Ok(Some(folder.join(file.file_name().unwrap_or_default())).filter(|f| f.starts_with(&root)))
    };
    let mut clean = unit.clone();
    for (path, name, text) in &headers {
        let Some(copy) = mirror_file(path)? else { continue };
        fs::write(&copy, under_own_name(path, text))?;
        // No search leads an absolute name to the copy, but a header in memory comes first.
        if name.is_absolute() && unit.headers.iter().all(|(own, _)| Path::new(own) != name) {
            let forward = format!("#include \"{}\"\n", copy.display());
            clean.headers.push((name.display().to_string(), forward));
        }
    }
    // NVRTC searches the folders of options before the others.
    let options = includes::split_options(&unit.options);
    let searched = options.iter().filter(|(option, _)| matches!(*option, "-I" | "--include-path"));
    let searched = searched.map(|(_, dir)| Ok(format!("-I{}", mirror(dir.as_ref())?.display())));
    clean.options.splice(..0, searched.collect::<io::Result<Vec<_>>>()?);
    clean.include_dirs =
        unit.include_dirs.iter().map(|dir| mirror(dir)).collect::<Result<_, _>>()?;
    clean.source = under_own_name(&unit.name, &in_memory(unit, &unit.name, &unit.source));
    clean.name = mirror_file(&unit.name)?.unwrap_or(clean.name);
    Ok(Some((clean, root)))
}

/// Keeps the original's name in diagnostics and line information.
fn under_own_name(path: &Path, text: &[u8]) -> Vec<u8> {
    let name = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    let directive = format!("#line 1 \"{}\"\n", name.replace(['\n', '\r'], "?"));
    [directive.as_bytes(), &cleaned(text)].concat()
}
