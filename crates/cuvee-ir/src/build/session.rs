//! The time during which a thread records a function.

use std::cell::Cell;
use std::marker::PhantomData;
use std::{mem, ptr};

use super::builder::{ACTIVE, Builder};
use crate::{Function, Id, Refusal, Target};

thread_local! {
    /// A used builder, kept for its allocations: an algorithm records its closures at every call.
    static SPARE: Cell<Option<Box<Builder>>> = const { Cell::new(None) };
}

/// Records the function that `body` describes, inside a block that [`return_if`](super::return_if)
/// leaves.
///
/// # Errors
///
/// If `body` used a value outside its region or its function, or called [`refuse`](super::refuse).
pub fn function(name: &str, target: Target, body: impl FnOnce()) -> Result<Function, Refusal> {
    let session = Session::start(name, target);
    super::begin_block();
    body();
    super::end();
    session.finish()
}

/// Begins a piece of the function that stands by itself: from here on, the use of an earlier value
/// is refused. It gives the id of the piece's first instruction.
#[track_caller]
#[inline]
pub fn start_afresh() -> Id {
    super::with(|builder| {
        builder.refuse_open_region();
        builder.forget_values();
        builder.is_unreachable = false;
        builder.function.body().end
    })
}

/// While it is active, this thread's operations on values go into its function. Sessions nest.
pub struct Session {
    /// The builder that this one displaced, and once it has stopped its own.
    held: Option<Box<Builder>>,
    /// The address of its builder, for as long as that is the active one.
    active: Option<usize>,
    not_send: PhantomData<*const ()>,
}

impl Session {
    /// Starts a function. Whatever in `name` cannot be part of a PTX name becomes `_`.
    #[inline]
    pub fn start(name: &str, target: Target) -> Self {
        let mut builder = SPARE.try_with(Cell::take).ok().flatten().unwrap_or_default();
        builder.reset(target);
        if !name.is_empty() && !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            builder.function.name.push('k');
        }
        let plain = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        builder.function.name.extend(plain);
        let active = Some(ptr::from_ref(&*builder).addr());
        let held = ACTIVE.with_borrow_mut(|active| active.replace(builder));
        Self { held, active, not_send: PhantomData }
    }

    /// Starts a function with the name, parameters and arrays of `source`, as a pass does.
    /// It reuses each pure value that it has computed already.
    pub fn like(source: &Function) -> Self {
        let session = Self::start(&source.name, source.target);
        super::with(|builder| {
            let function = &mut builder.function;
            function.bounds = source.bounds;
            function.parameters.clone_from(&source.parameters);
            function.storage.clone_from(&source.storage);
            function.memories.clone_from(&source.memories);
            builder.reuses_values = true;
        });
        session
    }

    fn stopped(&mut self) -> &mut Builder {
        if let Some(own) = self.active.take() {
            ACTIVE.with_borrow_mut(|active| mem::swap(&mut **active, &mut self.held));
            self.held.take_if(|builder| ptr::from_ref(&**builder).addr() != own);
        }
        self.held.as_deref_mut().expect("sessions end in the opposite order to their starts")
    }

    /// Ends the session, and lends its function and the words of its
    /// [host values](super::pass_host_values). This allocates nothing.
    ///
    /// # Errors
    ///
    /// As for [`function`].
    #[inline]
    pub fn stop(&mut self) -> Result<(&mut Function, &mut Vec<u32>), Refusal> {
        let builder = self.stopped();
        builder.complete()?;
        Ok((&mut builder.function, &mut builder.host_values.words))
    }

    /// Ends the session, and gives its function.
    ///
    /// # Errors
    ///
    /// As for [`function`].
    pub fn finish(mut self) -> Result<Function, Refusal> {
        let builder = self.stopped();
        builder.complete()?;
        Ok(mem::take(&mut builder.function))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.active.is_some() {
            self.stopped();
        }
        // A thread that is ending has no use for a spare.
        let _ = SPARE.try_with(|spare| spare.set(self.held.take()));
    }
}
