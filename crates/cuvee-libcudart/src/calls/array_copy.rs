//! Copies of rows and of bytes to and from arrays. Their offsets and widths count bytes.

use super::*;

/// A place in an array: a byte of a row.
type Corner = (CUarray, usize, usize);

/// One side of a copy.
#[derive(Clone, Copy)]
enum Side {
    Array(Corner),
    /// An address and a pitch.
    Memory(u64, usize),
}
use Side::{Array, Memory};

fn copy_rows(
    [to, from]: [Side; 2],
    [width, height]: [usize; 2],
    kind: cudaMemcpyKind,
    queue: Queue,
) -> Result {
    let parts = |side| match side {
        Array((array, x, y)) => (array, cudaPos { x, y, z: 0 }, cudaPitchedPtr::default()),
        Memory(address, pitch) => {
            let rows = cudaPitchedPtr { ptr: address as _, pitch, xsize: width, ysize: height };
            (null_mut(), cudaPos::default(), rows)
        }
    };
    let ((dstArray, dstPos, dstPtr), (srcArray, srcPos, srcPtr)) = (parts(to), parts(from));
    let extent = cudaExtent { width, height, depth: 1 };
    let request =
        cudaMemcpy3DParms { srcArray, srcPos, srcPtr, dstArray, dstPos, dstPtr, extent, kind };
    copy(of_byte_box(request), queue)
}

/// Copies bytes that run on from one of the array's rows into the next.
fn copy_bytes(
    (array, mut x, mut y): Corner,
    (address, bytes): (u64, usize),
    to_array: bool,
    kind: cudaMemcpyKind,
    queue: Queue,
) -> Result {
    let info = ArrayInfo::of(array)?;
    let row = info.extent.width * info.texel_bytes();
    let rows_left = info.extent.height.max(1).saturating_sub(y);
    valid(x < row && bytes <= (rows_left * row).saturating_sub(x))?;
    let mut done = 0;
    // At most three pieces: the end of a row, whole rows, and the start of a row.
    while done < bytes {
        let width = (row - x).min(bytes - done);
        let height = if width == row { (bytes - done) / row } else { 1 };
        let (inside, outside) = (Array((array, x, y)), Memory(address + done as u64, width));
        let sides = if to_array { [inside, outside] } else { [outside, inside] };
        copy_rows(sides, [width, height], kind, queue)?;
        (done, x, y) = (done + width * height, 0, y + height);
    }
    Ok(())
}

with_and_without_stream! {
    cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync(
        to: CUarray, x: usize, y: usize, from: u64, pitch: usize, width: usize, height: usize,
        kind: cudaMemcpyKind,
    ) => copy_rows([Array((to, x, y)), Memory(from, pitch)], [width, height], kind);
    cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync(
        to: u64, pitch: usize, from: CUarray, x: usize, y: usize, width: usize, height: usize,
        kind: cudaMemcpyKind,
    ) => copy_rows([Memory(to, pitch), Array((from, x, y))], [width, height], kind);
    cudaMemcpyToArray, cudaMemcpyToArrayAsync(
        to: CUarray, x: usize, y: usize, from: u64, bytes: usize, kind: cudaMemcpyKind,
    ) => copy_bytes((to, x, y), (from, bytes), true, kind);
    cudaMemcpyFromArray, cudaMemcpyFromArrayAsync(
        to: u64, from: CUarray, x: usize, y: usize, bytes: usize, kind: cudaMemcpyKind,
    ) => copy_bytes((from, x, y), (to, bytes), false, kind);
}

calls! {
    bind;

    /// The arrays' rows may differ in length, so the bytes go through the host.
    fn cudaMemcpyArrayToArray(
        to: CUarray, to_x: usize, to_y: usize, from: CUarray, x: usize, y: usize, bytes: usize,
        _: cudaMemcpyKind,
    ) {
        let mut between = Vec::<u8>::new();
        between.try_reserve_exact(bytes).map_err(|_| cudaErrorInvalidValue)?;
        let between = (between.as_mut_ptr() as u64, bytes);
        copy_bytes((from, x, y), between, false, cudaMemcpyDeviceToHost, None)?;
        copy_bytes((to, to_x, to_y), between, true, cudaMemcpyHostToDevice, None)
    }

    fn cudaMemcpy2DArrayToArray(
        to: CUarray, to_x: usize, to_y: usize, from: CUarray, x: usize, y: usize, width: usize,
        height: usize, kind: cudaMemcpyKind,
    ) {
        copy_rows([Array((to, to_x, to_y)), Array((from, x, y))], [width, height], kind, None)
    }
}
