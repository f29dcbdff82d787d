//! What the assembler makes of tiles. It gives up on `wgmma` or `setmaxnreg` with only a remark.

use std::process::Command;

use cuvee::kernel::prelude::*;
use cuvee::kernel::tile::{E4m3, RegisterTile, Tf32, Tiled, TiledMut};
use cuvee::kernel::{Report, Target};
use half::bf16;

use crate::attention_example::attention;
use crate::control::running_sums;
use crate::encodings::from_registers;

#[kernel(threads = 256)]
fn product(block: Block, a: Tiled<bf16>, b: Tiled<bf16>, c: TiledMut<bf16, 128, 256>) {
    for tile in c.tiles(block) {
        let mut sum = RegisterTile::<f32, 128, 256>::zero(block);
        let factors = |k| (a.tile::<128, 64>(tile.row(), k), b.tile::<64, 256>(k, tile.column()));
        for (_, (a, b)) in block.pipeline::<4>().stream(0..a.columns().div_ceil(64), factors) {
            sum.add_product(a, b);
        }
        tile.store(&sum.cast());
    }
}

/// The machine code, which must have come with no remark and no spill.
fn assemble(name: &str, report: &Report, target: Target) -> String {
    let toolkit = std::env::var("CUDA_TOOLKIT_PATH").expect("CUDA_TOOLKIT_PATH is set");
    let path = format!("{}/{name}.{}", env!("CARGO_TARGET_TMPDIR"), target.name());
    let (ptx, cubin) = (format!("{path}.ptx"), format!("{path}.cubin"));
    std::fs::write(&ptx, report.ptx(target)).unwrap();
    let run = |tool: &str, arguments: &[&str]| {
        let output =
            Command::new(format!("{toolkit}/bin/{tool}")).args(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{ptx}: {text}");
        text
    };
    let log = run("ptxas", &["-v", "-arch", target.name(), &ptx, "-o", &cubin]);
    let is_clean =
        !log.contains("(C75") && log.contains(" 0 bytes spill stores, 0 bytes spill loads");
    assert!(is_clean, "{ptx}: {log}");
    // The producer's registers exist only if the block starts with all that it may have.
    let lends = report.ptx(target).contains("setmaxnreg");
    assert!(!lends || log.contains("Used 168 registers"), "{ptx}: {log}");
    run("nvdisasm", &["--print-code", &cubin])
}

#[test]
#[ignore = "needs ptxas and nvdisasm, under CUDA_TOOLKIT_PATH"]
fn ptxas_takes_every_encoding_on_every_target() {
    let encodings = [
        ("i8", from_registers::check::<i8>(), ["IMMA", "IMMA", "IGMMA"]),
        ("tf32", from_registers::check::<Tf32>(), ["FFMA", "HMMA", "HGMMA"]),
        ("e4m3", from_registers::check::<E4m3>(), ["HMMA", "HMMA", "QGMMA"]),
    ];
    for (name, report, instructions) in encodings {
        let (report, targets) = (report.unwrap(), [Target::Sm75, Target::Sm80, Target::Sm90a]);
        for (target, instruction) in targets.into_iter().zip(instructions) {
            assert!(assemble(name, &report, target).contains(instruction), "{name}, {target:?}");
        }
    }
}

#[test]
#[ignore = "needs ptxas and nvdisasm, under CUDA_TOOLKIT_PATH"]
fn ptxas_keeps_tiles_on_the_tensor_cores_and_in_registers() {
    for (name, report) in
        [("product", product::check()), ("attention", attention::check::<bf16, 128, 128>())]
    {
        let report = report.unwrap();
        let hopper = assemble(name, &report, Target::Sm90a);
        assert!(["HGMMA", "UTMALDG", "UTMASTG", "USETMAXREG"].iter().all(|it| hopper.contains(it)));
        let ampere = assemble(name, &report, Target::Sm80);
        assert!(["HMMA", "LDGSTS", "LDSM"].iter().all(|it| ampere.contains(it)));
    }
}

#[test]
#[ignore = "needs ptxas and nvdisasm, under CUDA_TOOLKIT_PATH"]
fn ptxas_leaves_products_under_way() {
    let report = running_sums::check().unwrap();
    assert!(report.ptx(Target::Sm90a).contains("wgmma.wait_group.sync.aligned 1;"));
    // Two waits are in the first loop and after it, and the second loop's products share one.
    let code = assemble("running_sums", &report, Target::Sm90a);
    assert_eq!(code.matches("WARPGROUP.DEPBAR").count(), 3);
}
