//! Cutting and casting device slices.

use super::DeviceSlice;
use crate::{Error, Result};
use bytemuck::Pod;
use std::mem::MaybeUninit;
use std::ops::{Bound, Index, IndexMut, Range, RangeBounds};

pub(crate) fn checked_range(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) => end.saturating_add(1),
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        return Err(Error::invalid(
            "slicing",
            format!("{start}..{end} is not within {len} elements"),
        ));
    }
    Ok(start..end)
}

impl<T> DeviceSlice<T> {
    #[inline]
    fn part(&self, range: impl RangeBounds<usize>) -> Result<*mut Self> {
        let (range, region) = (checked_range(range, self.len())?, self.region());
        Ok(Self::pack(region.allocation, region.offset + range.start * size_of::<T>(), range.len()))
    }

    /// The elements in `range`. Indexing does the same, and panics where this gives an error.
    #[inline]
    pub fn get(&self, range: impl RangeBounds<usize>) -> Result<&Self> {
        // SAFETY: it is a part of `self`, borrowed for as long.
        Ok(unsafe { &*self.part(range)? })
    }

    /// The elements in `range`, for writing.
    #[inline]
    pub fn get_mut(&mut self, range: impl RangeBounds<usize>) -> Result<&mut Self> {
        // SAFETY: it is a part of `self`, borrowed exclusively for as long.
        Ok(unsafe { &mut *self.part(range)? })
    }

    /// The elements before `middle`, and the rest.
    ///
    /// # Panics
    ///
    /// If `middle` is past the end.
    #[track_caller]
    pub fn split_at(&self, middle: usize) -> (&Self, &Self) {
        (&self[..middle], &self[middle..])
    }

    /// The elements before `middle` and the rest, which two streams can write at once.
    ///
    /// # Panics
    ///
    /// If `middle` is past the end.
    #[track_caller]
    pub fn split_at_mut(&mut self, middle: usize) -> (&mut Self, &mut Self) {
        let (front, back) = (or_panic(self.part(..middle)), or_panic(self.part(middle..)));
        // SAFETY: they are disjoint parts of `self`, borrowed exclusively for as long.
        unsafe { (&mut *front, &mut *back) }
    }

    fn chunk_ranges(&self, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + use<T> {
        assert!(size > 0, "a chunk must have at least one element");
        let len = self.len();
        (0..len).step_by(size).map(move |start| start..len.min(start.saturating_add(size)))
    }

    /// Consecutive slices of `size` elements; the last may be shorter.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    pub fn chunks(&self, size: usize) -> impl ExactSizeIterator<Item = &Self> {
        self.chunk_ranges(size).map(|range| &self[range])
    }

    /// Consecutive slices of `size` elements, for writing; the last may be shorter.
    ///
    /// # Panics
    ///
    /// If `size` is 0.
    pub fn chunks_mut(&mut self, size: usize) -> impl ExactSizeIterator<Item = &mut Self> {
        // SAFETY: they are disjoint parts of `self`, borrowed exclusively for as long.
        self.chunk_ranges(size).map(|range| unsafe { &mut *or_panic(self.part(range)) })
    }
}

impl<T: Pod> DeviceSlice<T> {
    /// How many `U`s its bytes make.
    pub(super) fn len_as<U: Pod>(&self) -> Result<usize> {
        let (bytes, size, name) = (self.num_bytes(), size_of::<U>(), std::any::type_name::<U>());
        if !bytes.is_multiple_of(size) {
            let message = format!("{bytes} bytes are no whole number of `{name}`, of {size} bytes");
            return Err(Error::invalid("casting", message));
        }
        self.check_alignment::<U>()?;
        Ok(bytes.checked_div(size).unwrap_or(0))
    }

    fn as_type<U: Pod>(&self) -> Result<*mut DeviceSlice<U>> {
        let region = self.region();
        Ok(DeviceSlice::pack(region.allocation, region.offset, self.len_as::<U>()?))
    }

    /// The same bytes as another type, if their size and alignment fit it.
    pub fn cast<U: Pod>(&self) -> Result<&DeviceSlice<U>> {
        // SAFETY: these are the bytes of `self`, and any bytes are a valid `U`.
        Ok(unsafe { &*self.as_type()? })
    }

    /// The same bytes as another type, for writing.
    pub fn cast_mut<U: Pod>(&mut self) -> Result<&mut DeviceSlice<U>> {
        // SAFETY: these are the bytes of `self`, and any bytes are a valid `U` or `T`.
        Ok(unsafe { &mut *self.as_type()? })
    }
}

impl<T> DeviceSlice<T> {
    fn as_bytes(&self) -> *mut DeviceSlice<MaybeUninit<u8>> {
        let region = self.region();
        DeviceSlice::pack(region.allocation, region.offset, region.bytes)
    }

    /// Its memory without its type, for code that declares uses of slices of many types.
    #[inline]
    pub fn untyped(&self) -> &DeviceSlice<MaybeUninit<u8>> {
        // SAFETY: these are the bytes of `self`.
        unsafe { &*self.as_bytes() }
    }

    /// Its memory without its type, for writing.
    #[inline]
    pub fn untyped_mut(&mut self) -> &mut DeviceSlice<MaybeUninit<u8>> {
        // SAFETY: these are the bytes of `self`. Safe code puts only written bytes in a device
        // slice, and any of those make a valid element.
        unsafe { &mut *self.as_bytes() }
    }

    #[inline]
    pub(super) fn check_alignment<U>(&self) -> Result<()> {
        let region = self.region();
        let bits = region.address() as usize | region.host_pointer().addr();
        if bits.is_multiple_of(align_of::<U>()) {
            return Ok(());
        }
        let (name, address, align) =
            (std::any::type_name::<U>(), region.address(), align_of::<U>());
        let message = format!("`{name}` needs an address aligned to {align}, and got {address:#x}");
        Err(Error::invalid("viewing memory", message))
    }
}

#[track_caller]
#[inline]
pub(super) fn or_panic<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// What a [`DeviceSlice`] is indexed with: any range.
#[diagnostic::on_unimplemented(
    message = "a device slice is indexed by a range, not by `{Self}`",
    note = "the host cannot read device memory in place; copy it, as in `slice[i..=i].to_vec(&stream)`"
)]
pub trait SliceRange: RangeBounds<usize> {}

#[diagnostic::do_not_recommend]
impl<R: RangeBounds<usize>> SliceRange for R {}

impl<T, R: SliceRange> Index<R> for DeviceSlice<T> {
    type Output = Self;

    #[track_caller]
    #[inline]
    fn index(&self, range: R) -> &Self {
        or_panic(self.get(range))
    }
}

impl<T, R: SliceRange> IndexMut<R> for DeviceSlice<T> {
    #[track_caller]
    #[inline]
    fn index_mut(&mut self, range: R) -> &mut Self {
        or_panic(self.get_mut(range))
    }
}
