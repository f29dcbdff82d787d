//! A short list that only grows, and so can lend its items without a lock.

use std::any::Any;
use std::sync::OnceLock;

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

/// One value of each type.
pub(crate) type Locals = AppendList<Box<dyn Any + Send + Sync>>;

impl Locals {
    #[inline]
    pub fn get<T: Default + Send + Sync + 'static>(&self) -> &T {
        self.iter().find_map(|value| value.downcast_ref()).unwrap_or_else(|| {
            let value = self.insert_unless(|value| value.is::<T>(), Box::<T>::default());
            value.downcast_ref().expect("it was chosen by its type")
        })
    }
}
