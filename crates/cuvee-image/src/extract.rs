//! Unpacks the code inside a fatbin.

use std::borrow::Cow;
use std::io::Read;

use crate::fatbin::{self, Compression, Entry};
use crate::{Code, Image, ImageError, Kind, carried, ptx};

impl Image {
    /// The PTX that a device of compute capability `architecture` (90 for 9.0) would compile, or
    /// `None` if the image has none for it.
    ///
    /// From a fatbin that is the PTX with the highest target up to `architecture`. A PTX image
    /// gives its text whatever its target. A cubin has its PTX if it was built with `-lineinfo` or
    /// `-G`, or by [`attach_ptx`](crate::attach_ptx); a fatbin without other PTX falls back on that.
    pub fn ptx_for(&self, architecture: u32) -> Result<Option<Cow<'_, str>>, ImageError> {
        let text = match self.kind() {
            Kind::Ptx => return Ok(Some(String::from_utf8_lossy(self.as_bytes()))),
            Kind::Cubin => carried::ptx_in(self.as_bytes(), architecture)?,
            Kind::Fatbin => {
                let entries = fatbin::entries(self.as_bytes())?;
                let is_ptx = |entry: &Entry| matches!(entry.target.code, Code::Ptx { .. });
                let best = (entries.iter())
                    .filter(|entry| entry.target.code != Code::Intermediate)
                    .filter(|entry| entry.target.architecture.number <= architecture)
                    .max_by_key(|entry| (is_ptx(entry), entry.target.architecture));
                match best {
                    Some(entry) if is_ptx(entry) => Some(ptx::clean(&unpack(entry)?)?),
                    Some(entry) => carried::ptx_in(&unpack(entry)?, architecture)?,
                    None => None,
                }
            }
        };
        Ok(text.map(Cow::from))
    }
}

pub(crate) fn unpack<'a>(entry: &Entry<'a>) -> Result<Cow<'a, [u8]>, ImageError> {
    let Some((compression, size)) = entry.packing else { return Ok(entry.bytes.into()) };
    let damaged = |cause: &dyn std::fmt::Display| {
        ImageError::damaged(format_args!("its {} does not unpack: {cause}", entry.target))
    };
    let bytes = match compression {
        Compression::Lz4 => {
            let mut bytes = vec![0; size];
            let len = lz4_flex::block::decompress_into(entry.bytes, &mut bytes);
            bytes.truncate(len.map_err(|e| damaged(&e))?);
            bytes
        }
        Compression::Zstd => {
            let decoder = ruzstd::decoding::StreamingDecoder::new(entry.bytes);
            let mut decoder = decoder.map_err(|e| damaged(&e))?.take(size as u64 + 1);
            let mut bytes = Vec::new();
            decoder.read_to_end(&mut bytes).map_err(|e| damaged(&e))?;
            bytes
        }
        Compression::Other => return Err(damaged(&"only LZ4 and zstd are supported")),
    };
    if bytes.len() != size {
        return Err(damaged(&format_args!("it should hold {size} bytes")));
    }
    Ok(bytes.into())
}
