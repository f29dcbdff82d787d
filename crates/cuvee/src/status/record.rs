//! The words in which a kernel reports an error.

use crate::memory::{HostUser, Region, SharedAllocation, Use, staging};
use crate::ordering::Kind;
use crate::sync::BriefMutex;
use crate::{Error, Result, Stream, sys};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::{fmt, panic::Location, sync::Arc};

pub(super) const RECORD_BYTES: usize = StatusRecord::WORDS * 8;
const PAGE_BYTES: usize = 4096;

type Describe = dyn Fn([u64; StatusRecord::WORDS]) -> Error + Send + Sync;

/// A place where a kernel can report an error without the host waiting for it.
///
/// Pass its [`address`](Self::address) to the kernel, and name it in
/// [`Arguments::reports_to`](crate::Arguments::reports_to). If the kernel writes it, the error comes
/// back from the next host wait on that stream, and from the first host read of anything that
/// depends on the launch. In a capture that holds for each replay. The record may be dropped as soon
/// as the launch is queued.
///
/// It is four `u64`s, all zero at first: a code, and three numbers. Any number of threads may fail
/// at once, so each follows these steps, which leave the whole report of one of them:
///
/// ```text
/// ld.relaxed.gpu.global.u64        seen, [record];           // stop unless it is 0
/// atom.relaxed.gpu.global.cas.b64  seen, [record], 0, -1;    // stop unless it was 0
/// st.relaxed.sys.global.u64        [record + 8], number;     // and so on, up to + 24
/// st.release.sys.global.u64        [record], code;           // neither 0 nor -1
/// fence.sc.sys;
/// ```
///
/// The record is in host memory, so it is best if only one lane of a warp does that, and only once.
///
/// ```
/// use cuvee::{Arguments, Device, Error, ErrorKind, Launch, Library, StatusRecord};
/// use std::sync::Arc;
///
/// // Each thread from the limit up fails with its own index.
/// let ptx = ".version 7.0\n.target sm_75\n.address_size 64
///     .visible .entry check(.param .u64 status, .param .u32 limit) {
///         .reg .u64 %record, %seen, %index; .reg .u32 %thread, %limit; .reg .pred %stop;
///         ld.param.u64 %record, [status]; ld.param.u32 %limit, [limit]; mov.u32 %thread, %tid.x;
///         setp.lt.u32 %stop, %thread, %limit; @%stop ret;
///         ld.relaxed.gpu.global.u64 %seen, [%record]; setp.ne.u64 %stop, %seen, 0; @%stop ret;
///         atom.relaxed.gpu.global.cas.b64 %seen, [%record], 0, -1;
///         setp.ne.u64 %stop, %seen, 0; @%stop ret;
///         cvt.u64.u32 %index, %thread; st.relaxed.sys.global.u64 [%record+8], %index;
///         st.release.sys.global.u64 [%record], 1; fence.sc.sys; ret;
///     }";
/// let stream = Device::new(0)?.new_stream()?;
/// let check = Library::from_bytes(ptx.as_bytes())?.load_function("check")?;
///
/// let status = StatusRecord::new(&stream, Arc::new(|[_code, thread, ..]| {
///     Error::new(ErrorKind::InvalidArgument, "check", format!("thread {thread} is too high"))
/// }))?;
/// let mut arguments = Arguments::new();
/// arguments.value(status.address()).value(31_u32).reports_to(&status);
/// // SAFETY: it writes only the record.
/// unsafe { check.launch(&stream, Launch::new(1, 32), &arguments) }?;
/// assert!(stream.synchronize().unwrap_err().to_string().contains("thread 31 is too high"));
/// # Ok::<(), cuvee::Error>(())
/// ```
#[derive(Clone)]
pub struct StatusRecord {
    page: SharedAllocation,
    offset: usize,
    describe: Arc<Describe>,
    site: &'static Location<'static>,
}

/// The page from which a stream's records are cut, and the offset of the next one. No record is
/// used twice: a page goes back to the pinned cache when all of its records have been checked.
#[derive(Default)]
struct CurrentPage(BriefMutex<Option<(SharedAllocation, usize)>>);

impl StatusRecord {
    /// The `u64`s in a record.
    pub const WORDS: usize = 4;

    /// The code of a record that a thread has claimed and is still writing.
    pub const CLAIMED: u64 = u64::MAX;

    /// An empty record for a launch on `stream`. If it is written, `describe` makes the error from
    /// its words, and the caller's place in the source is added to that.
    #[track_caller]
    #[inline]
    pub fn new(stream: &Stream, describe: Arc<Describe>) -> Result<Self> {
        Self::at(stream, Location::caller(), describe)
    }

    /// Like [`new`](Self::new), for a call that was made at `site`.
    pub fn at(
        stream: &Stream,
        site: &'static Location<'static>,
        describe: Arc<Describe>,
    ) -> Result<Self> {
        let current = &stream.local::<CurrentPage>().0;
        if let Some((page, next)) = current.lock().as_mut().filter(|(_, next)| *next < PAGE_BYTES) {
            let offset = std::mem::replace(next, *next + RECORD_BYTES);
            return Ok(Self { page: page.clone(), offset, describe, site });
        }
        let page = empty_records(stream, PAGE_BYTES)?;
        let full = current.lock().replace((page.clone(), RECORD_BYTES));
        drop(full);
        Ok(Self { page, offset: 0, describe, site })
    }

    /// Its device address, aligned to 32 bytes.
    #[inline]
    pub fn address(&self) -> sys::CUdeviceptr {
        self.region().address()
    }

    #[inline]
    fn region(&self) -> Region<'_> {
        Region { allocation: self.page.borrow_arc(), offset: self.offset, bytes: RECORD_BYTES }
    }

    /// Whether `next` lies right after it.
    pub(super) fn is_followed_by(&self, next: &Self) -> bool {
        self.page.id() == next.page.id() && self.offset + RECORD_BYTES == next.offset
    }

    /// A launch's use of the page, which keeps it from being reused and orders no other launch.
    #[inline]
    pub(crate) fn as_use(&self) -> Use<'_> {
        self.page.first(PAGE_BYTES).used_as(Kind::SharedWrite)
    }

    pub(super) fn words(&self) -> &RecordWords {
        // SAFETY: the record is this long and aligned, and kernels' accesses to it are atomic.
        unsafe { &*self.region().host_pointer().cast() }
    }

    /// The error that a kernel has finished writing, if any.
    #[inline]
    pub(super) fn error(&self) -> Option<Error> {
        read_report(self.words()).map(|report| self.error_for(report))
    }

    #[cold]
    pub(super) fn error_for(&self, report: [u64; Self::WORDS]) -> Error {
        (self.describe)(report).explain(format!("The work was queued at {}.", self.site))
    }

    /// The first error in a graph's records. It empties them, so that a later replay can write them.
    pub(crate) fn take_first_error(records: &[Self]) -> Option<Error> {
        let take = |record: &Self| record.error().inspect(|_| record.words()[0].store(0, Release));
        records.iter().filter_map(take).reduce(|first, _| first)
    }
}

pub(super) type RecordWords = [AtomicU64; StatusRecord::WORDS];

/// The words of a record that a kernel has finished writing.
#[inline]
pub(super) fn read_report(words: &RecordWords) -> Option<[u64; StatusRecord::WORDS]> {
    match words[0].load(Acquire) {
        0 | StatusRecord::CLAIMED => None,
        code => {
            Some([code, words[1].load(Acquire), words[2].load(Acquire), words[3].load(Acquire)])
        }
    }
}

/// Pinned memory for `bytes` of empty records.
#[cold]
pub(super) fn empty_records(stream: &Stream, bytes: usize) -> Result<SharedAllocation> {
    let page = staging(stream, bytes)?;
    // SAFETY: the page is this long, and nothing else uses it yet.
    unsafe { page.first(bytes).host_pointer().write_bytes(0, bytes) };
    // The host never waits for this memory, so its launches need no event.
    page.set_host_user(HostUser::NOBODY);
    page.tenancy.assume_init();
    page.provenance.exempt();
    Ok(page)
}

impl fmt::Debug for StatusRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StatusRecord({:#x}, for {})", self.address(), self.site)
    }
}
