//! Checks a cubin, which is an ELF file, against its length.

use std::slice::ChunksExact;

use crate::reader::{field, region};
use crate::{Architecture, Code, ImageError, Target};

pub(crate) const MAGIC: &[u8] = b"\x7fELF";
const MACHINE_CUDA: u64 = 190;
pub(crate) const SECTION_HEADER_BYTES: usize = 64;
const SEGMENT_HEADER_BYTES: usize = 56;
const SYMBOL_BYTES: usize = 24;
pub(crate) const FIRST_RESERVED_SECTION: u64 = 0xff00;
const SYMBOL_TABLE: u64 = 2;
const STRING_TABLE: u64 = 3;
const COMPATIBILITY: u64 = 0x7000_0086;
/// Sections with a size but no bytes in the file: ELF's two, then global, local, shared and
/// reserved shared memory in code that has not been linked yet.
const WITHOUT_BYTES: [u64; 6] = [0, 8, 0x7000_0007, 0x7000_0009, 0x7000_000a, 0x7000_0015];

/// A cubin whose tables, sections and segments all lie within its bytes.
pub(crate) struct Cubin<'a> {
    header: &'a [u8],
    pub(crate) sections: Vec<Section<'a>>,
    pub(crate) names: &'a [u8],
    /// Which section holds `names`.
    #[cfg_attr(not(feature = "extract"), expect(dead_code))]
    pub(crate) names_index: usize,
}

pub(crate) struct Section<'a> {
    header: &'a [u8],
    kind: u64,
    pub(crate) bytes: &'a [u8],
}

impl Section<'_> {
    pub(crate) fn name(&self) -> usize {
        field::<4>(self.header, 0) as usize
    }

    fn link(&self) -> usize {
        field::<4>(self.header, 40) as usize
    }
}

impl<'a> Cubin<'a> {
    pub(crate) fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        Self::read(|offset, len, part| region(bytes, offset, len, part))
    }

    /// Asks `region` for every part that the headers name, and reads nothing else.
    pub(crate) fn read(
        mut region: impl FnMut(u64, u64, &'static str) -> Result<&'a [u8], ImageError>,
    ) -> Result<Self, ImageError> {
        let header = region(0, 64, "the ELF header")?;
        let is_64_bit_little_endian = header[4..6] == [2, 1];
        if !header.starts_with(MAGIC)
            || !is_64_bit_little_endian
            || field::<2>(header, 18) != MACHINE_CUDA
        {
            return Err(ImageError::NotGpuCode);
        }
        let segment_count = field::<2>(header, 56);
        if field::<2>(header, 58) != SECTION_HEADER_BYTES as u64
            || segment_count > 0 && field::<2>(header, 54) != SEGMENT_HEADER_BYTES as u64
        {
            return Err(ImageError::damaged("the ELF header gives wrong sizes for its tables"));
        }

        // Numbers too large for the header's 16 bits are kept in the first section's header.
        let table_offset = field::<8>(header, 40);
        let first = region(table_offset, SECTION_HEADER_BYTES as u64, "the section table")?;
        let section_count = match field::<2>(header, 60) {
            0 => field::<8>(first, 32),
            count => count,
        };
        let names_index = match field::<2>(header, 62) {
            0xffff => field::<4>(first, 40),
            index => index,
        };

        let table_bytes = section_count.saturating_mul(SECTION_HEADER_BYTES as u64);
        let table = region(table_offset, table_bytes, "the section table")?;
        let mut sections = Vec::new();
        for entry in table.chunks_exact(SECTION_HEADER_BYTES) {
            let kind = field::<4>(entry, 4);
            let bytes = match WITHOUT_BYTES.contains(&kind) {
                true => &[],
                false => region(field::<8>(entry, 24), field::<8>(entry, 32), "a section")?,
            };
            sections.push(Section { header: entry, kind, bytes });
        }
        let table_bytes = segment_count * SEGMENT_HEADER_BYTES as u64;
        let table = region(field::<8>(header, 32), table_bytes, "the segment table")?;
        for entry in table.chunks_exact(SEGMENT_HEADER_BYTES) {
            region(field::<8>(entry, 8), field::<8>(entry, 32), "a segment")?;
        }

        let names = strings(&sections, names_index as usize)?;
        let cubin = Self { header, sections, names, names_index: names_index as usize };
        cubin.check_references()?;
        Ok(cubin)
    }

    fn check_references(&self) -> Result<(), ImageError> {
        let count = self.sections.len();
        if self.sections.iter().any(|s| s.name() >= self.names.len() || s.link() >= count) {
            return Err(ImageError::damaged("a section refers to a missing name or section"));
        }
        let (mut symbols, names) = self.symbols()?;
        let is_missing = |section| (count as u64..FIRST_RESERVED_SECTION).contains(&section);
        if symbols.any(|s| field::<4>(s, 0) >= names.len() as u64 || is_missing(field::<2>(s, 6))) {
            return Err(ImageError::damaged("a symbol refers to a missing name or section"));
        }
        Ok(())
    }

    fn section(&self, kind: u64) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.kind == kind)
    }

    /// Each symbol's entry, and the table that holds their names.
    pub(crate) fn symbols(&self) -> Result<(ChunksExact<'a, u8>, &'a [u8]), ImageError> {
        let (table, names) = match self.section(SYMBOL_TABLE) {
            Some(table) => (table.bytes, strings(&self.sections, table.link())?),
            None => Default::default(),
        };
        Ok((table.chunks_exact(SYMBOL_BYTES), names))
    }

    pub(crate) fn target(&self) -> Target {
        let flags = field::<4>(self.header, 48) as u32;
        // Version 8 of the ABI moved the architecture, and marks `a` in a section of its own.
        let (number, is_specific) = if self.header[8] >= 8 {
            let attributes = self.section(COMPATIBILITY).map_or(&[][..], |section| section.bytes);
            (flags >> 8, attributes.chunks(4).any(|attribute| attribute == [2, 9, 1, 0]))
        } else {
            (flags, flags & 0x800 != 0)
        };
        let architecture =
            Architecture { number: number & 0xff, suffix: is_specific.then_some('a') };
        Target { code: Code::Machine, architecture }
    }
}

/// The string table at `index`. It ends in a NUL, so every name in it ends within it.
fn strings<'a>(sections: &[Section<'a>], index: usize) -> Result<&'a [u8], ImageError> {
    let table = sections.get(index).filter(|s| s.kind == STRING_TABLE && s.bytes.ends_with(&[0]));
    table.map(|s| s.bytes).ok_or_else(|| ImageError::damaged("a table of names is missing or open"))
}
