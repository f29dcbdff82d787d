//! The device's side of a [`StatusRecord`].

use cuvee_ir::build::{self, Address, Value, from_bits, if_then};
use cuvee_ir::{Access, Scope, Type};

use crate::StatusRecord;

/// Writes a code and two numbers, all `U64`s, to the [`StatusRecord`] at `record`, unless another
/// thread has. It runs `then` in the thread that wrote them.
pub fn write_status(record: Address, [code, first, second]: [Value; 3], then: impl FnOnce()) {
    let claim = record.with(Access::Relaxed(Scope::Device));
    let [empty, claimed] = [0, StatusRecord::CLAIMED].map(|bits| from_bits(Type::U64, bits));
    if_then(claim.load(Type::U64).eq(0), || {
        if_then(claim.compare_exchange(empty, claimed).eq(0), || {
            let numbers = record.with(Access::Relaxed(Scope::System));
            numbers.offset(8).store(first);
            numbers.offset(16).store(second);
            record.with(Access::Release(Scope::System)).store(code);
            build::fence(Scope::System);
            then();
        });
    });
}
