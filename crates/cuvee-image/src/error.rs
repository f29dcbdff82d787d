use crate::MAX_IMAGE_BYTES;

/// Why some bytes are not a loadable image.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields mean")]
pub enum ImageError {
    /// There are no bytes, or only blanks and comments.
    #[error("the image is empty")]
    Empty,
    /// The image, or a compressed part of it, is larger than [`MAX_IMAGE_BYTES`].
    #[error("the image holds {bytes} bytes, over the limit of {MAX_IMAGE_BYTES}")]
    TooLarge { bytes: u64 },
    /// A header points past the end.
    #[error("the image is cut short: {part} needs {needed} bytes, and there are {available}")]
    Truncated { part: &'static str, needed: u64, available: u64 },
    /// A header contradicts itself or the format.
    #[error("the image is damaged: {0}")]
    Damaged(String),
    /// An ELF file that is not 64-bit GPU code.
    #[error("this ELF file is not a 64-bit cubin; build one with `nvcc -cubin` or `nvcc -fatbin`")]
    NotGpuCode,
    /// Neither a cubin, a fatbin, nor text that starts as PTX does.
    #[error(
        "not PTX, a cubin or a fatbin: line {line} has {found:?} where PTX has {expected}; \
         CUDA C++ has to be compiled first, as with `nvcc -ptx`"
    )]
    NotPtx { line: usize, found: String, expected: &'static str },
    /// An input of a link holds only machine code, or only PTX for a later architecture.
    #[error(
        "it has no PTX for sm_{architecture} or below; add some, as with `nvcc -gencode \
         arch=compute_{architecture},code=compute_{architecture}`"
    )]
    NoPtx { architecture: u32 },
    /// Two inputs of a link define one name.
    #[error("`{name}` is defined twice")]
    DefinedTwice { name: String },
    /// PTX with a byte that the language does not allow.
    #[error(
        "line {line}, column {column} has the byte {byte:#04x}: PTX has no NUL, and only ASCII \
         outside comments and strings; save the file as UTF-8"
    )]
    StrayByte { line: usize, column: usize, byte: u8 },
}

impl ImageError {
    pub(crate) fn damaged(reason: impl ToString) -> Self {
        Self::Damaged(reason.to_string())
    }

    pub(crate) fn check_size(bytes: u64) -> Result<usize, Self> {
        let size = usize::try_from(bytes).ok().filter(|&size| size <= MAX_IMAGE_BYTES);
        size.ok_or(Self::TooLarge { bytes })
    }
}
