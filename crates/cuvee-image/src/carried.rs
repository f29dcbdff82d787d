//! The PTX that a cubin carries beside its machine code.

use std::ffi::CStr;

use crate::cubin::{Cubin, FIRST_RESERVED_SECTION, SECTION_HEADER_BYTES};
use crate::reader::field;
use crate::{ImageError, Linker, ptx};

/// The section that [`attach_ptx`] adds.
const ATTACHED: &CStr = c".cuvee.ptx";

/// With `-lineinfo` or `-G`, ptxas keeps each source in a section whose name starts so. A NUL ends
/// each line there.
const DEBUG_SOURCE: &[u8] = b".nv_debug_ptx_txt";

const PROGRAM_BITS: u8 = 1;

/// A cubin with one more section, which holds the PTX that it was made of.
///
/// It stays a cubin that NVIDIA's tools take, and [`Image::ptx_for`](crate::Image::ptx_for) finds
/// the PTX in it.
pub fn attach_ptx(cubin: &[u8], ptx: &str) -> Result<Vec<u8>, ImageError> {
    let parsed = Cubin::parse(cubin)?;
    let count = parsed.sections.len();
    if count as u64 + 1 >= FIRST_RESERVED_SECTION {
        return Err(ImageError::damaged("it has too many sections to take another"));
    }
    let mut bytes = cubin.to_vec();
    // Gives the offset and size of what it appends, as a section's header holds them.
    let mut append = |part: &[u8]| {
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let place = [bytes.len(), part.len()].map(|it| (it as u64).to_le_bytes()).concat();
        bytes.extend(part);
        place
    };
    // Nothing moves: longer copies of the table of names and the table of sections go at the end.
    let mut table =
        cubin[field::<8>(cubin, 40) as usize..][..count * SECTION_HEADER_BYTES].to_vec();
    let names = append(&[parsed.names, ATTACHED.to_bytes_with_nul()].concat());
    table[parsed.names_index * SECTION_HEADER_BYTES + 24..][..16].copy_from_slice(&names);
    let mut section = [0; SECTION_HEADER_BYTES];
    section[..4].copy_from_slice(&(parsed.names.len() as u32).to_le_bytes());
    section[24..40].copy_from_slice(&append(ptx.as_bytes()));
    (section[4], section[48]) = (PROGRAM_BITS, 1);
    table.extend(section);
    let place = append(&table);
    bytes[40..48].copy_from_slice(&place[..8]);
    bytes[60..62].copy_from_slice(&(count as u16 + 1).to_le_bytes());
    Ok(bytes)
}

pub(crate) fn ptx_in(cubin: &[u8], architecture: u32) -> Result<Option<String>, ImageError> {
    let cubin = Cubin::parse(cubin)?;
    let named = |prefix: &'static [u8]| {
        cubin.sections.iter().filter(move |it| cubin.names[it.name()..].starts_with(prefix))
    };
    if let Some(section) = named(ATTACHED.to_bytes_with_nul()).next_back() {
        return ptx::clean(section.bytes).map(Some);
    }
    let mut linker = None;
    for section in named(DEBUG_SOURCE) {
        let lines: Vec<_> = section.bytes.split(|&byte| byte == 0).collect();
        linker.get_or_insert_with(|| Linker::new(architecture)).add(&lines.join(&b'\n'))?;
    }
    linker.map(|linker| linker.finish()).transpose()
}
