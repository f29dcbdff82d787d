//! Any bytes are a module whose kernels decode or are refused, or an error with its place.
#![no_main]

use cuvee_exec::Module;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    match Module::parse(text) {
        Ok(module) => {
            let program = module.link(&vec![1 << 40; module.variables().len()]);
            (0..module.kernels().len()).for_each(|kernel| drop(program.prepare(kernel)));
        }
        Err(error) => assert!(error.line >= 1 && error.column >= 1),
    }
});
