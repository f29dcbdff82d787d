//! Dropping and forgetting futures whose work has not run.

use super::Task;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, PinnedHostBuffer};
use std::sync::Arc;

/// Abandons one of each future and its input, and sees whether their work harms the memory's next
/// user.
fn abandon_held_futures(abandon: fn(Task<()>)) {
    let [held, other] = streams();
    let data = DeviceBuffer::from_slice(&held, &[7_u32; 64]).unwrap();
    data.iter().sum(held.load_only()).unwrap();
    let hold = Hold::new(&held);
    let total = data.iter().sum(held.deferred()).unwrap();
    let (vec, pinned) = (data.to_vec_async(&held), data.to_pinned_async(&held));
    let (sum, finished) = (total.read_async(&held), held.finished());
    abandon(Task::asleep(async { drop(vec.await) }));
    abandon(Task::asleep(async { drop(pinned.await) }));
    abandon(Task::asleep(async { drop(sum.await) }));
    abandon(Task::asleep(async { drop(finished.await) }));
    let survivor = data.to_vec_async(&held);
    drop((data, total, held));

    let on_host = [(); 8].map(|()| PinnedHostBuffer::from_slice(&device(), &[1_u32; 64]).unwrap());
    let on_device = on_host.each_ref().map(|host| DeviceBuffer::copy_of(&other, host).unwrap());
    hold.release_soon();
    assert_eq!(pollster::block_on(survivor).unwrap(), [7; 64]);
    assert!(on_host.iter().all(|buffer| **buffer == [1; 64]));
    assert!(on_device.iter().all(|buffer| buffer.to_vec(&other).unwrap() == [1; 64]));
}

#[test]
fn cancelling_held_futures_and_dropping_their_inputs_harms_nothing() {
    isolated(|| {
        abandon_held_futures(drop);
        cuvee::finish_drops();
        assert_eq!((device().memory_usage().used, pinned_beyond_the_hold()), (0, 0));
    });
}

/// A `Hold` leaks one small block.
fn pinned_beyond_the_hold() -> usize {
    device().pinned_memory_usage().used.saturating_sub(512)
}

#[test]
fn forgetting_held_futures_leaks_at_worst() {
    isolated(|| abandon_held_futures(std::mem::forget));
}

#[test]
fn cancelling_a_held_future_lets_go_of_its_waker() {
    isolated(|| {
        let stream = stream();
        let _hold = Hold::new(&stream);
        let task = Task::asleep(stream.finished());
        let signal = Arc::downgrade(&task.signal);
        drop(task);
        assert!(signal.upgrade().is_none());
    });
}

#[test]
fn a_tokio_timeout_cancels_a_held_download_and_a_retry_succeeds() {
    isolated(|| {
        let stream = stream();
        let data = DeviceBuffer::from_slice(&stream, &[1, 2]).unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(async {
            let (hold, patience) = (Hold::new(&stream), std::time::Duration::from_millis(20));
            assert!(tokio::time::timeout(patience, data.to_vec_async(&stream)).await.is_err());
            drop(hold);
            assert_eq!(data.to_vec_async(&stream).await.unwrap(), [1, 2]);
        });
    });
}
