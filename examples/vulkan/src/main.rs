//! A kernel draws frames into a buffer of Vulkan's, which makes a thumbnail of each. Two semaphores
//! pass the buffer back and forth, so the host waits only for the last frame. It needs no display.

mod renderer;

use cuvee::Device;
use cuvee::interop::external::{Semaphore, import_buffer};
use cuvee::kernel::prelude::*;
use renderer::{FRAMES, Renderer, SHRINK, SIDE};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A chessboard whose colours change from frame to frame.
#[kernel(threads = (32, 8))]
fn draw(grid: Grid, frame: u8, pixels: MatrixMut<[u8; 4]>) {
    for ((y, x), pixel) in pixels.cells(grid) {
        let (across, down) = ((x / SHRINK) as u8, (y / SHRINK) as u8);
        *pixel = [across + frame, down * 2, (across + down) % 2 * frame, 255];
    }
}

/// What a thumbnail must show, where each square has shrunk to one pixel.
fn expected(frame: u8) -> Vec<[u8; 4]> {
    let side = 0..(SIDE / SHRINK) as u8;
    let row = |y: u8| side.clone().map(move |x| [x + frame, y * 2, (x + y) % 2 * frame, 255]);
    side.clone().flat_map(row).collect()
}

fn main() -> Result<()> {
    let device = Device::new(0)?;
    let stream = device.new_stream()?;
    let renderer = Renderer::new(device.uuid()?)?;
    let (memory, drawn, used) = renderer.export()?;
    // SAFETY: all three are from this GPU. The kernel writes each pixel before Vulkan reads it, and
    // the semaphores order the two sides' uses.
    let (mut pixels, drawn, used) = unsafe {
        (
            import_buffer::<[u8; 4]>(&device, memory, 0..SIDE * SIDE * 4)?,
            Semaphore::import_binary(&device, drawn)?,
            Semaphore::import_timeline(&device, used)?,
        )
    };

    for frame in 0..FRAMES {
        // Vulkan counts the frames that it has finished with.
        used.acquire(&stream, frame as u64, &mut pixels)?;
        draw(&stream, frame as u8, pixels.as_matrix_mut(SIDE, SIDE)?)?;
        drawn.publish(&stream, 0, &mut pixels)?;
        renderer.submit(frame)?;
    }
    let thumbnails = renderer.thumbnails()?;
    stream.synchronize()?;

    assert!(thumbnails == Vec::from_iter((0..FRAMES as u8).flat_map(expected)));
    println!("Vulkan shrank {FRAMES} frames of {SIDE} x {SIDE} that a kernel drew in its memory");
    drop((pixels, drawn, used));
    cuvee::finish_drops();
    Ok(())
}
