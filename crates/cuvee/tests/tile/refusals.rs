//! Safe code that would misuse tiles.

use std::cell::Cell;

use cuvee::kernel::prelude::*;
use cuvee::kernel::raw::build;
use cuvee::kernel::tile::{RegisterTile, SharedTile, Tiled, TiledMut};
use cuvee::kernel::{Definition, Steps};

use crate::fixtures::{assert_fails, stream, upload};

const APART: &str = "every thread of a block must get here together";

#[test]
fn only_the_whole_block_loads_multiplies_and_stores() {
    #[kernel(threads = 256)]
    fn partly<const WHICH: usize>(block: Block, x: Tiled<f32>, out: TiledMut<f32, 128, 16>) {
        let is_early = block.rank() < 128;
        for tile in out.tiles(block) {
            let mut sum = RegisterTile::<f32, 128, 16>::zero(block);
            for (_, (a, b)) in block
                .pipeline::<2>()
                .stream(0..4, |k| (x.tile::<128, 16>(0, k), x.tile::<16, 16>(k, 0)))
            {
                if WHICH != 0 || is_early {
                    sum.add_product(a, b);
                }
                if WHICH == 1 && is_early {
                    break;
                }
            }
            if WHICH != 2 || is_early {
                tile.store(&sum);
            }
            if WHICH == 3 && is_early {
                return;
            }
        }
    }
    for result in
        [partly::check::<0>(), partly::check::<1>(), partly::check::<2>(), partly::check::<3>()]
    {
        assert_fails(result, &[APART, "refusals.rs"]);
    }
    partly::check::<4>().unwrap();

    // A launch checks only its own target, which here has no barrier that would give it away.
    let (stream, values) = (stream(), [0.0f32; 128 * 16]);
    let (x, mut out) = (upload(&stream, &values), upload(&stream, &values));
    assert_fails(
        partly::<1>(&stream, x.as_matrix(128, 16).unwrap(), out.as_matrix_mut(128, 16).unwrap()),
        &[APART],
    );
}

#[test]
fn threads_must_name_the_same_tile() {
    #[kernel(threads = 128)]
    fn scattered(block: Block, x: Tiled<f32>) {
        block.pipeline::<1>().load(x.tile::<16, 32>(block.warp().index(), 0));
    }
    assert_fails(scattered::check(), &["must name the same tile"]);
    let stream = stream();
    assert_fails(
        scattered(&stream, upload(&stream, &[0.0f32; 64]).as_matrix(8, 8).unwrap()),
        &["the same tile"],
    );
}

/// A kernel of 128 threads that takes two inputs.
fn refusal(body: fn(Block, [Tiled<f32>; 2])) -> cuvee::Result<cuvee::kernel::Report> {
    let kernel = Definition::new("misuse", 128, move |signature| {
        let block = signature.parameter::<Block>("block");
        body(block, ["x", "y"].map(|name| signature.parameter::<Tiled<f32>>(name)));
    });
    kernel.check()
}

#[test]
fn a_stage_does_not_outlast_its_pass() {
    let result = refusal(|block, [x, _]| {
        let kept = Cell::new(None::<SharedTile<f32, 16, 32>>);
        let stages = block.pipeline::<2>().stream(Steps::new(0, 4), |k| x.tile::<16, 32>(0, k));
        stages.for_each(|(_, tile)| kept.set(Some(tile)));
        kept.get().unwrap().get(0, 0);
    });
    assert_fails(result, &["outside the closure, branch or loop that it belongs to"]);
}

#[test]
fn a_pipeline_keeps_to_its_matrices_and_its_regions() {
    let result = refusal(|block, both| {
        let calls = Cell::new(0);
        let next = |k| both[calls.replace(1)].tile::<16, 32>(0, k);
        block.pipeline::<2>().stream(Steps::new(0, 4), next).for_each(|_| {});
    });
    assert_fails(result, &["different matrices"]);
    let result = refusal(|block, [x, _]| {
        let stages = block.pipeline::<2>().stream(Steps::new(0, 4), |k| x.tile::<16, 32>(0, k));
        stages.for_each(|_| _ = build::begin_block());
        build::end();
    });
    assert_fails(result, &["not ended there"]);
    assert_fails(
        refusal(|_, _| _ = build::collective(0, cuvee::kernel::raw::Type::U32, &[])),
        &["raw"],
    );
}

#[test]
fn what_threads_do_with_a_tiles_elements_is_checked_for_races() {
    #[kernel(threads = 128)]
    fn racing(block: Block, x: Tiled<f32>) {
        let sums = block.shared::<[f32; 64]>();
        let tile = block.pipeline::<1>().load(x.tile::<64, 16>(0, 0));
        tile.to_registers(block).for_each(|value, row, _| sums[row] += value);
    }
    assert_fails(racing::check(), &["two threads race"]);
}

#[test]
fn a_block_must_suit_its_tiles() {
    #[kernel(threads = 96)]
    fn ragged(block: Block, x: Tiled<f32>) {
        block.pipeline::<1>().load(x.tile::<16, 32>(0, 0));
    }
    assert_fails(ragged::check(), &["[96, 1, 1] threads", "128"]);
    #[kernel(threads = 256)]
    fn short(block: Block, out: TiledMut<f32, 64, 16>) {
        for tile in out.tiles(block) {
            tile.store(&RegisterTile::zero(block));
        }
    }
    assert_fails(short::check(), &["256 threads cannot share a tile of 64 rows"]);
}

#[test]
fn a_stage_that_no_gpu_holds_is_refused_with_its_size() {
    #[kernel(threads = 128)]
    fn huge(block: Block, x: Tiled<f32>) {
        block.pipeline::<3>().load(x.tile::<256, 256>(0, 0));
    }
    let stream = stream();
    assert_fails(
        huge(&stream, upload(&stream, &[0.0f32; 64]).as_matrix(8, 8).unwrap()),
        &["shared", "263"],
    );
}
