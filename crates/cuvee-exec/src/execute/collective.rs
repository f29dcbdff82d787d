//! Shuffles, votes and the like.
//!
//! Lanes meet by the kind of instruction and the member mask, not by place: they may be at different
//! instructions, even in different calls.

use super::machine::Machine;
use super::registers::Values;
use super::warp::{Path, State};
use crate::code::{Collective, Kind, Op, Reduction, Slot};
use crate::lanes::{first_lane, for_lanes, lanes, lanes_where};

fn truth(value: bool) -> u64 {
    u64::from(value).wrapping_neg()
}

/// The lane that `lane` reads in a shuffle, if that is within its segment.
#[inline]
fn shuffle_source(mode: Collective, lane: i32, b: u64, c: u64) -> Option<usize> {
    let (b, clamp, segment) = (b as i32 & 31, c as i32 & 31, c as i32 >> 8 & 31);
    let bound = lane & segment | clamp & !segment;
    let source = match mode {
        Collective::ShuffleUp => return (lane - b >= bound).then_some((lane - b) as usize % 32),
        Collective::ShuffleDown => lane + b,
        Collective::ShuffleXor => lane ^ b,
        _ => lane & segment | b & !segment,
    };
    (source <= bound).then_some(source as usize % 32)
}

fn reduce(reduction: Reduction, a: u32, b: u32) -> u32 {
    let less = |signed| if signed { (a as i32) < b as i32 } else { a < b };
    match reduction {
        Reduction::Add => a.wrapping_add(b),
        Reduction::Min { signed } if less(signed) => a,
        Reduction::Max { signed } if !less(signed) => a,
        Reduction::Min { .. } | Reduction::Max { .. } => b,
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
    }
}

/// Computes both results for the lanes in `group`, which share a member mask.
#[inline(always)]
fn compute(
    collective: Collective,
    group: u32,
    [_, a, b, c]: &[Values; 4],
    [d, p]: &mut [Values; 2],
) {
    let votes = || group & lanes_where(|lane| a[lane] != 0);
    let (result, flag) = match collective {
        Collective::Sync => return,
        Collective::All => (truth(votes() == group), false),
        Collective::Any => (truth(votes() != 0), false),
        Collective::Uniform => (truth([0, group].contains(&votes())), false),
        Collective::Ballot => (votes().into(), false),
        Collective::MatchAll => match lanes(group).all(|lane| a[lane] == a[first_lane(group)]) {
            true => (group.into(), true),
            false => (0, false),
        },
        Collective::Reduce(reduction) => {
            let values = lanes(group).map(|lane| a[lane] as u32);
            (values.reduce(|a, b| reduce(reduction, a, b)).unwrap_or(0).into(), false)
        }
        Collective::Elect => {
            let leader = first_lane(group);
            return lanes(group)
                .for_each(|lane| (d[lane], p[lane]) = (leader as u64, truth(lane == leader)));
        }
        Collective::MatchAny => {
            return partition(group, a)
                .for_each(|equal| lanes(equal).for_each(|lane| d[lane] = equal.into()));
        }
        mode => {
            for_lanes(group, |lane| {
                let source = shuffle_source(mode, lane as i32, b[lane], c[lane]);
                // PTX leaves a read from a lane that takes no part undefined.
                let from = source.unwrap_or(lane);
                (d[lane], p[lane]) =
                    (a[from] & truth(group >> from & 1 != 0), truth(source.is_some()));
            });
            return;
        }
    };
    for_lanes(group, |lane| (d[lane], p[lane]) = (result, truth(flag)));
}

/// Splits `mask` into the sets of lanes that hold equal values.
#[inline(always)]
pub(super) fn partition(mut mask: u32, values: &Values) -> impl Iterator<Item = u32> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            if mask == 0 {
                return None;
            }
            let value = values[first_lane(mask)];
            let equal = mask & lanes_where(|lane| values[lane] == value);
            mask &= !equal;
            Some(equal)
        },
    )
}

impl Machine<'_, '_> {
    /// The lanes in `present` whose fellow members are all there too.
    #[inline(always)]
    fn complete_groups(&self, present: u32, members: &Values) -> u32 {
        let complete =
            |&group: &u32| members[first_lane(group)] as u32 & self.warp.live & !group == 0;
        partition(present, members).filter(complete).fold(0, |all, group| all | group)
    }

    #[inline(always)]
    fn meet(&mut self, collective: Collective, mask: u32, inputs: &[Values; 4]) -> [Values; 2] {
        let (mut results, warp) = ([[0; 32]; 2], self.cluster_warp());
        for group in partition(mask, &inputs[0]) {
            compute(collective, group, inputs, &mut results);
            // Only `bar.warp.sync` promises to order memory, but code relies on the others too.
            if group == self.warp.live {
                self.shared.clocks.whole_warp_meets(warp);
            } else if self.grid.launch.check_races {
                self.shared.clocks.lanes_meet(warp, group);
            }
        }
        results
    }

    #[inline(always)]
    fn deliver(&mut self, op: &Op, mask: u32, results: &[Values; 2]) {
        for (&d, values) in op.dst.iter().zip(results).filter(|(d, _)| **d != Slot::NONE) {
            self.warp.registers.store(d, mask, values);
        }
    }

    /// Runs a collective at once if the lanes in `mask` need no others.
    #[inline(always)]
    pub fn try_collective(&mut self, op: &Op, collective: Collective, mask: u32) -> bool {
        let (registers, src) = (&self.warp.registers, op.src);
        if collective == Collective::Sync
            && mask == self.warp.live
            && *registers.get::<u32>(src[0]) == [u32::MAX; 32]
        {
            self.shared.clocks.whole_warp_meets(self.cluster_warp());
            return true;
        }
        let inputs = [
            registers.values(src[0]),
            registers.values(src[1]),
            registers.values(src[2]),
            registers.values(src[3]),
        ];
        let complete = self.complete_groups(mask, &inputs[0]) == mask;
        if complete {
            let results = self.meet(collective, mask, &inputs);
            self.deliver(op, mask, &results);
        }
        complete
    }

    /// Runs the collectives whose members have all arrived, and says whether there were any.
    pub fn resolve_collectives(&mut self) -> bool {
        let ops = &self.grid.code.ops;
        let waits_at = |path: &Path| match ops[path.pc as usize].kind {
            Kind::Collective(collective) if path.state == State::AtCollective => Some(collective),
            _ => None,
        };
        let mut kinds: Vec<Collective> = self.warp.paths.iter().filter_map(waits_at).collect();
        kinds.dedup();
        let mut resolved = false;
        for collective in kinds {
            let waiting = self.warp.paths.extract_if(.., |path| waits_at(path) == Some(collective));
            let waiting: Vec<Path> = waiting.collect();
            let (mut inputs, mut present) = ([[0; 32]; 4], 0);
            for path in &waiting {
                self.warp.enter(path);
                present |= path.mask;
                for (values, &slot) in inputs.iter_mut().zip(&ops[path.pc as usize].src) {
                    lanes(path.mask)
                        .for_each(|lane| values[lane] = self.warp.registers.lane(slot, lane));
                }
            }
            let complete = self.complete_groups(present, &inputs[0]);
            let results = self.meet(collective, complete, &inputs);
            for path in waiting {
                self.warp.enter(&path);
                self.deliver(&ops[path.pc as usize], path.mask & complete, &results);
                self.warp.park(Path { mask: path.mask & complete, ..path.step() });
                self.warp.park(Path { mask: path.mask & !complete, ..path });
            }
            resolved |= complete != 0;
        }
        resolved
    }
}
