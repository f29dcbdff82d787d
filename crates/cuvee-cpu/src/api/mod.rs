//! One safe function for each entry point, with the driver's name and the driver's answers.
#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]

mod attribute;
mod checker;
mod context;
mod copy;
mod device;
mod event;
mod function;
mod graph;
mod host_memory;
mod kernel_node;
mod launch;
mod library;
mod limit;
mod memory;
mod module;
mod occupancy;
mod pool;
mod sharing;
mod stream;
mod virtual_memory;

pub use {
    attribute::*, checker::*, context::*, copy::*, device::*, event::*, function::*, graph::*,
    host_memory::*, kernel_node::*, launch::*, library::*, limit::*, memory::*, module::*,
    occupancy::*, pool::*, sharing::*, stream::*, virtual_memory::*,
};

use crate::argument::{ImageBytes, ImagePointer, In, Out};
use crate::driver::*;
use crate::status::*;
use cuvee_sys::*;
use std::ffi::{c_char, c_int, c_uint, c_void};
