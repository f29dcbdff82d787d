//! A kernel that has been recorded and checked, and not yet specialised for any arguments.

use std::any::TypeId;

use cuvee_ir::build::{self, Address, StructParameter};
use cuvee_ir::checked::{Arguments, Checked, Guarantee, Specialised};
use cuvee_ir::{Function, Refusal, Target, Type};

use super::signature::{MOST_PARAMETER_BYTES, StridedViews, Word};
use super::tiled::Orders;
use super::{Signature, prefetch};
use crate::kernel::tile::{Allowance, Recording, TilePlan};
use crate::kernel::{Block, raw};
use crate::{Dim3, Error, Result};

const LARGEST_BLOCK: [u32; 3] = [1024, 1024, 64];
const MOST_THREADS: u128 = 1024;

/// No access is aligned to more than this, so higher bits of an address decide nothing.
const WIDEST_ALIGNMENT: u32 = 128;

/// All that decides what a kernel's body records, besides the body and the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Settings {
    pub threads: Dim3,
    pub resident_blocks: Option<u32>,
    pub strided: StridedViews,
    pub awaits_previous: bool,
    pub prefetches: bool,
    pub skipped: Option<Guarantee>,
    pub newest: Target,
    /// How its tiled arguments lie in memory, if a launch has any.
    pub orders: Option<Orders>,
    /// If it has those, the binary logarithm of the size of its clusters, where that is two or four.
    pub pairings: u32,
}

impl Settings {
    #[inline]
    pub fn new(threads: Dim3) -> Self {
        Self {
            threads,
            resident_blocks: None,
            strided: StridedViews::default(),
            awaits_previous: false,
            prefetches: false,
            newest: Target::Sm90a,
            orders: None,
            pairings: 0,
            skipped: None,
        }
    }
}

pub(super) struct Trace {
    pub name: &'static str,
    pub settings: Settings,
    pub checked: Checked,
    pub tiles: TilePlan,
    /// Whether its last parameter is memory to prefetch.
    pub prefetches: bool,
    /// The type of each parameter that takes an argument.
    pub types: Vec<TypeId>,
    /// For each word of the parameter struct, the bits that can bear on the grid or the variant.
    pub deciding_bits: Vec<u64>,
    status: StructParameter,
}

impl Trace {
    /// Records and checks a kernel, for a device that has so much shared memory for a block.
    pub fn new(
        name: &'static str,
        settings: Settings,
        target: Target,
        shared_bytes: u32,
        body: &dyn Fn(&mut Signature),
    ) -> Result<Self> {
        let (threads, mut allowance) = (settings.threads.axes(), Allowance::FULL);
        let (function, signature, tiles) = loop {
            let record = || record(name, settings, target, body);
            let (recorded, tiles) =
                Recording::during(threads, settings.pairings, allowance, record);
            let (function, signature) = recorded?;
            match TilePlan::new(tiles, &function, shared_bytes) {
                Ok(tiles) => break (function, signature, tiles),
                Err(less) => allowance = less,
            }
        };
        let bits_of = |word: &Word| match word {
            Word::Integer => u32::MAX,
            Word::LowAddress => WIDEST_ALIGNMENT - 1,
            Word::Ignored => 0,
        };
        let join =
            |pair: &[Word]| pair.iter().rfold(0, |all, it| all << 32 | u64::from(bits_of(it)));
        let deciding_bits = signature.words.chunks(2).map(join).collect();
        let checked = Checked::new(function).map_err(|refusal| Error::invalid(name, refusal))?;
        let Signature { types, status, names, .. } = signature;
        let checked =
            settings.skipped.into_iter().fold(checked.with_names(names), Checked::without);
        let prefetches = settings.prefetches && target >= Target::Sm90;
        Ok(Self { name, settings, checked, tiles, prefetches, types, deciding_bits, status })
    }

    /// The shape of the blocks that are launched.
    #[inline]
    pub fn threads(&self) -> Dim3 {
        let [x, y, z] = self.settings.threads.axes();
        [x + self.tiles.extra_threads(), y, z].into()
    }

    /// A variant for these arguments, which assumes as much of them as it can or as little.
    pub fn specialise(
        &self,
        arguments: Option<Arguments<'_>>,
        is_general: bool,
    ) -> Result<Specialised> {
        let record = || Address::global(self.status.field(0, Type::U64));
        let report = |words| raw::write_status(record(), words, || {});
        let specialised = match arguments {
            Some(arguments) if is_general => self.checked.specialise_generally(arguments, &report),
            _ => self.checked.specialise(arguments, &report),
        };
        let finish = |mut specialised: Specialised| {
            if self.tiles.has_steps() {
                let awaits_previous = self.settings.awaits_previous;
                specialised.function = self.tiles.finish(&specialised.function, awaits_previous)?;
            }
            if self.prefetches {
                specialised.function = prefetch::prepend(&specialised.function)?;
            }
            Ok(specialised)
        };
        specialised.and_then(finish).map_err(|refusal| Error::invalid(self.name, refusal))
    }
}

fn record(
    name: &'static str,
    settings: Settings,
    target: Target,
    body: &dyn Fn(&mut Signature),
) -> Result<(Function, Signature)> {
    let threads = settings.threads.axes();
    let sides_fit = threads.into_iter().zip(LARGEST_BLOCK).all(|(side, most)| side <= most);
    if !sides_fit || !(1..=MOST_THREADS).contains(&settings.threads.volume()) {
        let message = format!(
            "a block has from 1 to {MOST_THREADS} threads, and at most {LARGEST_BLOCK:?} along its \
             axes; this one has {threads:?}"
        );
        return Err(Error::invalid(name, message));
    }
    let mut recorded = None;
    let function = build::function(name, target, || {
        build::exact_threads(threads);
        if let Some(blocks) = settings.resident_blocks {
            build::resident_blocks(blocks);
        }
        let (block, orders) = (Block::new(threads), settings.orders.unwrap_or_default());
        let signature = recorded.insert(Signature::new(block, settings.strided, orders));
        if settings.awaits_previous {
            let overlap = || (build::await_previous_grid(), build::release_next_grid());
            // SAFETY: these touch no memory, and a launch that overlaps this one waits for its end
            // before it does.
            unsafe { build::trusted(overlap) };
        }
        body(signature);
        let bytes = 4 * signature.words.len();
        if bytes > MOST_PARAMETER_BYTES {
            let problem = format!(
                "the parameters take {bytes} bytes, and a launch holds {MOST_PARAMETER_BYTES}"
            );
            build::refuse(Refusal::new(problem, "Pass the larger ones in a buffer."));
        }
    });
    let function = function.map_err(|refusal| Error::invalid(name, refusal))?;
    let signature = recorded.expect("the body has run");
    if !signature.describes(&function, threads) {
        let message = "it reads parameters or sets the shape of its block behind the checks' back\n\
                       Take parameters from its signature, and give its definition the shape.";
        return Err(Error::invalid(name, message));
    }
    Ok((function, signature))
}
