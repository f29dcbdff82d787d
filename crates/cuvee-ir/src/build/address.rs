//! Raw addresses, loads, stores and atomics. Nothing checks them.

use std::panic::Location;

use super::builder::push;
use super::{Value, constant, ptx, with};
use crate::{Access, Atomic, Op, Space, Storage, StorageId, Type};

/// A place in memory, with the way in which it is accessed.
///
/// Every access must be aligned to its whole size.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    space: Space,
    base: Value,
    offset: i64,
    access: Access,
    guard: Option<Value>,
}

/// Reserves shared memory. A kernel may reserve 48 KiB in all.
#[track_caller]
pub fn shared(bytes: u32) -> Address {
    declare(Storage::Shared(bytes), Space::Shared)
}

/// The shared memory whose size the launch gives.
#[track_caller]
pub fn dynamic_shared() -> Address {
    declare(Storage::DynamicShared, Space::Shared)
}

/// Reserves the next part of the dynamic shared memory, which can be larger than 48 KiB. The
/// function's [bounds](crate::Function::bounds) tell a launch how much to give.
#[track_caller]
pub fn reserve_shared(bytes: u32) -> Address {
    let start = reserved_shared_bytes();
    let end = start + bytes.next_multiple_of(16);
    with(|builder| builder.function.bounds.reserved_shared_bytes = end);
    dynamic_shared().offset(start)
}

/// How much [`reserve_shared`] has handed out so far.
#[track_caller]
pub fn reserved_shared_bytes() -> u32 {
    with(|builder| builder.function.bounds.reserved_shared_bytes)
}

/// Reserves memory for each thread.
#[track_caller]
pub fn local(bytes: u32) -> Address {
    declare(Storage::Local(bytes), Space::Local)
}

/// Words that become part of the module. Equal tables are stored once.
#[track_caller]
pub fn constant_table(words: &[u64]) -> Address {
    declare(Storage::Table(words.to_vec()), Space::Global).with(Access::ReadOnly)
}

#[track_caller]
fn declare(storage: Storage, space: Space) -> Address {
    let is_unique = matches!(storage, Storage::Shared(_) | Storage::Local(_));
    let number = with(|builder| {
        let all = &mut builder.function.storage;
        all.iter().position(|known| !is_unique && *known == storage).unwrap_or_else(|| {
            all.push(storage);
            all.len() - 1
        })
    });
    Address::new(space, push(Op::AddressOf(StorageId(number as u32)), pointer_type(space), &[]))
}

fn pointer_type(space: Space) -> Type {
    if space == Space::Shared { Type::U32 } else { Type::U64 }
}

impl Address {
    /// The memory that a value points to: a `U32` for shared memory, and a `U64` for the rest.
    #[track_caller]
    pub fn new(space: Space, pointer: Value) -> Self {
        let base = pointer.expect(pointer_type(space));
        Self { space, base, offset: 0, access: Access::Plain, guard: None }
    }

    /// The global memory that a `U64` points to.
    #[track_caller]
    pub fn global(pointer: Value) -> Self {
        Self::new(Space::Global, pointer)
    }

    /// The shared memory that a `U32` points to.
    #[track_caller]
    pub fn shared(pointer: Value) -> Self {
        Self::new(Space::Shared, pointer)
    }

    /// The address as a number.
    #[track_caller]
    pub fn value(self) -> Value {
        if self.offset == 0 { self.base } else { self.base + self.offset }
    }

    /// The address a constant number of bytes further. It costs no instruction.
    pub fn offset(self, bytes: impl Into<i64>) -> Self {
        Self { offset: self.offset.wrapping_add(bytes.into()), ..self }
    }

    /// The address `index * stride` bytes further, for an index of any integer type.
    #[track_caller]
    pub fn index(self, index: Value, stride: u32) -> Self {
        let base = match (self.base.ty(), index.ty()) {
            (Type::U64, Type::U32) => self.base + index.mul_wide(stride),
            (Type::U64, Type::I32) if i32::try_from(stride).is_ok() => {
                self.base + index.mul_wide(stride).to_bits()
            }
            (ty, _) => index.cast(ty).mul_add(stride, self.base),
        };
        Self { base, ..self }
    }

    /// The same place with another memory order or cache hint.
    pub fn with(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// The same place, accessed only where `condition` holds. Elsewhere a load gives zero.
    #[track_caller]
    pub fn when(self, condition: Value) -> Self {
        let condition = condition.expect(Type::Bool);
        Self { guard: Some(self.guard.map_or(condition, |guard| guard & condition)), ..self }
    }

    /// The operands of an access, and the offset that fits in the instruction.
    #[track_caller]
    fn operands(self, values: &[Value]) -> (Vec<Value>, i32) {
        let offset = i32::try_from(self.offset).ok();
        let base = if offset.is_some() { self.base } else { self.value() };
        let guard = self.guard.unwrap_or_else(|| constant(Type::Bool, true));
        ([&[base, guard], values].concat(), offset.unwrap_or(0))
    }

    /// Reads one value.
    #[track_caller]
    pub fn load(self, ty: Type) -> Value {
        self.load_vector(ty, 1)[0]
    }

    /// Reads 1, 2 or 4 adjacent values, 16 bytes at most, in one access.
    #[track_caller]
    pub fn load_vector(self, ty: Type, count: u32) -> Vec<Value> {
        assert_is_vector(ty, count as usize);
        let ((operands, offset), line) = (self.operands(&[]), Location::caller());
        let op = Op::Load { space: self.space, access: self.access, count: count as u8, offset };
        with(|builder| builder.push_parts((op, ty), &operands, (0..count).map(|_| ty), line))
    }

    /// Writes one value.
    #[track_caller]
    pub fn store(self, value: Value) {
        self.store_vector(&[value]);
    }

    /// Writes 1, 2 or 4 adjacent values of one type, 16 bytes at most, in one access.
    #[track_caller]
    pub fn store_vector(self, values: &[Value]) {
        let ty = values[0].ty();
        assert_is_vector(ty, values.len());
        assert!(values.iter().all(|value| value.ty() == ty), "a vector has one type");
        let (operands, offset) = self.operands(values);
        push(Op::Store { space: self.space, access: self.access, offset }, Type::Bool, &operands);
    }

    /// Updates the value atomically, and gives what it was. Ignoring that makes it cheaper.
    #[track_caller]
    pub fn fetch(self, operation: Atomic, operand: Value) -> Value {
        self.atomic(operation, &[operand])
    }

    /// Writes `new` if the value has the bits of `expected`, and gives what it was.
    #[track_caller]
    pub fn compare_exchange(self, expected: Value, new: Value) -> Value {
        self.atomic(Atomic::CompareExchange, &[expected.expect(new.ty()), new])
    }

    #[track_caller]
    pub(crate) fn atomic(self, operation: Atomic, values: &[Value]) -> Value {
        let ty = values[0].ty();
        assert_is_atomic(operation, values);
        let (operands, offset) = self.operands(values);
        let Self { space, access, .. } = self;
        push(Op::Atomic { operation, space, access, offset }, ty, &operands)
    }

    /// Starts to copy 4, 8 or 16 bytes from this global address to a shared one, where this
    /// address's guard holds. It needs [`Target::Sm80`](crate::Target::Sm80).
    #[track_caller]
    pub fn copy_async(self, to: Self, bytes: u32) {
        let is_possible = (self.space, to.space) == (Space::Global, Space::Shared);
        assert!(is_possible && matches!(bytes, 4 | 8 | 16), "cannot copy {bytes} bytes that way");
        let (operands, from) = self.operands(&[to.base]);
        let copy = format!("cp.async.ca.shared.global [{{2}}+{}], [{{0}}+{from}]", to.offset);
        ptx(&format!("@{{1}} {copy}, {bytes};"), &[], &operands);
    }
}

#[track_caller]
fn assert_is_vector(ty: Type, count: usize) {
    let fits = matches!(count, 1 | 2 | 4) && count as u32 * ty.bytes() <= 16 && ty != Type::Bool;
    assert!(fits, "one access cannot move {count} values of type {ty}");
}

#[track_caller]
pub(super) fn assert_is_atomic(operation: Atomic, values: &[Value]) {
    let ty = values[0].ty();
    let applies = match operation {
        Atomic::Add | Atomic::Exchange | Atomic::CompareExchange => ty.bytes() >= 4,
        Atomic::WrappingIncrement => ty == Type::U32,
        _ => ty.bytes() >= 4 && ty.is_integer(),
    };
    let are_alike =
        values.len() == operation.operands() && values.iter().all(|value| value.ty() == ty);
    assert!(applies && are_alike, "atomic {operation:?} does not apply to {ty}");
}
