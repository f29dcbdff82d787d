use std::hash::Hash;
use std::marker::PhantomData;
use std::sync::Arc;

use cuvee_ir::build;

use super::{Layout, Loaded, Packer, Parameter};
use crate::kernel::cache;
use crate::{Device, Error, ErrorKind, Launch, Result, Stream};

/// The most threads that any block has.
const LARGEST_BLOCK: u32 = 1024;

/// A loaded kernel that takes the parameters `P`, with the facts `F` that its body returned.
#[derive(Debug)]
pub struct Kernel<P, F = ()>(Arc<Loaded<Notes<P, F>>>);

#[derive(Debug)]
struct Notes<P, F> {
    facts: F,
    threads: u32,
    shared_bytes: u32,
    list_lengths: Vec<usize>,
    parameters: PhantomData<fn(P)>,
}

impl<P: Parameter<OnDevice = P>, F: Send + Sync + 'static> Kernel<P, F> {
    /// The kernel that `key` stands for among those that take `P`. If the device has not seen it,
    /// `body` records it and it is compiled.
    pub fn load<K: Clone + Eq + Hash + Send + Sync + 'static>(
        device: &Arc<Device>,
        key: &K,
        name: &'static str,
        body: impl FnOnce(P) -> F,
    ) -> Result<Self> {
        Self::load_with_lists(device, key, name, &[], |parameters| Ok(body(parameters)))
    }

    /// Like [`load`](Self::load), with the length of each [`List`](super::List) among the
    /// parameters, and a body that can fail. The key must decide the lengths.
    pub fn load_with_lists<K: Clone + Eq + Hash + Send + Sync + 'static>(
        device: &Arc<Device>,
        key: &K,
        name: &'static str,
        list_lengths: &[usize],
        body: impl FnOnce(P) -> Result<F>,
    ) -> Result<Self> {
        let record = |target| {
            let mut facts = None;
            let function = build::function(name, target, || {
                facts = Some(body(P::declare(&mut Layout::new(list_lengths))));
            });
            let facts = facts.expect("the body has run")?;
            let function = function
                .map_err(|refusal| Error::new(ErrorKind::InvalidArgument, name, refusal))?;
            let bounds = function.bounds();
            let notes = Notes {
                facts,
                threads: bounds.most_threads.unwrap_or(LARGEST_BLOCK),
                shared_bytes: bounds.reserved_shared_bytes,
                list_lengths: list_lengths.to_vec(),
                parameters: PhantomData,
            };
            Ok((function, notes))
        };
        cache::load(device, key, record).map(Self)
    }

    /// What the body returned.
    pub fn facts(&self) -> &F {
        &self.0.facts.facts
    }

    /// The dynamic shared memory that the body [reserved](build::reserve_shared).
    pub fn shared_bytes(&self) -> u32 {
        self.0.facts.shared_bytes
    }

    /// A launch of so many blocks, each with the [most threads](build::most_threads) that the body
    /// allows and the shared memory that it reserved.
    pub fn blocks(&self, blocks: u32) -> Launch {
        Launch::new(blocks, self.0.facts.threads).shared_bytes(self.shared_bytes() as usize)
    }

    /// Queues the kernel, after the work that its arguments wait for.
    ///
    /// # Safety
    ///
    /// With this shape and these arguments, the kernel must reach only the memory that the
    /// arguments declare, in the way that they declare it, and must have no data race.
    ///
    /// # Panics
    ///
    /// If a list has another length than the kernel was loaded for.
    #[inline]
    pub unsafe fn launch<'a>(
        &'a self,
        stream: &Stream,
        shape: Launch,
        arguments: P::Argument<'a>,
    ) -> Result<()> {
        let mut packer = Packer::new(&self.0.facts.list_lengths);
        P::pack(arguments, &mut packer);
        // SAFETY: `P` has both declared the parameter and packed it. The caller promises the rest.
        unsafe { self.0.function.launch(stream, shape, packer.finish()) }
    }
}

impl<P, F> Clone for Kernel<P, F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
