//! What the processes under one `cuvee run` did, for its summary.
//!
//! Each appends to the file that [`VARIABLE`] names. An entry is a letter, a text and a NUL, and is
//! written at once, so that processes neither mix their entries nor lose them in a crash.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The environment variable that names the journal. The file must exist.
pub const VARIABLE: &str = "CUVEE_CPU_JOURNAL";

static PATH: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| std::env::var_os(VARIABLE).map(PathBuf::from));

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A kernel ran.
    Launch,
    /// A check found a bug, with this report.
    Finding(String),
    /// The program needed something that the CPU device lacks.
    Unsupported(String),
}

pub(crate) fn is_kept() -> bool {
    PATH.is_some()
}

pub(crate) fn record(entry: Entry) {
    let Some(path) = &*PATH else { return };
    let (letter, text) = match &entry {
        Entry::Launch => ('L', ""),
        Entry::Finding(text) => ('F', &**text),
        Entry::Unsupported(text) => ('U', &**text),
    };
    let line = format!("{letter}{}\0", text.replace('\0', " "));
    // The file is not kept open, because programs close descriptors that they do not know.
    let file = File::options().append(true).open(path);
    if let Err(error) = file.and_then(|mut file| file.write_all(line.as_bytes()))
        && entry != Entry::Launch
    {
        crate::driver::warn(&format!("cannot add that to {}: {error}", path.display()));
    }
}

/// The entries of a journal, in order.
pub fn read(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Entry>> + use<>> {
    Ok(BufReader::new(File::open(path)?).split(0).map(|line| {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match line?.split_first() {
            Some((b'L', _)) => Ok(Entry::Launch),
            Some((b'F', report)) => Ok(Entry::Finding(text(report))),
            Some((b'U', report)) => Ok(Entry::Unsupported(text(report))),
            _ => Err(io::Error::new(io::ErrorKind::InvalidData, "an entry is damaged")),
        }
    }))
}
