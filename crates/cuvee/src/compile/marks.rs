//! Hides byte-order marks, which Visual Studio writes and nvcc accepts, from NVRTC, which does not.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::includes;
use super::program::Unit;

const MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(MARK).unwrap_or(text)
}

/// If a header on disk has a mark: the unit, set to read clean copies that live in the folder.
///
/// NVRTC reads headers itself, and finds each by its place among the others, so the copies keep
/// their whole paths.
pub(super) fn with_clean_headers(
    unit: &Unit,
    toolkit_dirs: &[PathBuf],
) -> io::Result<Option<(Unit, TempDir)>> {
    let mut headers = Vec::new();
    let is_complete = includes::scan(unit, toolkit_dirs, |path, text| {
        if !toolkit_dirs.iter().any(|dir| path.starts_with(dir)) {
            headers.push((path.to_owned(), text.to_owned()));
        }
    });
    if is_complete.is_none() || !headers.iter().any(|(_, text)| text.starts_with(MARK)) {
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
    for (path, text) in &headers {
        if let Some(copy) = mirror_file(path)? {
            fs::write(copy, under_own_name(path, text))?;
        }
    }
    let clean = Unit {
        name: mirror_file(&unit.name)?.unwrap_or_else(|| unit.name.clone()),
        source: under_own_name(&unit.name, &unit.source),
        include_dirs: unit.include_dirs.iter().map(|dir| mirror(dir)).collect::<Result<_, _>>()?,
        ..unit.clone()
    };
    Ok(Some((clean, root)))
}

/// Keeps the original's name in diagnostics and line information.
fn under_own_name(path: &Path, text: &[u8]) -> Vec<u8> {
    let name = path.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\"");
    let directive = format!("#line 1 \"{}\"\n", name.replace(['\n', '\r'], "?"));
    [directive.as_bytes(), without_mark(text)].concat()
}
