//! One safe function for each entry point, with the driver's name and the driver's answers.
#![allow(non_snake_case, non_upper_case_globals, clippy::too_many_arguments)]

mod array;
mod attribute;
mod capture;
mod checker;
mod conditional;
mod context;
mod copy;
mod device;
mod device_runtime;
mod event;
mod external;
mod function;
mod graph;
mod green_context;
mod host_memory;
mod launch;
mod launch_attribute;
mod legacy_launch;
mod library;
mod limit;
mod link;
mod managed;
mod memory;
mod module;
mod node;
mod node_query;
mod occupancy;
mod physical_memory;
mod pointer;
mod pool;
mod runnable;
mod shared_pool;
mod sharing;
mod stream;
mod tensor_map;
mod texture;
mod user_object;
mod virtual_memory;

pub use {
    array::*, attribute::*, capture::*, checker::*, conditional::*, context::*, copy::*, device::*,
    device_runtime::*, event::*, external::*, function::*, graph::*, green_context::*,
    host_memory::*, launch::*, launch_attribute::*, legacy_launch::*, library::*, limit::*,
    link::*, managed::*, memory::*, module::*, node::*, node_query::*, occupancy::*,
    physical_memory::*, pointer::*, pool::*, runnable::*, shared_pool::*, sharing::*, stream::*,
    tensor_map::*, texture::*, user_object::*, virtual_memory::*,
};

use crate::argument::{ImageBytes, ImagePointer, In, Out};
use crate::driver::*;
use crate::status::*;
use cuvee_sys::*;
use std::ffi::{c_char, c_int, c_uint, c_void};

/// `CU_DEVICE_CPU` and `CU_DEVICE_INVALID`, which stand where a device's ordinal would.
const HOST_ORDINAL: CUdevice = -1;
const NO_ORDINAL: CUdevice = -2;
