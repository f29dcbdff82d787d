//! Any bytes are refused, or are an image whose headers stay within it.
#![no_main]

#[path = "../../crates/cuvee-image/tests/image/whole.rs"]
mod whole;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    whole::check_if_accepted(bytes);
});
