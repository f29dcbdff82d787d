//! Continues a prompt with GPT-2, and prints each token as it arrives.

#![forbid(unsafe_code)]

use std::io::Write;
use std::time::Instant;

use anyhow::{Error, Result};
use clap::Parser;
use cuvee::{Device, Stream};
use gpt2::checkpoint::Checkpoint;
use gpt2::generator::{Generator, Sampling};
use gpt2::model::{Config, Model, random_tensor};
use tokenizers::{DecodeOptions, EncodeOptions};

/// Continues a prompt with GPT-2.
#[derive(Parser)]
struct Options {
    /// The text to continue
    #[arg(default_value = "Once upon a time")]
    prompt: String,
    /// A repository on the Hugging Face Hub, such as openai-community/gpt2, or a folder
    #[arg(long, default_value = "distilbert/distilgpt2")]
    model: String,
    /// The most tokens to add
    #[arg(long, default_value_t = 64)]
    tokens: usize,
    /// Draw each from so many most likely ones; 1 is greedy
    #[arg(long, default_value_t = 40)]
    top_k: usize,
    /// Divides the logits before a draw
    #[arg(long, default_value_t = 0.8)]
    temperature: f32,
    /// The same seed gives the same draws
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Read no files: use distilgpt2's shapes with seeded weights, and print the tokens' numbers
    #[arg(long, conflicts_with_all = ["prompt", "model"])]
    random: bool,
}

impl Options {
    /// Prints what `spell` makes of each token, until that is nothing, and then the speed.
    fn stream(
        &self,
        (stream, model): (&Stream, &Model),
        prompt: &[u32],
        mut spell: impl FnMut(u32) -> Result<Option<String>>,
    ) -> Result<()> {
        let &Self { top_k, temperature, seed, .. } = self;
        let mut generator = Generator::new(stream, model, Sampling { top_k, temperature, seed })?;
        let (mut out, mut arrivals) = (std::io::stdout().lock(), Vec::new());
        generator.generate(prompt, self.tokens, |token| {
            arrivals.push(Instant::now());
            let Some(text) = spell(token)? else { return Ok(false) };
            out.write_all(text.as_bytes())?;
            out.flush()?;
            Ok(true)
        })?;
        writeln!(out)?;
        if let [first, .., last] = arrivals[..] {
            let speed = (arrivals.len() - 1) as f64 / (last - first).as_secs_f64();
            eprintln!("{speed:.1} tokens a second, after the first");
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let (options, stream) = (Options::parse(), Device::new(0)?.new_stream()?);
    if options.random {
        let source = &mut |name: &str, shape: &[usize]| Ok(random_tensor(name, shape));
        let model = Model::load(&stream, Config::DISTILGPT2, source)?;
        return options.stream((&stream, &model), &[0], |token| Ok(Some(format!("{token} "))));
    }
    let Checkpoint { model, tokenizer, end_of_text } = Checkpoint::load(&stream, &options.model)?;
    let encodings = tokenizer.encode(options.prompt.as_str(), &EncodeOptions::default()).wait();
    let mut prompt = encodings.map_err(Error::msg)?[0].ids().to_vec();
    if prompt.is_empty() {
        // In training, a text began where another had ended.
        prompt.extend(end_of_text);
    }
    let mut decoder = tokenizer.decode_stream(prompt.clone(), DecodeOptions::default());
    print!("{}", options.prompt);
    options.stream((&stream, &model), &prompt, |token| {
        let text = decoder.step(&[token]).map_err(Error::msg)?.unwrap_or_default();
        Ok((Some(token) != end_of_text).then_some(text))
    })
}
