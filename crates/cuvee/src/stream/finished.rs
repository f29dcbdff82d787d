//! Awaiting the GPU.

use super::{Point, Stream};
use crate::Result;
use crate::background::fork;
use crate::background::watcher::{self, Ticket};
use crate::sync::Mutex;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// Waking through another thread takes several times as long as a small kernel. So for this long a
/// future yields to its executor and asks the driver itself.
const EAGER: Duration = Duration::from_micros(200);

/// A future that is ready when some queued work has finished, on any executor.
///
/// The work was queued when the future was made. Dropping or forgetting the future does not cancel
/// the work, and is safe. A fault on the device wakes every waiter with the error. A kernel's
/// reported error comes back as it does from [`Stream::synchronize`].
#[must_use = "the work is queued, but nothing waits for it"]
pub struct Finished {
    point: Result<Point>,
    first_poll: Option<Instant>,
    watched: Option<(Ticket, Arc<Mutex<Waiter>>)>,
}

enum Waiter {
    Waiting(Waker),
    Answered(Result<()>),
}

impl Stream {
    /// A future that is ready when the work that is queued now has finished.
    pub fn finished(&self) -> Finished {
        Finished::at(self.refuse_capture("Stream::finished").and_then(|()| self.mark()))
    }
}

impl IntoFuture for &Stream {
    type Output = Result<()>;
    type IntoFuture = Finished;

    fn into_future(self) -> Finished {
        self.finished()
    }
}

impl Finished {
    pub(crate) fn at(point: Result<Point>) -> Self {
        Self { point, first_poll: None, watched: None }
    }

    /// Waits, and runs `read`, whose error comes before any other kernel's.
    pub(crate) async fn await_then<R>(mut self, read: impl FnOnce() -> Result<R>) -> Result<R> {
        std::future::poll_fn(|context| self.poll_device(context)).await?;
        let (read, waited) = (read(), self.report());
        read.and_then(|answer| waited.map(|()| answer))
    }

    fn report(&self) -> Result<()> {
        self.point.iter().try_for_each(|point| point.timeline.report(point.position))
    }

    /// Like `poll`, and leaves kernels' errors to the caller.
    pub(crate) fn poll_device(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        fork::refuse_in_child()?;
        let point = self.point.as_ref().map_err(Clone::clone)?;
        if let Some((_, waiter)) = &self.watched {
            return match &mut *waiter.lock() {
                Waiter::Answered(result) => Poll::Ready(result.clone()),
                Waiter::Waiting(waker) => {
                    waker.clone_from(context.waker());
                    Poll::Pending
                }
            };
        }
        if point.poll()? {
            return Poll::Ready(Ok(()));
        }
        if self.first_poll.get_or_insert_with(Instant::now).elapsed() < EAGER || !watcher::start() {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let waiter = Arc::new(Mutex::new(Waiter::Waiting(context.waker().clone())));
        let answer = waiter.clone();
        let ticket = watcher::watch(point.clone(), move |result| {
            let earlier = std::mem::replace(&mut *answer.lock(), Waiter::Answered(result));
            if let Waiter::Waiting(waker) = earlier {
                waker.wake();
            }
        });
        self.watched = Some((ticket, waiter));
        Poll::Pending
    }
}

impl Future for Finished {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.poll_device(context).map(|waited| waited.and_then(|()| self.report()))
    }
}

impl Drop for Finished {
    fn drop(&mut self) {
        if let Some((ticket, _)) = self.watched
            && !fork::is_child()
        {
            watcher::cancel(ticket);
        }
    }
}

impl std::fmt::Debug for Finished {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Finished").finish_non_exhaustive()
    }
}
