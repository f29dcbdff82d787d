//! Starts to bring memory into the L2 cache as a kernel begins, before it waits for the previous one.

use cuvee_ir::build::{self, Session};
use cuvee_ir::{Axis, Function, Refusal, Rewriter, Special, Type};

use crate::DeviceSlice;

/// A prefetch takes whole units of so many bytes.
const UNIT: u64 = 16;
/// What one instruction asks for.
const PIECE: u64 = 4096;

/// The kernel's last parameter: where the whole units of some memory start, and where they end.
pub(super) fn parameter(memory: &DeviceSlice<u8>) -> [u64; 2] {
    let (start, end) = (memory.address(), memory.address() + memory.len() as u64);
    [start.next_multiple_of(UNIT), end / UNIT * UNIT]
}

/// A finished kernel with that parameter, whose blocks take turns with its pieces before all else.
/// The cache stays coherent, so it does not matter if the previous kernel still writes there.
pub(super) fn prepend(source: &Function) -> Result<Function, Refusal> {
    let session = Session::like(source);
    build::at_line(source.ids().next().map_or_else(build::here, |id| source.line(id)), || {
        let parameter = build::struct_parameter(16, 8);
        let [start, end] = [0, 8].map(|offset| parameter.field(offset, Type::U64));
        let along = |special: fn(Axis) -> Special| {
            Axis::ALL.map(|axis| build::special(special(axis)).cast(Type::U64))
        };
        let ([x, y, z], [across, down, deep]) =
            (along(Special::BlockIndex), along(Special::GridSize));
        let (own, all) = ((z * down + y) * across + x, across * down * deep);
        let [a, b, c] = along(Special::ThreadIndex);
        build::if_then((a | b | c).eq(0), || {
            build::for_range(start + own * PIECE, end, all * PIECE, |first| {
                let bytes = (end - first).min(PIECE).cast(Type::U32);
                build::ptx("cp.async.bulk.prefetch.L2.global [{0}], {1};", &[], &[first, bytes]);
            });
        });
    });
    Rewriter::new(source).copy(source.body(), &mut |_, _| false);
    session.finish()
}
