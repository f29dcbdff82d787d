//! Clusters points by k-means. Each round is two launches, and the host waits only at the end.
//!
//! `cargo run --release --example kmeans [POINTS]`

use cuvee::algorithm::{DeviceScalar, prelude::*};
use cuvee::{Device, DeviceBuffer, DeviceSlice, Stream};

pub(crate) const CLUSTERS: usize = 8;
pub(crate) const ROUNDS: usize = 10;

pub(crate) type Point = [f32; 2];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args().nth(1).map_or(Ok(50_000), |count| count.parse())?;
    let points = blobs(count.max(CLUSTERS));
    let stream = Device::new(0)?.new_stream()?;
    check(&points, &kmeans(&stream, &points)?);
    Ok(())
}

/// The centres of the clusters. The first points are the first guess.
pub(crate) fn kmeans(stream: &Stream, points: &[Point]) -> cuvee::Result<Vec<Point>> {
    let mut centres = DeviceBuffer::from_slice(stream, &points[..CLUSTERS])?;
    let points = DeviceBuffer::from_slice(stream, points)?;
    for _ in 0..ROUNDS {
        improve(stream, &points, &mut centres)?;
    }
    centres.to_vec(stream)
}

/// Moves each centre to the mean of the points that are nearest to it.
fn improve(
    stream: &Stream,
    points: &DeviceSlice<Point>,
    centres: &mut DeviceSlice<Point>,
) -> cuvee::Result<()> {
    let totals = totals(stream, points, centres)?;
    centres.update_with(stream, range(0..CLUSTERS), |centre, cluster| {
        let totals = totals.val();
        let (x, y, count) =
            (1..CLUSTERS).fold(totals[0], |own, i| cluster.eq(i).select(totals[i], own));
        count.gt(0).select([x, y].map(|sum| sum / count.cast::<f32>()), centre)
    })
}

/// For each centre, the sum and the number of the points that are nearest to it.
pub(crate) fn totals(
    stream: &Stream,
    points: &DeviceSlice<Point>,
    centres: &DeviceSlice<Point>,
) -> cuvee::Result<DeviceScalar<[(f32, f32, u32); CLUSTERS]>> {
    points
        .iter()
        .map(|[x, y]| {
            // This loop runs on the host, and so is unrolled in the kernel.
            let (mut nearest, mut least) = (val(0u32), val(f32::INFINITY));
            for cluster in 0..CLUSTERS as u32 {
                let [centre_x, centre_y] = centres.lookup().get_or(cluster, val([0.0f32; 2]));
                let distance = (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
                (nearest, least) =
                    distance.lt(least).select((val(cluster), distance), (nearest, least));
            }
            let (share, nothing) = ((x, y, val(1u32)), val((0.0f32, 0.0f32, 0u32)));
            std::array::from_fn::<_, CLUSTERS, _>(|i| nearest.eq(i as u32).select(share, nothing))
        })
        .sum(stream.deferred())
}

pub(crate) fn check(points: &[Point], centres: &[Point]) {
    centres.iter().for_each(|[x, y]| println!("centre at ({x:7.3}, {y:7.3})"));
    let expected = kmeans_on_host(points);
    assert!(are_close(centres, &expected), "the host finds {expected:?}");
    println!("The host finds the same {CLUSTERS} centres in {} points.", points.len());
}

pub(crate) fn are_close(centres: &[Point], others: &[Point]) -> bool {
    centres.len() == others.len()
        && centres.iter().zip(others).all(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]) < 0.01)
}

pub(crate) fn kmeans_on_host(points: &[Point]) -> Vec<Point> {
    (0..ROUNDS).fold(points[..CLUSTERS].to_vec(), |old, _| improve_on_host(points, &old))
}

fn improve_on_host(points: &[Point], centres: &[Point]) -> Vec<Point> {
    let mut totals = [[0.0f64; 3]; CLUSTERS];
    for &[x, y] in points {
        let distances = centres.iter().map(|at| (x - at[0]).powi(2) + (y - at[1]).powi(2));
        let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let [sum_x, sum_y, count] = &mut totals[nearest.expect("there are clusters").0];
        (*sum_x, *sum_y, *count) = (*sum_x + f64::from(x), *sum_y + f64::from(y), *count + 1.0);
    }
    let mean = |([x, y, count], &old): ([f64; 3], &Point)| match count > 0.0 {
        true => [(x / count) as f32, (y / count) as f32],
        false => old,
    };
    totals.into_iter().zip(centres).map(mean).collect()
}

/// Points scattered around places on a circle.
pub(crate) fn blobs(count: usize) -> Vec<Point> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut noise = || (0..4).map(|_| 2.0 * rng.f32() - 1.0).sum::<f32>();
    let angle = |i: usize| (i % CLUSTERS) as f32 / CLUSTERS as f32 * std::f32::consts::TAU;
    (0..count).map(|i| [10.0 * angle(i).cos() + noise(), 10.0 * angle(i).sin() + noise()]).collect()
}
