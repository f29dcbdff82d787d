//! A model's files, in a folder or on the Hugging Face Hub.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use cuvee::Stream;
use hf_hub::{HFClientSync, split_id};
use safetensors::{Dtype, SafeTensors};
use serde_json::Value;
use tokenizers::Tokenizer;

use crate::kernels::HEAD;
use crate::model::{Config, Model};

pub struct Checkpoint {
    pub model: Model,
    pub tokenizer: Tokenizer,
    /// The token that ends a text.
    pub end_of_text: Option<u32>,
}

/// Where a file is. `name` is a folder, or else a repository, whose file is fetched if the
/// cache lacks it or is out of date.
pub fn locate(name: &str, file: &str) -> Result<PathBuf> {
    if Path::new(name).is_dir() {
        return Ok(Path::new(name).join(file));
    }
    let (owner, model) = split_id(name);
    let fetched = HFClientSync::new()?.model(owner, model).download_file().filename(file).send();
    fetched.with_context(|| format!("{name} is no folder, and the Hub does not give its {file}"))
}

fn read(name: &str, file: &str) -> Result<Vec<u8>> {
    let path = locate(name, file)?;
    std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
}

impl Checkpoint {
    pub fn load(stream: &Stream, name: &str) -> Result<Self> {
        let settings =
            serde_json::from_slice(&read(name, "config.json")?).context("config.json")?;
        let (config, bytes) = (config(&settings)?, read(name, "model.safetensors")?);
        let tensors = SafeTensors::deserialize(&bytes).context("model.safetensors")?;
        let model = Model::load(stream, config, &mut |name, shape| {
            let tensor =
                tensors.tensor(name).or_else(|_| tensors.tensor(&format!("transformer.{name}")));
            let tensor = tensor.with_context(|| format!("model.safetensors has no {name}"))?;
            let found = (tensor.dtype(), tensor.shape());
            ensure!(
                found == (Dtype::F32, shape),
                "{name} is {found:?}, and must be F32 of {shape:?}"
            );
            Ok(bytemuck::pod_collect_to_vec(tensor.data()))
        })?;
        let tokenizer = tokenizers::from_bytes(read(name, "tokenizer.json")?)
            .map_err(|error| anyhow!("tokenizer.json: {error}"))?;
        let end_of_text = settings["eos_token_id"].as_u64().and_then(|it| it.try_into().ok());
        Ok(Self { model, tokenizer, end_of_text })
    }
}

fn config(settings: &Value) -> Result<Config> {
    let only = [
        ("model_type", "gpt2".into()),
        ("activation_function", "gelu_new".into()),
        ("layer_norm_epsilon", 1e-5.into()),
        ("scale_attn_weights", true.into()),
        ("scale_attn_by_inverse_layer_idx", false.into()),
        ("tie_word_embeddings", Value::from(true)),
    ];
    for (key, known) in only {
        let found = settings.get(key).unwrap_or(&known);
        ensure!(*found == known, "config.json has {found} for {key}, and only {known} works");
    }
    let number = |key: &str| {
        let number = settings[key].as_u64().and_then(|it| u32::try_from(it).ok());
        number.map(|it| it as usize).with_context(|| format!("config.json has no number for {key}"))
    };
    let (width, heads) = (number("n_embd")?, number("n_head")?);
    ensure!(
        width == heads * HEAD,
        "{heads} heads share {width} features, and each must have {HEAD}"
    );
    Ok(Config {
        layers: number("n_layer")?,
        width,
        vocabulary: number("vocab_size")?,
        context: number("n_positions")?,
    })
}
