//! What a kernel takes from its launch: parameters, and blocks of some size.

use super::builder::push;
use super::{Address, Value, with};
use crate::{Op, Parameter, Type};

/// A parameter whose fields are read by their offsets.
#[derive(Clone, Copy, Debug)]
pub struct StructParameter {
    number: u32,
    bytes: u32,
}

impl StructParameter {
    /// The field of this type that starts so many bytes in.
    #[track_caller]
    pub fn field(self, offset: u32, ty: Type) -> Value {
        let fits = offset.is_multiple_of(ty.bytes()) && offset + ty.bytes() <= self.bytes;
        assert!(fits, "a parameter of {} bytes has no {ty} at {offset}", self.bytes);
        push(Op::Parameter { number: self.number, offset }, ty, &[])
    }
}

/// Declares the next parameter, a struct.
#[track_caller]
pub fn struct_parameter(bytes: u32, align: u32) -> StructParameter {
    with(|builder| {
        let parameters = &mut builder.function.parameters;
        parameters.push(Parameter { bytes, align });
        StructParameter { number: parameters.len() as u32 - 1, bytes }
    })
}

/// Adds a field to the end of the last parameter, at a multiple of its size, and reads it.
#[track_caller]
pub fn next_field(ty: Type) -> Value {
    let (number, offset) = with(|builder| {
        let parameters = &mut builder.function.parameters;
        let last = parameters.last_mut().expect("a parameter has been declared");
        let offset = last.bytes.next_multiple_of(ty.bytes());
        (last.bytes, last.align) = (offset + ty.bytes(), last.align.max(ty.bytes()));
        (parameters.len() as u32 - 1, offset)
    });
    push(Op::Parameter { number, offset }, ty, &[])
}

/// Declares the next parameter and reads it.
#[track_caller]
pub fn parameter(ty: Type) -> Value {
    struct_parameter(ty.bytes(), ty.bytes()).field(0, ty)
}

/// Declares the next parameter, a pointer to global memory, and reads it.
#[track_caller]
pub fn pointer_parameter() -> Address {
    Address::global(parameter(Type::U64))
}

/// Promises that every block has this shape.
#[track_caller]
pub fn exact_threads(threads: [u32; 3]) {
    with(|builder| builder.function.bounds.exact_threads = Some(threads));
}

/// Promises at most `threads` a block.
#[track_caller]
pub fn most_threads(threads: u32) {
    with(|builder| builder.function.bounds.most_threads = Some(threads));
}

/// Asks for few enough registers that so many blocks fit on one multiprocessor.
#[track_caller]
pub fn resident_blocks(blocks: u32) {
    with(|builder| builder.function.bounds.resident_blocks = Some(blocks));
}

/// Both [`most_threads`] and [`resident_blocks`].
#[track_caller]
pub fn launch_bounds(threads: u32, blocks: u32) {
    most_threads(threads);
    resident_blocks(blocks);
}
