//! Binary search, in the same number of steps for every lane.

use cuvee_ptx::{Access, Type, Value};

use super::frame::Buffer;
use crate::algorithm::sort::ordered_bits;

/// How many of the first `len` elements of a sorted table are less than `key`, or with
/// `counts_equal`, no greater. It reads only those elements, whatever their order.
pub(super) fn count_before<'k>(
    table: Buffer<'k>,
    [key, len, counts_equal]: [Value<'k>; 3],
) -> Value<'k> {
    let (kernel, wanted) = (key.kernel(), ordered_bits(key));
    let (passed, unknown) = (kernel.variable(kernel.constant(Type::U64, 0)), kernel.variable(len));
    kernel.while_loop(
        || unknown.get().ne(0),
        || {
            let half = unknown.get() >> 1;
            let next = passed.get() + (unknown.get() - half);
            let probe = ordered_bits(table.element(next - 1).with(Access::ReadOnly).load(key.ty()));
            passed.set(
                (probe.lt(wanted) | counts_equal & probe.eq(wanted)).select(next, passed.get()),
            );
            unknown.set(half);
        },
    );
    passed.get()
}
