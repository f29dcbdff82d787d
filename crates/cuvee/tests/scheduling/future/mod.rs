mod awaiting;
mod cancelling;
mod waking;

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

/// A future with a waker of its own, polled by hand.
struct Task<T> {
    future: Pin<Box<dyn Future<Output = T>>>,
    signal: Arc<Signal>,
    woken: mpsc::Receiver<()>,
}

struct Signal {
    woke_itself: AtomicBool,
    poller: std::thread::ThreadId,
    sender: mpsc::Sender<()>,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        match std::thread::current().id() == self.poller {
            true => self.woke_itself.store(true, SeqCst),
            false => drop(self.sender.send(())),
        }
    }
}

impl<T> Task<T> {
    /// Polls `future` until it relies on another thread to wake it. It must not become ready.
    fn asleep(future: impl Future<Output = T> + 'static) -> Self {
        let ((sender, woken), poller) = (mpsc::channel(), std::thread::current().id());
        let signal = Arc::new(Signal { woke_itself: AtomicBool::new(true), poller, sender });
        let mut task = Self { future: Box::pin(future), signal, woken };
        while task.signal.woke_itself.swap(false, SeqCst) {
            assert!(task.poll().is_pending(), "it was ready before its work had run");
        }
        task
    }

    fn poll(&mut self) -> Poll<T> {
        self.future.as_mut().poll(&mut Context::from_waker(&Waker::from(self.signal.clone())))
    }

    /// Waits to be woken, after which it must be ready.
    fn output(mut self) -> T {
        self.woken.recv().unwrap();
        let Poll::Ready(output) = self.poll() else { panic!("it was woken for nothing") };
        output
    }
}
