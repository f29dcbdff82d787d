//! A small model with seeded weights, and files that are no model.

use cuvee::Device;
use gpt2::checkpoint::Checkpoint;
use gpt2::generator::{Generator, Sampling};
use gpt2::model::{Config, Model, random_tensor};

const SMALL: Config = Config { layers: 2, width: 128, vocabulary: 50, context: 140 };

/// The tokens that follow a prompt, and the last one's logits.
fn generate(
    sampling: Sampling,
    prompt: &[u32],
    count: usize,
) -> anyhow::Result<(Vec<u32>, Vec<f32>)> {
    let (stream, mut tokens) = (Device::new(0)?.new_stream()?, Vec::new());
    let model = Model::load(&stream, SMALL, &mut |name, shape| Ok(random_tensor(name, shape)))?;
    let mut generator = Generator::new(&stream, &model, sampling)?;
    generator.generate(prompt, count, |token| {
        tokens.push(token);
        Ok(true)
    })?;
    Ok((tokens, generator.logits()?))
}

#[test]
fn steps_give_the_logits_that_the_whole_text_does() {
    let prompt: Vec<_> = (0..127).map(|i| i * i % 50).collect();
    let (tokens, stepped) = generate(Sampling::GREEDY, &prompt, 5).unwrap();
    let (_, whole) = generate(Sampling::GREEDY, &[&prompt, &tokens[..4]].concat(), 1).unwrap();
    assert!(stepped.iter().zip(&whole).all(|(a, b)| (a - b).abs() < 1e-4), "{stepped:?} {whole:?}");
}

#[test]
fn draws_follow_the_softmax_of_the_best_logits() {
    let sampling = |seed| Sampling { top_k: 3, temperature: 0.3, seed };
    let draws: Vec<_> = (0..200).map(|seed| generate(sampling(seed), &[7], 1).unwrap()).collect();
    let mut best: Vec<_> = (0..).zip(draws[0].1.iter().map(|logit| (logit / 0.3).exp())).collect();
    best.sort_by(|a, b| b.1.total_cmp(&a.1));
    let total: f32 = best[..3].iter().map(|it| it.1).sum();
    for (rank, (token, weight)) in best.into_iter().enumerate() {
        let share = draws.iter().filter(|draw| draw.0 == [token]).count() as f32 / 200.0;
        let is_right = if rank < 3 { (share - weight / total).abs() < 0.1 } else { share == 0.0 };
        assert!(is_right, "the token of rank {rank} has a share of {share}");
    }
    assert_eq!(generate(sampling(1), &[7], 9).unwrap(), generate(sampling(1), &[7], 9).unwrap());
}

#[test]
fn bad_requests_and_files_are_named() {
    let message = |sampling, prompt: &[u32], count| {
        generate(sampling, prompt, count).unwrap_err().to_string()
    };
    assert!(message(Sampling::GREEDY, &[1, 2], 139).contains("context of 140"));
    assert!(message(Sampling::GREEDY, &[50], 1).contains("token 50"));
    assert!(message(Sampling::GREEDY, &[], 1).contains("no tokens"));
    assert!(
        message(Sampling { temperature: f32::NAN, ..Sampling::GREEDY }, &[1], 1).contains("NaN")
    );

    let (stream, folder) =
        (Device::new(0).unwrap().new_stream().unwrap(), tempfile::tempdir().unwrap());
    let load = || {
        format!("{:#}", Checkpoint::load(&stream, folder.path().to_str().unwrap()).err().unwrap())
    };
    let write = |file, text| std::fs::write(folder.path().join(file), text).unwrap();
    assert!(load().contains("config.json"));
    write("config.json", r#"{"model_type": "llama"}"#);
    assert!(load().contains("llama"));
    write(
        "config.json",
        r#"{"n_embd": 64, "n_head": 1, "n_layer": 1, "vocab_size": 9, "n_positions": 9}"#,
    );
    write("model.safetensors", "nothing of the kind");
    assert!(load().contains("model.safetensors"));
}
