//! Copies of a rectangle, `WIDTH` bytes of every `PITCH`, each timed until it is done. The size is
//! the number of rows.

use anyhow::Result;
use cuvee::DeviceBuffer;
use cuvee::memory::Pitched;
use rayon::prelude::*;

use crate::data::{random, resident};
use crate::peers::Gpu;
use crate::peers::driver::{Memory, call, sys};
use crate::race::{Race, Timings};

/// What the destination holds outside the rectangle, as `Memory::poisoned` has it.
const GAP: u8 = 0xaa;

/// One side of the driver's copy.
enum Side {
    Host(*mut u8),
    Device(u64),
}

struct Rectangle {
    shape: Pitched,
    source: Vec<u8>,
}

impl Rectangle {
    fn new(width: usize, pitch: usize, height: usize) -> Self {
        let shape = Pitched { width, height, from_pitch: pitch, to_pitch: pitch };
        Self { shape, source: random(pitch * height, |word| word as u8) }
    }

    fn blank(&self) -> Vec<u8> {
        resident(self.source.len(), GAP)
    }

    fn is_in(&self, copy: &[u8]) -> Result<bool> {
        let Pitched { width, to_pitch, .. } = self.shape;
        let rows = copy.par_chunks(to_pitch).zip_eq(self.source.par_chunks(to_pitch));
        Ok(rows.all(|(row, source)| {
            row[..width] == source[..width] && row[width..].iter().all(|&byte| byte == GAP)
        }))
    }

    fn copy_by_driver(&self, gpu: &Gpu, from: Side, to: Side) -> Result<()> {
        let parts = |side| match side {
            Side::Host(host) => (sys::CUmemorytype::CU_MEMORYTYPE_HOST, host, 0),
            Side::Device(at) => (sys::CUmemorytype::CU_MEMORYTYPE_DEVICE, std::ptr::null_mut(), at),
        };
        let (from, to) = (parts(from), parts(to));
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: from.0,
            srcHost: from.1.cast(),
            srcDevice: from.2,
            srcArray: std::ptr::null_mut(),
            srcPitch: self.shape.from_pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: to.0,
            dstHost: to.1.cast(),
            dstDevice: to.2,
            dstArray: std::ptr::null_mut(),
            dstPitch: self.shape.to_pitch,
            WidthInBytes: self.shape.width,
            Height: self.shape.height,
        };
        call!(cuMemcpy2DAsync_v2(&copy, gpu.bare.0));
        gpu.bare.synchronize()
    }
}

pub fn upload<const WIDTH: usize, const PITCH: usize>(gpu: &Gpu, height: usize) -> Timings {
    let (stream, rectangle) = (&gpu.cuvee, Rectangle::new(WIDTH, PITCH, height));
    let Rectangle { shape, source } = &rectangle;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(stream, &rectangle.blank())?),
        |to| {
            to.copy_2d_from_slice(stream, source, *shape)?;
            Ok(stream.synchronize()?)
        },
        |to, ()| rectangle.is_in(&to.to_vec(stream)?),
    )?;
    race.enter(
        "driver",
        || Memory::poisoned(source.len()),
        |to| {
            rectangle.copy_by_driver(
                gpu,
                Side::Host(source.as_ptr().cast_mut()),
                Side::Device(to.0),
            )
        },
        |to, ()| rectangle.is_in(&to.read(source.len())?),
    )?;
    race.run()
}

pub fn download<const WIDTH: usize, const PITCH: usize>(gpu: &Gpu, height: usize) -> Timings {
    let (stream, rectangle) = (&gpu.cuvee, Rectangle::new(WIDTH, PITCH, height));
    let Rectangle { shape, source } = &rectangle;
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok((DeviceBuffer::from_slice(stream, source)?, rectangle.blank())),
        |(from, to)| Ok(from.copy_2d_to_slice(stream, to, *shape)?),
        |(_, to), ()| rectangle.is_in(to),
    )?;
    race.enter(
        "driver",
        || Ok((Memory::holding(source)?, rectangle.blank())),
        |(from, to)| {
            rectangle.copy_by_driver(gpu, Side::Device(from.0), Side::Host(to.as_mut_ptr()))
        },
        |(_, to), ()| rectangle.is_in(to),
    )?;
    race.run()
}

pub fn on_device<const WIDTH: usize, const PITCH: usize>(gpu: &Gpu, height: usize) -> Timings {
    let (stream, rectangle) = (&gpu.cuvee, Rectangle::new(WIDTH, PITCH, height));
    let Rectangle { shape, source } = &rectangle;
    let upload = |bytes: &[u8]| DeviceBuffer::from_slice(stream, bytes);
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok((upload(source)?, upload(&rectangle.blank())?)),
        |(from, to)| {
            to.copy_2d_from(stream, from, *shape)?;
            Ok(stream.synchronize()?)
        },
        |(_, to), ()| rectangle.is_in(&to.to_vec(stream)?),
    )?;
    race.enter(
        "driver",
        || Ok((Memory::holding(source)?, Memory::poisoned(source.len())?)),
        |(from, to)| rectangle.copy_by_driver(gpu, Side::Device(from.0), Side::Device(to.0)),
        |(_, to), ()| rectangle.is_in(&to.read(source.len())?),
    )?;
    race.run()
}
