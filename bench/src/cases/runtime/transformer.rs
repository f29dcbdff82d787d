//! The order and sizes in which an eager framework allocates for a transformer of 1.3 billion
//! parameters in 16-bit numbers.

use crate::data::scramble;

const LAYERS: usize = 24;
const WIDTH: usize = 2048;
const HEADS: usize = 16;
const VOCABULARY: usize = 50_257;

/// The elements of one layer's parameters: four matrices, their biases, and two norms.
const PARAMETERS: [usize; 10] = [
    3 * WIDTH * WIDTH,
    3 * WIDTH,
    WIDTH * WIDTH,
    WIDTH,
    4 * WIDTH * WIDTH,
    4 * WIDTH,
    4 * WIDTH * WIDTH,
    WIDTH,
    2 * WIDTH,
    2 * WIDTH,
];

/// A slot, and the bytes to allocate into it, or 0 to drop what it holds.
pub type Event = [usize; 2];

#[derive(Default)]
struct Trace {
    events: Vec<Event>,
    is_live: Vec<bool>,
    vacant: Vec<usize>,
    draws: u64,
}

impl Trace {
    fn allocate(&mut self, bytes: usize) -> usize {
        let slot = self.vacant.pop().unwrap_or(self.is_live.len());
        self.is_live.resize(self.is_live.len().max(slot + 1), false);
        self.is_live[slot] = true;
        self.events.push([slot, bytes]);
        slot
    }

    fn allocate_all(&mut self, sizes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        sizes.into_iter().map(|bytes| self.allocate(bytes)).collect()
    }

    fn free(&mut self, slots: impl IntoIterator<Item = usize>) {
        for slot in slots {
            self.is_live[slot] = false;
            self.vacant.push(slot);
            self.events.push([slot, 0]);
        }
    }

    /// Makes a result of each size in turn, and drops each once the next exists.
    fn chain(&mut self, mut input: usize, sizes: impl IntoIterator<Item = usize>) -> usize {
        for bytes in sizes {
            let output = self.allocate(bytes);
            self.free([std::mem::replace(&mut input, output)]);
        }
        input
    }

    fn random(&mut self, range: std::ops::Range<usize>) -> usize {
        self.draws += 1;
        range.start + scramble(self.draws) as usize % range.len()
    }

    /// One buffer for each parameter, with this many bytes to an element.
    fn parameters(&mut self, element: usize) -> Vec<usize> {
        let all = PARAMETERS.repeat(LAYERS).into_iter().chain([VOCABULARY * WIDTH]);
        self.allocate_all(all.map(|len| len * element))
    }

    fn finish(mut self) -> Vec<Event> {
        let live: Vec<_> = (0..self.is_live.len()).filter(|&slot| self.is_live[slot]).collect();
        self.free(live);
        self.events
    }
}

/// Forward, backward and Adam, on batches of 8 sequences that are padded to their longest.
pub fn training(steps: usize) -> Vec<Event> {
    let mut trace = Trace::default();
    trace.parameters(2);
    for step in 0..steps {
        let tokens = 8 * trace.random(256..2049);
        let (hidden, logits) = (tokens * WIDTH * 2, tokens * VOCABULARY * 2);
        let mut saved = Vec::new();
        for _ in 0..LAYERS {
            let attention = [hidden, tokens * 8, 3 * hidden, hidden, tokens * HEADS * 4];
            let feed_forward = [hidden, tokens * 8, 4 * hidden, 4 * hidden];
            for kept in [&attention[..], &feed_forward] {
                let mut slots = trace.allocate_all(kept.iter().copied());
                let projected = trace.allocate(hidden);
                slots.push(trace.chain(projected, [hidden]));
                saved.push(slots);
            }
        }
        let scores = trace.allocate(logits);
        let scores = trace.chain(scores, [2 * logits, 2 * logits]);
        // The loss is kept for a log, so it outlives its step.
        trace.allocate(4);
        let mut gradient = trace.chain(scores, [2 * logits, logits, hidden]);
        let mut gradients = vec![trace.allocate(VOCABULARY * WIDTH * 2)];
        for _ in 0..LAYERS {
            for (parameters, widest) in [(&PARAMETERS[4..], 4), (&PARAMETERS[..4], 3)] {
                gradient =
                    trace.chain(gradient, [widest * hidden, widest * hidden, hidden, hidden]);
                gradients.extend(trace.allocate_all(parameters.iter().map(|len| len * 2)));
                trace.free(saved.pop().unwrap_or_default());
            }
        }
        trace.free([gradient]);
        if step == 0 {
            trace.parameters(4);
            trace.parameters(4);
        }
        let updates = trace.parameters(4);
        trace.free(updates.into_iter().chain(gradients));
    }
    trace.finish()
}

/// Up to 32 requests at once. Each has its own keys and values, which a step copies to longer buffers.
pub fn serving(steps: usize) -> Vec<Event> {
    let mut trace = Trace::default();
    trace.parameters(2);
    let mut requests: Vec<(std::ops::Range<usize>, Vec<usize>)> = Vec::new();
    let layer = |trace: &mut Trace, input, tokens: usize| {
        trace.chain(input, [1, 3, 1, 1, 1, 4, 4, 1].map(|width| tokens * width * WIDTH * 2))
    };
    for _ in 0..steps {
        if requests.len() < 32 {
            let prompt = trace.random(16..4097);
            let (mut hidden, mut cache) = (trace.allocate(prompt * WIDTH * 2), Vec::new());
            for _ in 0..LAYERS {
                hidden = layer(&mut trace, hidden, prompt);
                cache.extend(trace.allocate_all([prompt * WIDTH * 2; 2]));
            }
            trace.free([hidden]);
            requests.push((prompt..prompt + trace.random(8..65), cache));
        }
        let mut hidden = trace.allocate(requests.len() * WIDTH * 2);
        for index in 0..LAYERS {
            for (lengths, cache) in &mut requests {
                for slot in &mut cache[2 * index..2 * index + 2] {
                    *slot = trace.chain(*slot, [(lengths.start + 1) * WIDTH * 2]);
                }
            }
            hidden = layer(&mut trace, hidden, requests.len());
        }
        let tokens = trace.chain(hidden, [requests.len() * VOCABULARY * 4, requests.len() * 8]);
        trace.free([tokens]);
        for (_, cache) in requests.extract_if(.., |(lengths, _)| lengths.next().is_none()) {
            trace.free(cache);
        }
    }
    trace.finish()
}

/// The most bytes that are live at once.
pub fn peak_bytes(events: &[Event]) -> usize {
    let (mut sizes, mut live) = (vec![0; events.len()], 0);
    let totals = events.iter().map(|&[slot, bytes]| {
        live = live + bytes - std::mem::replace(&mut sizes[slot], bytes);
        live
    });
    totals.max().unwrap_or(0)
}
