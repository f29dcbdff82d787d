//! Bulk copies and reductions. Each kernel makes its own tensor map, as Triton's do.

use cuvee_exec::TensorMap;

use super::values::{bits, blocks};
use super::{Kernel, copy};
use crate::job::Job;

/// The bytes of the tensor, and of the shared memory that is shown. The map and the barrier follow that.
const BYTES: usize = 8192;
const MAP: usize = BYTES;
const BARRIER: usize = BYTES + 128;

#[derive(Clone, Copy)]
struct Tile {
    /// `load`, `store`, `multicast` or a reduction.
    verb: &'static str,
    ty: &'static str,
    /// For each axis: the tensor's size, its stride in bytes, the tile's size, its step, and its start.
    axes: &'static [[i64; 5]],
    swizzle: u32,
    pads_with_nan: bool,
    /// Where the tile is in shared memory.
    place: usize,
}

pub fn jobs() -> Vec<Job> {
    let axes = &[[37, 0, 16, 1, 24], [10, 160, 8, 1, 5]];
    let load = Tile { verb: "load", ty: "f32", axes, swizzle: 0, pads_with_nan: false, place: 0 };
    let store = Tile { verb: "store", axes: &[[36, 0, 16, 1, 24], [10, 160, 8, 1, 5]], ..load };
    let five = &[
        [8, 0, 4, 1, 4],
        [3, 32, 2, 1, 1],
        [4, 96, 3, 2, 0],
        [2, 384, 2, 1, 1],
        [5, 768, 3, 1, 2],
    ];
    let mut tiles = vec![
        load,
        store,
        Tile { axes, ..store },
        Tile { axes: &[[100, 0, 64, 1, 48]], ty: "u8", ..load },
        Tile { axes: &[[37, 0, 16, 1, -4], [10, 160, 8, 1, -3]], ..load },
        Tile { axes: &[[40, 0, 8, 2, 8], [30, 160, 11, 3, 2]], ..load },
        Tile { axes: &[[40, 0, 8, 1, 8], [30, 160, 11, 3, 2]], ..store },
        Tile { axes: five, ..load },
        Tile { axes: five, ..store },
        Tile { verb: "multicast", ..load },
        Tile { ty: "tf32", ..load },
        Tile { ty: "tf32.ftz", ..load },
        Tile { ty: "f32.ftz", ..load },
        Tile { ty: "tf32", ..store },
        Tile { swizzle: 2, place: 384, ..load },
        Tile { swizzle: 3, ..load },
        Tile { swizzle: 3, ..store },
        Tile { swizzle: 1, axes: &[[37, 0, 8, 1, 8], [20, 160, 16, 1, 1]], ..load },
        Tile { swizzle: 3, place: 128, axes: &[[40, 0, 32, 1, 8], [20, 160, 16, 1, 1]], ..load },
        Tile { swizzle: 2, ..store },
    ];
    let ragged = &[[19, 0, 16, 1, 8], [10, 160, 8, 1, 5]];
    tiles.extend(["f16", "bf16", "f32", "tf32", "f64"].map(|ty| Tile {
        ty,
        axes: ragged,
        pads_with_nan: true,
        ..load
    }));
    let reductions = [
        ("add", "f32"),
        ("add", "f32.ftz"),
        ("add", "f16"),
        ("max", "bf16"),
        ("min", "s32"),
        ("xor", "u32"),
        ("add", "u64"),
    ];
    let whole = &[[16, 0, 16, 1, 0], [10, 160, 16, 1, 0]];
    tiles.extend(reductions.map(|(verb, ty)| Tile { verb, ty, axes: whole, ..store }));
    let ranges = ["add.f32", "add.noftz.bf16", "min.s64", "inc.u32"].map(range);
    tiles.into_iter().map(tile).chain(ranges).map(Kernel::job).collect()
}

fn with_any_bits(name: String, count: usize, body: String) -> Kernel {
    let inputs = blocks(&name, count, |values| values.words(BYTES / 4, 64, "b64", None));
    Kernel { name, threads: 32, inputs, output: (BYTES / 8, "b64"), body }
}

/// Fills the output and shared memory with different halves of the input.
fn fill() -> String {
    format!(
        "{} add.u64 in, in, {BYTES}; {}",
        copy("out", "in", BYTES, 32),
        copy("room", "in", BYTES, 32)
    )
}

fn range(operation: &'static str) -> Kernel {
    let name = format!("cp.reduce.async.bulk.global.shared::cta.bulk_group.{operation}");
    let body = format!(
        "{} @first {name} [out+16], [at+48], 4000; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;",
        fill()
    );
    with_any_bits(name, 1, body)
}

/// Waits for the barrier's first phase, but not for ever, and then shows shared memory.
fn wait_and_show() -> String {
    format!(
        "mov.u32 b, 0; WAIT: mbarrier.test_wait.parity.shared.b64 p, [at+{BARRIER}], 0;
        add.u32 b, b, 1; setp.eq.or.u32 p, b, 1000000, p; @!p bra WAIT;
        bar.sync 0; {} setp.eq.u32 p, b, 1000000; @p st.global.u32 [out], b;",
        copy("out", "room", BYTES, 32)
    )
}

fn expect_bytes(bytes: i64) -> String {
    format!(
        "@first mbarrier.init.shared.b64 [at+{BARRIER}], 1;
        @first mbarrier.arrive.expect_tx.shared.b64 _, [at+{BARRIER}], {bytes};
        fence.proxy.async; bar.sync 0;"
    )
}

fn make_map(Tile { ty, axes, swizzle, pads_with_nan, .. }: Tile) -> String {
    let element = TensorMap::ELEMENTS.iter().position(|&known| known == ty).unwrap();
    let field = |name: &str, bits: u32, value: String| {
        format!(
            "@first tensormap.replace.tile.{name}.shared::cta.b1024.b{bits} [at+{MAP}], {value};"
        )
    };
    let mut fields = vec![
        field("global_address", 64, "out".into()),
        field("rank", 32, (axes.len() - 1).to_string()),
        field("elemtype", 32, element.to_string()),
        field("swizzle_mode", 32, swizzle.to_string()),
        field("fill_mode", 32, u32::from(pads_with_nan).to_string()),
    ];
    for (axis, [size, stride, tile, step, _]) in axes.iter().enumerate() {
        let sizes = [("global_dim", size), ("box_dim", tile), ("element_stride", step)];
        fields.extend(sizes.map(|(name, value)| field(name, 32, format!("{axis}, {value}"))));
        fields.extend(
            axis.checked_sub(1).map(|axis| field("global_stride", 64, format!("{axis}, {stride}"))),
        );
    }
    format!(
        "mad.lo.u32 a, tid, 4, at; st.shared.u32 [a+{MAP}], 0; bar.sync 0; {} bar.sync 0;
        mad.wide.u32 scratch, block, 128, scratch;
        tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [scratch], [at+{MAP}], 128;
        fence.proxy.tensormap::generic.acquire.gpu [scratch], 128; bar.sync 0;",
        fields.concat()
    )
}

fn tile(tile: Tile) -> Kernel {
    let Tile { verb, ty, axes, swizzle, pads_with_nan, place } = tile;
    let corner: Vec<_> = axes.iter().map(|axis| axis[4].to_string()).collect();
    let (rank, tensor) = (axes.len(), format!("[scratch, {{{}}}]", corner.join(", ")));
    let plain_type = ty.trim_end_matches(".ftz");
    let rows: i64 =
        axes[1..].iter().map(|[_, _, tile, step, _]| (tile + step - 1) / step).product();
    let bytes = rows * axes[0][2] * bits(plain_type) as i64 / 8;
    let load =
        format!("cp.async.bulk.tensor.{rank}d.shared::cluster.global.mbarrier::complete_tx::bytes");
    let operands = format!("[at+{place}], {tensor}, [at+{BARRIER}]");
    let receive = |start: String| format!("{} {start} {}", expect_bytes(bytes), wait_and_show());
    let send = |opcode: String| {
        format!(
            "@first {opcode} {tensor}, [at+{place}]; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
        )
    };
    let work = match verb {
        "load" => receive(format!("@first {load} {operands};")),
        "multicast" => receive(format!(
            "barrier.cluster.arrive; barrier.cluster.wait; setp.eq.and.u32 p, block, 1, first;
            @p {load}.multicast::cluster {operands}, 3;"
        )),
        "store" => send(format!("cp.async.bulk.tensor.{rank}d.global.shared::cta.bulk_group")),
        _ => send(format!(
            "cp.reduce.async.bulk.tensor.{rank}d.global.shared::cta.{verb}.bulk_group"
        )),
    };
    let name =
        format!("tile {verb} {ty} {axes:?} swizzle {swizzle}, at {place}, NaN {pads_with_nan}");
    let body = format!("{} {} {work}", fill(), make_map(tile));
    with_any_bits(name, 1 + usize::from(verb == "multicast"), body)
}
