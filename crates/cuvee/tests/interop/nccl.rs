//! Two real ranks, in two processes on one GPU.

use crate::partner::Partner;
use crate::support::*;
use cuvee::interop::nccl::{self, Communicator, Group, Reduction, UniqueId};
use cuvee::{DeviceBuffer, ErrorKind, Result};
use std::time::Duration;

pub const AMPLE: Duration = Duration::from_secs(60);

/// NCCL takes ranks on one GPU if they seem to be on two machines, and then talks over loopback.
#[track_caller]
pub fn in_two_processes(body: impl FnOnce(Partner)) {
    let variables =
        [("NCCL_HOSTID", "first"), ("NCCL_SOCKET_IFNAME", "lo"), ("NCCL_IB_DISABLE", "1")];
    in_child(&variables, || body(Partner::meet(&[("NCCL_HOSTID", "second")])));
}

pub fn join(id: &UniqueId, rank: usize, ranks: usize, limit: Duration) -> Result<Communicator> {
    // SAFETY: a rank makes the matching calls, or none.
    unsafe { Communicator::join(&device(), id, rank, ranks, limit) }
}

pub fn join_both(partner: &mut Partner, limit: Duration) -> Communicator {
    // What is slow to start stays outside the limit.
    let _ = (device(), nccl::library().unwrap());
    partner.rendezvous();
    let id = match partner.is_first() {
        true => UniqueId::new().inspect(|id| partner.send(&id.to_bytes())),
        false => UniqueId::from_bytes(&partner.receive()),
    };
    join(&id.unwrap(), usize::from(!partner.is_first()), 2, limit).unwrap()
}

#[test]
#[ignore = "needs a GPU and NCCL"]
fn two_ranks_get_the_result_of_every_operation() {
    in_two_processes(|mut partner| {
        let mut world = join_both(&mut partner, AMPLE);
        reductions(&mut world).unwrap();
        movements(&mut world).unwrap();
        behind_held_work(&mut world).unwrap();
        last_words(world).unwrap();
        partner.finish();
    });
}

fn reductions(world: &mut Communicator) -> Result<()> {
    let (stream, rank) = (stream(), world.rank());
    macro_rules! check {
        ($($number:expr),*) => {$(
            let expected = [(Reduction::Sum, 8_u8), (Reduction::Product, 12), (Reduction::Max, 6), (Reduction::Min, 2), (Reduction::Mean, 4)];
            for (reduction, result) in expected {
                let mut data = DeviceBuffer::from_slice(&stream, &[$number([2_u8, 6][rank]); 5])?;
                world.all_reduce(&stream, &mut data, reduction)?;
                assert_eq!(data.to_vec(&stream)?, [$number(result); 5], "{reduction:?}");
            }
        )*};
    }

    check!(u8::from, u32::from, u64::from, f32::from, f64::from, half::f16::from, half::bf16::from);

    // Below zero, the order tells signed types from unsigned ones.
    let signed = [-3, 1][rank];
    let mut narrow = DeviceBuffer::from_slice(&stream, &[signed])?;
    let mut middle = DeviceBuffer::from_slice(&stream, &[i32::from(signed)])?;
    let mut wide = DeviceBuffer::from_slice(&stream, &[i64::from(signed)])?;
    let (mut group, least) = (Group::new(), Reduction::Min);
    group
        .all_reduce::<i8>(&mut narrow, least)
        .all_reduce(&mut middle, least)
        .all_reduce(&mut wide, least);
    world.run(&stream, &group)?;
    drop(group);
    let least = (narrow.to_vec(&stream)?, middle.to_vec(&stream)?, wide.to_vec(&stream)?);
    assert_eq!(least, (vec![-3], vec![-3], vec![-3]));

    let whole = DeviceBuffer::from_slice(&stream, &[1, 2, 3, 4].map(|x| x * [1, 10][rank]))?;
    let mut part = DeviceBuffer::zeroed(&stream, 2)?;
    world.reduce_scatter(&stream, &whole, &mut part, Reduction::Sum)?;
    assert_eq!(part.to_vec(&stream)?, [[11, 22], [33, 44]][rank]);
    world.all_reduce(&stream, &mut part[..0], Reduction::Sum)
}

fn movements(world: &mut Communicator) -> Result<()> {
    let (stream, rank) = (stream(), world.rank());
    let parts = [[[1_u16, 2, 3]], [[4, 5, 6]]];
    let mut part = DeviceBuffer::from_slice(&stream, &parts[rank])?;
    let mut whole = DeviceBuffer::zeroed(&stream, 2)?;
    world.all_gather(&stream, &part, &mut whole)?;
    assert_eq!(whole.to_vec(&stream)?, parts.concat());
    world.broadcast(&stream, &mut part, 1)?;
    assert_eq!(part.to_vec(&stream)?, parts[1]);

    let bytes = pattern((32 << 20) + 2);
    let sent = DeviceBuffer::from_slice(&stream, &bytes[rank..][..bytes.len() - 1])?;
    let mut received = DeviceBuffer::<u8>::zeroed(&stream, sent.len())?;
    world.run(&stream, Group::new().send(&sent, 1 - rank).receive(&mut received, 1 - rank))?;
    assert!(received.to_vec(&stream)? == bytes[1 - rank..][..sent.len()]);
    Ok(())
}

fn behind_held_work(world: &mut Communicator) -> Result<()> {
    let ([writer, network, reader], kernels) = (streams(), kernels());
    let [mut data, mut copy] = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&writer, 100).unwrap());
    Hold::new(&writer).release_soon();
    kernels.add(&writer, &mut data, 1 + world.rank() as u32)?;
    for stream in [&network, &writer] {
        world.enqueue(stream, Group::new().all_reduce(&mut data, Reduction::Sum))?;
    }
    kernels.copy(&reader, &data, &mut copy)?;
    drop(data);
    assert_eq!(copy.to_vec(&reader)?, [6; 100]);
    world.synchronize()
}

/// The second rank exits with its send only queued.
fn last_words(mut world: Communicator) -> Result<()> {
    let (stream, bytes) = (stream(), pattern(16 << 20));
    let mut data = DeviceBuffer::from_slice(&stream, &bytes)?;
    if world.rank() == 1 {
        return world.enqueue(&stream, Group::new().send(&data, 0));
    }
    data.fill_zero(&stream)?;
    std::thread::sleep(Duration::from_millis(100));
    world.receive(&stream, &mut data, 1)?;
    assert!(data.to_vec(&stream)? == bytes);
    Ok(())
}

#[test]
fn a_missing_library_is_an_error_that_names_the_file() {
    in_child(&[("CUVEE_NCCL_PATH", "/no/such/libnccl.so.2")], || {
        assert_fails(UniqueId::new(), ErrorKind::MissingLibrary, &["/no/such/", "CUVEE_NCCL_PATH"]);
    });
}

#[test]
fn cpu_only_joining_says_what_is_wrong_before_it_needs_nccl() {
    in_child(&[("CUVEE_DRIVER", "cpu")], || {
        assert_fails(UniqueId::from_bytes(&[0; 64]), ErrorKind::InvalidArgument, &["128", "64"]);
        let id = UniqueId::from_bytes(&[0; UniqueId::BYTES]).unwrap();
        assert_fails(join(&id, 2, 2, AMPLE), ErrorKind::InvalidArgument, &["no rank 2"]);
        assert_fails(join(&id, 0, 2, AMPLE), ErrorKind::Unsupported, &["CPU device"]);
    });
}
