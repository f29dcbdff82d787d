//! A launch that runs alike on both devices, and how its results are judged.

use std::ops::Range;

use crate::operands::float_format;

/// Every kernel takes the addresses of its input and of its zeroed output. It may also take that of
/// zeroed scratch, and then a null pointer.
pub struct Job {
    pub ptx: String,
    pub kernel: String,
    pub blocks: u32,
    pub threads: u32,
    pub shared_bytes: u32,
    pub cooperative: bool,
    pub input: Vec<u64>,
    pub output_words: usize,
    pub results: Vec<Expectation>,
}

pub const DYNAMIC_SHARED_BYTES: u32 = 8192;
pub const SCRATCH_WORDS: usize = 512;

/// One named part of a job's output.
pub struct Expectation {
    pub name: String,
    pub words: Range<usize>,
    /// Every `step`-th word counts.
    pub step: usize,
    /// The PTX type in each word.
    pub ty: String,
    /// The relative and absolute error allowed, as powers of two. `None` means bit for bit.
    pub tolerance: Option<[i32; 2]>,
}

impl Expectation {
    /// The indices of the output words that count.
    pub fn indices(&self) -> impl Iterator<Item = usize> + use<> {
        self.words.clone().step_by(self.step)
    }

    /// PTX does not say which NaN an instruction gives, so all count as one.
    fn canonical(&self, word: u64) -> u64 {
        let Some((bits, count, decode)) = float_format(&self.ty) else { return word };
        let nans = (0..count).filter(|index| decode(word >> (index * bits)).is_nan());
        nans.fold(word, |word, index| word | u64::MAX >> (64 - bits) << (index * bits))
    }

    pub fn agree(&self, cpu: u64, gpu: u64) -> bool {
        let (Some([relative, absolute]), Some((bits, count, decode))) =
            (self.tolerance, float_format(&self.ty))
        else {
            return self.canonical(cpu) == self.canonical(gpu);
        };
        (0..count).all(|index| {
            let [cpu, gpu] = [cpu, gpu].map(|word| decode(word >> (index * bits)));
            let allowed =
                cpu.abs().min(gpu.abs()) * f64::from(relative).exp2() + f64::from(absolute).exp2();
            cpu == gpu
                || cpu.is_nan() && gpu.is_nan()
                || (cpu - gpu).is_finite() && (cpu - gpu).abs() <= allowed
        })
    }

    /// A checksum of exact results, or approximate ones in full.
    pub fn record(&self, output: &[u64]) -> String {
        let words: Vec<u64> = self.indices().map(|index| self.canonical(output[index])).collect();
        match self.tolerance {
            None => format!("{:08x}", crc32fast::hash(bytemuck::cast_slice(&words))),
            Some(_) => words.iter().map(|word| format!("{word:x}")).collect::<Vec<_>>().join(" "),
        }
    }

    pub fn matches(&self, output: &[u64], recorded: &str) -> bool {
        if self.tolerance.is_none() {
            return self.record(output) == recorded;
        }
        let recorded: Vec<u64> =
            recorded.split(' ').map(|word| u64::from_str_radix(word, 16).unwrap()).collect();
        recorded.len() == self.indices().count()
            && self.indices().zip(recorded).all(|(index, gpu)| self.agree(output[index], gpu))
    }
}
