//! Gives each shared and local array its memory, and its zeros.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::build::bytes::VECTOR_BYTES;
use crate::build::{self, Address, Value};
use crate::checked::access::ArrayLayout;
use crate::checked::host::{Arguments, HostId, HostProgram};
use crate::checked::symbolic::{Analysis, Polynomial};
use crate::checked::threads::Threads;
use crate::{Axis, Function, Id, MemoryId, MemoryKind, Refusal, Special, Type};

/// What a kernel can declare. More has to come with the launch.
const MOST_STATIC_BYTES: u64 = 48 << 10;

/// No GPU has more shared memory for a block, or allows more local memory for a thread.
const MOST_BYTES: u64 = 512 << 10;

/// Up to so many stores are written out, and not looped over.
const MOST_UNROLLED_STORES: u64 = 8;

/// The dynamic shared memory of a launch: arrays, each by its element's size and its lengths.
#[derive(Clone, Debug, Default)]
pub struct SharedBytes(Vec<(u32, Vec<HostId>)>);

impl SharedBytes {
    pub fn of(&self, program: &HostProgram, arguments: Arguments<'_>) -> u64 {
        let numbers = if self.0.is_empty() { Vec::new() } else { program.numbers(arguments) };
        let bytes = |(element, lengths): &(u32, Vec<HostId>)| {
            let lengths = lengths.iter().map(|len| numbers[len.0 as usize] as u64);
            padded(lengths.fold((*element).into(), u64::saturating_mul))
        };
        self.0.iter().map(bytes).fold(0, u64::saturating_add)
    }
}

fn padded(bytes: u64) -> u64 {
    bytes.checked_next_multiple_of(VECTOR_BYTES.into()).unwrap_or(u64::MAX)
}

fn constant_bytes(function: &Function, array: ArrayLayout<'_>) -> Option<u64> {
    let mut lengths = array.lengths.iter().map(|&len| function.constant(len));
    let element = array.memory.element_bytes().into();
    lengths.try_fold(element, |bytes: u64, len| Some(bytes.saturating_mul(len?))).map(padded)
}

pub struct Storage(FxHashMap<MemoryId, Address>);

impl Storage {
    /// Records the start of the kernel, which clears the shared arrays that need it.
    pub fn lay_out(
        analysis: &mut Analysis<'_, '_, '_>,
        needs_no_zeros: &FxHashSet<MemoryId>,
    ) -> Result<(Self, SharedBytes), Refusal> {
        let (function, is_live) = (analysis.function, analysis.function.liveness());
        let (mut addresses, mut dynamic) = (FxHashMap::default(), SharedBytes::default());
        let (mut static_bytes, mut next, mut has_cleared) = (0, None, false);
        for (id, array) in ArrayLayout::all(function).filter(|(id, _)| is_live[id.index()]) {
            let kind = array.memory.kind;
            // A loop that is written twice declares its arrays twice.
            if matches!(kind, MemoryKind::Input | MemoryKind::Output)
                || addresses.contains_key(&array.id)
            {
                continue;
            }
            validate(analysis, id, array)?;
            let (address, bytes) = match constant_bytes(function, array) {
                Some(bytes) if kind == MemoryKind::Local => {
                    addresses.insert(array.id, build::local(bytes as u32));
                    continue;
                }
                Some(bytes) if static_bytes + bytes <= MOST_STATIC_BYTES => {
                    static_bytes += bytes;
                    (build::shared(bytes as u32), build::constant(Type::U32, bytes))
                }
                _ => {
                    let program = analysis.prover.oracle.program();
                    let lengths: Vec<_> =
                        array.lengths.iter().map(|&len| program.import(function, len)).collect();
                    let element = build::constant(Type::U32, array.memory.element_bytes());
                    let bytes = lengths
                        .iter()
                        .fold(element, |all, &len| all * program.record(len).cast(Type::U32));
                    let bytes = (bytes + (VECTOR_BYTES - 1)) & !(VECTOR_BYTES - 1);
                    dynamic.0.push((array.memory.element_bytes(), lengths));
                    let start = next.unwrap_or_else(build::dynamic_shared);
                    next = Some(start.index(bytes, 1));
                    (start, bytes)
                }
            };
            addresses.insert(array.id, address);
            if !needs_no_zeros.contains(&array.id) {
                let threads = Threads::of(function);
                clear(address, bytes, thread_rank(threads), threads.count() as u32);
                has_cleared = true;
            }
        }
        if has_cleared {
            build::sync_block();
        }
        Ok((Self(addresses), dynamic))
    }

    /// Records what happens where an array is declared: a local one is cleared each time.
    pub fn enter(&self, function: &Function, id: Id) {
        let array = ArrayLayout::new(function, id).expect("it is an array");
        if let (MemoryKind::Local, Some(bytes)) =
            (array.memory.kind, constant_bytes(function, array))
        {
            let word = |number: u64| build::constant(Type::U32, number);
            clear(self.0[&array.id], word(bytes), word(0), 1);
        }
    }

    pub fn address(&self, array: MemoryId) -> Option<Address> {
        self.0.get(&array).copied()
    }
}

/// Refuses an array whose size the launch cannot provide, or whose elements could overlap.
fn validate(
    analysis: &Analysis<'_, '_, '_>,
    id: Id,
    array: ArrayLayout<'_>,
) -> Result<(), Refusal> {
    let (function, name) = (analysis.function, &array.memory.name);
    let refuse = |problem: String, remedy: &str| {
        Err(Refusal::new(problem, remedy).at(function.line(id), "it is declared here"))
    };
    match constant_bytes(function, array) {
        Some(bytes) if bytes > MOST_BYTES => {
            return refuse(
                format!(
                    "`{name}` has {bytes} bytes, and no GPU has room for more than {MOST_BYTES}"
                ),
                "Make it smaller.",
            );
        }
        None if array.memory.kind == MemoryKind::Local
            || !array.lengths.iter().all(|len| analysis.is_host[len.index()]) =>
        {
            return refuse(
                format!("the size of `{name}` is not known before the launch"),
                "Work it out from the kernel's integer arguments and the lengths of its views alone.",
            );
        }
        _ => {}
    }
    let mut dense = Some(Polynomial::from(1));
    for (&len, &stride) in array.lengths.iter().zip(array.strides).rev() {
        if dense.is_none() || analysis.polynomial(stride) != dense.as_ref() {
            return refuse(
                format!("`{name}` is not laid out row by row"),
                "Give it dense strides.",
            );
        }
        dense = dense.zip(analysis.polynomial(len)).map(|(dense, len)| &dense * len);
    }
    Ok(())
}

fn thread_rank(threads: Threads) -> Value {
    Axis::ALL.into_iter().rev().fold(build::constant(Type::U32, 0), |rank, axis| {
        match threads.0[axis as usize] {
            1 => rank,
            size => rank * size + build::special(Special::ThreadIndex(axis)),
        }
    })
}

/// Zeroes a multiple of 16 bytes, by the thread of this rank among so many.
fn clear(start: Address, bytes: Value, rank: Value, threads: u32) {
    let (zeros, step) = ([build::constant(Type::U32, 0); 4], threads * VECTOR_BYTES);
    let own = rank * VECTOR_BYTES;
    match bytes.known_bits().filter(|&bytes| bytes <= MOST_UNROLLED_STORES * u64::from(step)) {
        Some(bytes) => (0..bytes as u32).step_by(step as usize).for_each(|first| {
            let (at, left) = (start.index(own, 1).offset(first), bytes as u32 - first);
            if left < step { at.when(own.lt(left)) } else { at }.store_vector(&zeros);
        }),
        None => build::for_range(own, bytes, step, |at| start.index(at, 1).store_vector(&zeros)),
    }
}
