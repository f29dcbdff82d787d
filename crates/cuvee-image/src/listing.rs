//! What machine code says of its kernels and variables.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ops::Range;

use crate::cubin::Cubin;
use crate::reader::field;
use crate::{Code, Image, ImageError, Kind, extract, fatbin};

const FLAG_KERNEL: u8 = 0x10;
const FLAG_MANAGED: u8 = 0x04;
const FORMAT_WITH_LENGTH: u8 = 4;
const ATTRIBUTE_PARAMETER: u8 = 0x17;
/// Takes the place of the above in kernels with more than 4 KiB of parameters.
const ATTRIBUTE_LARGE_PARAMETER: u8 = 0x45;

/// The contents of one cubin, in file order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    /// The entry points.
    pub kernels: Vec<Kernel>,
    /// The variables, the compiler's own among them.
    pub variables: Vec<Variable>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    /// The name to look up, mangled unless it was `extern "C"`.
    pub name: String,
    /// The bytes of each parameter. Machine code keeps no types.
    pub parameters: Vec<Range<usize>>,
}

/// A variable that outlives a launch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    /// The name to look up.
    pub name: String,
    /// Where it lives.
    pub space: Space,
    /// Its size in bytes.
    pub size: u64,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// `__device__`
    Global,
    /// `__constant__`
    Constant,
    /// `__managed__`
    Managed,
}

impl Image {
    /// Lists a cubin, or a fatbin's cubin for the latest architecture. `None` if there is none.
    pub fn list_machine_code(&self) -> Result<Option<Listing>, ImageError> {
        match self.kind() {
            Kind::Ptx => Ok(None),
            Kind::Cubin => list(self.as_bytes()).map(Some),
            Kind::Fatbin => fatbin::entries(self.as_bytes())?
                .iter()
                .filter(|entry| entry.target.code == Code::Machine)
                .max_by_key(|entry| entry.target.architecture)
                .map(|entry| list(&extract::unpack(entry)?))
                .transpose(),
        }
    }
}

fn list(bytes: &[u8]) -> Result<Listing, ImageError> {
    let cubin = Cubin::parse(bytes)?;
    let places: Vec<_> = cubin.sections.iter().map(|s| name_at(cubin.names, s.name())).collect();
    let mut attributes: HashMap<_, _> = (places.iter().zip(&cubin.sections))
        .filter_map(|(place, section)| Some((place.strip_prefix(".nv.info.")?, section.bytes)))
        .collect();

    let mut listing = Listing::default();
    let (symbols, names) = cubin.symbols()?;
    for symbol in symbols {
        let (kind, flags) = (symbol[4] & 0xf, symbol[5]);
        let name = || name_at(names, field::<4>(symbol, 0) as usize).to_owned();
        let place = places.get(field::<2>(symbol, 6) as usize).copied().unwrap_or_default();
        let space = match kind {
            2 if flags & FLAG_KERNEL != 0 && place.starts_with(".text") => {
                let parameters = parameters(attributes.remove(&*name()).unwrap_or_default());
                listing.kernels.push(Kernel { name: name(), parameters });
                continue;
            }
            // A label, a function, a section or a file name.
            0 | 2..=4 => continue,
            _ if flags & FLAG_MANAGED != 0 => Space::Managed,
            _ if place.starts_with(".nv.global") => Space::Global,
            _ if place == ".nv.constant3" => Space::Constant,
            _ => continue,
        };
        listing.variables.push(Variable { name: name(), space, size: field::<8>(symbol, 16) });
    }
    Ok(listing)
}

/// Reads a kernel's attributes: each is a format, an identifier, and a value or a length.
fn parameters(mut attributes: &[u8]) -> Vec<Range<usize>> {
    let mut parameters = Vec::new();
    while let Some(head) = attributes.split_off(..4) {
        let len = if head[0] == FORMAT_WITH_LENGTH { field::<2>(head, 2) as usize } else { 0 };
        let Some(value) = attributes.split_off(..len) else { break };
        let size = match (head[1], len) {
            (ATTRIBUTE_PARAMETER, 12) => field::<4>(value, 8) >> 18,
            (ATTRIBUTE_LARGE_PARAMETER, 12) => field::<2>(value, 8),
            _ => continue,
        };
        let offset = field::<2>(value, 6) as usize;
        parameters.push(offset..offset + size as usize);
    }
    parameters.sort_by_key(|bytes| bytes.start);
    parameters
}

fn name_at(names: &[u8], offset: usize) -> &str {
    let name = CStr::from_bytes_until_nul(&names[offset..]);
    name.ok().and_then(|name| name.to_str().ok()).unwrap_or_default()
}
