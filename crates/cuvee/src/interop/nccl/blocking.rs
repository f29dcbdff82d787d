//! Making sure that no call into NCCL waits for another rank.
//!
//! NCCL allows an abort only while no thread is inside it, so a call that waits for a dead rank could
//! never be ended. Cuvee asks for calls that do not block, and NCCL's own setting overrides that.

use crate::{Error, ErrorKind, Result};
use std::{env, fs, path::PathBuf};

const SETTING: &str = "NCCL_COMM_BLOCKING";

/// The setting's value and where it comes from. NCCL takes the first of these places that has it.
fn setting() -> Option<(String, String)> {
    if let Some(value) = env::var_os(SETTING) {
        return Some((value.to_string_lossy().into_owned(), "the environment".into()));
    }
    let own = env::var_os("NCCL_CONF_FILE").filter(|path| !path.is_empty()).map(PathBuf::from);
    let own = own.or_else(|| Some(env::home_dir()?.join(".nccl.conf")));
    own.into_iter().chain(["/etc/nccl.conf".into()]).find_map(|path| {
        let text = fs::read(&path).ok()?;
        let text = String::from_utf8_lossy(&text);
        let value = text.lines().find_map(|line| line.strip_prefix(SETTING)?.strip_prefix('='))?;
        Some((value.to_owned(), path.display().to_string()))
    })
}

pub(super) fn refuse_if_forced() -> Result<()> {
    match setting() {
        Some((value, place)) if !matches!(value.trim(), "" | "0") => {
            let message = format!(
                "{SETTING} is {value:?} in {place}. NCCL's calls would then wait for other ranks, \
                 and neither the time limit nor an abort could end them. Set it to 0."
            );
            Err(Error::new(ErrorKind::Unsupported, "Communicator::join", message))
        }
        _ => Ok(()),
    }
}
