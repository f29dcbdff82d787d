//! The rows and columns of an `f32` matrix, timed until they are done. Results go to memory that was
//! allocated beforehand, except those of `sort` and `top_k`. `copy` is a copy of the matrix.

use bytemuck::{cast_slice, pod_collect_to_vec};
use cuvee::algorithm::prelude::*;
use cuvee::kernel::Strided;
use cuvee::{DeviceBuffer, DeviceSlice, Stream};
use rayon::prelude::*;
use serde_json::json;

use super::Family;
use crate::data::{fraction, random};
use crate::peers::cccl::{Job, algorithms};
use crate::peers::driver::Memory;
use crate::peers::{Gpu, pytorch};
use crate::race::{Race, Timings};
use crate::size::shape;

algorithms!(cub_sort_rows, cub_radix_sort_rows);

const SQUARE: &str = "16384x4096";
const NARROW: &str = "262144x100";
const WIDE: &str = "1024x50257";

pub const FAMILIES: &[Family] = &[
    ("rows/softmax", softmax, &[SQUARE, WIDE]),
    ("rows/layer_norm", layer_norm, &[NARROW]),
    ("rows/sum", sum, &[NARROW]),
    ("rows/sum_columns", sum_columns, &[NARROW]),
    ("rows/scan", scan, &[NARROW]),
    ("rows/sort", sort, &[SQUARE, NARROW]),
    ("rows/top_k", top_k, &[WIDE]),
    ("transpose", transpose, &[SQUARE]),
];

/// PyTorch's script has the same.
const TOP: usize = 50;

type Matrix<'a> = Strided<&'a DeviceSlice<f32>, 2>;

/// Races `run` against PyTorch's operator of this name. `exact` works the result out from the elements
/// and the width.
fn contest(
    gpu: &Gpu,
    (name, size): (&str, usize),
    exact: impl FnOnce(&[f32], usize) -> Vec<f32>,
    run: impl Fn(&Stream, Matrix<'_>, &mut DeviceBuffer<f32>) -> cuvee::Result<usize>,
) -> Timings {
    let ([rows, width], stream) = (shape(size)?, &*gpu.cuvee);
    let elements =
        random(rows * width, |word| 4.0 * fraction(word) + fraction(word >> 16) / 1024.0);
    let (expected, input) = (exact(&elements, width), DeviceBuffer::from_slice(stream, &elements)?);
    let least = if name == "layer_norm" { 0.1 } else { 0.0 };
    let is_end_of_result = |found: &[f32]| {
        let pairs = found.par_iter().rev().zip(expected.par_iter().rev());
        !found.is_empty()
            && pairs.all(|(found, exact)| (found - exact).abs() <= 1e-4 * exact.abs().max(least))
    };
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::zeroed(stream, expected.len())?),
        |output| Ok((run(stream, input.as_matrix(rows, width)?, output)?, stream.synchronize()?)),
        |output, (len, ())| Ok(len == expected.len() && is_end_of_result(&output.to_vec(stream)?)),
    )?;
    race.enter(
        "copy",
        || Ok(DeviceBuffer::<f32>::zeroed(stream, input.len())?),
        |copy| Ok(copy.copy_from(stream, &input).and_then(|()| stream.synchronize())?),
        |copy, ()| Ok(copy.to_vec(stream)? == elements),
    )?;
    let job = pytorch::Job {
        name: "operator",
        styles: &["pytorch"],
        settings: json!({ "name": name, "shape": [rows, width] }),
        inputs: &[("float32", cast_slice(&elements))],
        is_right: &|found| matches!(found, [end] if is_end_of_result(&pod_collect_to_vec(end))),
    };
    gpu.pytorch.run_after(gpu, race, &job)
}

/// Works on each row in `f64`.
fn each_row(work: impl Fn(Vec<f64>) -> Vec<f64> + Sync) -> impl FnOnce(&[f32], usize) -> Vec<f32> {
    move |elements, width| {
        let rows =
            elements.par_chunks(width).map(|row| row.iter().map(|&x| f64::from(x)).collect());
        rows.flat_map_iter(&work).map(|x| x as f32).collect()
    }
}

fn softmax(gpu: &Gpu, size: usize) -> Timings {
    let exact = each_row(|row| {
        let total: f64 = row.iter().map(|x| x.exp()).sum();
        row.iter().map(|x| x.exp() / total).collect()
    });
    contest(gpu, ("softmax", size), exact, |stream, matrix, output| {
        let shares = matrix.rows().map(|row| {
            let weights = row.map(|x| (x - row.max()).exp());
            weights.map(|weight| weight * weights.sum().recip())
        });
        shares.write_to(stream, output)
    })
}

fn layer_norm(gpu: &Gpu, size: usize) -> Timings {
    let exact = each_row(|row| {
        let mean = row.iter().sum::<f64>() / row.len() as f64;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / row.len() as f64;
        row.iter().map(|x| (x - mean) / (variance + 1e-5).sqrt()).collect()
    });
    contest(gpu, ("layer_norm", size), exact, |stream, matrix, output| {
        let normal = matrix.rows().map(|row| {
            let len = row.len().cast::<f32>();
            let centred = row.map(|x| x - row.sum() / len);
            centred.map(|x| x * (centred.map(|x| x * x).sum() / len + 1e-5).sqrt().recip())
        });
        normal.write_to(stream, output)
    })
}

fn sum(gpu: &Gpu, size: usize) -> Timings {
    let exact = each_row(|row| vec![row.iter().sum()]);
    contest(gpu, ("sum", size), exact, |stream, matrix, output| {
        matrix.rows().sum().write_to(stream, output)
    })
}

fn sum_columns(gpu: &Gpu, size: usize) -> Timings {
    let exact = |elements: &[f32], width| {
        let sum = |column: usize| {
            elements[column..].iter().step_by(width).map(|&x| f64::from(x)).sum::<f64>()
        };
        (0..width).into_par_iter().map(|column| sum(column) as f32).collect()
    };
    contest(gpu, ("sum_columns", size), exact, |stream, matrix, output| {
        matrix.columns().sum().write_to(stream, output)
    })
}

fn scan(gpu: &Gpu, size: usize) -> Timings {
    let exact = each_row(|mut row| {
        (1..row.len()).for_each(|i| row[i] += row[i - 1]);
        row
    });
    contest(gpu, ("scan", size), exact, |stream, matrix, output| {
        matrix.rows().map(|row| row.inclusive_sum()).write_to(stream, output)
    })
}

fn transpose(gpu: &Gpu, size: usize) -> Timings {
    let exact = |elements: &[f32], width| {
        let rows = elements.len() / width;
        (0..elements.len()).into_par_iter().map(|i| elements[i % rows * width + i / rows]).collect()
    };
    contest(gpu, ("transpose", size), exact, |stream, matrix, output| {
        let [rows, width] = matrix.shape();
        matrix.transpose_to(stream, output.as_matrix_mut(width, rows)?).map(|()| rows * width)
    })
}

/// Both contenders also find the indices.
fn top_k(gpu: &Gpu, size: usize) -> Timings {
    let exact = each_row(|mut row| {
        row.sort_unstable_by(|a, b| b.total_cmp(a));
        row.into_iter().take(TOP).collect()
    });
    contest(gpu, ("top_k", size), exact, |stream, matrix, output| {
        drop(output.take());
        (*output, _) = matrix.rows().top_k(TOP).unzip(stream)?;
        Ok(output.len())
    })
}

/// Keys with their `u32` indices. CUB is given those, and `cub` is the quicker of its two segmented sorts.
fn sort(gpu: &Gpu, size: usize) -> Timings {
    let ([rows, width], stream) = (shape(size)?, &*gpu.cuvee);
    let keys = random(rows * width, |word| word as i32 as f32);
    let is_right = |sorted: Vec<f32>, indices: Vec<u32>| {
        let rows = keys
            .par_chunks(width)
            .zip_eq(sorted.par_chunks(width))
            .zip_eq(indices.par_chunks(width));
        rows.all(|((keys, sorted), indices)| {
            let pairs = || sorted.iter().zip(indices);
            pairs().is_sorted_by(|a, b| a < b)
                && pairs().all(|(key, &i)| keys.get(i as usize) == Some(key))
        })
    };
    let indices = Vec::from_iter((0..rows).flat_map(|_| 0..width as u32));
    let offsets = Vec::from_iter((0..=rows).map(|row| (row * width) as u32));
    let inputs =
        [&Memory::holding(&keys)?, &Memory::holding(&indices)?, &Memory::holding(&offsets)?];
    let mut race = Race::of_single_calls(gpu);
    race.enter(
        "cuvee",
        || Ok(DeviceBuffer::from_slice(stream, &keys)?),
        |keys| {
            let sorted = keys.iter().rows(width).sorted().with_indices();
            Ok((
                sorted.map(|(key, i)| (key, i.cast::<u32>())).unzip(stream)?,
                stream.synchronize()?,
            ))
        },
        |_, ((sorted, indices), ())| Ok(is_right(sorted.to_vec(stream)?, indices.to_vec(stream)?)),
    )?;
    for peer in [cub_sort_rows as _, cub_radix_sort_rows as _] {
        let setup =
            || Job::with_second_len(gpu, ("cub", peer), (keys.len(), rows), &inputs, &[4, 4]);
        race.enter("cub", setup, Job::run, |job, _| {
            Ok(is_right(job.outputs[0].read(keys.len())?, job.outputs[1].read(keys.len())?))
        })?;
    }
    let mut timings = race.run()?;
    timings.sort_by(|a, b| b.contender.cmp(a.contender).then(a.median_us.total_cmp(&b.median_us)));
    timings.dedup_by_key(|timing| timing.contender);
    Ok(timings)
}
