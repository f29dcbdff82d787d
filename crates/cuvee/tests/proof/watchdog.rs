//! Ends the process, and says what was running, when any thread panics or a case hangs.

use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

const TIME_LIMIT: Duration = Duration::from_secs(40);

static RUNNING: Mutex<Vec<(String, Instant)>> = Mutex::new(Vec::new());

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
            while RUNNING.lock().unwrap().iter().all(|it| it.1.elapsed() < TIME_LIMIT) {
                std::thread::sleep(Duration::from_secs(1));
            }
            give_up("a hang");
        });
    });
    let case = case.to_string();
    RUNNING.lock().unwrap().push((case.clone(), Instant::now()));
    let outcome = body();
    RUNNING.lock().unwrap().retain(|(running, _)| *running != case);
    outcome
}

fn give_up(reason: &str) {
    RUNNING.lock().unwrap().iter().for_each(|(case, _)| eprintln!("{reason} during {case}"));
    std::process::exit(1);
}
