//! Turns each page of the manual into the docs of an item, so that rustdoc tests its Rust.
//!
//! A block with a `main` is run. Any other is a fragment, which is compiled as the body of a
//! function. That has a `device` and a `stream`, and the parameters of a comment on the line before
//! the block, such as `<!-- given n: usize -->`. A block after `<!-- part -->` is no test of its
//! own, but a part of each later one on its page.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn as_test(code: &str, given: &str) -> String {
    if code.contains("fn main(") {
        format!("```\n{code}```\n")
    } else if code.contains("#[test]") {
        format!("```no_run,test_harness\n{code}```\n")
    } else {
        format!(
            "```no_run\nuse manual::*;\n\
             async fn fragment(device: Arc<Device>, stream: Arc<Stream>, {given}) -> Result<()> {{\n\
             {code}Ok(())\n}}\n```\n"
        )
    }
}

/// An item for each Rust block of a page, named after the page and the block's line.
fn items(page: &Path) -> String {
    let name = page.file_stem().unwrap().to_string_lossy().to_lowercase().replace('-', "_");
    let text = fs::read_to_string(page).unwrap();
    let (mut items, mut parts, mut previous) = (String::new(), String::new(), "");
    let mut lines = (1..).zip(text.lines());
    while let Some((number, line)) = lines.next() {
        if line == "```rust" {
            let block = lines.by_ref().map(|(_, line)| line).take_while(|&line| line != "```");
            let code: String = block.flat_map(|line| [line, "\n"]).collect();
            if previous == "<!-- part -->" {
                parts += &code;
                continue;
            }
            let given = previous.strip_prefix("<!-- given").and_then(|it| it.strip_suffix("-->"));
            let test = as_test(&format!("{parts}{code}"), given.unwrap_or_default());
            writeln!(items, "#[doc = {test:?}]\nmod {name}_line_{number} {{}}").unwrap();
        }
        previous = line;
    }
    items
}

fn main() {
    println!("cargo::rerun-if-changed=.\ncargo::rerun-if-changed=../README.md");
    let files = fs::read_dir(".").unwrap().map(|entry| entry.unwrap().path());
    let pages = files.filter(|file| file.extension().is_some_and(|kind| kind == "md"));
    let all: String = pages.chain(["../README.md".into()]).map(|page| items(&page)).collect();
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("blocks.rs"), all).unwrap();
}
