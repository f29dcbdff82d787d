//! The example `gpt2` against the same model in PyTorch, as a graph.

use bytemuck::{cast_slice, pod_collect_to_vec};
use serde_json::json;

use crate::examples::gpt2::generator::{Generator, Sampling};
use crate::examples::gpt2::model::{Config, Model, random_tensor};
use crate::peers::{Gpu, pytorch};
use crate::race::{Race, Timings};
use crate::size::parse;

/// Both sides queue the next step before they read a token. Each is the other's check: they must give
/// the same tokens, and nearly the same last logits.
pub fn decode(gpu: &Gpu, count: &str) -> Timings {
    let (count, stream) = (parse(count)?, &*gpu.cuvee);
    let (mut shapes, mut tensors) = (Vec::new(), Vec::new());
    let model = Model::load(stream, Config::DISTILGPT2, &mut |name, shape| {
        let tensor = random_tensor(name, shape);
        shapes.push(json!([name, shape]));
        tensors.push(tensor.clone());
        Ok(tensor)
    })?;
    let generate = |generator: &mut Generator| {
        let mut tokens = Vec::new();
        generator.generate(&[0], count, |token| {
            tokens.push(token);
            Ok(true)
        })?;
        anyhow::Ok(tokens)
    };
    let mut generator = Generator::new(stream, &model, Sampling::GREEDY)?;
    let (tokens, logits) = (generate(&mut generator)?, generator.logits()?);

    let mut race = Race::of_single_calls(gpu);
    race.enter("cuvee", || Ok(generator), generate, |_, again| Ok(again == tokens))?;
    let job = pytorch::Job {
        name: "gpt2",
        styles: &["pytorch-graph"],
        settings: json!({ "shapes": shapes, "count": count }),
        inputs: &Vec::from_iter(tensors.iter().map(|tensor| ("float32", cast_slice(tensor)))),
        is_right: &|found| {
            let [their_tokens, their_logits] = found else { return false };
            let their_logits: Vec<f32> = pod_collect_to_vec(their_logits);
            their_tokens == cast_slice::<_, u8>(&tokens)
                && their_logits.len() == logits.len()
                && their_logits.iter().zip(&logits).all(|(a, b)| (a - b).abs() < 1e-2)
        },
    };
    gpu.pytorch.run_after(gpu, race, &job)
}
