//! The real model, against what Hugging Face's own code made of it: see `reference.py`.

use std::process::Command;

use gpt2::checkpoint::{Checkpoint, locate};
use gpt2::generator::{Generator, Sampling};
use serde_json::{Value, from_value};

fn reference() -> (Value, String) {
    let reference: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let model = from_value(reference["model"].clone()).unwrap();
    (reference, model)
}

/// One test, so that the files are fetched once.
#[test]
fn logits_and_text_are_those_of_the_reference() {
    let ((reference, name), device) = (reference(), cuvee::Device::new(0).unwrap());
    let [prompt, expected]: [Vec<u32>; 2] =
        ["prompt", "tokens"].map(|key| from_value(reference[key].clone()).unwrap());
    let stream = device.new_stream().unwrap();
    let model = Checkpoint::load(&stream, &name).unwrap().model;
    let (mut generator, mut tokens) =
        (Generator::new(&stream, &model, Sampling::GREEDY).unwrap(), Vec::new());
    let keep = |token| {
        tokens.push(token);
        Ok(true)
    };
    generator.generate(&prompt, expected.len(), keep).unwrap();
    assert_eq!(tokens, expected);
    let expected: Vec<f32> = from_value(reference["last_logits"].clone()).unwrap();
    let step = from_value(reference["step"].clone()).unwrap();
    let found: Vec<_> = generator.logits().unwrap().into_iter().step_by(step).collect();
    let is_near = |(a, b): (&f32, &f32)| (a - b).abs() < 2e-3;
    assert!(found.len() == expected.len() && found.iter().zip(&expected).all(is_near), "{found:?}");

    // The program, from a folder.
    let [prompt, text]: [String; 2] = from_value(reference["text"].clone()).unwrap();
    let folder = locate(&name, "config.json").unwrap().parent().unwrap().to_owned();
    let mut program = Command::new(env!("CARGO_BIN_EXE_gpt2"));
    program.args([&prompt, "--top-k", "1", "--tokens", &tokens.len().to_string(), "--model"]);
    let output = program.arg(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{prompt}{text}\n"));
}
