//! Work on the tensor cores, and a language model.
//!
//! | Case | The size is |
//! |---|---|
//! | `matmul/bf16`, `matmul/f32` and so on | `MxNxK`. The right factor is transposed, as a layer's weights are |
//! | `matmul/fused` | the same, for `silu(a b + bias) * gate` in `bf16` |
//! | `matmul/random` | how many seeded random shapes. The times are their geometric means |
//! | `matmul/first` | `MxNxK`, for a first call, which compiles |
//! | `attention` | batch, heads, queries, keys and width, with a `c` if it is causal |
//! | `gpt2/decode` | how many greedy tokens follow a first one, with distilgpt2's shapes. The time is for all |

mod attention;
mod gpt2;
mod matmul;
mod replay;

use half::{bf16, f16};

use super::Family;

pub const FAMILIES: &[Family<&'static str>] = &[
    (
        "matmul/bf16",
        matmul::plain::<bf16>,
        &[
            "8192x8192x8192",
            "4096x4096x4096",
            "2048x14336x4096",
            "4000x3000x2008",
            "1024x1024x1024",
            "1001x1003x1005",
            "16x14336x4096",
            "1x14336x4096",
            "1x768x768",
            "64x64x65536",
        ],
    ),
    ("matmul/f16", matmul::plain::<f16>, &[]),
    ("matmul/f32", matmul::plain::<f32>, &["4096x4096x4096"]),
    ("matmul/f64", matmul::plain::<f64>, &["4096x4096x4096"]),
    ("matmul/fused", matmul::fused, &["2048x14336x4096"]),
    ("matmul/random", matmul::random_shapes, &["100"]),
    ("matmul/first", matmul::first, &["[2048x2048x2048]"]),
    (
        "attention",
        attention::forward,
        &["4x32x4096x4096x128c", "8x12x1024x1024x64c", "1x32x1x8192x128"],
    ),
    ("gpt2/decode", gpt2::decode, &["[128]"]),
];
