//! One description of a kernel's parameters, from which the kernel reads and the host packs them.
//!
//! They all travel in one struct, which launches sooner than its parts would.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use cuvee_ir::Type;
use cuvee_ir::build::{self, Address, Value};

use crate::{Arguments, DeviceSlice, StatusRecord, Uses};

/// Memory without a type, as [`DeviceSlice::untyped`] gives it.
pub type Bytes = DeviceSlice<MaybeUninit<u8>>;

/// Something that a [`Kernel`](super::Kernel) can take. [`parameters!`](super::parameters) makes
/// one of several.
///
/// | Parameter | The host gives | The kernel gets |
/// |---|---|---|
/// | `u32`, `u64`, `usize`, `bool` | the same | a [`Value`] |
/// | [`Read`] | `&Bytes` | an [`Address`] |
/// | [`Write`], [`Overwrite`] | `&mut Bytes` | an [`Address`] |
/// | `Option` of a pointer | an `Option` | the same, and null for `None` |
/// | `[P; N]` | an array | an array |
/// | [`List<P>`] | a slice | a `Vec` |
/// | [`StatusRecord`] | a reference to the one that the launch reports to | an [`Address`] |
/// | [`Uses`] | a reference, for memory whose addresses are passed as numbers | nothing |
///
/// An implementation by hand must call other parameters in one order in both its functions.
pub trait Parameter: 'static {
    /// What the host gives.
    type Argument<'a>;
    /// What the kernel's body gets.
    type OnDevice;

    /// Adds it to the kernel that is being recorded, and reads it.
    fn declare(layout: &mut Layout<'_>) -> Self::OnDevice;

    /// Adds it to a launch.
    fn pack<'a>(argument: Self::Argument<'a>, packer: &mut Packer<'a>);
}

/// The parameters of the kernel that is being recorded.
#[derive(Debug)]
pub struct Layout<'l> {
    list_lengths: slice::Iter<'l, usize>,
}

impl<'l> Layout<'l> {
    pub(super) fn new(list_lengths: &'l [usize]) -> Self {
        build::struct_parameter(0, 8);
        Self { list_lengths: list_lengths.iter() }
    }
}

/// The arguments of a launch that is being put together.
#[derive(Debug)]
pub struct Packer<'a> {
    /// The struct grows in place, as the first of these.
    pub(in crate::kernel) arguments: Arguments<'a>,
    /// Whether the struct ends in the middle of a word.
    ends_in_word: bool,
    list_lengths: slice::Iter<'a, usize>,
}

impl<'a> Packer<'a> {
    #[inline(always)]
    pub(in crate::kernel) fn new(list_lengths: &'a [usize]) -> Self {
        Self { arguments: Arguments::new(), ends_in_word: false, list_lengths: list_lengths.iter() }
    }

    /// The struct so far, padded to whole words.
    #[inline(always)]
    pub(in crate::kernel) fn words(&mut self) -> &mut [u64] {
        self.arguments.words_mut()
    }

    /// Ends the struct. Other parameters may follow it.
    #[inline]
    pub(in crate::kernel) fn finish(&mut self) -> &Arguments<'a> {
        let bytes = size_of_val(self.words()) - 4 * usize::from(self.ends_in_word);
        self.arguments.end_value(bytes)
    }

    /// Places eight bytes where [`build::next_field`] does.
    #[inline(always)]
    pub(in crate::kernel) fn wide(&mut self, bits: u64) {
        self.arguments.words_mut().push(bits);
        self.ends_in_word = false;
    }

    /// The same for four.
    #[inline(always)]
    pub(in crate::kernel) fn narrow(&mut self, bits: u32) {
        let words = self.arguments.words_mut();
        match words.last_mut().filter(|_| self.ends_in_word) {
            Some(last) => *last |= u64::from(bits) << 32,
            None => words.push(bits.into()),
        }
        self.ends_in_word ^= true;
    }
}

/// Memory that the kernel only reads.
#[derive(Debug)]
pub enum Read {}

/// Memory that the kernel writes, and may read.
#[derive(Debug)]
pub enum Write {}

/// Memory that the kernel writes with no regard to what it held, as in [`Uses::overwrites`].
#[derive(Debug)]
pub enum Overwrite {}

/// Implements `Parameter` for types that take one field of the struct.
macro_rules! fields {
    ($($parameter:ty: $host:ty => $device:ty = $declare:expr, |$argument:ident, $packer:ident| $pack:expr;)*) => {$(
        impl Parameter for $parameter {
            type Argument<'a> = $host;
            type OnDevice = $device;

            fn declare(_: &mut Layout<'_>) -> $device {
                $declare
            }

            #[inline]
            fn pack<'a>($argument: Self::Argument<'a>, $packer: &mut Packer<'a>) {
                $pack;
            }
        }
    )*};
}

fields! {
    u32: u32 => Value = build::next_field(Type::U32), |word, packer| packer.narrow(word);
    u64: u64 => Value = build::next_field(Type::U64), |bits, packer| packer.wide(bits);
    usize: usize => Value = build::next_field(Type::U64), |len, packer| packer.wide(len as u64);
    bool: bool => Value = build::next_field(Type::U32).ne(0), |flag, packer| {
        packer.narrow(flag.into())
    };
    Uses<'static>: &'a Uses<'a> => () = (), |uses, packer| packer.arguments.declare(uses);
}

/// The same for pointers, and for `Option`s of them.
macro_rules! pointers {
    ($($parameter:ty: $host:ty => $declare_use:ident;)*) => {$(
        fields! {
            $parameter: $host => Address = pointer(), |memory, packer| {
                packer.wide(memory.address());
                packer.arguments.$declare_use(memory)
            };
            Option<$parameter>: Option<$host> => Address = pointer(), |memory, packer| {
                match memory {
                    Some(memory) => <$parameter>::pack(memory, packer),
                    None => packer.wide(0),
                }
            };
        }
    )*};
}

pointers! {
    Read: &'a Bytes => reads;
    Write: &'a mut Bytes => writes;
    Overwrite: &'a mut Bytes => overwrites;
    StatusRecord: &'a StatusRecord => reports_to;
}

fn pointer() -> Address {
    Address::global(build::next_field(Type::U64))
}

impl<P: Parameter, const N: usize> Parameter for [P; N] {
    type Argument<'a> = [P::Argument<'a>; N];
    type OnDevice = [P::OnDevice; N];

    fn declare(layout: &mut Layout<'_>) -> Self::OnDevice {
        std::array::from_fn(|_| P::declare(layout))
    }

    #[inline]
    fn pack<'a>(argument: Self::Argument<'a>, packer: &mut Packer<'a>) {
        argument.into_iter().for_each(|element| P::pack(element, packer));
    }
}

/// As many plain values as [`Kernel::load_with_lists`](super::Kernel::load_with_lists) was told.
#[derive(Debug)]
pub struct List<P>(PhantomData<P>);

impl<P: for<'a> Parameter<Argument<'a> = P> + Copy> Parameter for List<P> {
    type Argument<'a> = &'a [P];
    type OnDevice = Vec<P::OnDevice>;

    fn declare(layout: &mut Layout<'_>) -> Self::OnDevice {
        let len = *layout.list_lengths.next().expect("each list is given a length");
        (0..len).map(|_| P::declare(layout)).collect()
    }

    #[inline]
    fn pack<'a>(list: &'a [P], packer: &mut Packer<'a>) {
        let fits = packer.list_lengths.next() == Some(&list.len());
        assert!(fits, "the kernel was loaded for a list of another length");
        list.iter().for_each(|&element| P::pack(element, packer));
    }
}

/// Declares the parameters of a kernel, as two structs with the same fields: one that its body gets,
/// and one that the host fills. The first is itself a [`Parameter`], so these nest.
///
/// The [module](crate::kernel::raw) has an example.
#[doc(hidden)]
#[macro_export]
macro_rules! __raw_parameters {
    ($(#[$meta:meta])* $visibility:vis $name:ident from $arguments:ident {
        $($(#[$field_meta:meta])* $field:ident: $ty:ty),* $(,)?
    }) => {
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* pub $field: <$ty as $crate::kernel::raw::Parameter>::OnDevice,)*
        }

        #[doc = concat!("What the host gives for [`", stringify!($name), "`].")]
        $visibility struct $arguments<'a> {
            $($(#[$field_meta])* pub $field: <$ty as $crate::kernel::raw::Parameter>::Argument<'a>,)*
        }

        impl $crate::kernel::raw::Parameter for $name {
            type Argument<'a> = $arguments<'a>;
            type OnDevice = Self;

            fn declare(layout: &mut $crate::kernel::raw::Layout<'_>) -> Self {
                Self { $($field: <$ty as $crate::kernel::raw::Parameter>::declare(layout),)* }
            }

            #[inline]
            fn pack<'a>(argument: $arguments<'a>, packer: &mut $crate::kernel::raw::Packer<'a>) {
                $(<$ty as $crate::kernel::raw::Parameter>::pack(argument.$field, packer);)*
            }
        }
    };
}
