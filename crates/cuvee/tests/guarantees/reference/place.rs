//! Which elements an access reaches, and whether it is out of range.

use super::history::Kind;
use super::{Machine, Stop, Values};
use crate::program::{Array, Expr, LOCAL_LEN, Part, Place, TILE, Update};

/// The indices that are left of one axis.
#[derive(Clone, Default)]
struct Window {
    start: u64,
    len: u64,
    /// The start and length of this and each earlier window, and whether it is a mask.
    limits: Vec<(u64, u64, bool)>,
    index: Option<u64>,
}

impl Window {
    fn narrow(&mut self, start: u64, len: u64) {
        (self.start, self.len) = (self.start.wrapping_add(start), len);
        self.limits.push((self.start, len, false));
    }

    fn mask(&mut self) {
        self.limits.push((self.start, self.len, true));
    }

    /// Whether the masks, or the other limits, allow the element so far past the index.
    fn allows(&self, offset: u64, are_masks: bool) -> bool {
        let mut limits = self.limits.iter().filter(|limit| limit.2 == are_masks);
        limits.all(|&(start, len, _)| self.element(offset).wrapping_sub(start) < len)
    }

    fn element(&self, offset: u64) -> u64 {
        self.start.wrapping_add(self.index.unwrap()).wrapping_add(offset)
    }
}

impl Machine<'_> {
    pub(super) fn shape(&self, array: Array) -> [u64; 2] {
        match array {
            Array::Segments => [self.launch.offsets.len() as u64 - 1, 0],
            Array::Local => [LOCAL_LEN as u64, 1],
            _ => self.memory[&array].0.shape.map(|len| len as u64),
        }
    }

    /// Visits each element that is in range, with the thread and its place among the neighbours.
    pub(super) fn access(
        &mut self,
        place: &Place,
        kind: Kind,
        threads: &[usize],
        mut visit: impl FnMut(usize, u32, &mut u32),
    ) -> Result<(), Stop> {
        let mut operands = Vec::new();
        for part in &place.parts {
            operands.push(match part {
                Part::Row(a) | Part::Column(a) => vec![self.index(a, threads)?],
                Part::Slice(a, b) | Part::Tile(a, b) => {
                    vec![self.index(a, threads)?, self.index(b, threads)?]
                }
                Part::Masked => Vec::new(),
            });
        }
        let indices = self.index(&place.index, threads)?;
        for &t in threads {
            let mut windows = self.windows(place, |part, number| operands[part][number][t]);
            let along = windows.iter().position(|window| window.index.is_none()).unwrap();
            windows[along].index = Some(indices[t]);
            for (offset, [row, column]) in self.elements(place, &windows, along) {
                let (layout, words) = self.memory.get_mut(&place.array).unwrap();
                let word = match place.array {
                    Array::Segments => layout.word([column, 0]),
                    Array::Local => layout.word([t as u64, row]),
                    _ => layout.word([row, column]),
                };
                visit(t, offset, &mut words[word]);
                if !place.array.is_input() && place.array != Array::Local {
                    let compared = self.history.note((place.array, word), kind, t)?;
                    self.spend(4 + compared / 8)?;
                }
            }
        }
        Ok(())
    }

    /// The rows and columns that the parts leave. A list has one column.
    fn windows(&mut self, place: &Place, operand: impl Fn(usize, usize) -> u64) -> [Window; 2] {
        let mut windows = [Window::default(), Window::default()];
        windows.iter_mut().zip(self.shape(place.array)).for_each(|(all, len)| all.narrow(0, len));
        windows[1].index = place.array.is_list().then_some(0);
        for (number, part) in place.parts.iter().enumerate() {
            let operand = |which| operand(number, which);
            let mut open = windows.iter_mut().filter(|window| window.index.is_none());
            match part {
                Part::Row(_) if place.array == Array::Segments => {
                    let [start, end] = [0, 1].map(|next| {
                        let offset =
                            self.launch.offsets.get(operand(0).wrapping_add(next) as usize);
                        self.has_failed |= offset.is_none();
                        offset.map_or(0, |&offset| u64::from(offset))
                    });
                    (windows[0].index, windows[1]) = (Some(operand(0)), Window::default());
                    windows[1].narrow(start, end.saturating_sub(start));
                }
                Part::Row(_) => windows[0].index = Some(operand(0)),
                Part::Column(_) => windows[1].index = Some(operand(0)),
                Part::Slice(..) => {
                    let (window, start, end) = (open.next().unwrap(), operand(0), operand(1));
                    let is_within = start <= end && end <= window.len;
                    self.has_failed |= !is_within;
                    window.narrow(start, if is_within { end - start } else { 0 });
                }
                Part::Tile(..) => open.enumerate().for_each(|(axis, window)| {
                    window.mask();
                    window.narrow(operand(axis), TILE[axis] as u64);
                }),
                Part::Masked => open.for_each(Window::mask),
            }
        }
        windows
    }

    /// Neighbours in a row fail together, unless a mask hides some. Those in a column fail singly.
    fn elements(&mut self, place: &Place, of: &[Window; 2], along: usize) -> Vec<(u32, [u64; 2])> {
        let offsets = |offset: u64| if along == 0 { [offset, 0] } else { [0, offset] };
        let allows = |offset: u64, are_masks| {
            of.iter().zip(offsets(offset)).all(|(window, by)| window.allows(by, are_masks))
        };
        let shown: Vec<_> =
            (0..place.width as u64).filter(|&offset| allows(offset, true)).collect();
        let reached: Vec<_> = shown.iter().filter(|&&offset| allows(offset, false)).collect();
        let is_in_column = along == 0 && !place.array.is_list();
        if reached.len() < shown.len() {
            self.has_failed = true;
            if shown.len() == place.width && !is_in_column {
                return Vec::new();
            }
        }
        let element = |&offset: &u64| {
            (offset as u32, [0, 1].map(|axis| of[axis].element(offsets(offset)[axis])))
        };
        reached.into_iter().map(element).collect()
    }

    pub(super) fn atomic(
        &mut self,
        update: Update,
        kind: Kind,
        place: &Place,
        value: &Expr,
        threads: &[usize],
    ) -> Result<Values, Stop> {
        let (values, mut olds) = (self.value(value, threads)?, vec![0; self.count()]);
        self.access(&Place { width: 1, ..place.clone() }, kind, threads, |t, _, word| {
            let value = values[t] as u32;
            olds[t] = u64::from(*word);
            *word = match update {
                Update::Load => *word,
                Update::Store | Update::Swap => value,
                Update::Add => word.wrapping_add(value),
                Update::Max => value.max(*word),
                Update::Multiply => word.wrapping_mul(value),
            };
        })?;
        Ok(if update == Update::Store { values } else { olds })
    }
}
