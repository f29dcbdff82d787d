//! A short list that only grows, and so can lend its items without a lock.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::FxBuildHasher;

pub(crate) struct AppendList<T>(OnceLock<Box<(T, AppendList<T>)>>);

impl<T> Default for AppendList<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> AppendList<T> {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.get(), |node| node.1.0.get()).map(|node| &node.0)
    }

    /// Appends `item`, unless an item that is `wanted` gets there first.
    pub fn insert_unless(&self, wanted: impl Fn(&T) -> bool, item: T) -> &T {
        let (mut list, mut item) = (self, Some(item));
        loop {
            let node = list.0.get_or_init(|| {
                Box::new((item.take().expect("the loop ends once it is placed"), Self::default()))
            });
            if item.is_none() || wanted(&node.0) {
                return &node.0;
            }
            list = &node.1;
        }
    }
}

/// Items under the ids of types, in lists that stay short.
pub(crate) struct ByType<T>([AppendList<(TypeId, T)>; 32]);

impl<T> Default for ByType<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> ByType<T> {
    /// The list that has a type's items, among others.
    #[inline]
    pub fn list(&self, key: TypeId) -> &AppendList<(TypeId, T)> {
        &self.0[FxBuildHasher.hash_one(key) as usize % self.0.len()]
    }
}

/// One value of each type.
pub(crate) type Locals = ByType<Box<dyn Any + Send + Sync>>;

impl Locals {
    #[inline]
    pub fn get<T: Default + Send + Sync + 'static>(&self) -> &T {
        let key = TypeId::of::<T>();
        let (list, is_wanted) = (self.list(key), |item: &(TypeId, _)| item.0 == key);
        let insert = || list.insert_unless(is_wanted, (key, Box::<T>::default()));
        let (_, value) = list.iter().find(|item| is_wanted(item)).unwrap_or_else(insert);
        value.downcast_ref().expect("it was chosen by its type")
    }
}
