//! A nearest-neighbour service on tokio. Many clients share one GPU and two threads, and no thread
//! blocks on the GPU.
//!
//! `cargo run --release --example async_service [CLIENTS]`

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, SharedSlice, Stream};
use std::sync::Arc;
use tokio::{sync::Mutex, task::JoinSet};

const FINGERPRINTS: usize = 1 << 16;
const LANES: usize = 4;
const REQUESTS_EACH: usize = 4;

/// Finds the fingerprint that differs from a query in the fewest bits.
struct Service {
    fingerprints: SharedSlice<u64>,
    /// A request has its lane's stream to itself, so at most this many are on the GPU at once.
    lanes: Vec<Mutex<Arc<Stream>>>,
}

impl Service {
    fn new(device: &Arc<Device>, fingerprints: &[u64]) -> cuvee::Result<Self> {
        let stream = device.new_stream()?;
        let fingerprints = DeviceBuffer::from_slice(&stream, fingerprints)?.into_shared();
        // An algorithm's first call compiles it, which would stall an executor's thread.
        distances(&fingerprints, 0).argmin(stream.load_only())?;
        let lanes = (0..LANES).map(|_| device.new_stream().map(Mutex::new));
        Ok(Self { fingerprints, lanes: lanes.collect::<Result<_, _>>()? })
    }

    /// A client may drop this future at any point, say on a timeout.
    async fn nearest(&self, client: usize, query: u64) -> cuvee::Result<Option<usize>> {
        let stream = self.lanes[client % LANES].lock().await;
        let nearest = distances(&self.fingerprints, query).argmin(stream.deferred())?;
        nearest.read_async(&stream).await
    }
}

fn distances(
    fingerprints: &SharedSlice<u64>,
    query: u64,
) -> impl DeviceIterator<Item = Val<u32>, Kind = cuvee::algorithm::Exact> {
    fingerprints.iter().map(move |known| (known ^ query).count_ones())
}

async fn client(service: Arc<Service>, id: usize) -> cuvee::Result<Vec<(u64, Option<usize>)>> {
    let (mut rng, mut answers) = (fastrand::Rng::with_seed(id as u64), Vec::new());
    for _ in 0..REQUESTS_EACH {
        let query = rng.u64(..);
        answers.push((query, service.nearest(id, query).await?));
    }
    Ok(answers)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let clients: usize = std::env::args().nth(1).map_or(Ok(32), |count| count.parse())?;
    let mut rng = fastrand::Rng::with_seed(u64::MAX);
    let fingerprints: Vec<_> = (0..FINGERPRINTS).map(|_| rng.u64(..)).collect();
    let service = Arc::new(Service::new(&Device::new(0)?, &fingerprints)?);

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build()?;
    let start = std::time::Instant::now();
    let answers = runtime.block_on(async {
        (0..clients).map(|id| client(service.clone(), id)).collect::<JoinSet<_>>().join_all().await
    });
    println!("{} requests took {:.2?}.", clients * REQUESTS_EACH, start.elapsed());

    for (query, found) in answers.into_iter().collect::<Result<Vec<_>, _>>()?.concat() {
        let expected = (0..FINGERPRINTS).min_by_key(|&i| (fingerprints[i] ^ query).count_ones());
        assert_eq!(found, expected, "the host finds another neighbour of {query:#x}");
    }
    println!("The host finds the same neighbours.");
    Ok(())
}
