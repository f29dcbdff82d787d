//! Textures and surfaces, which kernels name by handle.

use super::lowering::Lowering;
use super::{
    Action, Boundary, Fetch, Lowered, Slot, Space, TextureAction, TextureOp, invalid, unsupported,
};
use crate::parse::{Operand, Type};

const GEOMETRIES: &str = "1d 2d 3d a1d a2d cube acube";

impl Lowering<'_, '_, '_> {
    /// `tex` and `tld4`
    pub fn fetch(&mut self, gathers: bool) -> Lowered {
        let gathered = gathers.then(|| self.modifiers.one_of("r g b a")).transpose()?;
        let gathered = gathered.and_then(|channel| "rgba".find(channel));
        // A texture here has one level of detail, so the operands that choose one change nothing.
        match self.modifiers.any_of("base level grad") {
            Some("level") => drop(self.operand(2)?),
            Some("grad") => drop(self.operand(3)?),
            _ => {}
        }
        if self.has_operand(self.operands_used.max(2)) {
            return unsupported("a texture's offsets and depth comparisons are not implemented");
        }
        self.modifiers.one_of("v4")?;
        let geometry = self.modifiers.one_of(GEOMETRIES)?;
        let ty = self.modifiers.ty_in("u32 s32 f32")?;
        let coordinate = self.modifiers.ty_in("s32 f32")?;
        let (by_index, is_cube) = (coordinate.is_signed(), geometry.ends_with("cube"));
        let action = TextureAction::Fetch(Fetch { by_index, is_cube, gathered });
        let (op, src) = self.texture_op(action, geometry, 1, coordinate, (ty, 1))?;
        let dst = self.fragment(0, 4, ty, true)?;
        self.task(Action::Texture(op), dst, src);
        Ok(())
    }

    /// `suld.b` and `sust.b`
    pub fn surface(&mut self, loads: bool) -> Lowered {
        if !self.modifiers.take("b") {
            return unsupported("formatted access to a surface is not implemented");
        }
        self.modifiers.ignore("ca cg cs cv wb wt");
        let geometry = self.modifiers.one_of("1d 2d 3d a1d a2d")?;
        let (count, ty) = (self.modifiers.vector_width(), self.modifiers.ty_in("b8 b16 b32 b64")?);
        if count > 4 || count * ty.bytes() > 16 {
            return invalid("it moves at most four values and 16 bytes");
        }
        let boundary = match self.modifiers.one_of("trap clamp zero")? {
            "trap" => Boundary::Trap,
            "clamp" => Boundary::Clamp,
            _ => Boundary::Zero,
        };
        let action = if loads { TextureAction::Load } else { TextureAction::Store }(boundary);
        let (op, mut src) =
            self.texture_op(action, geometry, loads.into(), Type::U32, (ty, count))?;
        let values = self.fragment((!loads).into(), count, ty, loads)?;
        if loads {
            self.task(Action::Texture(op), values, src);
        } else {
            src.extend(values);
            self.task(Action::Texture(op), Vec::new(), src);
        }
        Ok(())
    }

    /// The operation, with the sources that `[handle, {layer, x, y, z}]` at `index` gives it.
    fn texture_op(
        &mut self,
        action: TextureAction,
        geometry: &str,
        index: usize,
        coordinate: Type,
        (ty, count): (Type, usize),
    ) -> Lowered<(TextureOp, Vec<Slot>)> {
        let is_layered = geometry.starts_with('a');
        let axes = geometry.bytes().find(u8::is_ascii_digit).map_or(3, |n| usize::from(n - b'0'));
        let first = 1 + usize::from(is_layered);
        let parts = match self.operand(index)? {
            Operand::Indexed(parts) if parts.len() >= first + axes => parts,
            _ => {
                return unsupported(&format!(
                    "it needs a handle and a vector of {axes} coordinates"
                ));
            }
        };
        if matches!(parts[0], Operand::Symbol(..)) {
            return unsupported("texture and surface references are not implemented; objects are");
        }
        let mut src = vec![Slot::NONE; 5];
        src[0] = self.value(&parts[0], Type::U64)?;
        if is_layered {
            src[1] = self.value(&parts[1], Type::U32)?;
        }
        for axis in 0..axes {
            src[2 + axis] = self.value(&parts[first + axis], coordinate)?;
        }
        let access = self.plain_access(Space::Global, 0, ty.bytes(), count);
        Ok((TextureOp { action, axes, is_layered, access }, src))
    }
}
