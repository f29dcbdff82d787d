//! Asynchronous copies, and the tensor maps that some of them take.

use std::mem::offset_of;

use super::atomic::update;
use super::lowering::Lowering;
use super::{
    Access, Action, BulkCopy, FloatOp, Kind, Lowered, Order, Queue, Scalar, Slot, Space, Special,
    Update, Vector, invalid, unsupported,
};
use crate::TensorMap;
use crate::number::{Format, Mode};
use crate::parse::{Operand, Type};

impl Lowering<'_, '_, '_> {
    pub fn copy_async(&mut self) -> Lowered {
        self.modifiers.one_of("async")?;
        let queue = if self.modifiers.take("bulk") { Queue::BulkCopies } else { Queue::Copies };
        match self.modifiers.any_of("prefetch commit_group wait_group wait_all mbarrier") {
            Some("prefetch") => return self.hint("prefetch"),
            Some("commit_group") => self.signal(Action::Commit(queue)),
            Some("wait_group") => self.wait_for_groups(queue)?,
            Some("wait_all") => {
                self.signal(Action::Commit(queue));
                self.signal(Action::Wait { queue, newest: 0, only_reads: false });
            }
            Some(_) => self.arrive_after_copies()?,
            None if queue == Queue::Copies => self.copy_small()?,
            None => self.copy_bulk()?,
        }
        Ok(())
    }

    pub fn wait_for_groups(&mut self, queue: Queue) -> Lowered {
        let (newest, only_reads) = (self.immediate(0)? as u32, self.modifiers.take("read"));
        self.signal(Action::Wait { queue, newest, only_reads });
        Ok(())
    }

    /// The target and the source of a copy in pieces of this many words, each with its base.
    fn ends(&mut self, words: usize) -> Lowered<[(Access, Slot); 2]> {
        self.unit.code.is_asynchronous = true;
        let spaces = [self.space(), self.space()];
        if spaces.iter().any(|space| !matches!(space, Space::Global | Space::Shared)) {
            return invalid("it copies between global and shared memory");
        }
        let mut end = |index: usize| {
            let is_map = matches!(self.operand(index)?, Operand::Indexed(_));
            let space = if is_map { Space::Generic } else { spaces[index] };
            let (access, base) = self.access(index, space, Order::Weak, (Type::U32, words))?;
            Ok((Access { asynchronous: true, ..access }, base))
        };
        Ok([end(0)?, end(1)?])
    }

    fn copy_small(&mut self) -> Lowered {
        let policy = usize::from(self.ignore_cache_hints());
        self.modifiers.ignore("cg");
        let bytes @ (4 | 8 | 16) = self.immediate(2)? else {
            return invalid("it copies 4, 8 or 16 bytes");
        };
        let [(to, to_base), (from, from_base)] = self.ends(bytes as usize / 4)?;
        let total = self.constant(bytes, false);
        let read = match self.has_operand(3 + policy).then(|| self.operand(3)).transpose()? {
            None => total,
            Some(skip @ (Operand::Register(register) | Operand::Not(register)))
                if register.bits == 1 =>
            {
                let (skip, read) = (self.value(skip, Type::PREDICATE)?, self.temp(false));
                self.choose(read, [Slot::NONE, total, skip]);
                read
            }
            Some(size) => self.value(size, Type::U32)?,
        };
        self.task(Action::Copy { to, from }, Vec::new(), vec![to_base, from_base, read]);
        Ok(())
    }

    fn copy_bulk(&mut self) -> Lowered {
        if self.modifiers.take("im2col*") {
            return unsupported("TMA's im2col mode is not implemented");
        }
        self.ignore_cache_hints();
        self.modifiers.ignore("tile noftz");
        let is_tensor = self.modifiers.take("tensor");
        let [(to, to_base), (from, from_base)] = self.ends(4)?;
        let mut src = vec![to_base, from_base, Slot::NONE, Slot::NONE];
        if is_tensor {
            let axes = usize::from(self.modifiers.one_of("1d 2d 3d 4d 5d")?.as_bytes()[0] - b'0');
            match self.operand((to.space == Space::Shared).into())? {
                Operand::Indexed(parts) if parts.len() == axes + 1 => {
                    for coordinate in &parts[1..] {
                        src.push(self.value(coordinate, Type::U32)?);
                    }
                }
                _ => return invalid(&format!("it needs a tensor map with {axes} coordinates")),
            }
        } else {
            src.push(self.src(2, Type::U32)?);
        }
        let (mut barrier, next) = (None, if is_tensor { 2 } else { 3 });
        if self.modifiers.one_of("bulk_group mbarrier::complete_tx::bytes")? != "bulk_group" {
            let access;
            (access, src[2]) = self.barrier_access(next, Space::Shared, Order::Strong)?;
            barrier = Some(access);
        }
        let multicast = self.modifiers.take("multicast::cluster");
        if multicast {
            src[3] = self.src(next + 1, Type { bits: 16, ..Type::U32 })?;
        }
        let updates =
            if self.modifiers.take("reduce") { self.bulk_updates(is_tensor)? } else { Vec::new() };
        let copy = BulkCopy { to, from, is_tensor, barrier, multicast, updates };
        self.task(Action::Bulk(copy), Vec::new(), src);
        Ok(())
    }

    fn bulk_updates(&mut self, is_tensor: bool) -> Lowered<Vec<Option<Update>>> {
        let operation = self.modifiers.one_of("add min max and or xor inc dec")?;
        let for_type = |ty: Type| Ok((*update(operation, ty)?, ty.bytes() as u8));
        if !is_tensor {
            let ty = self.modifiers.ty_in("f16 bf16 b32 u32 s32 b64 u64 s64 f32 f64")?;
            self.unit.code.granule = self.unit.code.granule.min(ty.bytes().ilog2());
            return Ok(vec![Some(for_type(ty)?)]);
        }
        let for_element = |(element, name)| match (name, operation) {
            // Unlike an atomic, this keeps subnormals.
            ("f32", "add") => Some((Scalar::Float(FloatOp::Add, Mode::plain(Format::F32)), 4)),
            ("tf32" | "tf32.ftz", _) => None,
            _ => for_type(TensorMap::element_type(element)?).ok(),
        };
        Ok((0..).zip(TensorMap::ELEMENTS).map(for_element).collect())
    }

    pub fn tensor_map(&mut self) -> Lowered {
        if self.modifiers.one_of("replace cp_fenceproxy")? == "cp_fenceproxy" {
            return self.copy_tensor_map();
        }
        self.modifiers.ignore("tile b1024");
        let (space, ty) = (self.space(), self.modifiers.ty_in("b32 b64")?);
        let (name, offset, count, bytes) = match self.modifiers.one_of(
            "global_address rank box_dim global_dim global_stride element_stride elemtype \
             interleave_layout swizzle_mode fill_mode",
        )? {
            name @ "global_address" => (name, offset_of!(TensorMap, address), 1, 8),
            name @ "rank" => (name, offset_of!(TensorMap, last_axis), 1, 4),
            name @ "box_dim" => (name, offset_of!(TensorMap, tile), 5, 4),
            name @ "global_dim" => (name, offset_of!(TensorMap, sizes), 5, 4),
            name @ "global_stride" => (name, offset_of!(TensorMap, strides), 4, 8),
            name @ "element_stride" => (name, offset_of!(TensorMap, steps), 5, 4),
            name @ "elemtype" => (name, offset_of!(TensorMap, element), 1, 4),
            name @ "interleave_layout" => (name, offset_of!(TensorMap, interleave), 1, 4),
            name @ "swizzle_mode" => (name, offset_of!(TensorMap, swizzle), 1, 4),
            name => (name, offset_of!(TensorMap, fill), 1, 4),
        };
        let axis = if count > 1 { self.immediate(1)? } else { 0 };
        if axis >= count || ty.bytes() != bytes {
            return invalid(&format!("a tensor map has no such `{name}`"));
        }
        let value = self.src(if count > 1 { 2 } else { 1 }, ty)?;
        let (access, base) = self.access(0, space, Order::Weak, (ty, 1))?;
        let offset = access.offset.wrapping_add(offset as u64 + axis * bytes as u64);
        self.emit(Kind::Store(Access { offset, ..access }), &[], &[base, value]);
        Ok(())
    }

    /// Each lane of the warp copies one word.
    fn copy_tensor_map(&mut self) -> Lowered {
        self.modifiers.ignore("*");
        if self.immediate(2)? != size_of::<TensorMap>() as u64 {
            return invalid("a tensor map has 128 bytes");
        }
        self.converge();
        let (lane, word, four) = (self.temp(false), self.temp(false), self.constant(4, false));
        self.emit(Kind::Special(Special::Lane), &[lane], &[]);
        let mut end = |index, space| {
            let (access, base) = self.access(index, space, Order::Weak, (Type::U32, 1))?;
            let (base, address) = (self.resized(base, true), self.temp(true));
            self.vector(Vector::MultiplyAddWideU32, address, &[lane, four, base]);
            Ok((access, address))
        };
        let ((to, target), (from, source)) = (end(0, Space::Global)?, end(1, Space::Shared)?);
        self.emit(Kind::Load(from), &[word], &[source]);
        self.emit(Kind::Store(to), &[], &[target, word]);
        self.converge();
        self.emit(Kind::Fence { whole_grid: true }, &[], &[]);
        Ok(())
    }
}
