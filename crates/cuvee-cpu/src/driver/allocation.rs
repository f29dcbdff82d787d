//! One allocation, of any kind.

use super::{Advice, Context, Id, Pool, Residence, Storage};
use crate::check::History;
use cuvee_exec::Shadow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, PartialEq)]
pub enum Kind {
    Device,
    Pooled(Id<Pool>, Residence),
    /// Made by a node of a graph.
    Graph,
    /// Another process's, from an IPC handle or else from one of its pools.
    Imported {
        pooled: bool,
    },
    /// Another API's.
    External,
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
    /// Whether copies and fills without a stream always wait for their end.
    pub is_synchronous: bool,
    pub advice: Advice,
    /// Whether a stream ended its life, and not a call that frees at once.
    pub is_freed_in_order: bool,
}

impl Allocation {
    /// A live one, with no record of which bytes have been written.
    pub fn new(
        kind: Kind,
        range: Range<u64>,
        storage: Option<Arc<Storage>>,
        (context, device): (Id<Context>, i32),
    ) -> Self {
        Self {
            start: range.start,
            len: (range.end - range.start) as usize,
            kind,
            state: State::Live,
            context,
            device,
            storage,
            written: None,
            history: History::default(),
            host_flags: 0,
            is_synchronous: false,
            advice: Advice::default(),
            is_freed_in_order: false,
        }
    }

    pub fn range(&self) -> Range<u64> {
        self.start..self.start + self.len as u64
    }

    pub fn is_managed(&self) -> bool {
        matches!(
            self.kind,
            Kind::Managed
                | Kind::Variable { managed: true, .. }
                | Kind::Pooled(_, Residence::Managed)
        )
    }

    pub fn is_page_locked(&self) -> bool {
        matches!(self.kind, Kind::Pinned | Kind::Registered | Kind::Pooled(_, Residence::Pinned))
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
            Kind::Pinned | Kind::Pooled(_, Residence::Pinned) => "pinned",
            Kind::Registered => "registered",
            Kind::Managed | Kind::Pooled(_, Residence::Managed) => "managed",
            _ => "device",
        }
    }
}
