//! Generates tokens from a toy model of many small kernels, eagerly and then by replaying a graph.
//!
//! `cargo run --release --example decode_loop [TOKENS]`

use cuvee::algorithm::prelude::*;
use cuvee::{Device, DeviceBuffer, Graph, Stream};
use std::time::Instant;

/// The size of the hidden state, and of the vocabulary.
const WIDTH: usize = 512;
const LAYERS: usize = 24;

/// Its arithmetic is on wrapping integers, so the host gets exactly the same tokens.
struct Model {
    embeddings: DeviceBuffer<u32>,
    weights: DeviceBuffer<u32>,
}

impl Model {
    /// Replaces `token` by the next one. Nothing here knows whether it is being captured.
    fn step(&self, stream: &Stream, token: &mut DeviceBuffer<usize>) -> cuvee::Result<()> {
        let row = range(0..WIDTH).map(|i| token.lookup().get_or(0usize, 0usize) * WIDTH + i);
        let mut hidden = row.map(|i| self.embeddings.lookup().get_or(i, 0u32)).collect(stream)?;
        for weights in self.weights.chunks(WIDTH) {
            let total = hidden.iter().sum(stream.deferred())?;
            let terms = hidden.iter().zip(weights);
            hidden = terms.map(|(x, w)| (x * w + total.val()).rotate_left(7u32)).collect(stream)?;
        }
        let best = hidden.iter().argmax(stream.deferred())?;
        token.update(stream, |last| best.val().unwrap_or(last))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let count = std::env::args().nth(1).map_or(Ok(50), |count| count.parse())?;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = |len| (0..len).map(|_| rng.u32(..)).collect::<Vec<_>>();
    let (embeddings, weights) = (random(WIDTH * WIDTH), random(LAYERS * WIDTH));
    let on_host = |token: &usize| Some(step_on_host(&embeddings, &weights, *token));
    let expected: Vec<_> = std::iter::successors(Some(0), on_host).skip(1).take(count).collect();

    let device = Device::new(0)?;
    let stream = device.new_stream()?;
    let model = Model {
        embeddings: DeviceBuffer::from_slice(&stream, &embeddings)?,
        weights: DeviceBuffer::from_slice(&stream, &weights)?,
    };
    let mut token = DeviceBuffer::zeroed(&stream, 1)?;
    // This also compiles the kernels, so neither loop is timed doing that.
    let (mut graph, ()) = Graph::capture(&device, |capture| model.step(capture, &mut token))?;
    println!("One step is a graph of {} operations.", graph.node_count()?);

    for way in ["eager", "graph"] {
        token.fill_zero(&stream)?;
        let (start, mut tokens) = (Instant::now(), Vec::new());
        for _ in 0..count {
            match way {
                "eager" => model.step(&stream, &mut token)?,
                _ => graph.replay(&stream)?,
            }
            tokens.extend(token.to_vec(&stream)?);
        }
        println!("{way}: {count} tokens in {:.2?}", start.elapsed());
        assert_eq!(tokens, expected, "the host generates other tokens");
    }
    println!("Both match the host, starting with {:?}.", &expected[..count.min(8)]);
    Ok(())
}

fn step_on_host(embeddings: &[u32], weights: &[u32], token: usize) -> usize {
    let mut hidden = embeddings[token * WIDTH..][..WIDTH].to_vec();
    for weights in weights.chunks(WIDTH) {
        let total = hidden.iter().fold(0u32, |total, &x| total.wrapping_add(x));
        for (x, &w) in hidden.iter_mut().zip(weights) {
            *x = x.wrapping_mul(w).wrapping_add(total).rotate_left(7);
        }
    }
    (0..WIDTH).min_by_key(|&i| !hidden[i]).expect("the state is not empty")
}
