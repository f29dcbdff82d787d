//! Threads that queue conflicting work, touch it from the host, and drop streams.

use crate::mock::{Gpu, Memory, Mock, submit};
use crate::ordering::Kind::{self, Read, SharedWrite, Write};
use crate::ordering::{Marking, Timeline, WHOLE};
use crate::sync::{check, race};
use std::sync::Arc;

struct World<const ATTEMPTS: u32 = 3> {
    gpu: Arc<Gpu>,
    streams: [Arc<Timeline<Mock<ATTEMPTS>>>; 3],
    x: Memory<ATTEMPTS>,
    y: Memory<ATTEMPTS>,
}

impl<const ATTEMPTS: u32> World<ATTEMPTS> {
    /// The last stream is a borrowed one.
    fn new() -> Self {
        let gpu = Arc::new(Gpu::default());
        let marking = |index| if index == 2 { Marking::Always } else { Marking::OnDemand };
        let streams = std::array::from_fn(|index| gpu.timeline(index, marking(index)));
        Self { gpu, streams, x: Memory::new(2), y: Memory::new(2) }
    }

    fn use_x(&self, stream: usize, kind: Kind) {
        submit(&self.streams[stream], &[(&self.x, WHOLE, kind)]).unwrap();
    }

    fn write_both(&self, stream: usize) -> cuvee::Result<u64> {
        let mut uses = [(&self.x, WHOLE, Write), (&self.y, WHOLE, Write)];
        uses.rotate_left(stream % 2);
        submit(&self.streams[stream], &uses)
    }

    /// As a host-visible buffer does before it lends its elements.
    fn touch_x_on_host(&self, kind: Kind) {
        if !self.x.tracker.is_settled_for(kind) {
            self.x.tracker.settle(&WHOLE, kind).unwrap();
        }
        let finished = self.gpu.state().finished;
        self.x.assert_follows(finished, &WHOLE, kind);
    }
}

fn write_in_opposite_orders<const ATTEMPTS: u32>() {
    check(3, || {
        let world = World::<ATTEMPTS>::new();
        world.use_x(1, Read);
        let world =
            race(world, &[|it| _ = it.write_both(0).unwrap(), |it| _ = it.write_both(1).unwrap()]);
        world.touch_x_on_host(Write);
    });
}

#[test]
fn two_operations_that_claim_two_buffers_in_opposite_orders_are_ordered_and_both_finish() {
    write_in_opposite_orders::<3>();
}

#[test]
fn starved_operations_do_not_deadlock_with_each_other_or_with_ordinary_ones() {
    write_in_opposite_orders::<0>();
    write_in_opposite_orders::<1>();
}

#[test]
fn two_threads_share_a_stream_while_a_third_writes_on_another() {
    check(2, || {
        let threads: [fn(&World); 3] =
            [|it| it.use_x(0, Read), |it| it.use_x(0, SharedWrite), |it| it.use_x(1, Write)];
        race(World::new(), &threads).use_x(2, Read);
    });
}

#[test]
fn an_operation_that_keeps_being_overtaken_stops_adding_waits() {
    check(3, || {
        let world = World::<1>::new();
        world.use_x(1, Read);
        let keep_reading = |it: &World<1>| (0..3).for_each(|_| it.use_x(1, Read));
        let world = race(world, &[|it| it.use_x(0, Write), keep_reading]);
        // The writer waits in its attempt and in its turn, and the reader for at most each of those.
        assert!(world.gpu.state().waits <= 3);
    });
}

#[test]
fn a_host_read_beside_a_device_read_does_not_let_a_later_host_write_skip_its_wait() {
    check(2, || {
        let world = World::<3>::new();
        world.use_x(0, Write);
        let read_on_host = |it: &World| it.touch_x_on_host(Read);
        let world = race(world, &[read_on_host, |it| it.use_x(1, Read)]);
        world.touch_x_on_host(Write);
        world.use_x(2, Write);
        race(world, &[read_on_host, read_on_host]);
    });
}

#[test]
fn a_dropped_stream_is_not_used_once_it_is_retired() {
    check(2, || {
        let world = World::<3>::new();
        world.gpu.state().is_quick = true;
        world.use_x(0, Write);
        let retire = |it: &World| {
            if it.streams[0].end().poll().unwrap() {
                it.streams[0].retire();
                it.gpu.state().is_destroyed[0] = true;
            }
        };
        let free = |it: &World| it.streams[0].try_append(|stream| drop(stream.call()));
        race(world, &[retire, |it| it.use_x(1, Read), free]);
    });
}

#[test]
fn a_borrowed_stream_is_not_used_after_the_call_that_it_was_lent_for() {
    for failing_call in 0..8 {
        check(3, move || {
            let world = World::<3>::new();
            world.gpu.state().calls_left = Some(failing_call);
            let borrow = |it: &World| {
                drop(it.write_both(2));
                it.gpu.state().is_destroyed[2] = true;
            };
            race(world, &[borrow, |it| drop(it.write_both(1))]);
        });
    }
}

#[test]
fn a_failed_call_loses_no_earlier_use() {
    fn fail<const ATTEMPTS: u32>(call: usize) {
        check(2, move || {
            let world = World::<ATTEMPTS>::new();
            world.use_x(2, Read);
            world.gpu.state().calls_left = Some(call);
            let world = race(world, &[|it| drop(it.write_both(0)), |it| drop(it.write_both(1))]);
            world.gpu.state().calls_left = None;
            world.touch_x_on_host(Write);
        });
    }
    (0..8).for_each(fail::<0>);
    (0..8).for_each(fail::<3>);
}
