//! The one thread that wakes every waiter.

use super::Task;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::{DeviceBuffer, ErrorKind};
use cuvee_cpu::control::Watch;
use pollster::block_on;
use std::task::{Context, Wake, Waker};
use std::{pin::Pin, sync::Arc, time::Duration};

#[cfg(target_os = "linux")]
#[test]
fn ten_thousand_held_futures_share_one_helper_thread() {
    isolated(|| {
        let threads = || std::fs::read_dir("/proc/self/task").unwrap().count();
        let streams = streams::<4>();
        let holds = streams.each_ref().map(|stream| Hold::new(stream));
        let before = threads();
        let futures = streams.iter().cycle().take(10_000).map(|stream| stream.finished());
        let tasks: Vec<_> = futures.map(Task::asleep).collect();
        assert!(threads() <= before + 1, "{before} threads became {}", threads());
        drop(holds);
        tasks.into_iter().try_for_each(Task::output).unwrap();
    });
}

#[test]
fn cpu_only_the_helper_asks_seldom_about_held_work_and_never_about_none() {
    in_child(&[("CUVEE_DRIVER", "cpu")], || {
        let stream = stream();
        let hold = Hold::new(&stream);
        let tasks: Vec<_> = (0..100).map(|_| Task::asleep(stream.finished())).collect();
        let (watch, start) = (Watch::process(), std::time::Instant::now());
        std::thread::sleep(Duration::from_millis(200));
        let asked = u128::from(watch.count("cuEventQuery"));
        assert!(asked <= 100 + start.elapsed().as_millis(), "it asked {asked} times");
        drop(hold);
        tasks.into_iter().try_for_each(Task::output).unwrap();
        watch.reset();
        std::thread::sleep(Duration::from_millis(50));
        assert_eq!(watch.total(), 0);
    });
}

#[test]
fn a_held_future_wakes_the_task_that_polled_it_last() {
    isolated(|| {
        let stream = stream();
        let hold = Hold::new(&stream);
        let first = Task::asleep(stream.finished());
        let second = Task::asleep(first.future);
        drop(hold);
        second.output().unwrap();
        assert!(first.woken.try_recv().is_err());
    });
}

#[test]
fn a_waker_that_panics_does_not_stop_other_held_futures() {
    struct Panics;
    impl Wake for Panics {
        fn wake(self: Arc<Self>) {
            panic!("in a waker");
        }
    }
    isolated(|| {
        let stream = stream();
        let hold = Hold::new(&stream);
        let (mut first, second) =
            (Task::asleep(stream.finished()), Task::asleep(stream.finished()));
        let panics = Waker::from(Arc::new(Panics));
        assert!(Pin::new(&mut first.future).poll(&mut Context::from_waker(&panics)).is_pending());
        drop(hold);
        second.output().unwrap();
    });
}

#[test]
fn a_fault_wakes_every_held_waiter_with_the_error() {
    isolated(|| {
        let ([faulty, bystander], kernels) = (streams(), kernels());
        let data = DeviceBuffer::from_slice(&faulty, &[1_u32]).unwrap();
        data.iter().sum(faulty.load_only()).unwrap();
        let (hold, _never_released) = (Hold::new(&faulty), Hold::new(&bystander));
        kernels.trap(&faulty).unwrap();
        let download = data.to_vec_async(&faulty);
        let total = data.iter().sum(faulty.deferred()).unwrap().read_async(&faulty);
        let waiters = [
            Task::asleep(faulty.finished()),
            Task::asleep(faulty.record_event().unwrap().finished()),
            Task::asleep(async { download.await.map(drop) }),
            Task::asleep(async { total.await.map(drop) }),
            Task::asleep(bystander.finished()),
        ];
        let unpolled = faulty.finished();
        drop(hold);
        let later = || [faulty.finished(), bystander.finished(), unpolled].map(block_on);
        for result in waiters.map(Task::output).into_iter().chain(later()) {
            assert_fails(result, ErrorKind::ContextLost, &["context is lost"]);
        }
        assert_fails(block_on(data.to_vec_async(&faulty)), ErrorKind::ContextLost, &[]);
    });
}
