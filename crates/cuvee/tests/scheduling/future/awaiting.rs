//! What can be awaited, and what it gives.

use super::Task;
use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, Event, Graph};
use pollster::block_on;

#[test]
fn streams_events_downloads_and_results_are_awaited_on_tokio() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
    let request = |id: u32| async move {
        let stream = stream();
        let mut data = DeviceBuffer::from_slice(&stream, &[id; 500])?;
        stream.finished().await?;
        kernels().add(&stream, &mut data, 1)?;
        (&stream.record_event()?).await?;
        assert!(stream.query()?);
        let total = data.iter().sum(stream.deferred())?;
        assert_eq!(total.read_async(&stream).await?, 500 * (id + 1));
        assert_eq!(*data.to_pinned_async(&stream).await?, [id + 1; 500]);
        data.to_vec_async(&stream).await
    };
    let tasks: Vec<_> = (0..32).map(|id| runtime.spawn(request(id))).collect();
    for (id, task) in (0..).zip(tasks) {
        assert_eq!(runtime.block_on(task).unwrap().unwrap(), [id + 1; 500]);
    }
}

#[test]
fn a_download_of_any_size_is_awaited() -> Outcome {
    let stream = stream();
    for len in [0, 1, 4097, (3 << 20) + 1] {
        let data = DeviceBuffer::from_slice(&stream, &pattern(len + 1))?;
        assert!(block_on(data[1..].to_vec_async(&stream))? == pattern(len + 1)[1..], "at {len}");
    }
    assert_eq!(block_on(DeviceBuffer::<()>::zeroed(&stream, 3)?.to_vec_async(&stream))?, [(); 3]);
    Ok(())
}

#[test]
fn a_download_is_queued_at_the_call_and_not_at_the_first_poll() -> Outcome {
    let [stream, other] = streams();
    let mut data = DeviceBuffer::from_slice(&stream, &[1])?;
    let (mut graph, ()) =
        Graph::capture(&device(), |capture| kernels().add(capture, &mut data, 1))?;
    let before = data.to_vec_async(&stream);
    graph.replay(&other)?;
    let after = data.to_vec_async(&stream);
    drop((data, graph, stream, other));
    assert_eq!([block_on(after)?, block_on(before)?], [[2], [1]]);
    Ok(())
}

#[test]
fn a_future_covers_the_work_before_it_and_not_held_work_after_it() {
    isolated(|| {
        let stream = stream();
        let first = Hold::new(&stream);
        let event = stream.record_event().unwrap();
        let early = [Task::asleep(stream.finished()), Task::asleep(event.finished())];
        let second = Hold::new(&stream);
        event.record(&stream).unwrap();
        // SAFETY: the event outlives the handle.
        let borrowed = unsafe { Event::borrow_raw(event.cu_event().cast(), &device()) };
        let mut late = [event.finished(), borrowed.finished()].map(Task::asleep);
        drop(first);
        early.into_iter().try_for_each(Task::output).unwrap();
        assert!(late.iter_mut().all(|task| task.poll().is_pending()));
        drop(second);
        late.into_iter().try_for_each(Task::output).unwrap();
    });
}

#[test]
fn idle_streams_and_unrecorded_events_are_ready() -> Outcome {
    block_on(stream().finished())?;
    block_on(device().default_stream().finished())?;
    block_on(device().new_event()?.finished())
}
