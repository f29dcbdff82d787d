//! One allocation, of any kind.

use super::{Context, Id, Pool, Storage};
use crate::check::History;
use cuvee_exec::Shadow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Device,
    Pooled(Id<Pool>),
    /// Made by a node of a graph.
    Graph,
    /// Another process's.
    Imported,
    Pinned,
    Registered,
    Managed,
    Variable {
        name: Arc<str>,
        managed: bool,
    },
    /// Physical memory in a reserved range, with the devices that may read it and whether each
    /// may write it.
    Mapped(BTreeMap<i32, bool>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Live,
    /// A stream has a free for it in its queue.
    Freeing,
    /// Its addresses stay unused for a while, so that a late access is seen for what it is.
    Freed,
}

#[derive(Clone)]
pub struct Allocation {
    pub start: u64,
    pub len: usize,
    pub kind: Kind,
    pub state: State,
    /// The context that it was made in.
    pub context: Id<Context>,
    pub device: i32,
    /// None for registered memory, which is the caller's.
    pub storage: Option<Arc<Storage>>,
    /// Which bytes have been written, if that is checked.
    pub written: Option<Arc<Shadow>>,
    pub history: History,
    /// The flags that pinned memory was asked for with.
    pub host_flags: u32,
}

impl Allocation {
    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.len as u64
    }

    pub fn is_managed(&self) -> bool {
        matches!(self.kind, Kind::Managed | Kind::Variable { managed: true, .. })
    }

    pub fn is_page_locked(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered)
    }

    pub fn is_host_visible(&self) -> bool {
        self.is_page_locked() || self.is_managed()
    }

    /// What reports call it.
    pub fn label(&self) -> String {
        match &self.kind {
            Kind::Variable { name, .. } => format!("the variable `{name}`"),
            _ => format!("a {} allocation", self.memory_name()),
        }
    }

    /// What reports call a buffer that an allocator made of it.
    pub fn buffer_label(&self) -> String {
        format!("a {} buffer", self.memory_name())
    }

    fn memory_name(&self) -> &'static str {
        match self.kind {
            Kind::Pinned => "pinned",
            Kind::Registered => "registered",
            Kind::Managed => "managed",
            _ => "device",
        }
    }
}
