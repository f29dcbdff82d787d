//! Checks a fatbin, which is a list of PTX and cubins, against its length.

use crate::cubin::Cubin;
use crate::reader::{field, region};
use crate::{Architecture, Code, ImageError, Target};

pub(crate) const MAGIC: &[u8] = &0xba55_ed50_u32.to_le_bytes();
pub(crate) const HEADER_BYTES: usize = 16;
const ENTRY_HEADER_BYTES: u64 = 64;
const FLAG_ZLIB: u64 = 0x1000;
const FLAG_LZ4: u64 = 0x2000;
const FLAG_LZ4_HIGH: u64 = 0x4000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_ARCHITECTURE_SPECIFIC: u64 = 0x10_0000;
const FLAG_FAMILY_SPECIFIC: u64 = 0x20_0000;

/// One piece of code in a fatbin.
pub(crate) struct Entry<'a> {
    pub(crate) target: Target,
    pub(crate) bytes: &'a [u8],
    /// How `bytes` is compressed, and its size once unpacked.
    pub(crate) packing: Option<(Compression, usize)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Compression {
    Lz4,
    Zstd,
    Other,
}

/// The length of the fatbin that starts with `header`.
pub(crate) fn length(header: &[u8]) -> u64 {
    field::<8>(header, 8).saturating_add(field::<2>(header, 6))
}

pub(crate) fn entries(bytes: &[u8]) -> Result<Vec<Entry<'_>>, ImageError> {
    let header = region(bytes, 0, HEADER_BYTES as u64, "the fatbin header")?;
    let bytes = region(bytes, 0, length(header), "the fatbin")?;
    let mut offset = field::<2>(header, 6);
    if offset < HEADER_BYTES as u64 {
        return Err(ImageError::damaged("the fatbin header gives too small a size for itself"));
    }
    let mut entries = Vec::new();
    while offset < bytes.len() as u64 {
        let header = region(bytes, offset, ENTRY_HEADER_BYTES, "a fatbin entry")?;
        let (header_bytes, payload_bytes) = (field::<4>(header, 4), field::<8>(header, 8));
        let header = region(bytes, offset, header_bytes, "a fatbin entry")?;
        let payload = region(bytes, offset + header_bytes, payload_bytes, "a fatbin entry")?;
        let entry = Entry::parse(header, payload)?;
        entry.check_code()?;
        entries.push(entry);
        offset += header_bytes + payload_bytes;
    }
    if entries.is_empty() { Err(ImageError::Empty) } else { Ok(entries) }
}

impl<'a> Entry<'a> {
    fn parse(header: &[u8], payload: &'a [u8]) -> Result<Self, ImageError> {
        region(header, 0, ENTRY_HEADER_BYTES, "a fatbin entry's header")?;
        region(header, field::<4>(header, 32), field::<4>(header, 36), "a fatbin entry's name")?;
        let code = match field::<2>(header, 0) {
            1 => Code::Ptx {
                version: (field::<2>(header, 26) as u32, field::<2>(header, 24) as u32),
            },
            2 => Code::Machine,
            _ => Code::Intermediate,
        };
        let options_offset = field::<4>(header, 20);
        if options_offset != 0 && code != Code::Intermediate {
            let options = region(header, options_offset, 8, "a fatbin entry's options")?;
            let (offset, len) = (field::<4>(options, 0), field::<4>(options, 4));
            region(header, offset, len, "a fatbin entry's options")?;
        }

        let has = |flags| field::<8>(header, 40) & flags != 0;
        let suffix = [(FLAG_ARCHITECTURE_SPECIFIC, 'a'), (FLAG_FAMILY_SPECIFIC, 'f')]
            .into_iter()
            .find_map(|(flag, suffix)| has(flag).then_some(suffix));
        let architecture = Architecture { number: field::<4>(header, 28) as u32, suffix };
        let target = Target { code, architecture };
        let compression = match () {
            () if has(FLAG_ZSTD) => Compression::Zstd,
            () if has(FLAG_LZ4 | FLAG_LZ4_HIGH) => Compression::Lz4,
            () if has(FLAG_ZLIB) => Compression::Other,
            () => return Ok(Self { target, bytes: payload, packing: None }),
        };
        let bytes = region(payload, 0, field::<4>(header, 16), "a compressed fatbin entry")?;
        let size = ImageError::check_size(field::<8>(header, 56))?;
        Ok(Self { target, bytes, packing: Some((compression, size)) })
    }

    /// Checks a cubin that the driver reads in place. Compressed code comes with its own length.
    fn check_code(&self) -> Result<(), ImageError> {
        match (self.target.code, self.packing) {
            (Code::Machine, None) => Cubin::parse(self.bytes).map(drop),
            _ => Ok(()),
        }
    }
}
