use cuvee_exec::{FaultKind, Module, VariableSpace, limits};

use crate::support::{HEADER, module, run, shape};

fn parse(declarations: &str) -> Module {
    Module::parse(format!("{HEADER}\n{declarations}").as_bytes()).unwrap()
}

#[track_caller]
fn assert_refused(text: &str, place: (u32, u32), phrase: &str) {
    let error = Module::parse(text.as_bytes()).unwrap_err();
    assert!((error.line, error.column) == place && error.message.contains(phrase), "{error}");
}

#[test]
fn a_module_lists_its_kernels() {
    let module = parse(
        ".shared .align 8 .b8 far[100]; .shared .b32 unused[9]; .extern .shared .b8 dynamic[];
        .func helper() { st.shared.u8 [far], 0; }
        .visible .entry first(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr .global .align 1 c)
        .maxntid 128, 2 .maxnreg 40 .reqnctapercluster 2 {
            .shared .b32 near[3]; .local .b64 stack[5]; call helper; st.shared.u32 [near], 0; st.shared.u8 [dynamic], 0;
        }
        .entry second {}",
    );
    assert_eq!((module.version(), module.target(), module.sm()), ((8, 3), "sm_90", 90));
    assert_eq!((module.kernel_index("second"), module.kernel_index("helper")), (Some(1), None));
    let kernel = &module.kernels()[0];
    let layout: Vec<_> =
        kernel.params.iter().map(|p| (p.offset, p.size, p.ty, p.is_array)).collect();
    assert_eq!(layout, [(0, 1, "u8", false), (16, 20, "b8", true), (40, 8, "u64", false)]);
    assert_eq!((kernel.param_bytes, kernel.static_shared_bytes, kernel.local_bytes), (48, 112, 40));
    assert_eq!((kernel.max_threads, kernel.max_registers), (Some([128, 2, 1]), Some(40)));
    assert_eq!(kernel.required_cluster, Some([2, 1, 1]));
}

#[test]
fn initial_values_are_laid_out_and_relocated() {
    let module = parse(
        ".const .s16 rows[2][3] = {{1, -2}, {1 << 4 | 3}};
        .global .attribute(.managed) .f32 reals[] = {0f3F800000, -2.0, 3};
        .global .u64 pointers[2] = {generic(rows) + 2, pointers};
        .global .u8 bytes[4] = {0xff00(generic(reals)), 010};",
    );
    let listed: Vec<_> = module.variables().iter().map(|v| (v.space, v.size, v.align)).collect();
    assert_eq!(listed[..2], [(VariableSpace::Const, 12, 2), (VariableSpace::Managed, 12, 4)]);
    let program = module.link(&[0x1000, 0x2300, 0x3000, 0x4000]);
    assert_eq!(program.initial_bytes(0), bytemuck::bytes_of(&[1i16, -2, 0, 19]));
    assert_eq!(program.initial_bytes(1), bytemuck::bytes_of(&[1f32, -2.0, 3.0]));
    assert_eq!(program.initial_bytes(2), bytemuck::bytes_of(&[0x1002u64, 0x3000]));
    assert_eq!(program.initial_bytes(3), [0x23, 8]);
}

#[test]
fn a_file_as_an_editor_saves_it_parses_like_a_clean_one() {
    let clean = module("", "ret; // caf\u{e9}\n/* two\nlines */");
    let saved =
        [b"\xef\xbb\xbf// \xe9\r\n", clean.replace('\n', "\r\n").as_bytes(), b"\0junk"].concat();
    assert_eq!(
        Module::parse(&saved).unwrap().kernels(),
        Module::parse(clean.as_bytes()).unwrap().kernels()
    );
}

#[test]
fn inner_blocks_have_their_own_registers_and_labels() {
    let block = "{ .reg .b32 a; .reg .v2 .b32 v; mov.u32 a, 3; L: add.u32 b, b, a; sub.u32 a, a, 1; setp.ne.u32 p, a, 0; @p bra L;
        mov.v2.b32 v, {a, b}; mov.b32 b, v.y; }";
    let body = format!(
        "mov.u32 a, 100; mov.u32 b, 0; {block} {block} add.u32 a, a, b; st.global.u32 [base], a;"
    );
    assert_eq!(run(&body, shape(1, 1)).words()[0], 112);
}

#[test]
fn errors_give_the_line_and_column() {
    assert_refused("", (1, 1), "expected `.version`, found the end");
    assert_refused("int main() {}", (1, 1), "found `int`");
    assert_refused(".version 8.0 .target sm_75 .address_size 32", (1, 42), "expected `64`");
    assert_refused(&format!("{HEADER}\n.func f(.reg .b8 x[3]) {{}}"), (2, 18), "must be a scalar");
    let cases = [
        ("  frobnicate a;", 3, "`frobnicate` is not a PTX instruction"),
        ("mov.u32 a, nothing;", 12, "`nothing` is not declared"),
        (".reg .b32 r<2>; mov.u32 r2, 0;", 25, "`r2` is not declared"),
        ("/* \u{e9} */ mov.u32 a, 1 ret;", 22, "expected `;`"),
        ("mov.u32 a, 99999999999999999999;", 12, "is not a number"),
        ("mov.u32 a, 1 / 0;", 14, "has no value"),
        ("@a ret;", 2, "a predicate register"),
        ("L: L: ret;", 4, "defined twice"),
        (".reg .b33 x;", 6, "is not a type"),
        ("ret; /* open", 6, "an unclosed comment"),
        ("ret; \u{20ac}", 6, "'\u{20ac}'"),
    ];
    for (body, column, phrase) in cases {
        assert_refused(&module("", body), (2, column), phrase);
    }
}

#[test]
fn a_module_cut_inside_a_kernel_is_an_error() {
    let text = module("", "ld.global.v2.f32 {a, b}, [own+8]; @!p bra END; END: ret;");
    assert!(
        (HEADER.len() + 3..text.len()).all(|end| Module::parse(&text.as_bytes()[..end]).is_err())
    );
}

#[test]
fn input_past_a_limit_is_refused() {
    let refusal = |text: String| Module::parse(text.as_bytes()).unwrap_err().message;
    for opening in ["{", "mov.u32 a, (", "mov.u32 a, -", "mov.u32 a, {", "ld.u32 a, ["] {
        let (statement, bracket) = opening.split_at(opening.len() - 1);
        assert!(
            refusal(module("", &(statement.to_owned() + &bracket.repeat(1 << 20))))
                .contains("nesting")
        );
    }
    assert!(
        refusal(module("", &format!("ld{}.u32 a, [w];", ".ca".repeat(1 << 20))))
            .contains("for an opcode")
    );
    let chain = (0..9000)
        .map(|n| format!(".func f{}() {{ call f{n}; }} .entry k{n}() {{ call f9000; }}", n + 1));
    let declared = ".func f0() {} .func f9000();";
    assert!(
        refusal(module(&(declared.to_owned() + &chain.collect::<String>()), ""))
            .contains("call graphs")
    );
    assert!(refusal(module(".global .b64 vast[1 << 40][1 << 40];", "")).contains("for a variable"));
    assert!(refusal(module("", ".local .b8 vast[1 << 20];")).contains("for local memory"));
    assert!(refusal(module("", ".shared .b8 vast[1 << 21];")).contains("for shared memory"));
    assert!(
        refusal(module(".entry wide(.param .b8 vast[40000]) {}", "")).contains("for parameters")
    );
    assert!(
        Module::parse(&vec![0; limits::MODULE_BYTES + 1])
            .unwrap_err()
            .message
            .contains("for a module")
    );
}

#[test]
fn an_alias_cannot_have_a_body_of_its_own() {
    let (declared, alias, body) = (".func a() {} .func b();", ".alias b, a;", ".func b() {}");
    assert_refused(&format!("{HEADER} {declared} {alias}\n{body}"), (2, 7), "defined twice");
    assert_refused(&format!("{HEADER} {declared} {body}\n{alias}"), (2, 8), "defined twice");
}

#[test]
fn a_large_jump_table_cannot_be_used_without_limit() {
    let body = format!(
        "table: .branchtargets {}L; {} L: ret;",
        "L,".repeat(9999),
        "@p brx.idx a, table;".repeat(9999)
    );
    run(&body, shape(1, 1)).fault(FaultKind::Unsupported, 1, "jump tables exceed the limit");
}

#[test]
fn a_kernel_cannot_have_shared_variables_without_limit() {
    let variables =
        (0..limits::SHARED_VARIABLES).map(|n| format!(".shared .b8 s{n}; st.shared.u8 [s{n}], 0;"));
    run(&variables.collect::<String>(), shape(1, 1)).fault(
        FaultKind::Unsupported,
        1,
        "shared variables exceed",
    );
}

#[test]
fn declaring_many_registers_costs_nothing() {
    let body =
        ".reg .b32 r<4000000000>; mov.u32 r3999999999, 5; st.global.u32 [base], r3999999999;";
    assert_eq!(run(body, shape(1, 1)).words()[0], 5);
}
