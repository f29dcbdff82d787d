//! Handles, and the objects behind them.

use crate::status::{INVALID_HANDLE, Result};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A handle. None is ever given out twice, so a stale or mistyped one is an error, not a crash.
#[repr(transparent)]
pub struct Id<T>(pub u64, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub const NULL: Self = Self::new(0);

    pub const fn new(value: u64) -> Self {
        Self(value, PhantomData)
    }

    pub fn fresh() -> Self {
        // Small values are special streams, and callers may expect a pointer's alignment.
        static NEXT: AtomicU64 = AtomicU64::new(0x1000);
        Self::new(NEXT.fetch_add(16, Relaxed))
    }

    pub fn raw<Opaque>(self) -> *mut Opaque {
        self.0 as *mut Opaque
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> std::fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}

pub struct Registry<T>(BTreeMap<u64, T>);

impl<T> Default for Registry<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> Registry<T> {
    pub fn add(&mut self, object: T) -> Id<T> {
        let id = Id::fresh();
        self.insert(id, object);
        id
    }

    pub fn insert(&mut self, id: Id<T>, object: T) {
        self.0.insert(id.0, object);
    }

    pub fn get(&self, id: Id<T>) -> Result<&T> {
        self.0.get(&id.0).ok_or(INVALID_HANDLE)
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Result<&mut T> {
        self.0.get_mut(&id.0).ok_or(INVALID_HANDLE)
    }

    pub fn remove(&mut self, id: Id<T>) -> Option<T> {
        self.0.remove(&id.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id<T>, &T)> {
        self.0.iter().map(|(&id, object)| (Id::new(id), object))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Id<T>, &mut T)> {
        self.0.iter_mut().map(|(&id, object)| (Id::new(id), object))
    }

    pub fn find_all(&self, wanted: impl Fn(&T) -> bool) -> Vec<Id<T>> {
        self.iter().filter(|(_, object)| wanted(object)).map(|(id, _)| id).collect()
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.0.retain(|_, object| keep(object));
    }
}

/// For handles that are known to be good.
impl<T> Index<Id<T>> for Registry<T> {
    type Output = T;

    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("the handle was checked")
    }
}

impl<T> IndexMut<Id<T>> for Registry<T> {
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).expect("the handle was checked")
    }
}
