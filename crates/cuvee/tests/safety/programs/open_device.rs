//! The start of any program.

fn main() -> cuvee::Result<()> {
    cuvee::Device::new(0).map(drop)
}
