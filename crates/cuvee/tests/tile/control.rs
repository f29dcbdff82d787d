//! Pipelines under control flow that their producer must follow, and outputs on any grid.

use cuvee::kernel::prelude::*;
use cuvee::kernel::tile::{RegisterTile, Tiled, TiledMut};
use half::bf16;

use crate::fixtures::{output, stream, upload};
use crate::paths;

/// A matrix of 16 rows, in which each element is the number of its tile of 32 columns.
fn numbered(tiles: usize) -> Vec<u32> {
    (0..16 * 32 * tiles).map(|i| (i / 32 % tiles) as u32).collect()
}

#[kernel(threads = 128)]
fn wander(block: Block, x: Tiled<u32>, pages: Slice<u32>, stop: u32, out: SliceMut<u32>) {
    let (t, mut seen) = (block.rank(), 0_u32);
    'rounds: for round in 0..4_u32 {
        let page = |k: usize| x.tile::<16, 32>(0, pages[k] as usize);
        for (k, tile) in block.pipeline::<3>().stream(0..pages.len(), page) {
            if pages[k] == 2 + round {
                continue 'rounds;
            }
            if round == 2 && k == 1 {
                break;
            }
            for (_, inner) in block.pipeline::<2>().stream(0..k, |j| x.tile::<16, 32>(0, j + 1)) {
                seen = seen * 3 + inner.get(t % 16, 1);
            }
            if round * 10 + k as u32 == stop {
                out[t] = seen;
                return;
            }
            if t % 2 == 1 {
                continue;
            }
            seen = seen * 5 + tile.get(t % 16, t % 32);
        }
    }
    if t >= 100 {
        return;
    }
    out[t] = seen;
}

fn wander_on_host(pages: &[u32], stop: u32, t: usize) -> u32 {
    let mut seen = 0_u32;
    for round in 0..4 {
        let is_run = |&(k, &page): &(u32, &u32)| page != 2 + round && (round, k) != (2, 1);
        for (k, &page) in (0..).zip(pages).take_while(is_run) {
            seen = (1..=k).fold(seen, |seen, j| seen.wrapping_mul(3).wrapping_add(j));
            if round * 10 + k == stop {
                return seen;
            }
            seen = if t % 2 == 1 { seen } else { seen.wrapping_mul(5).wrapping_add(page) };
        }
    }
    if t < 100 { seen } else { 0 }
}

#[test]
fn a_pipeline_may_be_left_in_any_way_that_the_block_agrees_on() {
    let (stream, pages) = (stream(), [7, 1, 3, 6, 2, 0, 7]);
    let (x, table) = (upload(&stream, &numbered(8)), upload(&stream, &pages));
    // A launch that overlaps reads its page table in another way.
    let overlapping = paths(&stream)[0].overlap_previous();
    for (options, stop) in paths(&stream)
        .into_iter()
        .chain([overlapping])
        .flat_map(|it| [0, 11, 32, 99].map(|stop| (it, stop)))
    {
        let found =
            output(&stream, 128, |out| wander(options, x.as_matrix(16, 256)?, &table, stop, out));
        assert!(found.into_iter().eq((0..128).map(|t| wander_on_host(&pages, stop, t))), "{stop}");
    }
    assert!(
        wander::check().unwrap().ptx(cuvee::kernel::Target::Sm90a).contains("cp.async.bulk.tensor")
    );
}

#[kernel(threads = 128)]
fn search(block: Block, x: Tiled<u32>, wanted: u32, out: SliceMut<u32>) {
    for (k, tile) in block.pipeline::<4>().stream(0..8, |k| x.tile::<16, 32>(0, 7 - k)) {
        if block.any(tile.get(block.rank() % 16, 0) == wanted) {
            out[block.rank()] = k as u32;
            break;
        }
    }
}

#[test]
fn loads_that_depend_on_tiles_have_no_producer() {
    let stream = stream();
    let x = upload(&stream, &numbered(8));
    for options in paths(&stream) {
        assert_eq!(
            output(&stream, 128, |out| search(options, x.as_matrix(16, 256)?, 5, out)),
            [2; 128]
        );
    }
    assert!(
        !search::check()
            .unwrap()
            .ptx(cuvee::kernel::Target::Sm90a)
            .contains("cp.async.bulk.tensor")
    );
}

/// Goes through its output twice, and stores each tile twice in each. Only `x`'s tile for the column
/// is the same in a pair of blocks.
#[kernel(threads = 128)]
fn add_twice(block: Block, x: Tiled<u32>, out: TiledMut<u32, 64, 32>) {
    for _ in 0..2 {
        for tile in out.tiles(block) {
            let both = (x.tile::<16, 32>(0, tile.column()), x.tile::<16, 32>(0, tile.row()));
            let (by_column, by_row) = block.pipeline::<2>().load(both);
            let old = tile.load();
            tile.store(&old.map(|_| 99_u32));
            tile.store(&old.map_indexed(|old, r, c| {
                old + 1 + 10 * by_row.get(0, c) + 100 * by_column.get(r % 16, c)
            }));
        }
    }
}

#[test]
fn each_output_tile_has_one_block_on_any_grid() {
    let (stream, [m, n]) = (stream(), [150, 136]);
    let x = upload(&stream, &numbered(8));
    let expected: Vec<_> =
        (0..m * n).map(|i| 2 * (1 + i / n / 64 * 10 + i % n / 32 * 100) as u32).collect();
    let [hopper, ampere, _] = paths(&stream);
    let grids = [
        hopper,
        hopper.grid(1),
        hopper.grid((2, 3, 2)),
        hopper.grid(40),
        hopper.cluster(2),
        hopper.grid((2, 2)).cluster(2),
        hopper.cluster(4),
        ampere.grid((1, 4)),
        ampere.cluster(2),
    ];
    for options in grids {
        let found = output(&stream, m * n, |out| {
            add_twice(options, x.as_matrix(16, 256)?, out.as_matrix_mut(m, n)?)
        });
        assert!(found == expected, "{options:?}");
    }
}

/// The blocks of a pair load the same tiles, but not equally many.
#[kernel(threads = 128)]
fn uneven(block: Block, x: Tiled<u32>, out: TiledMut<u32, 64, 32>) {
    for tile in out.tiles(block) {
        let mut sum = tile.load();
        for (_, next) in block.pipeline::<2>().stream(0..tile.row() + 3, |k| x.tile::<16, 32>(0, k))
        {
            sum = sum.map(|sum| sum + next.get(0, 0));
        }
        tile.store(&sum);
    }
}

#[test]
fn blocks_that_may_part_ways_share_no_load() {
    let stream = stream();
    let x = upload(&stream, &numbered(8));
    let found = output(&stream, 128 * 32, |out| {
        uneven(stream.cluster(2), x.as_matrix(16, 256)?, out.as_matrix_mut(128, 32)?)
    });
    assert!(found == [[3; 64 * 32], [6; 64 * 32]].concat());
}

/// Its first loop leaves a product under way from one pass to the next, and its second one within a pass.
#[kernel(threads = 128)]
pub fn running_sums(block: Block, a: Tiled<bf16>, b: Tiled<bf16>, out: TiledMut<f32, 64, 16>) {
    for tile in out.tiles(block) {
        let mut sum = RegisterTile::<f32, 64, 16>::zero(block);
        let factors = |k| (a.tile::<64, 64>(0, k), b.tile::<64, 16>(k, 0));
        for (_, (a, b)) in block.pipeline::<3>().stream(0..tile.row(), factors) {
            sum.add_product(a, b);
        }
        for (_, (a, b)) in block.pipeline::<1>().stream(0..tile.row() % 3, factors) {
            sum.add_product(a, b);
            sum.add_product(a, b);
            let last = a.get(63, 63).cast::<f32>();
            sum = sum.map(|it| it + last);
        }
        tile.store(&sum);
    }
}

#[test]
fn a_stage_outlasts_the_products_that_are_left_under_way() {
    let (stream, tiles) = (stream(), 8);
    let steps =
        Vec::from_iter((0..64 * 64 * tiles).map(|i| bf16::from((1 + i / 64 % tiles) as u8)));
    let (a, b) = (upload(&stream, &steps), upload(&stream, &vec![bf16::ONE; 64 * tiles * 16]));
    let (a, b) = (a.as_matrix(64, 64 * tiles).unwrap(), b.as_matrix(64 * tiles, 16).unwrap());
    let up_to = |steps: usize| (steps * (steps + 1) / 2) as f32;
    let sums = (0..tiles).flat_map(|row| [64.0 * up_to(row) + 129.0 * up_to(row % 3); 64 * 16]);
    let expected = Vec::from_iter(sums);
    for options in paths(&stream) {
        let mut out = upload(&stream, &vec![0.0f32; expected.len()]);
        running_sums(options.grid(2), a, b, out.as_matrix_mut(64 * tiles, 16).unwrap()).unwrap();
        assert!(out.to_vec(&stream).unwrap() == expected);
    }
}

/// The first of four blocks is slow, and the last has nothing to load that would hold it back.
#[kernel(threads = 128)]
fn straggle(block: Block, x: Tiled<u32>, turns: &mut [u32], out: TiledMut<u32, 64, 32>) {
    for tile in out.tiles(block) {
        let mut sum = RegisterTile::<u32, 64, 32>::zero(block);
        let both = |k| (x.tile::<64, 32>(tile.column(), k), x.tile::<64, 32>(tile.row(), k));
        for (_, (a, b)) in block.pipeline::<2>().stream(0..8, both) {
            for _ in 0..100_000 * (1 - (tile.row() | tile.column())) {
                turns.atomic()[0].fetch_add(1);
            }
            sum = sum.zip(&a.to_registers(block), |a, b| a + b);
            sum = sum.zip(&b.to_registers(block), |a, b| a + b);
        }
        tile.store(&sum);
    }
}

#[test]
fn no_block_of_four_overwrites_a_stage_that_another_still_reads() {
    let stream = stream();
    let x = upload(&stream, &Vec::from_iter((0..64 * 256).map(|i| 1_u32 << (i % 256 / 32))));
    let mut turns = upload(&stream, &[0]);
    let found = output(&stream, 64 * 32, |out| {
        straggle(stream.cluster(4), x.as_matrix(64, 256)?, &mut turns, out.as_matrix_mut(64, 32)?)
    });
    assert!(found == [2 * 255; 64 * 32]);
}
