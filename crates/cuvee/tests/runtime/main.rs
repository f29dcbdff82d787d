//! The runtime's behaviour, through its public API.

mod support;
