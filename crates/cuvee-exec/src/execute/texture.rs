//! Reads textures, and reads and writes surfaces. Their memory is checked like any other.

use super::collective::partition;
use super::machine::Machine;
use crate::FaultKind::OutOfBounds;
use crate::code::{Access, Boundary, Fetch, Slot, Task, TextureAction, TextureOp};
use crate::fault::{Checked, problem};
use crate::lanes::{each_lane, first_lane, lanes, lanes_where};
use crate::number::low_bits;
use crate::texture::{Coordinate, Sampler, Tap, Texels, on_cube};

/// The corners that `tld4` gives, in its order: anticlockwise from the lower left.
const GATHERED: [usize; 4] = [2, 3, 1, 0];

impl Machine<'_, '_> {
    pub fn run_texture_op(&mut self, op: &TextureOp, task: &Task, mask: u32) -> Checked {
        let handles = self.warp.registers.values(task.src[0]);
        for mask in partition(mask, &handles) {
            let (lane, textures) = (first_lane(mask), self.grid.launch.textures);
            let found = textures.and_then(|all| all.get(&handles[lane]));
            match (op.action, found.map(|it| (&it.texels, it.sampler))) {
                (TextureAction::Fetch(fetch), Some((texels, Some(sampler)))) => {
                    self.fetch(op, fetch, task, (texels, sampler), mask)?
                }
                (TextureAction::Load(edge) | TextureAction::Store(edge), Some((texels, None))) => {
                    self.access_surface(op, edge, task, texels, mask)?
                }
                (action, _) => {
                    let is_fetch = matches!(action, TextureAction::Fetch(_));
                    let kind = if is_fetch { "texture" } else { "surface" };
                    let why = format!("{:#x} is not a live {kind} object", handles[lane]);
                    return Err(problem(OutOfBounds, lane, why));
                }
            }
        }
        Ok(())
    }

    /// A lane's layer and coordinates.
    fn coordinates(&self, src: &[Slot], lane: usize) -> (u32, [u32; 3]) {
        let source = |index: usize| self.warp.registers.lane(src[index], lane) as u32;
        (source(1), [2, 3, 4].map(source))
    }

    fn fetch(
        &mut self,
        op: &TextureOp,
        fetch: Fetch,
        task: &Task,
        (texels, mut sampler): (&Texels, Sampler),
        mask: u32,
    ) -> Checked {
        sampler.interpolates |= fetch.gathered.is_some();
        sampler.normalized_coordinates |= fetch.is_cube;
        let mut taps = [[Tap::default(); 8]; 32];
        for lane in lanes(mask) {
            taps[lane] = sampler.taps(texels, place(op, fetch, self.coordinates(&task.src, lane)));
        }
        let access =
            Access { element: texels.channel.bytes(), count: texels.channels, ..op.access };
        let mut values = [[[0; 4]; 8]; 32];
        for corner in 0..8 {
            let tap = |lane: usize| taps[lane][corner];
            let needed = match fetch.gathered {
                Some(_) if GATHERED.contains(&corner) => mask,
                _ => lanes_where(|lane| tap(lane).weight != 0),
            };
            let inside = needed & lanes_where(|lane| tap(lane).address.is_some());
            self.read_staged(&access, &each_lane(|lane| tap(lane).address.unwrap_or(0)), inside)?;
            for lane in lanes(needed) {
                let texel = tap(lane).address.map(|_| self.staged(lane));
                values[lane][corner] = sampler.unpack(texels, texel);
            }
        }
        let results: [[u32; 4]; 32] = std::array::from_fn(|lane| match fetch.gathered {
            Some(channel) => GATHERED.map(|corner| values[lane][corner][channel]),
            None => Sampler::blend(&taps[lane], &values[lane]),
        });
        for (index, &d) in task.dst.iter().enumerate() {
            self.warp.registers.write(d, mask, |lane| results[lane][index].into());
        }
        Ok(())
    }

    fn access_surface(
        &mut self,
        op: &TextureOp,
        boundary: Boundary,
        task: &Task,
        texels: &Texels,
        mask: u32,
    ) -> Checked {
        let [width, height, depth] = texels.size.map(i64::from);
        let (row_bytes, bytes) = (width * texels.texel_bytes() as i64, op.access.bytes() as i64);
        let last = [(row_bytes - bytes).max(0), height - 1, depth - 1];
        let (mut addresses, mut inside) = ([0; 32], 0);
        for lane in lanes(mask) {
            // The first coordinate counts bytes.
            let (layer, [x, y, z]) = self.coordinates(&task.src, lane);
            let asked = [x, y, if op.is_layered { layer } else { z }].map(|n| i64::from(n as i32));
            let nearest = [0, 1, 2].map(|axis| asked[axis].clamp(0, last[axis]));
            if asked == nearest || boundary == Boundary::Clamp {
                addresses[lane] = texels.address_of(nearest.map(i64::cast_unsigned));
                inside |= 1 << lane;
            } else if boundary == Boundary::Trap {
                let size = [row_bytes, height, depth];
                let why = format!("{bytes} bytes at {asked:?} in a surface of {size:?} bytes");
                return Err(problem(OutOfBounds, lane, why));
            }
        }
        let bits = u32::from(op.access.element) * 8;
        if matches!(op.action, TextureAction::Store(_)) {
            for lane in lanes(inside) {
                let values = task.src[5..].iter().map(|&slot| self.warp.registers.lane(slot, lane));
                let packed =
                    values.rfold(0, |high, it| high << bits | u128::from(it & low_bits(bits)));
                self.stage(lane, packed);
            }
            return self.store_staged(&op.access, &addresses, inside);
        }
        self.read_staged(&op.access, &addresses, inside)?;
        let loaded: [u128; 32] =
            std::array::from_fn(|lane| if inside >> lane & 1 == 0 { 0 } else { self.staged(lane) });
        for (index, &d) in (0..).zip(&task.dst) {
            let element = |lane: usize| (loaded[lane] >> (index * bits)) as u64 & low_bits(bits);
            self.warp.registers.write(d, mask, element);
        }
        Ok(())
    }
}

/// Where a fetch is along each axis of its texels.
fn place(op: &TextureOp, fetch: Fetch, (layer, at): (u32, [u32; 3])) -> [Coordinate; 3] {
    if fetch.is_cube {
        let (face, [across, down]) = on_cube(at.map(f32::from_bits));
        let slice = Coordinate::Layer(layer.saturating_mul(6).saturating_add(face));
        return [Coordinate::Float(across), Coordinate::Float(down), slice];
    }
    [0, 1, 2].map(|axis| match axis < op.axes {
        true if fetch.by_index => Coordinate::Integer(at[axis] as i32),
        true => Coordinate::Float(f32::from_bits(at[axis])),
        // A line is sampled as a picture of one row, at that row's upper edge.
        false if axis == 1 && !fetch.by_index => Coordinate::Float(0.0),
        false => Coordinate::Layer(if axis == 2 { layer } else { 0 }),
    })
}
