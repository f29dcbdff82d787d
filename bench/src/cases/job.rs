//! The algorithm examples, from data in ordinary host memory to results on the host.

use anyhow::{Context, ensure};
use bytemuck::{cast_slice, pod_collect_to_vec};
use serde_json::json;

use super::Family;
use crate::data::{random, resident};
use crate::examples::group_by::{Report, SEASON};
use crate::examples::kmeans::{CLUSTERS, ROUNDS, are_close};
use crate::examples::{edges, group_by, kmeans};
use crate::peers::Gpu;
use crate::peers::pytorch::Job;
use crate::peers::thrust_jobs::{self, Centres};
use crate::race::{Race, Timings};

pub const FAMILIES: &[Family] = &[
    ("job/kmeans", kmeans, &["100003", "10000000"]),
    ("job/group_by", group_by, &["200003", "20000000"]),
    ("job/edges", edges, &["509", "4096"]),
];

const STYLES: &[&str] = &["pytorch", "pytorch-pinned", "pytorch-compiled"];

fn kmeans(gpu: &Gpu, count: usize) -> Timings {
    ensure!(count >= CLUSTERS, "at least {CLUSTERS} points");
    let points = kmeans::blobs(count);
    let expected = kmeans::kmeans_on_host(&points);

    let mut race = Race::of_single_calls(gpu);
    let run = |_: &mut ()| Ok(kmeans::kmeans(&gpu.cuvee, &points)?);
    race.enter("cuvee", || Ok(()), run, |_, found| Ok(are_close(&found, &expected)))?;
    let run = |found: &mut Centres| thrust_jobs::kmeans(&points, found);
    race.enter(
        "thrust",
        || Ok(Centres::default()),
        run,
        |found, ()| Ok(are_close(&found.0, &expected)),
    )?;
    let job = Job {
        name: "kmeans",
        styles: STYLES,
        settings: json!({ "clusters": CLUSTERS, "rounds": ROUNDS }),
        inputs: &[("float32", cast_slice(&points))],
        is_right: &|found| matches!(found, [centres] if are_close(&pod_collect_to_vec(centres), &expected)),
    };
    gpu.pytorch.run_after(gpu, race, &job)
}

fn group_by(gpu: &Gpu, rows: usize) -> Timings {
    let sales = group_by::sales(rows);
    let expected = group_by::report_on_host(&sales, SEASON);

    let mut race = Race::of_single_calls(gpu);
    let run = |_: &mut ()| Ok(group_by::report(&gpu.cuvee, &sales, SEASON)?);
    race.enter("cuvee", || Ok(()), run, |_, found| Ok(found == expected))?;
    let run = |found: &mut Report| thrust_jobs::group_by(&sales, SEASON, found);
    race.enter("thrust", || Ok(Report::default()), run, |found, ()| Ok(*found == expected))?;
    let job = Job {
        name: "group_by",
        styles: STYLES,
        settings: json!({ "first_day": SEASON.start, "end_day": SEASON.end }),
        // PyTorch computes little on unsigned types, and every value fits the signed one.
        inputs: &[
            ("int32", cast_slice(&sales.products)),
            ("int16", cast_slice(&sales.days)),
            ("int32", cast_slice(&sales.cents)),
        ],
        is_right: &|found| found == [cast_slice::<_, u8>(&expected.0), cast_slice(&expected.1)],
    };
    gpu.pytorch.run_after(gpu, race, &job)
}

/// A square picture of noise, `side` pixels across.
fn edges(gpu: &Gpu, side: usize) -> Timings {
    let side = i32::from(i16::try_from(side).ok().context("at most 32767 pixels a side")?);
    let picture = random((side * side) as usize, |word| [0, 8, 16].map(|bit| (word >> bit) as u8));
    let expected = edges::edges_on_host(&picture, side);

    let mut race = Race::of_single_calls(gpu);
    let run = |_: &mut ()| Ok(edges::edges(&gpu.cuvee, &picture, side)?);
    race.enter("cuvee", || Ok(()), run, |_, found| Ok(*found == expected))?;
    let run = |found: &mut Vec<u8>| thrust_jobs::edges(&picture, side, found);
    race.enter(
        "thrust",
        || Ok(resident(picture.len(), 0)),
        run,
        |found, ()| Ok(*found == expected),
    )?;
    let job = Job {
        name: "edges",
        styles: STYLES,
        settings: json!({ "side": side }),
        inputs: &[("uint8", cast_slice(&picture))],
        is_right: &|found| found == [&*expected],
    };
    gpu.pytorch.run_after(gpu, race, &job)
}
