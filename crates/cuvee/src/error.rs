//! The one error type.

use crate::driver;
use crate::sys::{self, CUresult};
use std::error::Error as StdError;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

/// The result of any cuvee call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What failed, why, and what to do about it.
///
/// The field `.0` is the driver's status. For a fault that cuvee finds before the driver does, it
/// is the status that comes closest.
///
/// ```
/// let error = cuvee::Device::new(999).unwrap_err();
/// assert_eq!(error.kind(), cuvee::ErrorKind::NoDevice);
/// assert!(!error.is_context_lost());
/// ```
#[derive(Clone)]
pub struct Error(pub CUresult, Arc<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    operation: &'static str,
    message: String,
    /// Nothing changes it once it is here, so an error may still cross a `catch_unwind`.
    source: Option<Arc<AssertUnwindSafe<Box<dyn StdError + Send + Sync>>>>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No NVIDIA driver is installed.
    NoDriver,
    /// The toolkit's stub library was loaded in place of the driver.
    StubDriver,
    /// The driver is installed, and does not load or start.
    BrokenDriver,
    /// The driver lacks a call or cannot read this PTX version.
    DriverTooOld,
    /// There is no such device.
    NoDevice,
    /// A length, range, shape or other argument is wrong.
    InvalidArgument,
    /// Memory ran out, or a limit on it was reached. The device remains usable.
    OutOfMemory,
    /// PTX, a cubin or a fatbin is damaged, or holds nothing that this device runs.
    InvalidImage,
    /// There is no kernel or symbol of that name.
    NotFound,
    /// A signature or argument list differs from the kernel's parameters.
    SignatureMismatch,
    /// This device cannot do that.
    Unsupported,
    /// That cannot be done in, or because of, a graph capture.
    Capture,
    /// A host closure called the driver.
    InHostClosure,
    /// This process was forked from one that had started the driver.
    Forked,
    /// A kernel faulted. All later work in this context fails, until the process restarts.
    ContextLost,
    /// Another rank failed or passed its time limit, or the communicator was aborted.
    Communication,
    /// A file could not be read or written.
    Io,
    /// CUDA C++ does not compile or link. The message holds the whole log.
    Compile,
    /// A library that is loaded on demand, such as NVRTC, is absent or does not load.
    MissingLibrary,
    /// Any other status from the driver.
    Driver,
}

impl Error {
    /// An error that was found without the driver's help.
    #[cold]
    pub fn new(kind: ErrorKind, operation: &'static str, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self(kind.closest_status(), Arc::new(Details { kind, operation, message, source: None }))
    }

    /// The error for a status that the driver returned from `operation`.
    #[cold]
    pub fn from_status(operation: &'static str, status: CUresult) -> Self {
        let (kind, message) = driver::describe(status);
        Self(status, Arc::new(Details { kind, operation, message, source: None }))
    }

    #[cold]
    pub(crate) fn invalid(operation: &'static str, message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, operation, message)
    }

    /// Adds a line to the message.
    #[cold]
    #[must_use]
    pub fn explain(mut self, detail: impl fmt::Display) -> Self {
        Arc::make_mut(&mut self.1).message += &format!("\n  {detail}");
        self
    }

    /// Keeps another library's error, such as an [`io::Error`], as this one's
    /// [`source`](StdError::source). The message stays as it is, and should say all that matters.
    #[cold]
    #[must_use]
    pub fn caused_by(mut self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Arc::make_mut(&mut self.1).source = Some(Arc::new(AssertUnwindSafe(source.into())));
        self
    }

    /// The error for a file that could not be read or written.
    #[cold]
    pub(crate) fn of_file(operation: &'static str, path: &Path, cause: io::Error) -> Self {
        Self::new(ErrorKind::Io, operation, format!("{}: {cause}", path.display())).caused_by(cause)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.1.kind
    }

    /// The operation or driver call that failed.
    pub fn operation(&self) -> &'static str {
        self.1.operation
    }

    /// Whether all later work in this context will fail too.
    pub fn is_context_lost(&self) -> bool {
        self.kind() == ErrorKind::ContextLost
    }
}

impl ErrorKind {
    fn closest_status(self) -> CUresult {
        match self {
            Self::NoDriver | Self::BrokenDriver | Self::Forked => {
                sys::cudaError_enum_CUDA_ERROR_NOT_INITIALIZED
            }
            Self::StubDriver => sys::cudaError_enum_CUDA_ERROR_STUB_LIBRARY,
            Self::DriverTooOld => sys::cudaError_enum_CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER,
            Self::NoDevice => sys::cudaError_enum_CUDA_ERROR_NO_DEVICE,
            Self::OutOfMemory => sys::cudaError_enum_CUDA_ERROR_OUT_OF_MEMORY,
            Self::InvalidImage => sys::cudaError_enum_CUDA_ERROR_INVALID_IMAGE,
            Self::NotFound => sys::cudaError_enum_CUDA_ERROR_NOT_FOUND,
            Self::Unsupported => sys::cudaError_enum_CUDA_ERROR_NOT_SUPPORTED,
            Self::Capture => sys::cudaError_enum_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
            Self::InHostClosure => sys::cudaError_enum_CUDA_ERROR_NOT_PERMITTED,
            Self::ContextLost => sys::cudaError_enum_CUDA_ERROR_LAUNCH_FAILED,
            Self::Io => sys::cudaError_enum_CUDA_ERROR_OPERATING_SYSTEM,
            Self::Compile => sys::cudaError_enum_CUDA_ERROR_INVALID_SOURCE,
            Self::MissingLibrary => sys::cudaError_enum_CUDA_ERROR_SHARED_OBJECT_INIT_FAILED,
            Self::Driver | Self::Communication => sys::cudaError_enum_CUDA_ERROR_UNKNOWN,
            Self::InvalidArgument | Self::SignatureMismatch => {
                sys::cudaError_enum_CUDA_ERROR_INVALID_VALUE
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.1.operation, self.1.message)
    }
}

// `unwrap` and `main` print this form, so it has to carry the remedy too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} in {self}", self.kind())
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        Some(&***self.1.source.as_deref()?)
    }
}
