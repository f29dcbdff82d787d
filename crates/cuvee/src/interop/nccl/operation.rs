//! One operation, as NCCL takes it.

use super::api::{Api, Handle, SUCCESS, Status};
use crate::interop::{DataType, invalid};
use crate::sys::{CUdeviceptr, CUstream};
use crate::{DeviceSlice, Result};
use std::ffi::c_int;

/// `ncclUint8`, as which elements travel that are only moved.
const BYTE: c_int = 1;

/// How the ranks' elements are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// Their sum.
    Sum = 0,
    /// Their product.
    Product = 1,
    /// The greatest.
    Max = 2,
    /// The least.
    Min = 3,
    /// Their sum, divided by the number of ranks.
    Mean = 4,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    address: CUdeviceptr,
    len: usize,
    bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    AllReduce(Span, DataType, Reduction),
    ReduceScatter { whole: Span, part: Span, data_type: DataType, reduction: Reduction },
    AllGather { part: Span, whole: Span },
    Broadcast(Span, usize),
    Send(Span, usize),
    Receive(Span, usize),
}

impl Span {
    pub fn of<T>(slice: &DeviceSlice<T>) -> Self {
        Self { address: slice.address(), len: slice.len(), bytes: slice.num_bytes() }
    }
}

impl Operation {
    pub fn check(self, ranks: usize) -> Result<()> {
        let refuse = |message| Err(invalid("communicating", message));
        match self {
            Self::AllReduce(_, data_type, _) | Self::ReduceScatter { data_type, .. }
                if type_code(data_type).is_none() =>
            {
                refuse(format!("NCCL cannot reduce {data_type}"))
            }
            Self::ReduceScatter { whole, part, .. } | Self::AllGather { part, whole }
                if part.len.checked_mul(ranks) != Some(whole.len) =>
            {
                let (whole, part) = (whole.len, part.len);
                refuse(format!("{whole} elements are not {ranks} ranks' parts of {part} each"))
            }
            Self::Broadcast(_, rank) | Self::Send(_, rank) | Self::Receive(_, rank)
                if rank >= ranks =>
            {
                refuse(format!("there is no rank {rank} among {ranks}"))
            }
            _ => Ok(()),
        }
    }

    /// # Safety
    ///
    /// It has been checked, its memory is lent to `stream`, and the communicator is live.
    pub unsafe fn submit(self, api: &Api, handle: Handle, stream: CUstream) -> Status {
        let code = |data_type| type_code(data_type).unwrap_or(-1);
        // SAFETY: each span is as long as NCCL takes it to be, and the caller has lent it.
        unsafe {
            match self {
                // An empty buffer has no address, which NCCL would refuse.
                Self::AllReduce(span, ..)
                | Self::ReduceScatter { part: span, .. }
                | Self::AllGather { part: span, .. }
                | Self::Broadcast(span, _)
                | Self::Send(span, _)
                | Self::Receive(span, _)
                    if span.bytes == 0 =>
                {
                    SUCCESS
                }
                Self::AllReduce(Span { address, len, .. }, data_type, reduction) => {
                    let (code, operator) = (code(data_type), reduction as c_int);
                    (api.all_reduce)(address, address, len, code, operator, handle, stream)
                }
                Self::ReduceScatter { whole, part, data_type, reduction } => {
                    let (from, to) = (whole.address, part.address);
                    let (code, operator) = (code(data_type), reduction as c_int);
                    (api.reduce_scatter)(from, to, part.len, code, operator, handle, stream)
                }
                Self::AllGather { part, whole } => {
                    (api.all_gather)(part.address, whole.address, part.bytes, BYTE, handle, stream)
                }
                Self::Broadcast(Span { address, bytes, .. }, root) => {
                    (api.broadcast)(address, address, bytes, BYTE, root as c_int, handle, stream)
                }
                Self::Send(data, to) => {
                    (api.send)(data.address, data.bytes, BYTE, to as c_int, handle, stream)
                }
                Self::Receive(data, from) => {
                    (api.receive)(data.address, data.bytes, BYTE, from as c_int, handle, stream)
                }
            }
        }
    }
}

/// The `ncclDataType_t` of a type that NCCL does arithmetic on.
fn type_code(DataType { code, bits, lanes }: DataType) -> Option<c_int> {
    const TYPES: [(u8, u8); 10] = [
        (DataType::INT, 8),
        (DataType::UINT, 8),
        (DataType::INT, 32),
        (DataType::UINT, 32),
        (DataType::INT, 64),
        (DataType::UINT, 64),
        (DataType::FLOAT, 16),
        (DataType::FLOAT, 32),
        (DataType::FLOAT, 64),
        (DataType::BFLOAT, 16),
    ];
    TYPES.iter().position(|&known| known == (code, bits) && lanes == 1).map(|place| place as c_int)
}
