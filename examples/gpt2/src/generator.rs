//! Continues a text token by token, with one replay of a graph for each.

use anyhow::{Result, ensure};
use cuvee::graph::Adopted;
use cuvee::kernel::LaunchOptions;
use cuvee::memory::Pinned;
use cuvee::{DeviceBuffer, DeviceSlice, Graph, PinnedHostBuffer, Stream};

use super::kernels::choose;
use super::model::{Model, State};

/// How the next token is chosen.
#[derive(Clone, Copy, Debug)]
pub struct Sampling {
    /// It is one of so many most likely ones.
    pub top_k: usize,
    pub temperature: f32,
    pub seed: u64,
}

impl Sampling {
    pub const GREEDY: Self = Self { top_k: 1, temperature: 1.0, seed: 0 };

    /// Writes the token that follows `consumed` more, and moves the position past those.
    fn choose(
        self,
        stream: &Stream,
        consumed: usize,
        State { logits, position, .. }: &mut State,
        token: &mut DeviceSlice<u32>,
        mailbox: &mut DeviceSlice<u32>,
    ) -> cuvee::Result<()> {
        let Self { top_k, temperature, seed } = self;
        let (queue, consumed) =
            (LaunchOptions::new(stream).grid(1).overlap_previous(), consumed as u32);
        if top_k == 1 {
            let all = DeviceBuffer::zeroed(stream, 0)?;
            return choose::<false>(
                queue,
                &*logits,
                &all,
                temperature,
                seed,
                consumed,
                position,
                token,
                mailbox,
            );
        }
        let (logits, best) = logits.top_k(stream, top_k)?;
        choose::<true>(queue, &logits, &best, temperature, seed, consumed, position, token, mailbox)
    }
}

pub struct Generator<'a> {
    stream: &'a Stream,
    model: &'a Model,
    sampling: Sampling,
    state: State,
    /// The latest token, which a step replaces by the next.
    token: DeviceBuffer<u32>,
    /// Steps take turns, so that the host reads one's mailbox while the device works on the other.
    steps: [(Graph, Adopted<u32, Pinned>); 2],
}

impl<'a> Generator<'a> {
    pub fn new(stream: &'a Stream, model: &'a Model, sampling: Sampling) -> Result<Self> {
        let Sampling { top_k, temperature, .. } = sampling;
        ensure!(top_k > 0, "top-k must be at least 1");
        ensure!(temperature >= 1e-6, "the temperature is {temperature}, and must be at least 1e-6");
        let (mut state, mut token) = (model.new_state(stream)?, DeviceBuffer::zeroed(stream, 1)?);
        let mut step = || {
            let mailbox = PinnedHostBuffer::zeroed(stream.device(), 1)?;
            Graph::capture(stream.device(), |capture| {
                let mut mailbox = capture.adopt(mailbox);
                model.forward(capture, &token, &mut state)?;
                sampling.choose(capture, 1, &mut state, &mut token, mailbox.on_device_mut())?;
                Ok(mailbox)
            })
        };
        let steps = [step()?, step()?];
        Ok(Self { stream, model, sampling, state, token, steps })
    }

    /// Starts a text with `prompt`, and hands `take` each of the next `count` tokens as it arrives,
    /// for as long as that returns true.
    pub fn generate(
        &mut self,
        prompt: &[u32],
        count: usize,
        mut take: impl FnMut(u32) -> Result<bool>,
    ) -> Result<()> {
        let (stream, config) = (self.stream, self.model.config);
        ensure!(!prompt.is_empty(), "the prompt has no tokens");
        ensure!(
            prompt.len().saturating_add(count) <= config.context,
            "a prompt of {} tokens and {count} more do not fit in the model's context of {}",
            prompt.len(),
            config.context
        );
        if let Some(token) = prompt.iter().find(|&&token| token as usize >= config.vocabulary) {
            anyhow::bail!("token {token} is not among the model's {}", config.vocabulary);
        }
        self.state.position.fill_zero(stream)?;
        self.model.forward(stream, &DeviceBuffer::from_slice(stream, prompt)?, &mut self.state)?;
        let first = self.steps[0].1.on_device_mut();
        self.sampling.choose(stream, prompt.len(), &mut self.state, &mut self.token, first)?;
        for number in 0..count {
            if number + 1 < count {
                self.steps[(number + 1) % 2].0.replay(stream)?;
            }
            let (step, mailbox) = &self.steps[number % 2];
            if !take(step.host(mailbox)?[0])? {
                break;
            }
        }
        Ok(())
    }

    /// The logits from which the last of all the tokens that were asked for was chosen.
    pub fn logits(&self) -> Result<Vec<f32>> {
        Ok(self.state.logits.to_vec(self.stream)?)
    }
}
