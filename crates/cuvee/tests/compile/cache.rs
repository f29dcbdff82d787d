use std::path::PathBuf;
use std::{fs, thread};

use cuvee::compile::{Cache, Program};

use crate::support::in_child;
use crate::{compile, run};

const KERNEL: &str = "\nextern \"C\" __global__ void k(int* x) { x[threadIdx.x] = VALUE; }";

/// A folder of sources, with a cache of its own.
struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn program(&self, preamble: &str) -> Program {
        let program = Program::new(format!("{preamble}{KERNEL}")).name(self.path("k.cu"));
        program.cache(Cache::new(self.path("cache")))
    }

    fn entries(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("cache")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

/// What the kernel writes, and whether its code came from the cache.
fn outcome(program: &Program) -> (i32, bool) {
    let compiled = compile(program);
    (run(&compiled, "k")[0], compiled.is_from_cache())
}

#[track_caller]
fn assert_compiled_then_cached(program: &Program, value: i32) {
    assert_eq!([outcome(program), outcome(program)], [(value, false), (value, true)]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_hit_gives_the_same_code_names_and_warnings() {
    let project = Project::new();
    let preamble = "template <int N> __global__ void t() { int unused; }";
    let program = project.program(preamble).define("VALUE", 1).instantiate("t<1>");
    let (cold, hit) = (compile(&program), compile(&program));
    assert!(hit.is_from_cache() && hit.log().contains("unused"), "{}", hit.log());
    assert_eq!((hit.cubin(), hit.ptx(), hit.log()), (cold.cubin(), cold.ptx(), cold.log()));
    assert_eq!(hit.lowered_name("t<1>").unwrap(), cold.lowered_name("t<1>").unwrap());
}

#[test]
#[ignore = "needs NVRTC"]
fn a_changed_header_is_never_stale_however_it_is_reached() {
    let project = Project::new();
    let (folder, header) = (project.path("deep"), project.path("deep/value.h"));
    let (folder, header) = (folder.to_str().unwrap(), header.to_str().unwrap());
    project.write("beside.h", "#include \"deep/outer.h\"");
    project
        .write("deep/outer.h", "#pragma once\n#include \"../deep/outer.h\"\n#include \"value.h\"");
    let by_name = || project.program("#include <value.h>");
    for program in [
        project.program("#include \"beside.h\""),
        project.program("#include \"m.h\"").header("m.h", "#include <value.h>").include_dir(folder),
        by_name().include_dir(folder),
        by_name().option(format!("-I{folder}")),
        by_name().option("-I").option(folder),
        by_name().option(format!("--include-path={folder}")),
        project.program("").option(format!("--pre-include={header}")),
    ] {
        for value in [1, 2] {
            project.write("deep/value.h", &format!("#define VALUE {value}"));
            assert_compiled_then_cached(&program, value);
        }
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn no_spelling_of_an_include_gives_stale_code() {
    for preamble in [
        "#inc\\\nlude \"value.h\"",
        "#inc\\\r\nlude \"val\\\r\nue.h\"",
        "#inc\\\rlude \"value.h\"",
        "#inc??/\nlude \"value.h\"",
        "#include \\\n\"value.h\"",
        "#define NAME \"value.h\"\n%:include NAME",
        "#define NAME \"value.h\"\n??=include NAME",
        "#define NAME \"value.h\"\n#/* */include NAME",
        "#define NAME \"value.h\"\n\x0b#\x0binclude NAME",
        "#define NAME \"value.h\"\n#\\\ninclude NAME",
        "// \\ \n#define NAME \"value.h\"\n// \\ \n#include NAME",
        "#include/* */\"value.h\"",
    ] {
        let project = Project::new();
        // Trigraphs need an old standard.
        let program = project.program(preamble).option("-std=c++14");
        for value in [1, 2] {
            project.write("value.h", &format!("#define VALUE {value}"));
            assert_eq!(outcome(&program).0, value, "{preamble:?}");
        }
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn no_spelling_of_a_test_for_a_header_gives_stale_code() {
    for condition in ["HAS(\"new.h\")", "PASTE(__has_inc, lude)(\"new.h\")", "FROM_AN_OPTION"] {
        let project = Project::new();
        let macros = match &condition[..3] {
            "HAS" => "#define HAS __has_include",
            _ => "#define PASTE(a, b) a##b",
        };
        let choice =
            format!("{macros}\n#if {condition}\n#define VALUE 2\n#else\n#define VALUE 1\n#endif");
        let mut program = project.program(&choice);
        if condition == "FROM_AN_OPTION" {
            program = program.define(condition, "__has_include(\"new.h\")");
        }
        assert_eq!(outcome(&program).0, 1, "{condition}");
        project.write("new.h", "");
        assert_eq!(outcome(&program).0, 2, "{condition}");
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn headers_in_memory_include_each_other_as_files_do() {
    let project = Project::new();
    let program = project
        .program("#include \"./lib/a.h\"\n#define VALUE (B + C + D + TOP)")
        .header("lib/a.h", "#include \"b.h\"\n#include \"deep/c.h\"\n#include \"top.h\"")
        .header("lib/b.h", "#pragma once\nconstexpr int B = 1;")
        .header("b.h", "#error the one beside it comes first")
        .header("lib/deep/c.h", "#include \"../b.h\"\n#include \"../../d.h\"\n#define C 2")
        .header("d.h", "#define D 4")
        .header("top.h", "#define TOP 8");
    assert_compiled_then_cached(&program, 15);
}

#[test]
#[ignore = "needs NVRTC"]
fn carriage_returns_end_lines_in_sources_and_in_headers_however_they_are_reached() {
    let project = Project::new();
    let definition = "// a comment\r#undef VALUE\r#define VALUE \\\r 7\r";
    project.write("deep/value.h", definition);
    let (folder, header) = (project.path("deep"), project.path("deep/value.h"));
    for program in [
        project.program(definition),
        project.program("#include \"m.h\"").header("m.h", definition),
        project.program("#include \"deep/value.h\""),
        project.program("#include <value.h>").include_dir(&folder),
        project.program("#include <value.h>").option(format!("-I{}", folder.display())),
        project.program(&format!("#include \"{}\"", header.display())),
        project.program("").option(format!("--pre-include={}", header.display())),
    ] {
        assert_eq!(outcome(&program.clone().define("VALUE", 0)).0, 7, "{program:?}");
    }
    let unlisted =
        project.program("#include \"deep/value.h\"\n#define M \"deep/value.h\"\n#include M");
    let refused = unlisted.compile(&crate::support::device());
    crate::support::assert_fails(refused, cuvee::ErrorKind::Io, &["value.h", "CR line ends"]);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_header_that_appears_is_noticed() {
    let project = Project::new();
    project.write("second/value.h", "#define BASE 1");
    let preamble = "#include <value.h>\n#if __has_include(\"extra.h\")\n#define VALUE BASE + 10\n\
                    #else\n#define VALUE BASE\n#endif";
    let program = project.program(preamble).include_dir(project.path("first"));
    let program = program.include_dir(project.path("second"));
    assert_compiled_then_cached(&program, 1);
    project.write("first/value.h", "#define BASE 2");
    assert_compiled_then_cached(&program, 2);
    project.write("extra.h", "");
    assert_compiled_then_cached(&program, 12);
}

#[test]
#[ignore = "needs NVRTC"]
fn a_header_named_by_a_macro_is_compiled_every_time() {
    let project = Project::new();
    let program = project.program("#include NAME").define("NAME", "<value.h>");
    let program = program.include_dir(project.path(""));
    for value in [1, 1, 2] {
        project.write("value.h", &format!("#define VALUE {value}"));
        assert_eq!(outcome(&program), (value, false));
    }
}

#[test]
#[ignore = "needs NVRTC and nvJitLink"]
fn options_headers_in_memory_linked_sources_and_the_architecture_are_in_the_key() {
    let project = Project::new();
    for value in [1, 2] {
        assert_compiled_then_cached(&project.program("").define("VALUE", value), value);
        let text = format!("#define VALUE {value}");
        assert_compiled_then_cached(&project.program("#include <v>").header("v", text), value);
        let callee = Program::new(format!("__device__ int f() {{ return {value}; }}"));
        let caller = project.program("__device__ int f();").define("VALUE", "f()");
        assert_compiled_then_cached(&caller.link(callee), value);
    }
    for architecture in ["sm_80", "sm_90", "sm_90a"] {
        let compiled = project.program("#define VALUE 1").compile_for(architecture).unwrap();
        assert!(compiled.ptx().unwrap().contains(&format!(".target {architecture}\n")));
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn an_entry_that_is_cut_short_is_compiled_again_and_mended() {
    let project = Project::new();
    let program = project.program("#define VALUE 3");
    assert_compiled_then_cached(&program, 3);
    let [entry] = &project.entries()[..] else { panic!("expected one entry") };
    let whole = fs::read(entry).unwrap();
    for len in [0, 10, whole.len() - 1] {
        fs::write(entry, &whole[..len]).unwrap();
        assert_compiled_then_cached(&program, 3);
    }
}

#[test]
#[ignore = "needs NVRTC"]
fn a_cache_that_cannot_be_written_is_no_error() {
    let project = Project::new();
    project.write("cache", "a file where the folder should be");
    assert_eq!(outcome(&project.program("#define VALUE 4")), (4, false));
}

#[test]
#[ignore = "needs NVRTC"]
fn processes_that_fill_the_cache_together_leave_whole_entries() {
    // Each child runs this whole test too, on its parent's cache.
    let project = Project::new();
    let own = || project.path("cache").to_str().unwrap().to_owned();
    let folder = std::env::var("SHARED_CACHE").unwrap_or_else(|_| own());
    let program = |value| Program::new(KERNEL).define("VALUE", value);
    let fill = || (0..4).for_each(|value| assert_eq!(outcome(&program(value)).0, value));
    let settings = [("SHARED_CACHE", &*folder), ("CUVEE_CACHE_DIR", &*folder)];
    thread::scope(|scope| {
        for _ in 0..3 {
            let named = thread::Builder::new().name(thread::current().name().unwrap().into());
            named.spawn_scoped(scope, || in_child(&settings, fill)).unwrap();
        }
    });
    for value in 0..4 {
        assert_eq!(outcome(&program(value).cache(Cache::new(&folder))), (value, true));
    }
}
