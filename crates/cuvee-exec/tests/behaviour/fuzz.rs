//! Mutates real kernels and runs whatever still parses. Nothing may panic, hang, or write outside the
//! memory that it is given. `CUVEE_FUZZ=START..END` picks other seeds.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cuvee_exec::Module;
use fastrand::Rng;

use crate::sandbox::run_guarded;
use crate::support::{module, run_module, shape};

const CORPUS: [&str; 7] = [
    include_str!("../differential/kernels/language.ptx"),
    include_str!("../differential/kernels/synchronization.ptx"),
    include_str!("../differential/kernels/groups.ptx"),
    include_str!("../differential/kernels/cub.ptx"),
    include_str!("../differential/kernels/math.ptx"),
    include_str!("../differential/triton/sm_80_f16.ptx"),
    include_str!("../differential/triton/sm_90_tma.ptx"),
];
/// Has nearly every operation, type and modifier.
const VOCABULARY: &str = include_str!("../differential/forms.txt");
const EXTREMES: &str = "0 1 -1 3 31 32 33 64 255 1024 65536 16777216 2147483648 4294967295 -9223372036854775808 \
    _ {} () [] ! b128 v2 v4 v8 pred local shared param const global exit ret call alloca u16x2 e4m3x2";
const OPERANDS: &str = "a w h z p !p _ a|p p|q -1 0 1 4 16 0f7fffffff 1e300 %tid.x %laneid room buffer test a+1 a.b10 \
    [a] [w] [own] [base] [slot] [room] [buffer] [buffer+6] [room+-1] {a,b} {w,w} {a,a,b,c} {h,h} {h,_,h,h} {z} {} (a)";

fn pieces(text: &str) -> Vec<&str> {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_%$".contains(byte);
    let chunks = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b));
    chunks.map(|chunk| str::from_utf8(chunk).unwrap()).collect()
}

/// Changes a few lines that lie close together, and returns the text and where they are.
fn mutate(random: &mut Rng, words: &[&str]) -> (String, usize) {
    let mut lines: Vec<String> =
        CORPUS[random.usize(..CORPUS.len())].lines().map(Into::into).collect();
    let centre = random.usize(..lines.len());
    let extremes: Vec<&str> = EXTREMES.split(' ').collect();
    for _ in 0..random.u32(1..4) {
        let [at, other] =
            [(); 2].map(|()| (centre + random.usize(..40)).saturating_sub(20).min(lines.len() - 1));
        let (mut line, donor) = (pieces(&lines[at]), pieces(&lines[other]));
        let targets = (0..line.len())
            .filter(|&index| line[index].len() > 1 || line[index] > "/" && line[index] < ":");
        let target = random.choice(targets.collect::<Vec<_>>());
        let from = |random: &mut Rng, list: &[&str]| {
            random.choice(list).map_or(String::new(), |&word| word.into())
        };
        let replacement = match random.u32(..8) {
            0 | 1 => from(random, &extremes),
            2 | 3 => from(random, words),
            _ => from(random, &donor),
        };
        lines[at] = match (random.u32(..10), target) {
            (0, _) => String::new(),
            (1 | 2, _) | (_, None) => format!("{}\n{}", lines[at], lines[other]),
            (3, Some(_)) => lines[other].clone(),
            (_, Some(target)) => {
                line[target] = &replacement;
                line.concat()
            }
        };
    }
    (lines.join("\n"), lines[..centre].iter().filter(|line| line.contains(".entry")).count())
}

/// Returns whether the mutant got as far as running.
fn try_seed(seed: u64, words: &[&str]) -> bool {
    let mut random = Rng::with_seed(seed);
    let (text, kernels_before) = mutate(&mut random, words);
    let run = || run_guarded(text.as_bytes(), kernels_before.saturating_sub(1), &mut random);
    catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| panic!("the seed was {seed}"))
}

/// Tries each seed, and checks that a fair share of them got past the first refusal.
fn fuzz(attempt: impl Fn(u64, &[&str]) -> bool) {
    let seeds = std::env::var("CUVEE_FUZZ").unwrap_or_else(|_| "0..2000".into());
    let (start, end) = seeds.split_once("..").unwrap();
    let seeds = start.parse::<u64>().unwrap()..end.parse().unwrap();
    let words: Vec<&str> = pieces(VOCABULARY).into_iter().filter(|word| word.len() > 1).collect();
    let passed = seeds.clone().filter(|&seed| attempt(seed, &words)).count();
    assert!(passed * 50 > seeds.count(), "only {passed} seeds got anywhere");
}

#[test]
fn mutated_kernels_never_crash_hang_or_escape() {
    fuzz(try_seed);
}

#[test]
fn damaged_bytes_never_crash_the_parser() {
    fuzz(|seed, _| {
        let mut random = Rng::with_seed(seed);
        let mut text = CORPUS[0].as_bytes().to_vec();
        for _ in 0..random.u32(1..4) {
            let at = random.usize(..text.len()) >> random.u32(..6);
            let new = if random.bool() { random.u8(..) } else { text[random.usize(..text.len())] };
            text.splice(at..text.len().min(at + random.usize(..3)), vec![new; random.usize(..3)]);
        }
        Module::parse(&text)
            .inspect_err(|error| assert!(error.line >= 1 && error.column >= 1))
            .is_ok()
    });
}

#[test]
fn instructions_with_any_modifiers_and_operands_never_crash() {
    let statements =
        CORPUS.iter().chain([&VOCABULARY]).flat_map(|text| text.split(['\n', ';', ':']));
    let mut shapes: Vec<(&str, usize)> = statements
        .filter_map(|statement| {
            Some((statement.split_whitespace().next()?, statement.split(", ").count()))
        })
        .filter(|(opcode, _)| opcode.contains('.') && opcode.starts_with(char::is_lowercase))
        .collect();
    shapes.sort_unstable();
    shapes.dedup();
    fuzz(|seed, words| {
        let mut random = Rng::with_seed(seed);
        let (opcode, count) = shapes[random.usize(..shapes.len())];
        let mut modifier = |(index, part): (usize, &str)| match part {
            _ if index > 0 && random.u32(..6) == 0 => words[random.usize(..words.len())].to_owned(),
            _ => random.choice(part.split([',', '<', '>']).collect::<Vec<_>>()).unwrap().to_owned(),
        };
        let opcode = opcode.split('.').enumerate().map(&mut modifier).collect::<Vec<_>>().join(".");
        let usual = ["a", "w", "h"][random.usize(..3)];
        let operands: Vec<&str> = OPERANDS.split(' ').collect();
        let operand =
            |_| if random.u32(..3) == 0 { operands[random.usize(..operands.len())] } else { usual };
        let operands = (0..count).map(operand).collect::<Vec<_>>().join(", ");
        let [a, w] = [(); 2].map(|()| random.i64(..) >> random.u32(..64));
        let body = format!(
            ".reg .b16 h; .reg .b128 z; xor.b32 a, tid, {a}; mov.b64 w, {w}; mov.b16 h, {w}; {opcode} {operands};"
        );
        let ptx = module("", &body);
        Module::parse(ptx.as_bytes()).is_ok() && {
            let fault = run_module(&ptx, shape(1, 37)).outcome.fault;
            assert!(
                fault.as_ref().is_none_or(|fault| !fault.message.contains("panicked")),
                "{body}"
            );
            fault.is_none()
        }
    });
}
