//! What ranks find each other by.

use super::library;
use crate::Result;
use crate::interop::invalid;

/// Names a communicator that is yet to form. It serves once.
///
/// It holds a network address at which its maker listens, so that process stays alive until every
/// rank has joined. `NCCL_SOCKET_IFNAME` chooses the interface.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct UniqueId([u8; Self::BYTES]);

impl UniqueId {
    /// Its size as bytes.
    pub const BYTES: usize = 128;

    /// A new id, for one rank to make and to send to the others.
    #[doc(alias = "ncclGetUniqueId")]
    pub fn new() -> Result<Self> {
        let (api, mut id) = (&library()?.api, Self([0; Self::BYTES]));
        // SAFETY: the call only writes its answer.
        api.check("ncclGetUniqueId", unsafe { (api.unique_id)(&mut id) }).map(|_| id)
    }

    /// The bytes to send. They are NCCL's own, so a rank may be a program in another language.
    pub fn to_bytes(&self) -> [u8; Self::BYTES] {
        self.0
    }

    /// The id that has these bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        bytes.try_into().map(Self).map_err(|_| {
            let message = format!("an id has {} bytes, and this has {}", Self::BYTES, bytes.len());
            invalid("UniqueId::from_bytes", message)
        })
    }
}

// Whoever knows the bytes can join, so they stay out of logs.
impl std::fmt::Debug for UniqueId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("UniqueId").finish_non_exhaustive()
    }
}
