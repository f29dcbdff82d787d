//! Images from nvcc, whole, cut and damaged.

mod binary;
mod fuzz;
mod link;
mod text;
mod whole;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

const BINARIES: [&str; 6] = [
    "kernels.cubin",
    "kernels.fatbin",
    "symbols.cubin",
    "symbols.fatbin",
    "packed/symbols-lz4.fatbin",
    "packed/symbols-none.fatbin",
];
