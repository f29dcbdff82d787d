use std::ops::Range;

use cuvee_exec::{ByteSet, Shadow};

use crate::support::{WORDS, run, shape};

const BYTES: usize = WORDS * 4;

/// A set beside the plainest model of it. Addresses in the model count from `base`.
#[derive(Clone)]
struct Modelled {
    set: ByteSet,
    model: Vec<bool>,
    base: u64,
}

fn random_range(random: &mut fastrand::Rng) -> Range<usize> {
    let (start, most) = (random.usize(..BYTES), 1 << random.u32(..13));
    start..BYTES.min(start + random.usize(..=most))
}

impl Modelled {
    fn absolute(&self, range: Range<usize>) -> Range<u64> {
        self.base + range.start as u64..self.base + range.end as u64
    }

    fn change(&mut self, range: Range<usize>, present: bool) {
        let absolute = self.absolute(range.clone());
        if present {
            self.set.insert(absolute)
        } else {
            self.set.remove(absolute)
        }
        self.model[range].fill(present);
    }

    fn assert_agree(&self) {
        let mut start = 0;
        let runs = self.model.chunk_by(|a, b| a == b).filter_map(|run| {
            start += run.len();
            run[0].then(|| self.absolute(start - run.len()..start))
        });
        let runs: Vec<_> = runs.collect();
        assert_eq!(self.set.ranges().collect::<Vec<_>>(), runs);
        assert_eq!(
            self.set.bounds(),
            runs.first().zip(runs.last()).map(|(first, last)| first.start..last.end)
        );
        assert_eq!(self.set.is_empty(), runs.is_empty());
    }
}

#[test]
fn byte_sets_agree_with_a_plain_model() {
    // Only a kernel's scattered accesses make the bitmap form.
    let body = "mad.wide.u32 w, tid, 16, base; ld.global.u32 a, [w]; st.global.u8 [w+5], a;";
    let ran = run(body, shape(1, 1024));
    let footprint = &ran.outcome.footprints[0];
    let modelled = |set: &ByteSet, part: Range<usize>| {
        let model = (0..BYTES).map(|byte| part.contains(&(byte % 16))).collect();
        Modelled { set: set.clone(), model, base: ran.base }
    };
    let starts = [
        modelled(&footprint.read, 0..4),
        modelled(&footprint.written, 5..6),
        modelled(&ByteSet::default(), 0..0),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let [mut a, b] = [(); 2].map(|()| {
            let mut set = starts[random.usize(..3)].clone();
            (0..random.u32(..12))
                .for_each(|_| set.change(random_range(&mut random), random.bool()));
            set
        });
        let common = (0..BYTES).find(|&byte| a.model[byte] && b.model[byte]);
        assert_eq!(a.set.first_common(&b.set), common.map(|byte| ran.base + byte as u64));
        a.assert_agree();
        a.set.union_with(&b.set);
        a.model.iter_mut().zip(&b.model).for_each(|(a, b)| *a |= b);
        a.assert_agree();
        a.change(0..BYTES, false);
        a.assert_agree();
    }
}

#[test]
fn shadows_agree_with_a_plain_model() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut plain =
        Modelled { set: ByteSet::default(), model: vec![false; BYTES], base: (1 << 40) - 5003 };
    let shadow = Shadow::new(plain.absolute(0..BYTES));
    for _ in 0..2000 {
        let (range, written) = (random_range(&mut random), random.u8(..4) != 0);
        plain.model[range.clone()].fill(written);
        if written {
            shadow.mark(plain.absolute(range))
        } else {
            shadow.clear(plain.absolute(range))
        }
        let asked = random_range(&mut random);
        let expected =
            asked.clone().find(|&byte| !plain.model[byte]).map(|byte| plain.base + byte as u64);
        assert_eq!(shadow.first_unwritten(plain.absolute(asked)), expected);
    }
}
