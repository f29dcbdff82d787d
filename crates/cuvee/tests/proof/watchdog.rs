//! Ends the process, and says what was running, when any thread panics or a case hangs.

use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(40);

static RUNNING: Mutex<Option<(String, Instant)>> = Mutex::new(None);

/// Runs one case. Helper threads catch their panics, so only a hook sees them all. It belongs in a
/// child process.
pub fn supervise<R>(case: impl ToString, body: impl FnOnce() -> R) -> R {
    static START: Once = Once::new();
    START.call_once(|| {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            report(panic);
            give_up("a panic");
        }));
        std::thread::spawn(|| {
            while RUNNING.lock().unwrap().as_ref().is_none_or(|it| it.1.elapsed() < TIME_LIMIT) {
                std::thread::sleep(Duration::from_secs(1));
            }
            give_up("a hang");
        });
    });
    *RUNNING.lock().unwrap() = Some((case.to_string(), Instant::now()));
    body()
}

fn give_up(reason: &str) {
    let running = RUNNING.lock().unwrap();
    eprintln!("{reason} in {}", running.as_ref().map_or("no case", |(case, _)| case));
    std::process::exit(1);
}
