//! Another API's memory and semaphores. On the CPU device a file stands for each, and this thread
//! for the other API. `examples/vulkan` does the same on a GPU.

use crate::support::*;
use cuvee::interop::external::{Exported, OsHandle, Semaphore, import_buffer};
use cuvee::{DeviceBuffer, ErrorKind, Graph, Result};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

fn on_cpu(body: impl FnOnce() -> Result<()>) {
    in_child(&[("CUVEE_DRIVER", "cpu")], || body().unwrap());
}

fn file_of(words: &[u64]) -> File {
    let file = tempfile::tempfile().unwrap();
    file.write_all_at(bytemuck::cast_slice(words), 0).unwrap();
    file
}

fn word(file: &File, index: u64) -> u64 {
    let mut bytes = [0; 8];
    file.read_exact_at(&mut bytes, 8 * index).unwrap();
    u64::from_ne_bytes(bytes)
}

/// One byte, so that no reader sees half of the change.
fn set_word(file: &File, index: u64, value: u8) {
    file.write_all_at(&[value], 8 * index).unwrap();
}

fn export(file: &File) -> OsHandle {
    file.try_clone().unwrap().into()
}

fn import(file: &File, bytes: usize, part: Range<usize>) -> Result<DeviceBuffer<u64>> {
    let memory = Exported { handle: export(file), bytes, is_dedicated: false };
    // SAFETY: the file is written, and the tests order its uses.
    unsafe { import_buffer(&device(), memory, part) }
}

#[test]
fn cpu_only_two_sides_take_turns_through_a_timeline_on_any_streams() {
    on_cpu(|| {
        let ([waiter, worker, signaller], memory, turns) =
            (streams(), file_of(&[9, 1, 2]), file_of(&[0]));
        let mut buffer = import(&memory, 24, 8..24)?;
        buffer.update(&worker, |x| x * 2)?;
        worker.synchronize()?;
        // SAFETY: the file is the CPU device's semaphore.
        let semaphore = unsafe { Semaphore::import_timeline(&device(), export(&turns)) }?;
        for round in 0..2 {
            semaphore.acquire(&waiter, 2 * round + 1, &mut buffer)?;
            buffer.update(&worker, |x| x * 2)?;
            semaphore.publish(&signaller, 2 * round + 2, &mut buffer)?;
        }
        drop((buffer, semaphore));
        for round in 0..2 {
            assert!(!signaller.query()?);
            set_word(&memory, 1, 10 + round);
            set_word(&turns, 0, 2 * round + 1);
            while word(&turns, 0) < u64::from(2 * round + 2) {
                std::thread::yield_now();
            }
            assert_eq!(word(&memory, 1), u64::from(20 + 2 * round));
        }
        cuvee::finish_drops();
        assert_eq!([0, 2].map(|index| word(&memory, index)), [9, 16]);
        let census = cuvee_cpu::control::census();
        assert_eq!([census["external memory"], census["external semaphores"]], [0, 0]);
        Ok(())
    });
}

#[test]
fn cpu_only_each_wait_takes_one_signal_of_a_binary_semaphore() {
    on_cpu(|| {
        let (stream, flag) = (stream(), file_of(&[0]));
        // SAFETY: the file is the CPU device's semaphore.
        let semaphore = unsafe { Semaphore::import_binary(&device(), export(&flag)) }?;
        semaphore.signal(&stream, 0)?;
        stream.synchronize()?;
        assert_eq!(word(&flag, 0), 1);
        semaphore.wait(&stream, 0)?;
        stream.synchronize()?;
        assert_eq!(word(&flag, 0), 0);
        let captured = Graph::capture(&device(), |capture| semaphore.signal(capture, 0));
        assert_fails(captured, ErrorKind::Capture, &["signal after it"]);
        Ok(())
    });
}

#[test]
fn cpu_only_a_bad_import_names_its_cause_and_closes_its_handle() {
    on_cpu(|| {
        let open_files = || std::fs::read_dir("/proc/self/fd").unwrap().count();
        let (memory, _stream) = (file_of(&[1, 2]), stream());
        let before = open_files();
        for part in [0..24, 0..12, 4..12, Range { start: 16, end: 8 }] {
            let words = [&*format!("{part:?} of 16")];
            assert_fails(import(&memory, 16, part), ErrorKind::InvalidArgument, &words);
        }
        assert!(import(&memory, 4096, 0..8).unwrap_err().to_string().contains("kind and size"));
        assert!(import(&memory, 16, 16..16)?.is_empty());
        cuvee::finish_drops();
        assert_eq!(open_files(), before);
        Ok(())
    });
}
