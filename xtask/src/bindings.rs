//! Regenerates the driver's types.

use anyhow::Result;
use xshell::{Shell, cmd};

pub fn run(shell: &Shell) -> Result<()> {
    let header = crate::toolkit()?.join("include/cuda.h");
    let notice = "// Generated from cuda.h by `cargo xtask bindings`.";
    cmd!(
        shell,
        "bindgen {header} --allowlist-type CU.*|cu.* --allowlist-var CU_.*|CUDA_VERSION
            --no-doc-comments --no-layout-tests --use-core --with-derive-default
            --rust-target 1.88 --rust-edition 2024 --formatter prettyplease
            --disable-header-comment --raw-line {notice} -o crates/cuvee-sys/src/types.rs"
    )
    .run()?;
    Ok(())
}
