//! Streams a file through the GPU, which puts it in capitals and counts its lines. While the GPU
//! has one chunk, the host writes the chunk before and reads the chunk after.
//!
//! `cargo run --release --example file_pipeline [FILE]`

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, PinnedHostBuffer, Stream};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::sync::Arc;

const CHUNK: usize = 1 << 20;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One of the two buffers, with the stream that works on it.
struct Slot {
    stream: Arc<Stream>,
    host: PinnedHostBuffer<u8>,
    filled: usize,
}

impl Slot {
    fn new(device: &Arc<Device>) -> Result<Self> {
        let host = PinnedHostBuffer::zeroed(device, CHUNK)?;
        Ok(Self { stream: device.new_stream()?, host, filled: 0 })
    }

    /// Writes out its last chunk, and reads the next. Touching `host` is the only wait there is.
    fn exchange(&mut self, input: &mut impl Read, output: &mut impl Write) -> Result<()> {
        let mut host = self.host.try_as_mut_slice()?;
        output.write_all(&host[..self.filled])?;
        self.filled = io::copy(&mut input.take(CHUNK as u64), &mut host)? as usize;
        Ok(())
    }

    /// Queues the upload, the kernels and the download. Both slots add to `lines`, in turn.
    fn queue(&mut self, lines: &mut DeviceBuffer<usize>) -> cuvee::Result<()> {
        let (stream, host) = (&self.stream, &mut self.host.on_device_mut()[..self.filled]);
        let mut text = DeviceBuffer::copy_of(stream, host)?;
        let count = text.iter().filter(|byte| byte.eq(b'\n')).count(stream.deferred())?;
        lines.update(stream, |lines| lines + count.val())?;
        text.update(stream, |byte| (byte.ge(b'a') & byte.le(b'z')).select(byte - 32, byte))?;
        host.copy_from(stream, &text)
    }
}

/// Returns the number of lines.
fn capitalise(input: &mut impl Read, output: &mut impl Write) -> Result<usize> {
    let device = Device::new(0)?;
    let (mut this, mut other) = (Slot::new(&device)?, Slot::new(&device)?);
    let mut lines = DeviceBuffer::zeroed(&this.stream, 1)?;
    loop {
        this.exchange(input, output)?;
        if this.filled == 0 {
            other.exchange(&mut io::empty(), output)?;
            return Ok(lines.to_vec(&this.stream)?[0]);
        }
        this.queue(&mut lines)?;
        std::mem::swap(&mut this, &mut other);
    }
}

fn main() -> Result<()> {
    let mut input = match std::env::args().nth(1) {
        Some(path) => File::open(&path).map_err(|error| format!("{path}: {error}"))?,
        None => sample()?,
    };
    let mut output = tempfile::tempfile()?;
    let lines = capitalise(&mut input, &mut output)?;

    let (before, after) = (contents(&mut input)?, contents(&mut output)?);
    assert!(after == before.to_ascii_uppercase(), "the host makes another text");
    assert_eq!(lines, before.iter().filter(|&&byte| byte == b'\n').count());
    println!("{} bytes in {lines} lines are in capitals, as on the host.", after.len());
    Ok(())
}

fn contents(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes).map(|_| bytes)
}

fn sample() -> io::Result<File> {
    let text: String = (0..200_000).map(|i| format!("Line {i} of a sample, café.\n")).collect();
    let mut file = tempfile::tempfile()?;
    file.write_all(text.as_bytes())?;
    file.rewind().map(|()| file)
}
