//! Refuses a trace that must not become a kernel, before any time goes into compiling it.

use cuvee_ptx::Type;

use super::Role;
use super::recorder::Recording;

/// What every driver allows for the parameters of a kernel.
const MOST_PARAMETER_BYTES: usize = 4096;

/// The pointers that every kernel takes beside its buffers: scratch, results and two statuses.
pub(crate) const FIXED_POINTERS: usize = 4;

/// The warps of a block exchange items of this many fields through its shared memory.
const MOST_COMBINED_FIELDS: usize = 128;

/// Past this a kernel takes many seconds to compile.
const MOST_NODES: usize = 1 << 14;

impl Recording {
    /// `combines` tells whether the kernel reduces or scans.
    pub fn problem(&self, combines: bool) -> Option<String> {
        let nodes = self.shape.nodes.len();
        let items = self
            .shape
            .routine(Role::Chain)
            .map_or(&[][..], |chain| self.shape.list(&chain.results));
        let combine =
            self.shape.routine(Role::Combine).map(|combine| self.shape.list(&combine.results));
        let fields = combine.unwrap_or(if combines { items } else { &[] }).len();
        let is_bool = |&node: &u32| self.shape.nodes[node as usize].ty == Type::Bool;
        let bytes =
            8 * (self.host_words.len().div_ceil(2) + FIXED_POINTERS + self.shape.buffers.len());
        if self.misused {
            Some("a Val was used outside the closure that it belongs to".into())
        } else if combines && combine.is_none() && items.iter().any(is_bool) {
            Some("a bool cannot be summed: cast it to a number, or filter and count".into())
        } else if bytes > MOST_PARAMETER_BYTES {
            Some(format!(
                "the closures use {bytes} bytes of host values, and a kernel takes \
                 {MOST_PARAMETER_BYTES}: put them in a buffer, and pass it by `with`"
            ))
        } else if fields > MOST_COMBINED_FIELDS {
            Some(format!(
                "items of {fields} fields cannot be combined: the limit is {MOST_COMBINED_FIELDS}"
            ))
        } else if nodes > MOST_NODES {
            Some(format!(
                "the chain has {nodes} operations, and the limit is {MOST_NODES}: collect it part of the way"
            ))
        } else {
            None
        }
    }
}
