/// The consecutive items that a warp or a block takes at once.
///
/// They lie in `rows`. In each row every thread has a `run` of consecutive items, which is as many
/// as one access moves, so that a row is one coalesced access.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tile {
    pub threads: u32,
    pub run: u32,
    pub rows: u32,
}

impl Tile {
    /// Runs of one, so that neighbouring threads have neighbouring items.
    pub const fn striped(threads: u32, rows: u32) -> Self {
        Self { threads, run: 1, rows }
    }

    /// The same items in runs of one.
    pub fn into_striped(self) -> Self {
        Self::striped(self.threads, self.items_per_thread())
    }

    /// The same items as one row, so that each thread's are consecutive.
    pub fn flattened(self) -> Self {
        Self { run: self.items_per_thread(), rows: 1, ..self }
    }

    pub const fn items_per_thread(self) -> u32 {
        self.run * self.rows
    }

    pub const fn items(self) -> u32 {
        self.threads * self.items_per_thread()
    }

    /// How far a row starts from the one before it.
    pub fn row_items(self) -> u32 {
        self.threads * self.run
    }

    /// How far each row starts from the first.
    pub fn row_starts(self) -> impl Iterator<Item = u32> {
        (0..self.rows).map(move |row| row * self.row_items())
    }
}
