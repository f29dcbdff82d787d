//! An argument list that is built at run time.

use super::{Argument, Uses, Writable};
use crate::StatusRecord;
use crate::memory::{AsDeviceSlice, AsDeviceSliceMut};
use bytemuck::Pod;
use smallvec::SmallVec;
use std::ffi::c_void;

/// The arguments of a [`Function`](crate::Function), in order. Typed launches build one too.
///
/// ```
/// use cuvee::{Arguments, Device, DeviceBuffer, Launch, Library};
///
/// # let image = include_bytes!("../../examples/kernels/saxpy.fatbin");
/// let stream = Device::new(0)?.new_stream()?;
/// let saxpy = Library::from_bytes(image)?.load_function("saxpy")?;
/// let x = DeviceBuffer::from_slice(&stream, &[1.0_f32, 2.0])?;
/// let mut y = DeviceBuffer::<f32>::zeroed(&stream, 2)?;
/// let mut arguments = Arguments::new();
/// arguments.value(10.0_f32).input(&x).output(&mut y).value(2_u32);
/// // SAFETY: saxpy(a, x, y, n) touches the first n elements of x and y.
/// unsafe { saxpy.launch(&stream, Launch::for_elements(2), &arguments) }?;
/// assert_eq!(y.to_vec(&stream)?, [10.0, 20.0]);
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// The values, each padded to whole words.
    words: SmallVec<[u64; 32]>,
    pub(super) sizes: SmallVec<[usize; 16]>,
    pub(super) uses: Uses<'a>,
    pub(super) status: Option<&'a StatusRecord>,
    /// Why one of them cannot be passed.
    pub(super) refusal: Option<crate::Error>,
}

impl<'a> Arguments<'a> {
    /// An empty list.
    #[inline(always)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a parameter given as its bytes.
    // Inlined, the size is a constant and this is two stores.
    #[inline(always)]
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        let (words, rest) = bytes.as_chunks();
        for word in words {
            self.words.push(u64::from_ne_bytes(*word));
        }
        if !rest.is_empty() {
            let mut word = [0; 8];
            word[..rest.len()].copy_from_slice(rest);
            self.words.push(u64::from_ne_bytes(word));
        }
        self.end_value(bytes.len())
    }

    /// Adds a scalar or a struct.
    #[inline(always)]
    pub fn value(&mut self, value: impl Pod) -> &mut Self {
        self.bytes(bytemuck::bytes_of(&value))
    }

    /// Adds a pointer through which the kernel reads.
    #[doc(alias = "read")]
    #[inline(always)]
    pub fn input(&mut self, memory: &'a (impl AsDeviceSlice<Element: 'a> + ?Sized)) -> &mut Self {
        let slice = memory.as_device_slice();
        self.value(slice.address()).reads(slice)
    }

    /// Adds a pointer through which the kernel writes.
    #[doc(alias = "write")]
    #[inline(always)]
    pub fn output(
        &mut self,
        memory: &'a mut (impl AsDeviceSliceMut<Element: 'a> + ?Sized),
    ) -> &mut Self {
        let slice = memory.as_device_slice_mut();
        self.value(slice.address()).writes(slice)
    }

    /// Adds any argument that a typed launch takes for a parameter of type `P`.
    #[inline(always)]
    pub fn push<P>(&mut self, argument: impl Argument<'a, P>) -> &mut Self {
        argument.push_to(self);
        self
    }

    /// Declares a read, without adding a parameter.
    #[inline(always)]
    pub fn reads(&mut self, memory: &'a (impl AsDeviceSlice<Element: 'a> + ?Sized)) -> &mut Self {
        self.uses.reads(memory);
        self
    }

    /// Declares a write, without adding a parameter.
    #[inline(always)]
    pub fn writes(
        &mut self,
        memory: &'a mut (impl AsDeviceSliceMut<Element: 'a> + ?Sized),
    ) -> &mut Self {
        self.uses.writes(memory);
        self
    }

    /// Declares a write that does not depend on what the memory held, without adding a parameter.
    #[inline]
    pub fn overwrites(
        &mut self,
        memory: &'a mut (impl AsDeviceSliceMut<Element: 'a> + ?Sized),
    ) -> &mut Self {
        self.uses.overwrites(memory);
        self
    }

    /// Declares the launch's one status record, without adding a parameter.
    #[inline]
    pub fn reports_to(&mut self, status: &'a StatusRecord) -> &mut Self {
        if self.status.replace(status).is_some() {
            let message = "a launch reports to one status record, and this one has several";
            self.refusal = Some(crate::Error::invalid("launching", message));
        }
        self.uses.push(status.as_use());
        self
    }

    /// Declares an aliased or shared write, without adding a parameter.
    #[inline]
    pub fn writes_shared<T>(&mut self, memory: Writable<'a, T>) -> &mut Self {
        self.uses.writes_shared(memory);
        self
    }

    /// Declares all of `uses`, without adding a parameter.
    pub fn declare(&mut self, uses: &Uses<'a>) -> &mut Self {
        for use_ in uses.iter() {
            self.uses.push(use_);
        }
        self
    }

    /// The words of all values. Those that are added here need [`end_value`](Self::end_value) after them.
    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut SmallVec<[u64; 32]> {
        &mut self.words
    }

    /// Makes a parameter of so many bytes out of the words that have been added since the last.
    #[inline(always)]
    pub(crate) fn end_value(&mut self, bytes: usize) -> &mut Self {
        self.sizes.push(bytes);
        self
    }

    #[inline]
    pub(crate) fn uses_mut(&mut self) -> &mut Uses<'a> {
        &mut self.uses
    }

    /// Makes the launch fail with `error`.
    pub(crate) fn refuse(&mut self, error: crate::Error) {
        self.refusal = Some(error);
    }

    /// A pointer to each value, as the driver takes them. It puts each at its parameter's offset.
    #[inline]
    pub(super) fn pointers(&self) -> impl Iterator<Item = *mut c_void> {
        self.sizes.iter().scan(self.words.as_ptr(), |next, size| {
            let value = *next;
            *next = value.wrapping_add(size.div_ceil(8));
            Some(value.cast_mut().cast())
        })
    }
}
