//! Which accesses of a cluster's threads happen before which.
//!
//! One logical time advances at each synchronisation, and never goes back, not even for the next
//! cluster: so nothing has to be cleared between them. An access is ordered before a thread if its
//! time is below a limit that the thread has for its author.

/// For each warp of the cluster, the time below which its accesses are visible.
#[derive(Clone, Default)]
pub(crate) struct Clock(Vec<u32>);

impl Clock {
    fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = other.max(*own));
    }
}

#[derive(Clone, Default)]
struct WarpClock {
    others: Clock,
    /// When the whole warp last met.
    whole: u32,
    /// What each lane has seen of each other lane, once only part of the warp has met.
    lanes: Option<Box<[[u32; 32]; 32]>>,
    /// The time of the latest publication that it has acquired.
    acquired: u32,
}

pub(crate) struct Clocks {
    pub now: u32,
    /// When the current cluster started.
    pub born: u32,
    /// When each block last passed a barrier as a whole.
    floors: Vec<u32>,
    warps: Vec<WarpClock>,
    warps_per_block: usize,
    /// What fences and releases have made visible. All flags count as one, which can hide a race
    /// but cannot invent one.
    published: Clock,
    published_at: u32,
    /// Whether a thread of the cluster has read what another thread may have sent it.
    pub has_polled: bool,
}

impl Clocks {
    pub fn new(blocks: usize, warps_per_block: usize) -> Self {
        Self {
            now: 0,
            born: 0,
            floors: vec![0; blocks],
            warps: vec![WarpClock::default(); blocks * warps_per_block],
            warps_per_block,
            published: Clock::default(),
            published_at: 0,
            has_polled: false,
        }
    }

    fn tick(&mut self) -> u32 {
        self.now = self.now.saturating_add(1);
        self.now
    }

    pub fn start_cluster(&mut self) {
        self.born = self.tick();
        self.floors.fill(self.born);
        self.has_polled = false;
    }

    /// Accesses older than this are visible to all of `block`, whoever made them.
    pub fn horizon(&self, block: usize) -> u32 {
        if self.floors.len() == 1 { self.floors[block] } else { self.born }
    }

    /// Whether `thread` is ordered after what `author` did at `time`. Threads count through the cluster.
    pub fn orders(&self, author: usize, time: u32, thread: usize) -> bool {
        let (warp, other_warp) = (thread / 32, author / 32);
        let (clock, block) = (&self.warps[warp], warp / self.warps_per_block);
        let by_lanes =
            || clock.lanes.as_ref().is_some_and(|seen| time < seen[thread % 32][author % 32]);
        author == thread
            || warp == other_warp && (time < clock.whole || by_lanes())
            || time < self.floors[block] && other_warp / self.warps_per_block == block
            || clock.others.0.get(other_warp).is_some_and(|&limit| time < limit)
            || self.now == u32::MAX
    }

    pub fn whole_warp_meets(&mut self, warp: usize) {
        self.warps[warp].whole = self.tick();
    }

    pub fn lanes_meet(&mut self, warp: usize, lanes: u32) {
        let now = self.tick();
        let seen = self.warps[warp].lanes.get_or_insert_default();
        let members = || (0..32).filter(move |lane| lanes >> lane & 1 != 0);
        let mut joined = [0; 32];
        for lane in members() {
            joined.iter_mut().zip(&seen[lane]).for_each(|(own, &other)| *own = other.max(*own));
            joined[lane] = now;
        }
        members().for_each(|lane| seen[lane] = joined);
    }

    pub fn whole_block_meets(&mut self, block: usize) {
        self.floors[block] = self.tick();
    }

    /// Adds all that `warp` has done and seen to `clock`.
    pub fn release(&mut self, warp: usize, clock: &mut Clock) {
        let block = warp / self.warps_per_block;
        clock.0.resize(self.warps.len(), 0);
        clock.join(&self.warps[warp].others);
        for limit in &mut clock.0[block * self.warps_per_block..][..self.warps_per_block] {
            *limit = self.floors[block].max(*limit);
        }
        clock.0[warp] = self.tick();
    }

    pub fn acquire(&mut self, warp: usize, clock: &Clock) {
        self.warps[warp].others.join(clock);
    }

    pub fn publish(&mut self, warp: usize) {
        let mut published = std::mem::take(&mut self.published);
        self.release(warp, &mut published);
        (self.published, self.published_at) = (published, self.now);
    }

    pub fn acquire_published(&mut self, warp: usize) {
        self.has_polled = true;
        let clock = &mut self.warps[warp];
        if std::mem::replace(&mut clock.acquired, self.published_at) != self.published_at {
            clock.others.join(&self.published);
        }
    }
}
