//! `cuvee inspect`: what an image holds.

mod pointers;
mod signature;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use cuvee_exec::{Module, VariableSpace};
use cuvee_image::listing::{Listing, Space};
use cuvee_image::{Image, ImageError, MAX_IMAGE_BYTES};
use serde::Serialize;

#[derive(Serialize)]
pub struct Contents {
    format: String,
    targets: Vec<String>,
    kernels: Vec<Kernel>,
    symbols: Vec<Symbol>,
}

#[derive(Serialize)]
struct Kernel {
    name: String,
    /// The C++ declaration, if the name is mangled.
    demangled: Option<String>,
    parameters: Vec<Parameter>,
    rust_signature: String,
}

#[derive(Serialize)]
struct Parameter {
    offset: usize,
    size: usize,
    rust_type: String,
}

#[derive(Serialize)]
struct Symbol {
    name: String,
    space: &'static str,
    size: u64,
}

pub fn read(path: &Path) -> Result<Contents> {
    let file = File::open(path)?;
    let (size, limit) = (file.metadata()?.len(), MAX_IMAGE_BYTES as u64);
    anyhow::ensure!(size <= limit, ImageError::TooLarge { bytes: size });
    let mut bytes = Vec::new();
    // A pipe has no size to ask for.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    let image = Image::new(&bytes)?;

    let (kernels, mut symbols) = match image.ptx_for(u32::MAX)? {
        Some(ptx) => from_ptx(&ptx)?,
        None => from_machine_code(image.list_machine_code()?.unwrap_or_default()),
    };
    symbols.retain(|symbol| !symbol.is_made_by_compiler());
    let targets = image.targets().iter().map(ToString::to_string).collect();
    Ok(Contents { format: image.kind().to_string(), targets, kernels, symbols })
}

fn from_ptx(text: &str) -> Result<(Vec<Kernel>, Vec<Symbol>)> {
    let module = Module::parse(text.as_bytes())?;
    let pointers = pointers::find(text);
    let kernels = module.kernels().iter().map(|kernel| {
        let parameters = kernel.params.iter().map(|p| Parameter {
            offset: p.offset,
            size: p.size,
            rust_type: match p.is_array {
                true => signature::of_bytes(p.size, p.align),
                false if pointers.contains(&(&*kernel.name, &*p.name)) => "*mut _".into(),
                false => signature::of_ptx_type(p.ty),
            },
        });
        Kernel::new(kernel.name.clone(), parameters.collect())
    });
    let symbols = module.variables().iter().map(|variable| {
        let space = match variable.space {
            VariableSpace::Global => Space::Global,
            VariableSpace::Const => Space::Constant,
            VariableSpace::Managed => Space::Managed,
        };
        Symbol::new(variable.name.clone(), space, variable.size as u64)
    });
    Ok((kernels.collect(), symbols.collect()))
}

fn from_machine_code(listing: Listing) -> (Vec<Kernel>, Vec<Symbol>) {
    let kernels = listing.kernels.into_iter().map(|kernel| {
        let parameters = kernel.parameters.iter().map(|bytes| Parameter {
            offset: bytes.start,
            size: bytes.len(),
            rust_type: signature::of_bytes(bytes.len(), bytes.start),
        });
        Kernel::new(kernel.name, parameters.collect())
    });
    let symbols = listing.variables.into_iter().map(|v| Symbol::new(v.name, v.space, v.size));
    (kernels.collect(), symbols.collect())
}

impl Kernel {
    /// A mangled name knows the types better than the code does.
    fn new(name: String, mut parameters: Vec<Parameter>) -> Self {
        let demangled = signature::demangle(&name);
        let declared = demangled.as_deref().map(signature::parameters_of).unwrap_or_default();
        if declared.len() == parameters.len() {
            for (parameter, declared) in parameters.iter_mut().zip(declared) {
                if let Some(better) = signature::of_cpp_type(declared, parameter.size) {
                    parameter.rust_type = better;
                }
            }
        }
        let types: Vec<_> = parameters.iter().map(|parameter| &*parameter.rust_type).collect();
        let rust_signature = format!("fn({})", types.join(", "));
        Self { name, demangled, parameters, rust_signature }
    }
}

impl Symbol {
    fn new(name: String, space: Space, size: u64) -> Self {
        let space = match space {
            Space::Global => "global",
            Space::Constant => "constant",
            Space::Managed => "managed",
        };
        Self { name, space, size }
    }

    /// A string literal, a table of the maths library, or one of the empty function objects that
    /// including a CCCL header leaves behind.
    fn is_made_by_compiler(&self) -> bool {
        let has = |part| self.name.contains(part);
        ["$str", "__cudart_", "__unnamed_"].iter().any(|prefix| self.name.starts_with(prefix))
            || self.size == 1 && has("_INTERNAL_") && (has("4cuda") || has("6thrust"))
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}: {}", self.format, self.targets.join(", "))?;
        // A cubin's names can hold anything, and must not steer the terminal.
        for Kernel { name, demangled, parameters, rust_signature } in &self.kernels {
            writeln!(f, "\nkernel {}", demangled.as_ref().unwrap_or(name).escape_debug())?;
            for Parameter { offset, size, rust_type } in parameters {
                writeln!(f, "  offset {offset:>4}  size {size:>4}  {rust_type}")?;
            }
            writeln!(f, "  library.kernel::<{rust_signature}>({name:?})")?;
        }
        if !self.symbols.is_empty() {
            writeln!(f)?;
        }
        for Symbol { name, space, size } in &self.symbols {
            writeln!(f, "{space:<8} {}, {size} bytes", name.escape_debug())?;
        }
        Ok(())
    }
}
