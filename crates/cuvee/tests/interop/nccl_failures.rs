//! A real rank whose partner dies, stalls or never comes.

use crate::nccl::{AMPLE, in_two_processes, join, join_both};
use crate::support::*;
use cuvee::interop::nccl::{Communicator, Group, Reduction, UniqueId};
use cuvee::{DeviceBuffer, ErrorKind, Module};
use std::time::Duration;

const LIMIT: Duration = Duration::from_secs(6);

/// The device and NCCL still work: the rank goes on in a world of its own.
fn assert_survives() {
    let stream = stream();
    let mut alone = join(&UniqueId::new().unwrap(), 0, 1, AMPLE).unwrap();
    let mut data = DeviceBuffer::from_slice(&stream, &[5_u32; 3]).unwrap();
    alone.all_reduce(&stream, &mut data, Reduction::Sum).unwrap();
    assert_eq!(data.to_vec(&stream).unwrap(), [5; 3]);
}

fn all_reduce(world: &mut Communicator) -> cuvee::Result<()> {
    let stream = stream();
    world.all_reduce(&stream, &mut DeviceBuffer::<f32>::zeroed(&stream, 1 << 20)?, Reduction::Sum)
}

fn survive_a_kill(is_connected: bool) {
    in_two_processes(|mut partner| {
        let mut world = join_both(&mut partner, LIMIT);
        if is_connected {
            all_reduce(&mut world).unwrap();
        }
        partner.rendezvous();
        if !partner.is_first() {
            partner.receive();
        }
        partner.kill();
        for _ in 0..2 {
            println!("{}", assert_fails(all_reduce(&mut world), ErrorKind::Communication, &[]));
        }
        assert_survives();
    });
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn a_rank_that_is_killed_between_operations_is_an_error() {
    survive_a_kill(true);
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn a_rank_that_is_killed_before_the_first_operation_is_an_error() {
    survive_a_kill(false);
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn a_stream_held_by_a_silent_rank_is_freed_while_a_load_waits_for_it() {
    in_two_processes(|mut partner| {
        let (mut world, stream) = (join_both(&mut partner, LIMIT), stream());
        all_reduce(&mut world).unwrap();
        if partner.is_first() {
            let mut data = DeviceBuffer::<f32>::zeroed(&stream, 1 << 20).unwrap();
            world.enqueue(&stream, Group::new().all_reduce(&mut data, Reduction::Sum)).unwrap();
            Module::from_bytes(&device(), KERNELS_FATBIN).unwrap().load_function("add_to").unwrap();
            assert_fails(world.synchronize(), ErrorKind::Communication, &["time limit of 6s"]);
            assert_survives();
        }
        partner.rendezvous();
        partner.finish();
    });
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn a_rank_that_never_joins_is_an_error() {
    in_child(&[("NCCL_SOCKET_IFNAME", "lo"), ("NCCL_IB_DISABLE", "1")], || {
        let joined = join(&UniqueId::new().unwrap(), 0, 2, LIMIT / 3);
        assert_fails(joined, ErrorKind::Communication, &["Communicator::join", "time limit"]);
        assert_survives();
    });
}

#[test]
fn a_setting_that_would_defeat_the_time_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("nccl.conf");
    std::fs::write(&file, "NCCL_DEBUG=WARN\nNCCL_COMM_BLOCKING=1\n").unwrap();
    for setting in [("NCCL_COMM_BLOCKING", "1"), ("NCCL_CONF_FILE", file.to_str().unwrap())] {
        in_child(&[setting], || {
            let joined = join(&UniqueId::from_bytes(&[0; 128]).unwrap(), 0, 1, AMPLE);
            assert_fails(joined, ErrorKind::Unsupported, &["NCCL_COMM_BLOCKING", "Set it to 0"]);
        });
    }
}
