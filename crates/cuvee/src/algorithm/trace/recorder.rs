use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ops::Range;

use cuvee_ptx::Type;

use super::{Lower, Node, Op, Role, Routine, Shape};

/// The host words that come before the closures' own: the length, the tag and how far to prefetch.
pub(crate) const HEADER_WORDS: usize = 4;

thread_local! {
    /// The innermost call that is running its closures. It is empty by the time the thread ends,
    /// and having no destructor lets other thread-locals run algorithms in theirs.
    static ACTIVE: RefCell<ManuallyDrop<Option<Box<Recording>>>> =
        const { RefCell::new(ManuallyDrop::new(None)) };
    /// A used recording, kept for its allocations.
    static SPARE: Cell<Option<Box<Recording>>> = const { Cell::new(None) };
    static SCOPES_OPENED: Cell<u64> = const { Cell::new(0) };
}

/// One scalar of a symbolic value.
#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    /// The routine that made it. Scopes are numbered by thread, so a leaf cannot leave its own.
    scope: u64,
    node: u32,
    pub(crate) ty: Type,
    not_send: PhantomData<*const ()>,
}

/// A trace that is being written.
#[derive(Default)]
pub(crate) struct Recording {
    pub shape: Shape,
    pub host_words: Vec<u32>,
    /// Whether the item has passed every filter so far.
    pub keep: Option<Leaf>,
    /// Whether an index of the item has been out of range so far.
    pub failed: Option<Leaf>,
    /// Whether the sources that are being traced run from their ends.
    pub reversed: bool,
    /// Whether a value from another routine was used. Such a trace never becomes a kernel.
    pub misused: bool,
    scope: u64,
    role: Role,
    first_node: u32,
    inputs: u32,
}

impl Recording {
    fn reset(&mut self) {
        let Shape { nodes, lists, routines, buffers, device_lengths, fallible, .. } =
            &mut self.shape;
        nodes.clear();
        lists.clear();
        routines.clear();
        buffers.clear();
        device_lengths.clear();
        *fallible = false;
        self.host_words.clear();
        self.host_words.resize(HEADER_WORDS, 0);
        (self.reversed, self.misused) = (false, false);
        self.open(Role::Chain);
    }

    /// Starts a routine. The values of earlier ones can no longer be used.
    pub fn open(&mut self, role: Role) {
        self.scope = SCOPES_OPENED.get() + 1;
        SCOPES_OPENED.set(self.scope);
        (self.role, self.first_node) = (role, self.shape.nodes.len() as u32);
        (self.keep, self.failed, self.inputs) = (None, None, 0);
    }

    /// Ends the routine.
    pub fn close(&mut self, results: &[Leaf]) {
        let results = self.list(results);
        let keep = self.keep.map(|keep| self.node_of(keep));
        let nodes = self.first_node..self.shape.nodes.len() as u32;
        self.shape.routines.push(Routine { role: self.role, nodes, results, keep });
    }

    #[inline]
    pub fn node_of(&mut self, leaf: Leaf) -> u32 {
        self.misused |= leaf.scope != self.scope;
        leaf.node
    }

    /// Adds the leaves to the shape's lists, and tells where they are.
    pub fn list(&mut self, leaves: &[Leaf]) -> Range<u32> {
        let first = self.shape.lists.len() as u32;
        for &leaf in leaves {
            let node = self.node_of(leaf);
            self.shape.lists.push(node);
        }
        first..self.shape.lists.len() as u32
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, args: [u32; 3]) -> Leaf {
        let node = self.shape.nodes.len() as u32;
        self.shape.nodes.push(Node { op, ty, args });
        Leaf { scope: self.scope, node, ty, not_send: PhantomData }
    }

    #[inline]
    pub fn apply(&mut self, ty: Type, [a, b, c]: [Leaf; 3], lower: Lower) -> Leaf {
        let args = [self.node_of(a), self.node_of(b), self.node_of(c)];
        self.push(Op::Apply(lower), ty, args)
    }

    /// A node whose one argument is `leaf`.
    pub fn derive(&mut self, op: Op, ty: Type, leaf: Leaf) -> Leaf {
        let node = self.node_of(leaf);
        self.push(op, ty, [node, 0, 0])
    }

    pub fn input(&mut self, ty: Type) -> Leaf {
        self.inputs += 1;
        self.push(Op::Input, ty, [self.inputs - 1, 0, 0])
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Leaf {
        self.push(Op::Constant, ty, [bits as u32, (bits >> 32) as u32, 0])
    }

    #[inline]
    pub fn host_value(&mut self, ty: Type, bits: u64) -> Leaf {
        let is_wide = ty.bytes() == 8;
        if is_wide && self.host_words.len() % 2 == 1 {
            self.host_words.push(0);
        }
        let first = self.host_words.len();
        self.host_words.push(bits as u32);
        if is_wide {
            self.host_words.push((bits >> 32) as u32);
        }
        self.push(Op::Host, ty, [first as u32, 0, 0])
    }
}

/// Gives access to the trace that this thread is writing.
#[track_caller]
#[inline]
pub(crate) fn record<R>(write: impl FnOnce(&mut Recording) -> R) -> R {
    // Of the ways to reach a thread-local, only this one is inlined, and every operation comes here.
    let result = ACTIVE.try_with(|active| active.borrow_mut().as_deref_mut().map(write));
    result
        .ok()
        .flatten()
        .expect("a Val can be made and used only inside the closure of an algorithm")
}

/// The time during which one call's trace is the thread's active one. Sessions nest.
pub(crate) struct Session {
    /// The recording that this one displaced, and after `stop` its own.
    held: Option<Box<Recording>>,
    is_active: bool,
}

impl Session {
    pub fn start() -> Self {
        let mut recording = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        recording.reset();
        Self { held: ACTIVE.with_borrow_mut(|active| active.replace(recording)), is_active: true }
    }

    /// Ends the session, and gives what it recorded.
    pub fn stop(&mut self) -> &mut Recording {
        if mem::take(&mut self.is_active) {
            ACTIVE.with_borrow_mut(|active| mem::swap(&mut **active, &mut self.held));
        }
        self.held.as_deref_mut().expect("sessions end in the opposite order to their starts")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop();
        // A thread that is ending has no use for a spare.
        let _ = SPARE.try_with(|spare| spare.set(self.held.take()));
    }
}
