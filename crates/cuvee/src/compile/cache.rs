use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

const DEFAULT_MAX_BYTES: u64 = 512 << 20;
/// Marks the files that eviction may delete, finished or not.
const SUFFIX: &str = ".cuvee";
const CHECKSUM_BYTES: usize = 16;

/// A folder of compiled code that any number of processes can share.
///
/// It holds code that will run, so an entry is used only if no other user could have written it.
/// The least recently used entries make way for new ones. A cache that cannot be read or written
/// costs time, and is never an error.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// A cache of 512 MiB in this folder, which is made on first use.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into(), max_bytes: DEFAULT_MAX_BYTES }
    }

    /// The cache that programs use by default: `CUVEE_CACHE_DIR`, or else `cuvee` in the user's
    /// cache folder. There is none if that variable is set and empty.
    pub fn from_environment() -> Option<Self> {
        if let Some(folder) = std::env::var_os("CUVEE_CACHE_DIR") {
            return (!folder.is_empty()).then(|| Self::new(folder));
        }
        let named = std::env::var_os(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
        let named = named.map(PathBuf::from).filter(|folder| folder.is_absolute());
        let base = named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        Some(Self::new(base.join("cuvee")))
    }

    /// Sets the most that the entries may hold together.
    #[must_use]
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// Where the entries are. It is safe to delete at any time.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, key: u128) -> PathBuf {
        self.folder.join(format!("{key:032x}{SUFFIX}"))
    }

    pub(super) fn get(&self, key: u128) -> Option<Vec<u8>> {
        let mut file = open_entry(&self.path(key)).ok()?;
        file.metadata().ok().filter(|entry| entry.is_file() && is_private(entry))?;
        let (mut stored, mut value) = ([0; CHECKSUM_BYTES], Vec::new());
        file.read_exact(&mut stored).and_then(|()| file.read_to_end(&mut value)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (stored == checksum(key, &value)).then_some(value)
    }

    pub(super) fn put(&self, key: u128, value: &[u8]) {
        if (CHECKSUM_BYTES + value.len()) as u64 <= self.max_bytes {
            let _ = self.write(key, value).and_then(|()| self.evict());
        }
    }

    /// Renames a finished file into place, so that readers see all of an entry or none.
    fn write(&self, key: u128, value: &[u8]) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(&self.folder)?;
        let mut file = tempfile::Builder::new().suffix(SUFFIX).tempfile_in(&self.folder)?;
        file.write_all(&checksum(key, value))?;
        file.write_all(value)?;
        file.persist(self.path(key))?;
        Ok(())
    }

    fn evict(&self) -> io::Result<()> {
        let mut entries: Vec<_> = fs::read_dir(&self.folder)?
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().ends_with(SUFFIX.as_bytes()))
            .filter_map(|entry| {
                let metadata = entry.metadata().ok().filter(is_private)?;
                Some((metadata.modified().ok()?, metadata.len(), entry.path()))
            })
            .collect();
        entries.sort_unstable();
        let mut total = 0;
        for (_, bytes, path) in entries.into_iter().rev() {
            total += bytes;
            if total > self.max_bytes {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// Covers the key too, so that an entry under another's name is refused.
fn checksum(key: u128, value: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = Xxh3Default::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(value);
    hasher.digest128().to_le_bytes()
}

fn open_entry(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    // Windows sets a file's time only through a handle that can write.
    options.read(true).write(cfg!(windows)).open(path)
}

#[cfg(unix)]
fn is_private(entry: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: geteuid has no preconditions.
    entry.uid() == unsafe { libc::geteuid() } && entry.mode() & 0o022 == 0
}

/// On Windows the access list of the user's own folder does this job.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_that_is_cut_changed_or_misnamed_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path());
        cache.put(1, b"code");
        assert_eq!(cache.get(1).unwrap(), b"code");
        let whole = fs::read(cache.path(1)).unwrap();
        fs::copy(cache.path(1), cache.path(2)).unwrap();
        assert_eq!(cache.get(2), None);
        for place in 0..whole.len() {
            fs::write(cache.path(1), &whole[..place]).unwrap();
            assert_eq!(cache.get(1), None);
            let mut changed = whole.clone();
            changed[place] ^= 1;
            fs::write(cache.path(1), changed).unwrap();
            assert_eq!(cache.get(1), None);
        }
    }

    #[test]
    fn the_least_recently_used_entry_makes_way_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.txt"), [0; 1000]).unwrap();
        let cache = Cache::new(folder.path()).max_bytes(250);
        for key in [1, 2] {
            cache.put(key, &[0; 100]);
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(key as u64);
            open_entry(&cache.path(key)).unwrap().set_modified(long_ago).unwrap();
        }
        cache.get(1).unwrap();
        cache.put(3, &[0; 100]);
        cache.put(4, &[0; 251]);
        assert_eq!([1, 2, 3, 4].map(|key| cache.get(key).is_some()), [true, false, true, false]);
        assert!(folder.path().join("notes.txt").exists());
    }

    #[cfg(unix)]
    #[test]
    fn entries_are_private_and_one_that_others_can_write_is_not_used() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::new(folder.path().join("new"));
        cache.put(1, b"code");
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(cache.folder()), mode(&cache.path(1))), (0o700, 0o600));
        fs::set_permissions(cache.path(1), fs::Permissions::from_mode(0o666)).unwrap();
        assert_eq!(cache.get(1), None);
    }
}
