//! Moves matrices between registers and memory, and multiplies them.

use super::copies::swizzled;
use super::machine::Machine;
use crate::code::{Access, Factor, Fragment, Queue, Slot, Task, Track};
use crate::fault::Checked;
use crate::lanes::each_lane;
use crate::number::dot::Product;
use crate::number::low_bits;

/// An 8 by 8 matrix of halves, row by row, which is also how a register holds it.
type Tile = [u32; 32];

fn transpose(tile: Tile) -> Tile {
    let halves: [[u16; 8]; 8] = bytemuck::must_cast(tile);
    let column = |column| halves.map(|row: [u16; 8]| row[column]);
    bytemuck::must_cast(std::array::from_fn::<_, 8, _>(column))
}

/// A matrix in shared memory, as a descriptor of `wgmma` gives it.
struct Descriptor {
    start: u64,
    leading: u64,
    stride: u64,
    first_line: u64,
    /// Log2 of the 16-byte pieces in a span of the swizzle.
    span: u32,
}

impl Descriptor {
    fn new(bits: u64) -> Self {
        let bytes = |shift: u32| (bits >> shift & low_bits(14)) * 16;
        let span = [0, 3, 2, 1][(bits >> 62) as usize];
        Self {
            start: bytes(0),
            leading: bytes(16),
            stride: bytes(32),
            first_line: bits >> 49 & 7,
            span,
        }
    }

    /// The address of a 16-byte piece of a line. Lines run along K, or if it is `transposed`, across K.
    fn address(&self, line: u64, piece: u64, transposed: bool) -> u64 {
        let (line_step, span_step) = if transposed && self.span == 0 {
            (self.leading, self.stride)
        } else {
            (self.stride, self.leading)
        };
        let (spans, within) = (piece >> self.span, piece & low_bits(self.span));
        let offset =
            line / 8 * line_step + line % 8 * (16 << self.span) + spans * span_step + within * 16;
        swizzled(self.start + offset, self.span, self.first_line)
    }
}

impl Machine<'_, '_> {
    pub fn transpose(&mut self, task: &Task) {
        let registers = &mut self.warp.registers;
        *registers.get_mut(task.dst[0]) = transpose(*registers.get(task.src[0]));
    }

    /// Lane `8 * m + r` gives the address of row `r` of matrix `m`.
    pub fn load_matrices(&mut self, task: &Task, access: &Access, transposed: bool) -> Checked {
        let addresses = self.addresses(access, task.src[0]);
        self.read_staged(access, &addresses, low_bits(8 * task.dst.len() as u32) as u32)?;
        for (matrix, &d) in task.dst.iter().enumerate() {
            let word = |at: usize| self.host.staging[at % 2][8 * matrix + at / 2];
            let tile = bytemuck::must_cast(std::array::from_fn::<_, 16, _>(word));
            *self.warp.registers.get_mut(d) = if transposed { transpose(tile) } else { tile };
        }
        Ok(())
    }

    pub fn store_matrices(&mut self, task: &Task, access: &Access, transposed: bool) -> Checked {
        for (matrix, &source) in task.src[1..].iter().enumerate() {
            let tile = *self.warp.registers.get(source);
            let words: [u64; 16] =
                bytemuck::must_cast(if transposed { transpose(tile) } else { tile });
            for (at, word) in words.into_iter().enumerate() {
                self.host.staging[at % 2][8 * matrix + at / 2] = word;
            }
        }
        let mask = low_bits(8 * (task.src.len() as u32 - 1)) as u32;
        self.store_staged(access, &self.addresses(access, task.src[0]), mask)
    }

    /// The elements of a fragment. `steps` are those between its rows and between its columns.
    fn unpack(&self, fragment: Fragment, slots: &[Slot], steps: [usize; 2]) -> Vec<u64> {
        let mut elements = vec![0; fragment.rows * fragment.columns];
        let (bits, kept) = (fragment.bits, low_bits(fragment.bits as u32));
        for (register, &slot) in slots.iter().enumerate() {
            let ((row, column), values) =
                (fragment.corner(register), self.warp.registers.values(slot));
            for part in 0..fragment.per_register() {
                for (lane, value) in values.iter().enumerate() {
                    let (down, across) = fragment.lane_offset(lane);
                    elements[(row + down) * steps[0] + (column + part + across) * steps[1]] =
                        value >> (part * bits) & kept;
                }
            }
        }
        elements
    }

    fn pack(&mut self, fragment: Fragment, slots: &[Slot], elements: &[u64]) {
        let (bits, kept) = (fragment.bits, low_bits(fragment.bits as u32));
        for (register, &slot) in slots.iter().enumerate() {
            let ((row, column), mut values) = (fragment.corner(register), [0; 32]);
            for part in 0..fragment.per_register() {
                for (lane, value) in values.iter_mut().enumerate() {
                    let (down, across) = fragment.lane_offset(lane);
                    let element =
                        elements[(row + down) * fragment.columns + column + part + across];
                    *value |= (element & kept) << (part * bits);
                }
            }
            self.warp.registers.store(slot, u32::MAX, &values);
        }
    }

    /// The same as `unpack`, for the rows from `first_row` of a factor in shared memory.
    fn read_factor(
        &mut self,
        (access, descriptor, transposed): (&Access, Descriptor, bool),
        (fragment, first_row): (Fragment, usize),
        steps: [usize; 2],
    ) -> Checked<Vec<u64>> {
        let mut elements = vec![0; fragment.rows * fragment.columns];
        let (bits, per_piece) = (fragment.bits, 128 / fragment.bits);
        // The row and column at which a piece starts. Its elements follow along one or the other.
        let corner = |piece: usize| match transposed {
            true => (piece / fragment.columns * per_piece, piece % fragment.columns),
            false => (piece * per_piece / fragment.columns, piece * per_piece % fragment.columns),
        };
        let pieces = elements.len() / per_piece;
        for first in (0..pieces).step_by(32) {
            let (count, corners): (_, [_; 32]) =
                ((pieces - first).min(32), each_lane(|lane| corner(first + lane)));
            let addresses = corners.map(|(row, column)| {
                let (line, along) =
                    if transposed { (column, first_row + row) } else { (first_row + row, column) };
                descriptor.address(line as u64, (along / per_piece) as u64, transposed)
            });
            self.read_staged(access, &addresses, low_bits(count as u32) as u32)?;
            for (lane, (row, column)) in corners.into_iter().enumerate().take(count) {
                let (start, step) =
                    (row * steps[0] + column * steps[1], steps[usize::from(!transposed)]);
                for index in 0..per_piece {
                    let word = self.host.staging[index * bits / 64][lane];
                    elements[start + index * step] =
                        word >> (index * bits % 64) & low_bits(bits as u32);
                }
            }
        }
        Ok(elements)
    }

    pub fn multiply(&mut self, task: &Task, product: &Product, factors: &[Factor; 2]) -> Checked {
        let ([_, n, k], [d, a, b, c]) = (product.shape, product.fragments());
        let first = 1 + usize::from(product.selector.is_some());
        let (mut matrices, mut sources) = ([Vec::new(), Vec::new()], &task.src[first..]);
        let layouts = [(a, self.index % 4 * a.rows, [k, 1]), (b, 0, [1, n])];
        for ((factor, matrix), (fragment, first_row, steps)) in
            factors.iter().zip(&mut matrices).zip(layouts)
        {
            let own;
            (own, sources) =
                sources.split_at(if let Factor::Registers(count) = *factor { count } else { 1 });
            *matrix = match factor {
                Factor::Registers(_) => self.unpack(fragment, own, steps),
                Factor::Shared { access, transposed } => {
                    let descriptor = Descriptor::new(self.warp.registers.lane(own[0], 0));
                    self.read_factor(
                        (access, descriptor, *transposed),
                        (fragment, first_row),
                        steps,
                    )?
                }
            };
        }
        let adds = self.warp.registers.lane(task.src[0], 0) != 0;
        let (mut sums, [a, b]) =
            (self.unpack(c, if adds { sources } else { &[] }, [n, 1]), &mut matrices);
        match product.selector {
            None => product.compute(a, b, &mut sums),
            Some(selector) => {
                let metadata = self.warp.registers.get(task.src[1]);
                product.compute_sparse((metadata, selector), a, b, &mut sums)
            }
        }
        self.pack(d, &task.dst, &sums);
        Ok(())
    }

    /// Makes the product that was just computed count as unfinished.
    pub fn start_product(&mut self, site: u16, results: &[u32]) -> Checked {
        let trigger = self.in_group(Queue::Products, u32::MAX);
        self.start_async(site, trigger);
        let groups = self.groups();
        for &register in results {
            groups.results[register as usize] =
                Some((groups.committed[Queue::Products as usize][0], site));
        }
        if groups.has_fenced {
            Ok(())
        } else {
            self.hazard(0, "no `wgmma.fence` comes before it".into())
        }
    }

    pub fn track(&mut self, track: Track, lane: usize) -> Checked {
        let groups = self.groups();
        match track {
            Track::Move { to, from } => groups.results[to as usize] = groups.results[from as usize],
            Track::Overwrite(register) => groups.results[register as usize] = None,
            Track::Use(register) => {
                if let Some((group, site)) = groups.results[register as usize]
                    && group >= groups.products_done
                {
                    let other = self.grid.site(site);
                    return self.hazard(
                        lane,
                        format!("no wait separates this use of a result from the `wgmma`{other}"),
                    );
                }
            }
        }
        Ok(())
    }
}
