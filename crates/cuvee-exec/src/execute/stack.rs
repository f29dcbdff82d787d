//! The local memory of a warp's threads.

use std::ops::Range;

#[derive(Default)]
pub(super) struct Stack {
    /// Each lane's bytes, `stride` apart.
    words: Vec<u64>,
    pub stride: usize,
    /// Whether each byte has been written, if that is checked.
    pub written: Option<Vec<bool>>,
}

fn restride<T: Copy + Default>(items: &mut Vec<T>, stride: usize) {
    let (mut wider, old) = (vec![T::default(); 32 * stride], items.len() / 32);
    for lane in 0..32 {
        wider[lane * stride..][..old].copy_from_slice(&items[lane * old..][..old]);
    }
    *items = wider;
}

impl Stack {
    pub fn new(check_unwritten: bool) -> Self {
        Self { written: check_unwritten.then(Vec::new), ..Self::default() }
    }

    /// Makes room for a new part of the stack, which the lanes in `mask` have not written.
    #[inline]
    pub fn extend(&mut self, mask: u32, part: Range<u32>) {
        if part.end as usize > self.stride {
            self.grow(part.end as usize);
        }
        if self.written.is_some() {
            crate::lanes::lanes(mask).for_each(|lane| self.set_written(lane, part.clone(), false));
        }
    }

    fn grow(&mut self, bytes: usize) {
        // An odd number of cache lines keeps the lanes from competing for one set.
        self.stride = bytes.max(self.stride * 3 / 2).next_multiple_of(128) + 64;
        restride(&mut self.words, self.stride / 8);
        if let Some(written) = &mut self.written {
            restride(written, self.stride);
        }
    }

    fn of_lane(&self, lane: usize, part: Range<u32>) -> Range<usize> {
        lane * self.stride + part.start as usize..lane * self.stride + part.end as usize
    }

    pub fn set_written(&mut self, lane: usize, part: Range<u32>, value: bool) {
        let part = self.of_lane(lane, part);
        if let Some(written) = &mut self.written {
            written[part].fill(value);
        }
    }

    pub fn is_written(&self, lane: usize, part: Range<u32>) -> bool {
        self.written
            .as_ref()
            .is_none_or(|written| !written[self.of_lane(lane, part)].contains(&false))
    }

    pub fn host_address(&mut self) -> u64 {
        self.words.as_mut_ptr().expose_provenance() as u64
    }

    pub fn bytes(&mut self, lane: usize, part: Range<u32>) -> &mut [u8] {
        let part = self.of_lane(lane, part);
        &mut bytemuck::cast_slice_mut(&mut self.words)[part]
    }

    /// Copies arguments or results between two frames, each given with its base.
    pub fn pass(&mut self, mask: u32, from: (u32, &[Range<u32>]), to: (u32, &[Range<u32>])) {
        for (source, target) in from.1.iter().zip(to.1) {
            let bytes = source.len().min(target.len()) as u32;
            let (source, target) = (from.0 + source.start, to.0 + target.start);
            for lane in crate::lanes::lanes(mask) {
                let source = self.of_lane(lane, source..source + bytes);
                let start = lane * self.stride + target as usize;
                bytemuck::cast_slice_mut::<_, u8>(&mut self.words).copy_within(source, start);
                self.set_written(lane, target..target + bytes, true);
            }
        }
    }
}
