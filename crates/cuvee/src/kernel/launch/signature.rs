//! A kernel's parameters, as its body reads them. `argument.rs` packs them in the same order.
//!
//! They travel in one struct: the address of the status record, and then each parameter. A value
//! takes a word or two for each scalar. A view takes its address, its lengths and its strides.

use std::any::TypeId;

use bytemuck::Pod;
use cuvee_ir::build::{self, StructParameter, Value};
use cuvee_ir::{Function, MemoryKind, Op, Type};

use super::tiled::Orders;
use crate::kernel::view::{Path, size};
use crate::kernel::{Atomic, Block, Grid, ReadOnly, ReadWrite, Symbolic, Traceable, View, Warp};
use crate::kernel::{SegmentsMut, Slice};

/// The most bytes of parameters that every supported device takes.
pub(super) const MOST_PARAMETER_BYTES: usize = 4096;

/// The views of a launch whose last axis has a stride other than one, as a bit for each of the first
/// 64 parameters. The others' last stride is a constant, so each set has a trace of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct StridedViews(u64);

impl StridedViews {
    #[inline]
    pub fn insert(&mut self, parameter: usize) {
        self.0 |= 1_u64.unbounded_shl(parameter as u32);
    }

    #[inline]
    pub fn contains(self, parameter: usize) -> bool {
        parameter >= 64 || self.0 >> parameter & 1 == 1
    }
}

/// What a word of the parameter struct is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Integer,
    LowAddress,
    /// What the checks never look at: a float, the high half of an address, or padding.
    Ignored,
}

/// The parameters of the kernel that is being recorded. A [`Definition`](super::Definition)'s body
/// asks it for each of them in turn.
#[derive(Debug)]
pub struct Signature {
    block: Block,
    strided: StridedViews,
    pub(super) orders: Orders,
    /// How many of its parameters so far are tiled.
    pub(super) tiled_count: usize,
    pub(super) status: StructParameter,
    pub(super) types: Vec<TypeId>,
    pub(super) words: Vec<Word>,
    /// What reports call each number, by its offset.
    pub(super) names: Vec<(u32, String)>,
    /// How many numbers it has read.
    fields: usize,
    /// A value of its own kernel, whose use in any other is refused.
    origin: Value,
}

/// Something that a kernel can take.
///
/// | Parameter | The host gives | The body gets |
/// |---|---|---|
/// | a number, `bool`, or a tuple, array or [struct](crate::traceable) of them | the same | its [`Val`](crate::kernel::Val) |
/// | [`Slice`] | `&` of a buffer or slice, a [`Strided`](super::Strided), or `None` for an empty one | the view |
/// | [`SliceMut`](crate::kernel::SliceMut), [`AtomicSlice`](crate::kernel::AtomicSlice) | `&mut` of one, a `Strided` of that, or an [`Unwritten`](super::Unwritten) | the view |
/// | a matrix or tensor | a `Strided` | the view |
/// | [`Tiled`](crate::kernel::tile::Tiled), [`TiledMut`](crate::kernel::tile::TiledMut) | a `Strided` | the matrices |
/// | [`SegmentsMut`] | [`offsets.cut(&mut buffer)?`](super::Offsets::cut) | the segments |
/// | [`DeviceScalar<T>`](crate::algorithm::DeviceScalar), [`DeviceVec<T>`](crate::algorithm::DeviceVec) | `&` of one | a `Val`, or a `Slice` |
/// | [`Texture`](crate::texture::Texture) | `&` of one | a [`TextureView`](crate::kernel::TextureView) |
/// | [`Surface`](crate::texture::Surface) | `&mut` of an [`Array`](crate::texture::Array) | a mutable view |
/// | [`Grid`], [`Block`], [`Warp`] | nothing | the team |
///
/// For a struct of views, implement this and [`Argument`](super::Argument) by calling those of its
/// fields, in one order.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    note = "it takes numbers and structs of them, views such as `Slice<T>` and `SliceMut<T>`, and `Grid`, `Block` or `Warp`"
)]
pub trait Parameter {
    /// What the kernel's body gets.
    type OnDevice;

    /// Adds it to the kernel, and reads it. Messages call it `name`.
    fn declare(signature: &mut Signature, name: &'static str) -> Self::OnDevice;
}

impl Signature {
    pub(super) fn new(block: Block, strided: StridedViews, orders: Orders) -> Self {
        let status = build::struct_parameter(8, 8);
        let (types, words, names) = (Vec::new(), vec![Word::Ignored; 2], Vec::new());
        Self {
            block,
            strided,
            orders,
            tiled_count: 0,
            status,
            types,
            words,
            names,
            fields: 0,
            origin: size(0),
        }
    }

    /// Whether the kernel has these threads and parameters, and no others. The builder is open to
    /// its body, and one field more would move an address to where the host packs a plain number.
    pub(super) fn describes(&self, function: &Function, threads: [u32; 3]) -> bool {
        let fields = function.ids().filter(|&id| matches!(function[id].op, Op::Parameter { .. }));
        fields.count() == self.fields && function.bounds().exact_threads == Some(threads)
    }

    fn field(&mut self, ty: Type) -> Value {
        self.origin.usable_id();
        self.fields += 1;
        build::next_field(ty)
    }

    /// Declares the next parameter, and reads it.
    #[track_caller]
    pub fn parameter<P: Parameter>(&mut self, name: &'static str) -> P::OnDevice {
        crate::kernel::at_caller(|| P::declare(self, name))
    }

    fn wide(&mut self, ty: Type, words: [Word; 2]) -> Value {
        self.words.resize(self.words.len().next_multiple_of(2), Word::Ignored);
        self.words.extend(words);
        self.field(ty)
    }

    fn scalar(&mut self, ty: Type, name: String) -> Value {
        let offset = (4 * self.words.len() as u32).next_multiple_of(ty.bytes());
        self.names.push((offset, name));
        let word = if ty.is_float() { Word::Ignored } else { Word::Integer };
        if ty.bytes() == 8 {
            return self.wide(ty, [word; 2]);
        }
        self.words.push(word);
        match ty {
            Type::Bool => self.field(Type::U32).ne(0),
            _ if ty.bytes() == 4 => self.field(ty),
            _ => self.field(Type::U32).cast(Type::unsigned(ty.bytes())).bitcast(ty),
        }
    }

    /// Reads the address of a parameter of type `P`, and the length and stride of each axis.
    pub(super) fn layout<P: 'static, const D: usize>(
        &mut self,
        name: &str,
    ) -> (Value, [(Value, Value); D]) {
        let is_strided = self.strided.contains(self.types.len());
        self.types.push(TypeId::of::<P>());
        let address = self.wide(Type::U64, [Word::LowAddress, Word::Ignored]);
        let axes = std::array::from_fn(|axis| {
            let mut field = |field| self.scalar(Type::U64, format!("{name}.{field}[{axis}]"));
            (field("shape"), if axis + 1 < D || is_strided { field("strides") } else { size(1) })
        });
        (address, axes)
    }

    fn view<T: Traceable + Pod, const D: usize, A: 'static>(
        &mut self,
        name: &'static str,
        kind: MemoryKind,
    ) -> View<T, D, A> {
        let (address, axes) = self.layout::<View<T, D, A>, D>(name);
        // SAFETY: a launch goes ahead only if `Packed` lists the same types, and for this one it has
        // packed the address and axes of memory that it borrows, mutably for an output.
        View::new(unsafe {
            build::trusted(|| Path::declare::<T>(name, kind, Some(address), &axes))
        })
    }
}

impl<T: Traceable> Parameter for T {
    type OnDevice = T::Val;

    fn declare(signature: &mut Signature, name: &'static str) -> T::Val {
        const {
            let fits = size_of::<T>() <= MOST_PARAMETER_BYTES;
            assert!(fits, "a kernel's parameters hold 4 KiB at most: pass this one in a buffer");
        };
        signature.types.push(TypeId::of::<T>());
        T::Val::from_leaves(&mut |ty| signature.scalar(ty, name.into()))
    }
}

macro_rules! views {
    ($($access:ty: $kind:ident),*) => {$(
        impl<T: Traceable + Pod, const D: usize> Parameter for View<T, D, $access> {
            type OnDevice = Self;

            fn declare(signature: &mut Signature, name: &'static str) -> Self {
                signature.view(name, MemoryKind::$kind)
            }
        }
    )*};
}
views!(ReadOnly: Input, ReadWrite: Output, Atomic: Output);

impl<T: Traceable + Pod> Parameter for SegmentsMut<T> {
    type OnDevice = Self;

    fn declare(signature: &mut Signature, name: &'static str) -> Self {
        let offsets = signature.parameter::<Slice<u32>>(name);
        let (address, _) = signature.layout::<Self, 1>(name);
        let any_offset = (build::constant(Type::U64, 1_u64 << u32::BITS), size(1));
        let axes = [((offsets.len() - 1).value(), size(0)), any_offset, any_offset];
        let declare = || Path::declare::<T>(name, MemoryKind::Output, Some(address), &axes);
        // SAFETY: as for a view. These axes overlap and pass its end, but `SegmentsMut` limits each
        // row to its segment, and `Packed` has taken offsets that never fall and end in the memory.
        Self::new(unsafe { build::trusted(declare) }, offsets)
    }
}

macro_rules! teams {
    ($($team:ty: $from_block:expr),*) => {$(
        impl Parameter for $team {
            type OnDevice = Self;

            fn declare(signature: &mut Signature, _: &'static str) -> Self {
                $from_block(signature.block)
            }
        }
    )*};
}
teams!(Grid: Block::grid, Block: std::convert::identity, Warp: Block::warp);
