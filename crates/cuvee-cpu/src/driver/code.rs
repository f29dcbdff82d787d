//! Images, and the libraries, modules and functions made of them.

use super::{Context, Driver, Id, Kind, failure_of};
use crate::argument::ImageBytes;
use crate::config::{DeviceConfig, newest_ptx};
use crate::status::*;
use cuvee_exec::{FaultKind, Kernel, Program, VariableSpace};
use cuvee_image::{Image, ImageError};
use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::Arc;

/// PTX up to this size is decoded whole when it loads, so that a bad instruction fails the load as
/// it does on a GPU. In larger PTX it fails its kernel's launch.
const EAGER_BYTES: usize = 1 << 20;

/// Parsed PTX.
#[derive(Clone)]
pub struct Code {
    pub ptx: cuvee_exec::Module,
    /// The kernels' names, for callers to keep pointers to.
    pub names: Arc<[CString]>,
}

pub struct Library {
    /// A broken image loads, and fails at the first look-up.
    pub code: Result<Code>,
    pub kernels: Vec<Id<(Id<Library>, usize)>>,
    /// Its managed variables' addresses, which all contexts share, by the variables' indices.
    pub managed: BTreeMap<usize, u64>,
}

pub struct Module {
    pub context: Id<Context>,
    pub library: Option<Id<Library>>,
    pub code: Code,
    pub program: Arc<Program>,
    pub functions: Vec<Id<Function>>,
    /// Each variable's address.
    pub variables: Vec<u64>,
}

pub struct Function {
    pub module: Id<Module>,
    pub index: usize,
    /// The attributes that have been set.
    pub attributes: BTreeMap<cuvee_sys::CUfunction_attribute, i32>,
    pub settings: LaunchSettings,
}

/// What has been set on a function for `cuLaunchGrid`.
#[derive(Clone, Default)]
pub struct LaunchSettings {
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub parameters: Vec<u8>,
}

impl Code {
    pub fn new(bytes: ImageBytes, device: &DeviceConfig) -> Result<Self> {
        let unusable = |error| match error {
            ImageError::StrayByte { .. } => INVALID_PTX.because(error),
            _ => INVALID_IMAGE.because(error),
        };
        let bytes = bytes.map_err(unusable)?;
        let image = Image::new(bytes).map_err(unusable)?;
        let is_text = image.kind() == cuvee_image::Kind::Ptx;
        if is_text && bytes.starts_with("\u{feff}".as_bytes()) {
            return Err(INVALID_IMAGE.because("NVIDIA's driver refuses a byte-order mark"));
        }
        if is_text && !bytes.is_ascii() {
            return Err(INVALID_PTX.because("NVIDIA's driver takes only ASCII, even in comments"));
        }
        let architecture = device.architecture();
        let text = image.ptx_for(architecture).map_err(unusable)?;
        let text = text.ok_or_else(|| without_ptx(&image, architecture))?;
        let ptx =
            cuvee_exec::Module::parse(text.as_bytes()).map_err(|it| INVALID_PTX.because(it))?;
        let ((major, minor), (known_major, known_minor)) = (ptx.version(), newest_ptx());
        if (major, minor) > (known_major, known_minor) {
            return Err(UNSUPPORTED_PTX_VERSION.because(format!(
                "the PTX has .version {major}.{minor}, and this driver knows {known_major}.{known_minor}"
            )));
        }
        if ptx.sm() > architecture || ptx.target().ends_with('a') && ptx.sm() != architecture {
            let report =
                format!("the PTX is for {}, and the device is sm_{architecture}", ptx.target());
            return Err(INVALID_PTX.because(report));
        }
        if text.len() <= EAGER_BYTES {
            let trial = ptx.link(&vec![0; ptx.variables().len()]);
            let mut faults =
                (0..ptx.kernels().len()).filter_map(|index| trial.prepare(index).err());
            if let Some(fault) = faults.find(|fault| matches!(fault.kind, FaultKind::Invalid)) {
                return Err(failure_of(&fault));
            }
        }
        let names = ptx.kernels().iter().map(|it| CString::new(&*it.name).unwrap_or_default());
        Ok(Self { names: names.collect(), ptx })
    }

    pub fn kernel_index(&self, name: &str) -> Result<usize> {
        self.ptx.kernel_index(name).ok_or(NOT_FOUND)
    }
}

fn without_ptx(image: &Image, architecture: u32) -> Failure {
    let targets = image.targets();
    let later = targets.iter().filter(|it| matches!(it.code, cuvee_image::Code::Ptx { .. }));
    let remedy = match later.map(|it| it.architecture.number).min() {
        Some(later) => format!(
            "set the device's compute capability to {}.{}, or build for an earlier one",
            later / 10,
            later % 10
        ),
        None if image.kind() == cuvee_image::Kind::Cubin => {
            "a cubin has its PTX if it is built with -lineinfo, or made by NVRTC or nvJitLink under \
             `cuvee run` from inputs that have PTX. Clear any cache of cubins from other runs"
                .into()
        }
        None => format!("build it with `nvcc -arch=sm_{architecture}`, which adds PTX"),
    };
    NO_BINARY_FOR_GPU.because(format!(
        "the CPU device runs PTX, not machine code, and this image has no PTX for \
         sm_{architecture} or below: {remedy}"
    ))
}

impl Driver {
    pub fn load_module(
        &mut self,
        context: Id<Context>,
        code: Code,
        library: Option<Id<Library>>,
    ) -> Result<Id<Module>> {
        let (mut variables, mut fresh) = (Vec::new(), Vec::new());
        for (index, variable) in code.ptx.variables().iter().enumerate() {
            if let Some(&shared) = library.and_then(|id| self.libraries[id].managed.get(&index)) {
                variables.push(shared);
                continue;
            }
            let managed = matches!(variable.space, VariableSpace::Managed);
            let kind = Kind::Variable { name: variable.name.as_str().into(), managed };
            match self.allocate(context, kind, variable.size.max(1)) {
                Ok(allocation) => {
                    variables.push(allocation.start);
                    fresh.push((index, allocation));
                }
                Err(failure) => {
                    fresh.iter().for_each(|(_, allocation)| self.free(allocation.start));
                    return Err(failure);
                }
            }
        }
        let program = Arc::new(code.ptx.link(&variables));
        for (index, allocation) in fresh {
            allocation.storage.iter().for_each(|it| it.initialise(&program.initial_bytes(index)));
            if let Some(library) = library.filter(|_| allocation.is_managed()) {
                self.libraries[library].managed.insert(index, allocation.start);
            }
        }
        let module = Id::fresh();
        let functions = (0..code.names.len())
            .map(|index| {
                let (attributes, settings) = Default::default();
                self.functions.add(Function { module, index, attributes, settings })
            })
            .collect();
        self.modules
            .insert(module, Module { context, library, code, program, functions, variables });
        Ok(module)
    }

    pub fn unload_module(&mut self, id: Id<Module>) {
        let Some(module) = self.modules.remove(id) else { return };
        for function in module.functions {
            self.functions.remove(function);
        }
        for start in module.variables {
            let is_managed = self.memory.find(start).is_some_and(|it| it.is_managed());
            if module.library.is_none() || !is_managed {
                self.free(start);
            }
        }
    }

    /// A module whose context can be used.
    pub fn module(&self, id: Id<Module>) -> Result<&Module> {
        let module = self.modules.get(id)?;
        self.check_health(module.context).map(|()| module)
    }

    pub fn kernel_of(&self, id: Id<Function>) -> Result<&Kernel> {
        let function = self.functions.get(id)?;
        Ok(&self.module(function.module)?.code.ptx.kernels()[function.index])
    }
}
