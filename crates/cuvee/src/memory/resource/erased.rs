//! Any resource behind one type.

use super::MemoryResource;
use crate::memory::{Access, Block, HasProperties, HasProperty, OnDevice};
use crate::{Result, Stream};
use std::{fmt, marker::PhantomData, sync::Arc};

/// `MemoryResource` without its associated type.
pub(crate) trait Erased: Send + Sync {
    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block>;
    unsafe fn deallocate(&self, block: Block);
    unsafe fn shrink(&self, block: &mut Block, bytes: usize);
    fn trim(&self) -> Result<()>;
    fn capacity(&self) -> usize;
}

impl<R: MemoryResource> Erased for R {
    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        MemoryResource::allocate(self, bytes, stream)
    }

    unsafe fn deallocate(&self, block: Block) {
        // SAFETY: the caller's promise.
        unsafe { MemoryResource::deallocate(self, block) };
    }

    unsafe fn shrink(&self, block: &mut Block, bytes: usize) {
        // SAFETY: the caller's promise.
        unsafe { MemoryResource::shrink(self, block, bytes) };
    }

    fn trim(&self) -> Result<()> {
        MemoryResource::trim(self)
    }

    fn capacity(&self) -> usize {
        MemoryResource::capacity(self)
    }
}

pub(crate) type AnyResource = Arc<dyn Erased>;

/// A shared handle to any [`MemoryResource`], which lives as long as its handles and buffers do.
///
/// Handles are equal when they share one resource.
pub struct Resource<A: Access, Extra = ()> {
    erased: AnyResource,
    extra: Extra,
    access: PhantomData<A>,
}

impl<A: Access> Resource<A> {
    /// Shares `resource`.
    pub fn new(resource: impl MemoryResource<Access = A>) -> Self {
        Self::from_arc(Arc::new(resource))
    }

    /// Shares a resource that the caller also keeps, say to read its statistics.
    pub fn from_arc(resource: Arc<impl MemoryResource<Access = A>>) -> Self {
        Self::from_parts(resource, ())
    }
}

impl<A: Access, Extra> Resource<A, Extra> {
    pub(crate) fn from_parts(erased: AnyResource, extra: Extra) -> Self {
        Self { erased, extra, access: PhantomData }
    }

    #[inline]
    pub(crate) fn erased(&self) -> &AnyResource {
        &self.erased
    }

    #[inline]
    pub(crate) fn extra(&self) -> &Extra {
        &self.extra
    }

    /// Adds a property. It becomes part of the type of each buffer, so a function can demand it.
    ///
    /// ```
    /// use cuvee::memory::{Buffer, OnDevice};
    ///
    /// #[derive(Clone)]
    /// struct Tenant(u32);
    ///
    /// let resource = cuvee::Device::new(0)?.memory()?.clone().with_property(Tenant(42));
    /// let buffer = Buffer::<f32, _, _>::uninit_in(&resource, 8)?;
    /// assert_eq!(buffer.property::<Tenant, _>().0, 42);
    /// let plain: Buffer<_, OnDevice> = buffer.narrow();
    /// # Ok::<(), cuvee::Error>(())
    /// ```
    pub fn with_property<P>(self, value: P) -> Resource<A, (P, Extra)> {
        Resource::from_parts(self.erased, (value, self.extra))
    }

    /// The value of one of its properties.
    pub fn property<P, Index>(&self) -> &P
    where
        Extra: HasProperty<P, Index>,
    {
        self.extra.get()
    }

    /// Forgets the properties that `Subset` lacks.
    pub fn narrow<Subset, Indices>(self) -> Resource<A, Subset>
    where
        Extra: HasProperties<Subset, Indices>,
    {
        Resource::from_parts(self.erased, self.extra.subset())
    }

    /// Forgets that the host can reach its memory.
    pub fn into_device_resource(self) -> Resource<OnDevice, Extra> {
        Resource::from_parts(self.erased, self.extra)
    }
}

// SAFETY: the blocks come from a resource with this access, or with more.
unsafe impl<A: Access, Extra: Send + Sync + 'static> MemoryResource for Resource<A, Extra> {
    type Access = A;

    fn allocate(&self, bytes: usize, stream: Option<&Stream>) -> Result<Block> {
        self.erased.allocate(bytes, stream)
    }

    unsafe fn deallocate(&self, block: Block) {
        // SAFETY: the caller's promise.
        unsafe { self.erased.deallocate(block) };
    }

    fn trim(&self) -> Result<()> {
        self.erased.trim()
    }

    fn capacity(&self) -> usize {
        self.erased.capacity()
    }
}

impl<A: Access, Extra: Clone> Clone for Resource<A, Extra> {
    fn clone(&self) -> Self {
        Self::from_parts(self.erased.clone(), self.extra.clone())
    }
}

impl<A: Access, X, B: Access, Y> PartialEq<Resource<B, Y>> for Resource<A, X> {
    fn eq(&self, other: &Resource<B, Y>) -> bool {
        Arc::ptr_eq(&self.erased, &other.erased)
    }
}

impl<A: Access, Extra> Eq for Resource<A, Extra> {}

impl<A: Access, Extra> fmt::Debug for Resource<A, Extra> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Resource({:p})", Arc::as_ptr(&self.erased).cast::<()>())
    }
}
