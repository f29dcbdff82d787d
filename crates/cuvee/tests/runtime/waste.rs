//! How much memory the default resources hold, beyond what is in use.

use crate::support::*;
use cuvee::memory::{CacheUsage, Limit, Resource};
use cuvee::{Buffer, Device, DeviceBuffer, ErrorKind, PinnedHostBuffer, Stream};
use std::mem::MaybeUninit;
use std::time::Duration;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;

type Bytes = DeviceBuffer<MaybeUninit<u8>>;

fn allocate(stream: &Stream, len: usize) -> Bytes {
    DeviceBuffer::uninit(stream, len).unwrap()
}

fn held(usage: CacheUsage) -> usize {
    usage.used + usage.cached
}

fn free(device: &Device) -> usize {
    device.memory_info().unwrap().free
}

/// Allocates the two sizes in turn until they fill 60% of the device, and keeps the small ones.
fn survivors(stream: &Stream, large: usize, small: usize) -> Vec<Bytes> {
    let count = (free(stream.device()) / 10 * 6 / (large + small)).min(2013);
    let pairs: Vec<_> =
        (0..count).map(|_| (allocate(stream, large), allocate(stream, small))).collect();
    pairs.into_iter().map(|(_, small)| small).collect()
}

#[test]
fn alone_small_survivors_keep_no_more_than_twice_their_size() {
    isolated(|| {
        let (stream, device) = (stream(), device());
        let sizes = [
            (24 * MIB, 4 * KIB),
            (256 * KIB, 64),
            (MIB, 100 * KIB),
            (24 * MIB, 1100 * KIB),
            (15 * MIB, 4200 * KIB),
            (300 * MIB, 17 * MIB),
            (1000 * MIB, 65 * MIB),
        ];
        for (large, small) in sizes {
            let (before, kept) = (free(&device), survivors(&stream, large, small));
            device.trim().unwrap();
            let (in_use, taken) = (kept.len() * small, before.saturating_sub(free(&device)));
            let reported = held(device.memory_usage());
            println!("{} of {small} beside {large}: {taken} held for {in_use}", kept.len());
            assert!(taken.max(reported) <= 2 * in_use + 64 * MIB, "{reported} reported");
            assert!(taken.abs_diff(reported) <= 16 * MIB, "{reported} reported");
            drop(kept);
            device.trim().unwrap();
        }
    });
}

#[test]
fn alone_a_large_allocation_succeeds_among_small_survivors_without_a_trim() {
    isolated(|| {
        let stream = stream();
        let nearly_all = free(stream.device()) / 100 * 97;
        let _kept = survivors(&stream, 24 * MIB, 4 * KIB);
        let mut large = allocate(&stream, nearly_all);
        large[nearly_all - 8..].copy_from_slice(&stream, &[7; 8]).unwrap();
        // SAFETY: only the written end is read.
        let large = unsafe { large.assume_init() };
        assert_eq!(large[nearly_all - 8..].to_vec(&stream).unwrap(), [7; 8]);
    });
}

/// Sizes from 1 byte to 128 MiB, with lifetimes from one step to the whole run, on two streams.
/// Each buffer carries its own number at both ends, which shows that no two overlap.
fn random_run(seed: u64) {
    let (streams, device) = (streams::<2>(), device());
    let mut random = fastrand::Rng::with_seed(seed);
    let largest = random.u32(20..=27);
    let mut live: Vec<(usize, u8, DeviceBuffer<u8>)> = Vec::new();
    let (mut in_use, mut peak) = (0, 0);
    let check = |(_, tag, buffer): &(usize, u8, DeviceBuffer<u8>)| {
        for end in [0, buffer.len() - 1] {
            assert_eq!(buffer[end..=end].to_vec(&streams[0]).unwrap(), [*tag], "seed {seed}");
        }
    };
    for step in 0..1500 {
        let len = 2_f64.powf(random.f64() * f64::from(largest)) as usize;
        let (stream, tag) = (&streams[random.usize(..2)], step as u8);
        let mut buffer = allocate(stream, len);
        for end in [0, len - 1] {
            buffer[end..=end].copy_from_slice(stream, &[tag]).unwrap();
        }
        let death = step + 2_f64.powf(random.f64() * 11.0) as usize;
        // SAFETY: only the two written bytes are read.
        live.push((death, tag, unsafe { buffer.assume_init() }));
        in_use += len;
        peak = peak.max(in_use);
        let now = held(device.memory_usage());
        assert!(now <= peak * 3 / 2 + 96 * MIB, "seed {seed}: {now} held, for a peak of {peak}");
        for dead in live.extract_if(.., |(death, ..)| *death <= step) {
            check(&dead);
            in_use -= dead.2.len();
        }
        if step % 500 == 499 {
            device.trim().unwrap();
            let now = held(device.memory_usage());
            assert!(now <= 2 * in_use + 64 * MIB, "seed {seed}: {now} held, for {in_use}");
        }
    }
    live.drain(..).for_each(|dead| check(&dead));
    device.trim().unwrap();
    assert_eq!(device.memory_usage(), CacheUsage::default(), "seed {seed}");
}

#[test]
fn cache_held_memory_is_bounded_over_random_sizes_and_lifetimes() {
    isolated(|| (0..8).for_each(random_run));
}

#[test]
fn cache_memory_passes_from_one_size_to_another() {
    isolated(|| {
        let stream = stream();
        for size in [128 * MIB, 20 * MIB, 256 * MIB, 5 * MIB, 512 * KIB] {
            let buffers: Vec<_> = (0..1024 * MIB / size).map(|_| allocate(&stream, size)).collect();
            let usage = stream.device().memory_usage();
            assert!(held(usage) <= usage.used * 3 / 2, "{usage:?} in {} buffers", buffers.len());
        }
    });
}

#[test]
fn alone_more_than_a_quarter_stays_cached_only_while_it_is_wanted_again() {
    in_child(&[("CUVEE_CPU_MEMORY", "1073741824")], || {
        let (stream, device) = (stream(), device());
        let quarter = device.memory_info().unwrap().total / 4;
        let step = || {
            drop(Vec::from_iter((0..3).map(|_| allocate(&stream, quarter))));
            device.memory_usage().cached
        };
        assert!(step() <= quarter);
        assert!((0..4).any(|_| step() >= 3 * quarter));
        // The test's own time limit ends this if the memory never goes back.
        while device.memory_usage().cached > quarter {
            std::thread::sleep(Duration::from_millis(100));
        }
    });
}

#[test]
fn alone_running_out_on_the_way_back_does_not_keep_the_limit_down() {
    in_child(&[("CUVEE_CPU_MEMORY", "1073741824")], || {
        let (stream, device) = (stream(), device());
        let quarter = device.memory_info().unwrap().total / 4;
        let (mut gate, mut cached) = (None::<Hold>, 0);
        for _ in 0..3 {
            // The last round's memory goes only once its work is done, and that comes too late.
            gate.take().into_iter().for_each(Hold::release_soon);
            let mut buffers = Vec::from_iter((0..3).map(|_| allocate(&stream, quarter)));
            gate = Some(Hold::new(&stream));
            buffers.iter_mut().for_each(|it| it[..1].fill_zero::<u8>(&stream).unwrap());
            drop(buffers);
            cached = device.memory_usage().cached;
        }
        assert!(cached >= 3 * quarter, "{cached} bytes stayed");
    });
}

#[test]
fn cache_a_small_program_holds_one_page() {
    isolated(|| {
        let stream = stream();
        let _buffers: Vec<_> = (0..19).map(|power| allocate(&stream, 1 << power)).collect();
        assert_eq!(held(stream.device().memory_usage()), 2 * MIB);
    });
}

#[cfg(target_os = "linux")]
#[test]
fn cache_small_pinned_buffers_between_temporaries_keep_the_process_flat() {
    let resident = || {
        let statistics = std::fs::read_to_string("/proc/self/statm").unwrap();
        statistics.split(' ').nth(1).unwrap().parse::<usize>().unwrap() * 4096
    };
    isolated(|| {
        let (device, mut kept) = (device(), Vec::new());
        let pinned = |len| PinnedHostBuffer::<u8>::zeroed(&device, len).unwrap();
        // Each round's temporaries have a new size, so that the earlier ones cannot serve as they are.
        let mut round = |len: usize| {
            let pairs: Vec<_> = (0..64 * MIB / len).map(|_| (pinned(len), pinned(64))).collect();
            kept.extend(pairs.into_iter().map(|(_, small)| small));
            (resident(), held(device.pinned_memory_usage()))
        };
        let start = resident();
        let rounds = [256, 160, 96, 256, 384, 64, 256].map(|kib| round(kib * KIB));
        for (now, reported) in rounds {
            assert!(reported <= 96 * MIB && now - start <= reported + 32 * MIB, "{rounds:?}");
        }
        device.trim().unwrap();
        assert!(held(device.pinned_memory_usage()) <= 8 * MIB);
    });
}

#[test]
fn a_limit_counts_what_was_asked_whatever_the_cache_has() {
    isolated(|| {
        let device = device();
        let pinned = device.pinned_memory().clone().into_device_resource();
        for upstream in [device.memory().unwrap().clone(), pinned] {
            for limit in [8 * MIB, 8 * MIB + 1, 1000] {
                drop(Buffer::<u8, _>::uninit_in(&upstream, limit + limit / 4).unwrap());
                let limited = Resource::new(Limit::new(upstream.clone(), limit));
                drop(Buffer::<u8, _>::uninit_in(&limited, limit).unwrap());
                let _all = Buffer::<u8, _>::uninit_in(&limited, limit).unwrap();
                let words = ["1 bytes were", &format!("with {limit} in use")];
                assert_fails(
                    Buffer::<u8, _>::uninit_in(&limited, 1),
                    ErrorKind::OutOfMemory,
                    &words,
                );
            }
        }
    });
}

#[test]
fn cache_a_buffer_gives_back_its_end_where_it_lies() {
    isolated(|| {
        let ([first, second], device) = (streams::<2>(), device());
        for kept in [33 * MIB + 5, 64 * MIB - 512, 64 * MIB] {
            let mut buffer = DeviceBuffer::<u8>::zeroed(&first, 160 * MIB).unwrap();
            buffer[kept - 1..].fill(&first, 7).unwrap();
            let address = buffer.address();
            buffer.truncate(kept);
            assert!(buffer.shrink_in_place() && !buffer.shrink_in_place());
            assert!(buffer.address() == address && device.memory_usage().used < kept + MIB);

            // The end serves another buffer, after the work that wrote it.
            let other = DeviceBuffer::<u8>::zeroed(&second, 80 * MIB).unwrap();
            assert_eq!(buffer[kept - 2..].to_vec(&second).unwrap(), [0, 7]);
            assert_eq!(other[..2].to_vec(&first).unwrap(), [0, 0]);
            drop(other);
            device.trim().unwrap();
            assert!(held(device.memory_usage()) <= kept + 33 * MIB);
            buffer.truncate(MIB);
            assert!(!buffer.shrink_in_place(), "it would keep a page far larger than itself");
            drop(buffer);
            device.trim().unwrap();
            assert_eq!(device.memory_usage(), CacheUsage::default());
        }
    });
}
