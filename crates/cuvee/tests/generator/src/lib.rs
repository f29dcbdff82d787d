//! Writes random programs while the tests are built, so that they go through the real macros, and
//! the tests still run on a machine without Rust.

mod expression;
mod statement;

use std::ops::Range;

use fastrand::Rng;
use proc_macro::TokenStream;

const INTEGERS: [&str; 5] = ["u32", "i32", "u8", "i16", "u64"];

/// Few enough that they often shadow each other.
const NAMES: [&str; 7] = ["p", "q", "r", "s", "t", "v", "w"];

/// An array with a `Program { seed, source, on_host, on_device }` for each seed in `CUVEE_PROGRAMS`,
/// such as `100..600`. Each is a function of two `u32`s that gives a `u64`.
#[proc_macro]
pub fn random_programs(_: TokenStream) -> TokenStream {
    let seeds = std::env::var("CUVEE_PROGRAMS").map_or(0..24, |text| {
        parse_range(&text).expect("CUVEE_PROGRAMS is a range of seeds, such as 100..600")
    });
    let programs = seeds.map(|seed| {
        let source = Writer::new(seed).function();
        let plain = source.replace("#[unroll]", "");
        format!(
            "Program {{ seed: {seed}, source: {source:?}, on_host: {{ {plain} program }},
             on_device: {{ #[device] {source} |a, b| program(a, b) }} }},"
        )
    });
    format!("[{}]", programs.collect::<String>()).parse().expect("the programs are Rust")
}

fn parse_range(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

#[derive(Clone, Copy)]
struct Variable {
    name: &'static str,
    ty: &'static str,
    is_mut: bool,
}

/// A loop or a block that a jump can leave.
#[derive(Clone, Copy)]
struct Label {
    number: usize,
    is_loop: bool,
    /// The type of the value that `break` must give.
    gives: Option<&'static str>,
}

struct Writer {
    rng: Rng,
    variables: Vec<Variable>,
    labels: Vec<Label>,
    /// How many more statements the program may have.
    budget: u32,
}

impl Writer {
    fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), variables: Vec::new(), labels: Vec::new(), budget: 24 }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    /// The variables that are not shadowed.
    fn visible(&self) -> Vec<Variable> {
        let last = |name: &&str| self.variables.iter().rfind(|it| it.name == *name).copied();
        NAMES.iter().filter_map(last).collect()
    }

    /// An expression in which every visible variable counts.
    fn digest(&self) -> String {
        let fixed = ["row[0]", "row[1]", "row[2]", "row[3]", "pair.0", "pair.1"];
        let parts = fixed.into_iter().chain(self.visible().into_iter().map(|it| it.name));
        parts.fold("trail".into(), |sum, part| format!("({sum}.rotate_left(7) ^ ({part} as u64))"))
    }

    fn function(mut self) -> String {
        let mut body = "let mut trail = 1u64;\nlet mut row = [a, b, 3, a ^ b];\n\
                        let mut pair = (b as i16, 9u8);\n"
            .to_string();
        for _ in 0..3 {
            body += &self.declaration(true, 0);
        }
        while self.budget > 0 {
            body += &self.statement(4);
        }
        format!("fn program(a: u32, b: u32) -> u64 {{\n{body}{}\n}}", self.digest())
    }
}
