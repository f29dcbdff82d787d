//! Starts asynchronous copies: small, bulk, and of a tensor's tiles.

use super::asynchronous::Trigger;
use super::machine::Machine;
use super::registers::Values;
use crate::code::{Access, BulkCopy, Order, Queue, Slot, Space, Update, window};
use crate::fault::{Checked, problem};
use crate::lanes::{lanes, lanes_where};
use crate::number::{Format, Rounding, low_bits};
use crate::{FaultKind, TensorMap};

/// Bulk copies move this many bytes at a time.
const PIECE: u64 = 16;
/// What pads a tensor with NaNs, of any type.
const NAN_PADDING: u128 = 0x7ff7_7ff7_7ff7_7ff7_7ff7_7ff7_7ff7_7ff7;

/// Permutes the pieces in a span of `16 << span` bytes, by the number of their 128-byte line.
#[inline]
pub(super) fn swizzled(address: u64, span: u32, first_line: u64) -> u64 {
    let line = (address / 128).wrapping_sub(first_line) & low_bits(span);
    address ^ (line * PIECE)
}

/// One thread's bulk copy to one block.
struct Bulk<'a> {
    copy: &'a BulkCopy,
    lane: usize,
    to: u64,
    from: u64,
}

impl Machine<'_, '_> {
    /// Reads the first `count` bytes of an access, and gives zeros for the rest.
    fn peek_part(
        &mut self,
        access: &Access,
        lane: usize,
        address: u64,
        count: u64,
    ) -> Checked<u128> {
        if count >= access.bytes() as u64 {
            return self.peek(access, lane, address);
        }
        let byte = Access { element: 1, count: 1, ..*access };
        (0..count).try_rfold(0, |high, at| {
            Ok(high << 8 | self.peek(&byte, lane, address.wrapping_add(at))?)
        })
    }

    pub fn copy_small(&mut self, to: &Access, from: &Access, src: &[Slot], mask: u32) -> Checked {
        let (sources, counts): (Values, _) =
            (self.addresses(from, src[1]), self.warp.registers.values(src[2]));
        let whole = mask & lanes_where(|lane| counts[lane] >= from.bytes() as u64);
        self.read_staged(from, &sources, whole)?;
        for lane in lanes(mask & !whole) {
            let value = self.peek_part(from, lane, sources[lane], counts[lane])?;
            self.stage(lane, value);
        }
        self.store_staged(to, &self.addresses(to, src[0]), mask)?;
        let trigger = self.in_group(Queue::Copies, mask);
        self.start_async(to.site, trigger);
        Ok(())
    }

    pub fn copy_bulk(&mut self, copy: &BulkCopy, src: &[Slot], lane: usize) -> Checked {
        let (to, from) =
            (self.addresses(&copy.to, src[0])[lane], self.addresses(&copy.from, src[1])[lane]);
        let values: Vec<u64> =
            src[3..].iter().map(|&slot| self.warp.registers.lane(slot, lane)).collect();
        for rank in lanes(if copy.multicast { values[0] as u32 & 0xffff } else { 1 }) {
            let in_block = |address| {
                if copy.multicast { window::in_block(address, rank as u64) } else { address }
            };
            let bulk = Bulk { copy, lane, to: in_block(to), from };
            let bytes = match copy.is_tensor {
                true => self.copy_tile(&bulk, &values[1..])?,
                false => self.copy_range(&bulk, values[1])?,
            };
            let trigger = match &copy.barrier {
                Some(barrier) => {
                    let address = in_block(self.addresses(barrier, src[2])[lane]);
                    let offset = self.locate_barrier(barrier, address, lane)?;
                    Trigger::Barrier { offset, bytes: bytes as u32, lanes: 0 }
                }
                None => self.in_group(Queue::BulkCopies, 1 << lane),
            };
            self.start_async(copy.to.site, trigger);
        }
        Ok(())
    }

    /// Stores a piece, or combines each of its elements with the memory's.
    fn put(
        &mut self,
        access: &Access,
        (lane, address): (usize, u64),
        value: u128,
        update: Option<&Update>,
    ) -> Checked {
        let Some((scalar, bytes)) = update else {
            self.stage(lane, value);
            return self.store_staged(access, &[address; 32], 1 << lane);
        };
        let access = Access {
            element: *bytes,
            count: 1,
            order: Order::Strong,
            asynchronous: false,
            ..*access
        };
        (0..PIECE).step_by((*bytes).into()).try_for_each(|at| {
            let element = (value >> (at * 8)) as u64 & low_bits(u32::from(*bytes) * 8);
            let addresses = [address.wrapping_add(at); 32];
            self.update(&access, (&addresses, 1 << lane), scalar, [&[element; 32]; 2], &[])
        })
    }

    fn copy_range(
        &mut self,
        &Bulk { copy, lane, to, from }: &Bulk<'_>,
        bytes: u64,
    ) -> Checked<u64> {
        if !bytes.is_multiple_of(PIECE) {
            let why = format!("a bulk copy of {bytes} bytes, which is not a multiple of {PIECE}");
            return Err(problem(FaultKind::Misaligned, lane, why));
        }
        let update = copy.updates.first().and_then(Option::as_ref);
        for done in (0..bytes).step_by(PIECE as usize) {
            let value = self.peek(&copy.from, lane, from.wrapping_add(done))?;
            self.put(&copy.to, (lane, to.wrapping_add(done)), value, update)?;
        }
        Ok(bytes)
    }

    fn read_tensor_map(
        &mut self,
        access: &Access,
        lane: usize,
        address: u64,
        axes: usize,
    ) -> Checked<TensorMap> {
        let (mut pieces, access) = ([0u128; 8], Access { asynchronous: false, ..*access });
        for (at, piece) in (0..).step_by(PIECE as usize).zip(&mut pieces) {
            *piece = self.peek(&access, lane, address.wrapping_add(at))?;
        }
        let map: TensorMap = bytemuck::must_cast(pieces);
        let refuse = |kind, why: &str| {
            Err(problem(kind, lane, format!("the tensor map at {address:#x}: {why}")))
        };
        match map.check() {
            Err(why) => refuse(FaultKind::Invalid, why),
            Ok(()) if map.interleave != 0 => refuse(FaultKind::Unsupported, "it is interleaved"),
            Ok(()) if map.last_axis as usize + 1 != axes => refuse(
                FaultKind::Invalid,
                &format!("it has {} axes, not {axes}", map.last_axis + 1),
            ),
            Ok(()) => Ok(map),
        }
    }

    /// Returns the bytes in the tile.
    fn copy_tile(
        &mut self,
        &Bulk { copy, lane, to, from }: &Bulk<'_>,
        corner: &[u64],
    ) -> Checked<u64> {
        let loads = copy.to.space == Space::Shared;
        let [(shared, tile), (global, map)] = if loads {
            [(copy.to, to), (copy.from, from)]
        } else {
            [(copy.from, from), (copy.to, to)]
        };
        let map = self.read_tensor_map(&global, lane, map, corner.len())?;
        let global = Access { space: Space::Global, ..global };
        let ty = TensorMap::element_type(map.element).expect("the map was checked");
        let (element, corner) = (ty.bytes() as i64, |axis: usize| i64::from(corner[axis] as i32));
        let size = |axis: usize| i64::from(map.sizes[axis].wrapping_sub(1)) + 1;
        let axes = 1..=map.last_axis as usize;
        let update = copy.updates.get(map.element as usize).map(Option::as_ref);
        let refuse = |kind, why: &str| Err(problem(kind, lane, why));
        if !tile.is_multiple_of(128) {
            return refuse(
                FaultKind::Misaligned,
                "a tile's place in shared memory must be a multiple of 128",
            );
        } else if corner(0) * element % PIECE as i64 != 0 {
            return refuse(
                FaultKind::Misaligned,
                "a tile must start a multiple of 16 bytes along a row",
            );
        } else if !loads && (0..=*axes.end()).any(|axis| corner(axis) < 0) {
            return refuse(
                FaultKind::OutOfBounds,
                "a tile that is stored has a negative coordinate",
            );
        } else if let Some(None) = update {
            return refuse(FaultKind::Invalid, "the reduction does not suit the tensor's type");
        }
        let row_bytes = u64::from(map.count(0)) * element as u64;
        let pitch = if map.swizzle == 0 { row_bytes } else { PIECE << map.swizzle };
        let rows: u64 = axes.clone().map(|axis| u64::from(map.count(axis))).product();
        for row in 0..rows {
            let (mut start, mut is_inside, mut rest) = (map.address, true, row);
            for axis in axes.clone() {
                let count = u64::from(map.count(axis));
                let at = corner(axis) + (rest % count) as i64 * i64::from(map.steps[axis]);
                is_inside &= (0..size(axis)).contains(&at);
                (start, rest) = (
                    start.wrapping_add((at as u64).wrapping_mul(map.strides[axis - 1])),
                    rest / count,
                );
            }
            for done in (0..row_bytes).step_by(PIECE as usize) {
                let along = corner(0) * element + done as i64;
                let inside = if is_inside && along >= 0 {
                    (size(0) * element - along).max(0) as u64
                } else {
                    0
                };
                let (address, place) = (
                    start.wrapping_add(along as u64),
                    swizzled(tile + row * pitch + done, map.swizzle, 0),
                );
                if loads {
                    let mut value = self.peek_part(&global, lane, address, inside)?;
                    if ty.name == "tf32" {
                        value = bytemuck::must_cast(
                            bytemuck::must_cast::<_, [u32; 4]>(value).map(to_tf32),
                        );
                    }
                    if map.fill != 0 {
                        value |= NAN_PADDING.unbounded_shl(inside.min(PIECE) as u32 * 8);
                    }
                    self.put(&shared, (lane, place), value, None)?;
                } else if inside != 0 {
                    // A store writes the whole of a piece in which a row ends.
                    let value = self.peek(&shared, lane, place)?;
                    self.put(&global, (lane, address), value, update.flatten())?;
                }
            }
        }
        Ok(rows * row_bytes)
    }
}

fn to_tf32(bits: u32) -> u32 {
    (Format::TF32.encode(Format::F32.decode(bits.into()).into(), Rounding::NearestEven) as u32)
        << 13
}
