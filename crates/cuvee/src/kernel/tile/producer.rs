//! Puts in the work that a checked kernel's steps stand for.
//!
//! A kernel with rings becomes two programs. Its own threads, the consumers, run all of it, and wait
//! for each stage that they acquire. One more thread, the producer, runs only the slice that leads to
//! those steps, as thread 0 would, and starts a TMA load at each. So both go through the same stages in
//! the same order, whatever the kernel's control flow is. The consumers never hold all the stages of a
//! ring while they wait for the next, so neither side can wait for ever.

use cuvee_ir::build::{self, Session, Value, Variable};
use cuvee_ir::{Barrier, Function, Id, Op, Refusal, Rewriter, Shuffle, Space, Special, Storage};
use cuvee_ir::{Target, Type, WARP_SIZE};

use super::bulk::BulkTile;
use super::output::await_stores;
use super::overlap::{Change, Overlap, rotate};
use super::plan::{ALIGNMENT, BARRIER_BYTES, TilePlan, can_run_ahead, producer_slice, step_at};
use super::recording::Step;
use super::registers::lane;
use super::{WARPGROUP, word};

/// The registers of a multiprocessor, and the unit in which a thread gets them.
const REGISTERS: u32 = 1 << 16;
const REGISTER_UNIT: u32 = 8;
const PRODUCER_REGISTERS: u32 = 32;

/// It orders no memory but the barriers' own, which have a fence, and so does not wait for stores.
const CLUSTER_BARRIER: &str = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";

impl TilePlan {
    /// The kernel, with no step left in it. `awaits_previous` tells whether its launch may overlap
    /// the one before.
    pub fn finish(&self, source: &Function, awaits_previous: bool) -> Result<Function, Refusal> {
        let session = Session::like(source);
        let line = source.ids().next().map_or_else(build::here, |first| source.line(first));
        build::at_line(line, || {
            let rewriting = Rewriting::begin(self, source);
            if !self.has_producer() {
                return rewriting.consume();
            }
            build::exact_threads([self.consumers + self.extra_threads(), 1, 1]);
            rewriting.set_up_barriers();
            let produce = || {
                rewriting.set_registers("dec", PRODUCER_REGISTERS);
                let is_elected = build::ptx("elect.sync _|{0}, 0xffffffff;", &[Type::Bool], &[])[0];
                let is_first = rewriting.warp.eq(self.consumers / WARP_SIZE);
                build::if_then(is_first & is_elected, || rewriting.produce(awaits_previous));
            };
            let consume = || {
                rewriting.set_registers("inc", self.consumer_registers());
                rewriting.consume();
            };
            build::if_else(rewriting.warp.ge(self.consumers / WARP_SIZE), produce, consume);
        });
        session.finish()
    }

    /// What is left for each consumer of the registers that the block starts with.
    fn consumer_registers(&self) -> u32 {
        let in_units = |registers: u32| registers / REGISTER_UNIT * REGISTER_UNIT;
        let threads = self.consumers + WARPGROUP;
        let all = in_units(REGISTERS / threads) * threads;
        in_units((all - PRODUCER_REGISTERS * WARPGROUP) / self.consumers)
    }

    /// The bits of a block's index in which those differ that fill a ring together.
    ///
    /// Each of them waits for all to give up a stage, even one that it never writes to. Otherwise a block
    /// with nothing to load could get a round ahead, and its release would count for a slower block's.
    fn partners(&self, ring: usize) -> u32 {
        self.transfers[ring]
            .iter()
            .filter_map(|transfer| transfer.partner)
            .fold(0, |all, bit| all | bit)
    }

    fn shares_any(&self) -> bool {
        (0..self.transfers.len()).any(|ring| self.partners(ring) != 0)
    }
}

struct Rewriting<'a> {
    plan: &'a TilePlan,
    source: &'a Function,
    /// The address of the tiles' shared memory. The rings' barriers follow the tiles.
    memory: Value,
    warp: Value,
    maps: Vec<Value>,
}

/// Where one side is in a ring.
struct Cursor {
    slot: Variable,
    /// The parity of the number of times that it has gone round.
    phase: Variable,
    /// The address of the barrier at which consumers give up their stage, or zero if they hold none.
    held: Variable,
    /// The same for the stage before that, while a product still reads it.
    kept: Variable,
}

impl<'a> Rewriting<'a> {
    fn begin(plan: &'a TilePlan, source: &'a Function) -> Self {
        let map = |number: usize| {
            build::struct_parameter(128, 64);
            let address =
                format!("mov.u64 {{0}}, _param_{}; cvta.param.u64 {{0}}, {{0}};", number + 1);
            build::ptx(&address, &[Type::U64], &[])[0]
        };
        let maps = (0..plan.maps().len()).map(map).collect();
        let memory = (build::dynamic_shared().value() + (ALIGNMENT - 1)) & !(ALIGNMENT - 1);
        Self { plan, source, memory, warp: build::warp_index().shuffle(Shuffle::Index, 0), maps }
    }

    /// The addresses of the barriers that say that a stage is full, and that it is empty.
    fn barriers(&self, ring: usize, slot: Value) -> [Value; 2] {
        let recording = &self.plan.recording;
        let earlier: u32 = recording.rings[..ring].iter().map(|ring| ring.stages).sum();
        let full =
            self.memory + (recording.shared_bytes + earlier * BARRIER_BYTES) + slot * BARRIER_BYTES;
        [full, full + BARRIER_BYTES / 2]
    }

    /// The block's place in its cluster.
    fn rank(&self) -> Value {
        build::block_index() & ((1 << self.plan.recording.pairings) - 1)
    }

    fn set_up_barriers(&self) {
        let plan = self.plan;
        if plan.lends_registers() {
            build::resident_blocks(1);
        }
        build::if_then(build::thread_index().eq(plan.consumers), || {
            self.maps
                .iter()
                .for_each(|&map| _ = build::ptx("prefetch.tensormap [{0}];", &[], &[map]));
        });
        build::if_then(build::thread_index().eq(0), || {
            for (number, ring) in plan.recording.rings.iter().enumerate() {
                let warps = (plan.consumers / WARP_SIZE) << plan.partners(number).count_ones();
                let init = format!(
                    "mbarrier.init.shared::cta.b64 [{{0}}], 1; \
                     mbarrier.init.shared::cta.b64 [{{1}}], {warps};"
                );
                for slot in 0..ring.stages {
                    build::ptx(&init, &[], &self.barriers(number, word(slot)));
                }
            }
            build::ptx("fence.mbarrier_init.release.cluster;", &[], &[]);
        });
        if plan.shares_any() {
            _ = build::ptx(CLUSTER_BARRIER, &[], &[])
        } else {
            build::sync_block()
        }
    }

    fn set_registers(&self, direction: &str, count: u32) {
        if self.plan.lends_registers() {
            build::ptx(&format!("setmaxnreg.{direction}.sync.aligned.u32 {count};"), &[], &[]);
        }
    }

    fn cursors(&self) -> Vec<Cursor> {
        let cursor = |_| {
            let [slot, phase, held, kept] = [word(0); 4].map(Variable::new);
            Cursor { slot, phase, held, kept }
        };
        self.plan.recording.rings.iter().map(cursor).collect()
    }

    /// Moves a cursor on, and gives the address, barriers and phase of the stage that it was at.
    fn advance(&self, ring: usize, cursor: &Cursor) -> (Value, [Value; 2], Value) {
        let (slot, phase, own) =
            (cursor.slot.get(), cursor.phase.get(), &self.plan.recording.rings[ring]);
        let is_last = slot.eq(own.stages - 1);
        cursor.slot.set(is_last.select(word(0), slot + 1));
        cursor.phase.set(phase ^ is_last.cast(Type::U32));
        (self.memory + own.offset + slot * own.stage_bytes(), self.barriers(ring, slot), phase)
    }

    fn produce(&self, awaits_previous: bool) {
        let (source, recording, cursors) = (self.source, &self.plan.recording, self.cursors());
        let slice = producer_slice(recording, source);
        // The first tile's place takes a while to work out. Unless that reads memory, the previous
        // kernel is awaited only after it.
        let is_load = |id: Id| slice[id.index()] && matches!(source[id].op, Op::Load { .. });
        let awaits_late = awaits_previous && !source.ids().any(is_load);
        if awaits_previous && !awaits_late {
            build::await_previous_grid();
        }
        let must_await = Variable::new(build::constant(Type::Bool, awaits_late));
        let tiles: Vec<_> = (0..cursors.len()).map(|ring| self.bulk_tiles(ring)).collect();
        let mut copy = Rewriter::only(source, slice);
        copy.copy(source.body(), &mut |copy, id| {
            match (step_at(recording, source, id), source[id].op) {
                (Some(Step::Acquire(ring)), _) => {
                    if awaits_late {
                        build::if_then(must_await.get(), build::await_previous_grid);
                        must_await.set(build::constant(Type::Bool, false));
                    }
                    self.load(ring, &cursors[ring], &tiles[ring], &copy.operands(id))
                }
                (Some(Step::Opaque), _) => copy.define(id, copy.operands(id)[0]),
                (_, Op::Special(Special::ThreadIndex(_))) => copy.define(id, word(0)),
                // The plan has seen that the slice reads only inputs, and these are those reads.
                (None, Op::Load { space: Space::Global, .. }) => return false,
                (None, _) if can_run_ahead(source, id) => return false,
                _ => {
                    let problem =
                        "which tiles are loaded depends on work that cannot be done ahead";
                    let refusal = Refusal::new(problem, "Work their places out before this.");
                    build::refuse(refusal.at(source.line(id), "this is that work"));
                    return step_at(recording, source, id)
                        .map(|_| copy.define(id, word(0)))
                        .is_some();
                }
            }
            true
        });
    }

    fn bulk_tiles(&self, ring: usize) -> Vec<BulkTile> {
        let own = &self.plan.recording.rings[ring];
        let tiles = own.tiles.iter().zip(&self.plan.transfers[ring]);
        let tiles = tiles.map(|(&(_, format), transfer)| {
            let maps = transfer.maps.map(|map| self.maps[map]);
            BulkTile::new(format, maps, (transfer.partner, self.rank()), own.stages)
        });
        tiles.collect()
    }

    /// Waits until the next stage of a ring is empty, and starts to fill it.
    fn load(&self, ring: usize, cursor: &Cursor, tiles: &[BulkTile], coordinates: &[Value]) {
        let (mut to, [full, empty], phase) = self.advance(ring, cursor);
        wait(empty, phase ^ 1);
        let mut bytes = word(0);
        for (tile, at) in tiles.iter().zip(coordinates.as_chunks().0) {
            bytes = bytes + tile.start_load(at, [to, full]);
            to = to + tile.format.bytes();
        }
        // Bytes may come before they are expected, since the phase cannot end without this arrival.
        build::ptx("mbarrier.arrive.expect_tx.shared::cta.b64 _, [{0}], {1};", &[], &[full, bytes]);
    }

    fn consume(&self) {
        let (source, plan) = (self.source, self.plan);
        let (cursors, overlap) = (self.cursors(), Overlap::find(&plan.recording, source));
        Rewriter::without_dead_code(source)
            .copy(source.body(), &mut |copy, id| self.consume_one(copy, id, &cursors, &overlap));
        // The block's shared memory must outlast all that is on its way to it or from it.
        if source.target() >= Target::Sm80 && plan.shared_bytes() > 0 {
            build::ptx("cp.async.wait_all;", &[], &[]);
        }
        if plan.recording.used.staging_panels > 0 {
            await_stores(".read", 0);
        }
        if plan.shares_any() {
            build::ptx(CLUSTER_BARRIER, &[], &[]);
        }
    }

    /// Copies a statement for the consumers, and gives up the stages that it was the last to read.
    fn consume_one(
        &self,
        copy: &mut Rewriter<'a>,
        id: Id,
        cursors: &[Cursor],
        overlap: &Overlap,
    ) -> bool {
        let (source, plan, change) = (self.source, self.plan, overlap.changes.get(&id).copied());
        match (step_at(&plan.recording, source, id), source[id].op) {
            (Some(step), _) => {
                copy.define(id, self.step(step, change, &copy.operands(id), cursors))
            }
            (_, Op::Barrier(barrier)) if barrier != Barrier::Warp && plan.has_producer() => {
                copy.define(id, self.consumers_barrier(barrier, copy, id));
            }
            (_, Op::AddressOf(it)) if source.storage()[it.index()] == Storage::DynamicShared => {
                copy.define(id, build::dynamic_shared().offset(plan.shared_bytes()).value());
            }
            _ => {
                let consume = &mut |copy: &mut _, id| self.consume_one(copy, id, cursors, overlap);
                match change {
                    Some(Change::Rotate { test, ring }) => {
                        rotate(copy, [id, test], consume, &|| {
                            await_products(0);
                            self.release(ring, cursors[ring].held);
                        })
                    }
                    _ => copy.copy_one(id, consume),
                }
            }
        }
        for &(_, ring) in overlap.releases.iter().filter(|it| it.0 == id && build::is_reachable()) {
            self.release(ring, cursors[ring].held);
        }
        true
    }

    fn step(
        &self,
        step: Step,
        change: Option<Change>,
        operands: &[Value],
        cursors: &[Cursor],
    ) -> Value {
        match (step, change) {
            (Step::Opaque, _) => return operands[0],
            (Step::SharedMemory, _) => return self.memory,
            (Step::Warp, _) => return self.warp,
            (Step::TensorMap(number), _) => return self.maps[number],
            (Step::Acquire(ring), _) => {
                let cursor = &cursors[ring];
                match change {
                    Some(Change::KeepLast) => cursor.kept.set(cursor.held.get()),
                    // A pass that ended early may not have given its stage up.
                    _ => self.release(ring, cursor.held),
                }
                let (stage, [full, empty], phase) = self.advance(ring, cursor);
                wait(full, phase);
                cursor.held.set(empty);
                return stage;
            }
            // It moves nothing across a loop, and does not know that this one ends at once.
            (Step::KeepOrder, _) => build::repeat(|this| {
                this.break_if(self.warp.lt(WARP_SIZE));
                build::ptx("nanosleep.u32 0;", &[], &[]);
            }),
            (Step::AwaitProducts, None) => await_products(0),
            (Step::AwaitProducts, Some(Change::AwaitLast(ring))) => {
                await_products(1);
                self.release(ring, cursors[ring].kept);
            }
            (Step::AwaitProducts | Step::Converge, _) => {}
        }
        word(0)
    }

    /// Tells each producer that fills the ring that this warp has finished with a stage, if it has one.
    fn release(&self, ring: usize, barrier: Variable) {
        let held = barrier.get();
        build::sync_warp();
        let partners = self.plan.partners(ring);
        // Each lane's number is how one of those blocks' indices differs from this one's.
        let tells = held.ne(0) & (lane() & !partners).eq(0);
        if partners == 0 {
            build::ptx("@{0} mbarrier.arrive.shared::cta.b64 _, [{1}];", &[], &[tells, held]);
        } else {
            let arrive = "{{ .reg .b32 barrier; @{0} mapa.shared::cluster.u32 barrier, {1}, {2}; \
                          @{0} mbarrier.arrive.shared::cluster.b64 _, [barrier]; }}";
            build::ptx(arrive, &[], &[tells, held, self.rank() ^ lane()]);
        }
        barrier.set(0);
    }

    /// A barrier of the block that does not wait for the producer.
    fn consumers_barrier(&self, barrier: Barrier, copy: &Rewriter<'_>, id: Id) -> Value {
        let (threads, ty) = (self.plan.consumers, self.source[id].ty);
        let reduction = match barrier {
            Barrier::Any => "or.pred",
            Barrier::Count => "popc.u32",
            _ => {
                build::ptx(&format!("bar.sync 1, {threads};"), &[], &[]);
                return build::from_bits(ty, 0);
            }
        };
        let statement = format!("bar.red.{reduction} {{0}}, 1, {threads}, {{1}};");
        build::ptx(&statement, &[ty], &copy.operands(id))[0]
    }
}

/// Waits for all but so many of the warp's latest products.
fn await_products(unfinished: u32) {
    build::ptx(&format!("wgmma.wait_group.sync.aligned {unfinished};"), &[], &[]);
}

/// Waits until a barrier has finished the phase of this parity.
fn wait(barrier: Value, parity: Value) {
    let test = "mbarrier.try_wait.parity.shared::cta.b64 {0}, [{1}], {2};";
    build::repeat(|this| this.break_if(build::ptx(test, &[Type::Bool], &[barrier, parity])[0]));
}
