//! Scratch.
use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, DeviceSlice, Graph, Stream};
type R<T = ()> = cuvee::Result<T>;

fn time(s: &Stream, name: &str, mut f: impl FnMut(&Stream) -> R) -> R {
    let began = std::time::Instant::now();
    let (mut g, ()) = Graph::capture(s.device(), |c| f(c))?;
    let compile = began.elapsed().as_secs_f32();
    let mut all = vec![];
    for _ in 0..if std::env::var("ONCE").is_ok() { 1 } else { 9 } {
        s.synchronize()?;
        let t = std::time::Instant::now();
        g.replay(s)?;
        s.synchronize()?;
        all.push(t.elapsed().as_secs_f64() * 1e6);
    }
    all.sort_by(f64::total_cmp);
    print!("{:8.1} us  (jit {compile:.2})  {name}", all[all.len() / 2]);
    Ok(())
}
fn sum(s: &Stream, x: &DeviceSlice<u32>) -> R {
    println!("  #{:x}", x.iter().enumerate().map(|(i, x)| x * (i.cast::<u32>() * 2 + 1)).sum(s)?);
    Ok(())
}
fn run(s: &Stream, arg: &str) -> R {
    let mut parts = arg.split(':').next().unwrap().split('/');
    let case = parts.next().unwrap();
    let dims: Vec<usize> = parts
        .next()
        .unwrap()
        .split('x')
        .map(|it| {
            it.strip_prefix("2^")
                .map_or_else(|| it.parse().unwrap(), |p| 1 << p.parse::<u32>().unwrap())
        })
        .collect();
    let (n, w) = (dims.iter().product::<usize>(), dims[dims.len() - 1]);
    let mut ints = random::integers(1, 0..u32::MAX, n).collect(s)?;
    let x = match parts.next() {
        Some("normal") => random::normal::<f32>(2, n).collect(s)?,
        Some("close") => ints
            .iter()
            .map(|i| (i & 255).eq(0).select(val(-1e9f32), (i >> 20).cast::<f32>() + 1e7))
            .collect(s)?,
        _ => ints.iter().map(|i| i.cast::<i32>().cast::<f32>()).collect(s)?,
    };
    let mut out = DeviceBuffer::<u32>::zeroed(s, n)?;
    let o = &mut out;
    let m = x.as_matrix(n / w, w)?;
    match case {
        "copy" => time(s, arg, |s| o.copy_from(s, &ints))?,
        "softmax" => time(s, arg, |s| {
            m.rows()
                .map(|row| {
                    let weights = row.map(|x| (x - row.max()).exp());
                    weights.map(|weight| weight * weights.sum().recip())
                })
                .write_to(s, o.cast_mut::<f32>()?)
                .map(drop)
        })?,
        "sum" => {
            time(s, arg, |s| m.rows().sum().write_to(s, o[..n / w].cast_mut::<f32>()?).map(drop))?
        }
        "columns" => {
            time(s, arg, |s| m.columns().sum().write_to(s, o[..w].cast_mut::<f32>()?).map(drop))?
        }
        "sort" => {
            let mut kept = None;
            time(s, arg, |s| {
                Ok(kept = Some(
                    m.rows().sorted().with_indices().map(|(k, i)| (k, i.cast::<u32>())).unzip(s)?,
                ))
            })?;
            out = kept.unwrap().1
        }
        "top" => time(s, arg, |s| {
            m.rows()
                .top_k(50)
                .map(|it| it.1.cast::<u32>())
                .write_to(s, &mut o[..n / w * 50])
                .map(drop)
        })?,
        "segsort" | "segsum" => {
            let offsets = range(0..(n / w + 1) as u32).map(|i| i * w as u32).collect(s)?;
            match case {
                "segsort" => time(s, arg, |s| {
                    ints.iter().segments(&offsets).sorted().write_to(s.deferred(), o).map(drop)
                })?,
                _ => time(s, arg, |s| {
                    ints.iter()
                        .segments(&offsets)
                        .sum()
                        .write_to(s.deferred(), &mut o[..n / w])
                        .map(drop)
                })?,
            }
        }
        "uniform" => time(s, arg, |s| {
            random::uniform::<f32>(1, n).write_to(s, o.cast_mut::<f32>()?).map(drop)
        })?,
        "normal" => time(s, arg, |s| {
            random::normal::<f32>(1, n).write_to(s, o.cast_mut::<f32>()?).map(drop)
        })?,
        "merge" => {
            ints[..n / 2].sort(s)?;
            ints[n / 2..].sort(s)?;
            time(s, arg, |s| ints[..n / 2].iter().merge(&ints[n / 2..]).write_to(s, o).map(drop))?
        }
        "set" => {
            ints[..n / 2].sort(s)?;
            let a = ints[..n / 2].iter().map(|k| k & !1).collect(s)?;
            let b = a.iter().map(|k| k | (k * 0x9e37_79b9) >> 31).collect(s)?;
            time(s, arg, |s| a.iter().intersection(&b).write_to(s.deferred(), o).map(drop))?
        }
        "sort_by" => {
            ints.update(s, |i| i & 0xffff)?;
            let records = ints.cast::<[u32; 4]>()?;
            time(s, arg, |s| {
                records
                    .iter()
                    .sorted()
                    .by(|a, b| a[0].lt(b[0]) | a[0].eq(b[0]) & a[1].lt(b[1]))
                    .write_to(s, o.cast_mut::<[u32; 4]>()?)
                    .map(drop)
            })?
        }
        "sorted" => time(s, arg, |s| ints.iter().sorted().write_to(s, o).map(drop))?,
        "keyed" => {
            let keys =
                ints.iter().map(|i| (i % 100).eq(0).cast::<u32>()).inclusive_sum().collect(s)?;
            time(s, arg, |s| {
                keys.iter().zip(&ints).inclusive_scan_by_key(|a, b| a + b).write_to(s, o).map(drop)
            })?
        }
        "stencil" => {
            let picture = &ints.cast::<u8>()?[..n];
            let steps = || (0..9u32).map(|i| (i / 3 * 4001 + i % 3).wrapping_sub(4002));
            time(s, arg, |s| {
                range(0..n as u32)
                    .with(picture)
                    .map(|(pixel, picture)| {
                        steps().fold(val(0u8), |sum, step| sum + picture.get_or(pixel + step, 0))
                    })
                    .write_to(s, &mut o.cast_mut::<u8>()?[..n])
                    .map(drop)
            })?
        }
        _ => panic!("{case}"),
    }
    sum(s, &out)
}
/// `mm TYPE SHAPE[:way]...`, where the way is `all`, or the knobs.
fn sweep<T: cuvee::kernel::tile::Factor + cuvee::kernel::Float>(s: &Stream, args: &[String]) -> R {
    let tiles = [
        [64usize, 16usize, 128usize],
        [64, 64, 64],
        [128, 64, 64],
        [128, 128, 64],
        [128, 192, 64],
        [128, 256, 64],
    ];
    let most = if std::env::var("SMALL").is_ok() { 1 << 20 } else { 140_000_000 };
    let a = random::normal::<f32>(1, most).map(|x| x.cast::<T>()).collect(s)?;
    let b = random::normal::<f32>(2, most).map(|x| x.cast::<T>()).collect(s)?;
    let mut c = DeviceBuffer::<T>::zeroed(s, most)?;
    for arg in args {
        let mut parts = arg.split(':');
        let [m, n, k] =
            parts.next().unwrap().split('x').map(|it| it.parse().unwrap()).collect::<Vec<usize>>()
                [..]
        else {
            panic!()
        };
        let mut ways = vec![String::new()];
        for part in parts {
            if part != "all" {
                ways.push(part.into());
                continue;
            }
            for (number, &[h, w, d]) in tiles.iter().enumerate() {
                let count = if number == 0 {
                    m.max(n).div_ceil(h) * m.min(n).div_ceil(w)
                } else {
                    m.div_ceil(h) * n.div_ceil(w)
                };
                if number < 3 && count > 1000
                    || number == 3 && count > 1500
                    || number > 3 && m * n < 100_000
                {
                    continue;
                }
                for pair in 0..1 + usize::from(h > 64 && m > h) {
                    let top = (132 / count).min(k.div_ceil(2 * d)).max(1);
                    let mut splits = vec![1, top.div_ceil(4), top.div_ceil(2), top];
                    splits.sort();
                    splits.dedup();
                    ways.extend(splits.iter().map(|it| format!("{number},{pair},{it}")));
                }
            }
        }
        print!("MM {} {m} {n} {k}", size_of::<T>());
        for way in ways {
            let knobs: Vec<_> = way
                .split('+')
                .filter(|it| !it.is_empty())
                .map(|it| it.split_once('/').unwrap_or(("MM", it)))
                .collect();
            // SAFETY: scratch.
            unsafe { knobs.iter().for_each(|(k, v)| std::env::set_var(format!("K_{k}"), v)) };
            let calls = if std::env::var("SMALL").is_ok() {
                1
            } else {
                (100_000_000_000 / (m * n * k * size_of::<T>() / 2)).clamp(3, 24)
            };
            let (mut g, ()) = Graph::capture(s.device(), |s| {
                (0..calls).try_for_each(|_| {
                    cuvee::matmul::matmul(
                        s,
                        a[..m * k].as_matrix(m, k)?,
                        b[..n * k].as_matrix(n, k)?.transposed(),
                        c[..m * n].as_matrix_mut(m, n)?,
                    )
                })
            })?;
            let mut best = f64::MAX;
            g.replay(s)?;
            for _ in 0..2 {
                g.replay(s)?;
                let (end, start) = (s.device().new_event()?, s.record_event()?);
                g.replay(s)?;
                end.record(s)?;
                best = best.min(end.elapsed_since(&start)?.as_secs_f64() * 1e6 / calls as f64);
            }
            print!(" {way}={best:.2}");
            // SAFETY: scratch.
            unsafe { knobs.iter().for_each(|(k, _)| std::env::remove_var(format!("K_{k}"))) };
        }
        println!();
    }
    Ok(())
}
fn main() -> R {
    let s = Device::new(0)?.new_stream()?;
    let args: Vec<_> = std::env::args().collect();
    match &*args[1] {
        "bf16" => return sweep::<half::bf16>(&s, &args[2..]),
        "f32" => return sweep::<f32>(&s, &args[2..]),
        "f64" => return sweep::<f64>(&s, &args[2..]),
        _ => {}
    }
    for (i, arg) in std::env::args().skip(1).enumerate() {
        let knobs: Vec<_> = arg.split(':').skip(1).map(|it| it.split_once('=').unwrap()).collect();
        let generation = if knobs.is_empty() { 0 } else { i + 1 };
        // SAFETY: scratch.
        unsafe {
            std::env::set_var("K_GEN", generation.to_string());
            knobs.iter().for_each(|(k, v)| std::env::set_var(format!("K_{k}"), v))
        };
        if let Err(error) = run(&s, &arg) {
            println!("{arg}: {error}")
        }
        // SAFETY: scratch.
        unsafe { knobs.iter().for_each(|(k, _)| std::env::remove_var(format!("K_{k}"))) };
    }
    Ok(())
}
