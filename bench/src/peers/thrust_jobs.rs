//! Calls the whole jobs of `peers/jobs.cu`. They write into host memory that the caller reuses.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::cccl::Status;
use crate::examples::edges::Rgb;
use crate::examples::group_by::{Report, Sales};
use crate::examples::kmeans::{CLUSTERS, Point, ROUNDS};

/// As many as `CLUSTERS` in `peers/jobs.cu`, and aligned as `float2` is.
#[derive(Default)]
#[repr(C, align(8))]
pub struct Centres(pub [Point; 8]);

unsafe extern "C" {
    fn thrust_kmeans(points: *const Point, len: i32, rounds: i32, found: *mut Centres) -> Status;
    fn thrust_group_by(
        products: *const u32,
        days: *const u16,
        cents: *const u32,
        len: i32,
        first_day: u16,
        end_day: u16,
        sold: *mut u32,
        takings: *mut [u64; 2],
        groups: *mut i32,
    ) -> Status;
    fn thrust_edges(picture: *const Rgb, side: i32, found: *mut u8) -> Status;
}

pub fn kmeans(points: &[Point], found: &mut Centres) -> Result<()> {
    ensure!(points.len() >= CLUSTERS && found.0.len() == CLUSTERS);
    // SAFETY: it reads the points, of which there are enough, and writes the centres.
    unsafe { thrust_kmeans(points.as_ptr(), points.len().try_into()?, ROUNDS as i32, found) }
        .result()
}

pub fn group_by(sales: &Sales, season: Range<u16>, (sold, takings): &mut Report) -> Result<()> {
    let Sales { products, days, cents } = sales;
    let (len, mut groups) = (products.len(), 0);
    ensure!(days.len() == len && cents.len() == len);
    sold.clear();
    sold.reserve(len);
    takings.clear();
    takings.reserve(len);
    // SAFETY: each column has `len` rows, each output has room for as many, and it writes `groups`.
    unsafe {
        thrust_group_by(
            products.as_ptr(),
            days.as_ptr(),
            cents.as_ptr(),
            len.try_into()?,
            season.start,
            season.end,
            sold.as_mut_ptr(),
            takings.as_mut_ptr(),
            &mut groups,
        )
        .result()?;
        sold.set_len(groups as usize);
        takings.set_len(groups as usize);
    }
    Ok(())
}

pub fn edges(picture: &[Rgb], side: i32, found: &mut [u8]) -> Result<()> {
    ensure!(
        side.checked_mul(side) == picture.len().try_into().ok() && found.len() == picture.len()
    );
    // SAFETY: both have `side` by `side` pixels.
    unsafe { thrust_edges(picture.as_ptr(), side, found.as_mut_ptr()) }.result()
}
