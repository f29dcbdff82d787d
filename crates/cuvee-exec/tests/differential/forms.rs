//! Expands `forms.txt` into kernels.

use std::collections::HashMap;
use std::fmt::Write;

use crate::job::{DYNAMIC_SHARED_BYTES, Expectation, Job};
use crate::operands::{self, CASES, Random, register_bits};

/// Each kernel runs many forms, since the driver takes long to compile each kernel.
const FORMS_A_KERNEL: usize = 48;
const THREADS: usize = 256;
/// Approximate results are recorded in full, so only a sample is kept. It meets every edge value.
const APPROXIMATE_STEP: usize = 31;

fn expand(line: &str, sets: &HashMap<&str, &str>, group: usize, forms: &mut Vec<String>) {
    let Some((before, rest)) = line.split_once('<') else { return forms.push(line.to_owned()) };
    let (choices, after) = rest.split_once('>').unwrap();
    for choice in sets.get(choices).unwrap_or(&choices).split(',') {
        let line = format!("{before}{choice}{after}").replace(&format!("${group}"), choice);
        expand(&line, sets, group + 1, forms);
    }
}

pub fn jobs() -> Vec<Job> {
    let (mut sets, mut forms) = (HashMap::new(), Vec::new());
    for line in
        include_str!("forms.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.split_once(" = ") {
            Some((name, choices)) => drop(sets.insert(name, choices)),
            None => expand(line, &sets, 1, &mut forms),
        }
    }
    forms.chunks(FORMS_A_KERNEL).map(job).collect()
}

fn job(forms: &[String]) -> Job {
    let mut job = Job {
        ptx: format!(
            ".version 8.3\n.target sm_90\n.address_size 64\n.visible .entry forms(.param .u64 in, .param .u64 out) {{
            .reg .b64 own, input, output, g, w; .reg .b32 s, r<2>; .reg .b16 h<2>; .reg .pred p, q;
            .shared .align 8 .b64 room[{THREADS}];
            mov.u32 r0, %ctaid.x; mov.u32 r1, %tid.x; mad.lo.u32 r0, r0, {THREADS}, r1; mul.wide.u32 own, r0, 8;
            mov.u32 s, room; mad.lo.u32 s, r1, 8, s;
            ld.param.u64 input, [in]; add.u64 input, input, own;
            ld.param.u64 output, [out]; add.u64 output, output, own;\n"
        ),
        kernel: "forms".into(),
        blocks: (CASES / THREADS) as u32,
        threads: THREADS as u32,
        shared_bytes: DYNAMIC_SHARED_BYTES,
 cooperative: false,
        input: vec![0],
        output_words: 0,
        results: Vec::new(),
    };
    forms.iter().for_each(|form| add_form(&mut job, form).unwrap());
    job.ptx += "}\n";
    job
}

/// The kinds of a form's result and operands.
pub fn kinds(form: &str) -> Vec<&str> {
    form.split(" : ").nth(1).unwrap().split(' ').take_while(|&kind| kind != "~").collect()
}

/// The operands of a form in every thread.
pub fn operands_of(form: &str) -> Vec<Vec<u64>> {
    let mut random = Random::named(form.split(" ~ ").next().unwrap());
    let kinds = kinds(form);
    kinds[1..]
        .iter()
        .enumerate()
        .map(|(position, kind)| operands::values(kind, position, &mut random))
        .collect()
}

fn add_form(job: &mut Job, form: &str) -> std::fmt::Result {
    let (ptx, kinds) = (&mut job.ptx, kinds(form));
    let register = |kind: &str| {
        if kind == "pred" { "pred".into() } else { format!("b{}", register_bits(kind)) }
    };
    write!(
        ptx,
        "{{ .reg .{} d, t; add.u64 g, output, {}; ",
        register(kinds[0]),
        job.output_words * 8
    )?;
    for ((name, kind), values) in
        ["a", "b", "c", "e"].iter().zip(&kinds[1..]).zip(operands_of(form))
    {
        let (ty, at) = (register(kind), job.input.len() * 8);
        match *kind {
            "pred" => write!(
                ptx,
                ".reg .pred {name}; ld.global.b32 r0, [input+{at}]; setp.ne.b32 {name}, r0, 0; "
            )?,
            _ => write!(ptx, ".reg .{ty} {name}; ld.global.{ty} {name}, [input+{at}]; ")?,
        }
        job.input.extend(values);
    }
    writeln!(ptx, "\n{};", form.split(" : ").next().unwrap())?;
    match (kinds[0], register_bits(kinds[0])) {
        ("pred", _) => write!(ptx, "selp.b64 w, 1, 0, d;")?,
        (_, 64) => write!(ptx, "mov.b64 w, d;")?,
        (_, bits) => write!(ptx, "cvt.u64.u{bits} w, d;")?,
    }
    writeln!(ptx, " st.global.b64 [g], w; }}")?;
    let tolerance = form.split_once(" ~ ").and_then(|(_, powers)| powers.split_once(' '));
    job.results.push(Expectation {
        name: form.to_owned(),
        words: job.output_words..job.output_words + CASES,
        step: if tolerance.is_some() { APPROXIMATE_STEP } else { 1 },
        ty: kinds[0].into(),
        tolerance: tolerance
            .map(|powers| <[&str; 2]>::from(powers).map(|power| power.parse().unwrap())),
    });
    job.output_words += CASES;
    Ok(())
}
