//! What `tracing` subscribers and NVTX tools are told.

use crate::support::*;
use cuvee::interop::nvtx;
use cuvee::{DeviceBuffer, Library};
use std::fmt::{Debug, Write};
use std::sync::Mutex;
use tracing::{Event, Metadata, Subscriber, field::Field, span};

static EVENTS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl Subscriber for Recorder {
    fn event(&self, event: &Event<'_>) {
        let mut line = format!("{} {}", event.metadata().level(), event.metadata().target());
        event.record(&mut |field: &Field, value: &dyn Debug| {
            write!(line, " {field}={value:?}").unwrap()
        });
        EVENTS.lock().unwrap().push(line);
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[track_caller]
fn assert_events(starts: &[&str]) {
    let events = std::mem::take(&mut *EVENTS.lock().unwrap());
    let is_match = |(event, start): (&String, &&str)| event.starts_with(start);
    assert!(events.len() == starts.len() && events.iter().zip(starts).all(is_match), "{events:#?}");
}

#[test]
fn loads_and_waits_for_a_held_stream_are_traced_and_work_on_one_stream_is_not() {
    in_child(&[("CUVEE_DEBUG", "")], || {
        let ([first, second], kernels) = (streams(), kernels());
        let mut data = DeviceBuffer::<u32>::zeroed(&first, 4).unwrap();
        tracing::subscriber::set_global_default(Recorder).unwrap();

        let library = Library::from_bytes(KERNELS_PTX).unwrap();
        let _kernel = library.load_function("saxpy").unwrap();
        assert_events(&[
            &format!("DEBUG cuvee::load message=load {} bytes of PTX elapsed=", KERNELS_PTX.len()),
            "DEBUG cuvee::load message=load kernel saxpy on device 0 elapsed=",
        ]);

        let _hold = Hold::new(&first);
        kernels.add(&first, &mut data, 1).unwrap();
        assert_events(&[]);
        (0..2).for_each(|_| kernels.add(&second, &mut data, 1).unwrap());
        let (first, second) = (first.cu_stream(), second.cu_stream());
        assert_events(&[&format!(
            "TRACE cuvee::wait message=stream {second:?} waits for stream {first:?}"
        )]);
    });
}

#[test]
fn without_a_tool_no_name_is_formatted() {
    in_child(&[("NVTX_INJECTION64_PATH", "")], || {
        let name = std::fmt::from_fn(|_| panic!("it was formatted"));
        let _range = nvtx::range(&name);
        nvtx::mark(&name);
        assert!(!nvtx::is_attached());
    });
}

#[test]
#[ignore = "needs a GPU and Nsight Compute"]
fn nsight_compute_sees_which_range_a_kernel_is_in() {
    if std::env::var_os("CUVEE_TEST_PROFILED").is_some() {
        let (stream, kernels) = (stream(), kernels());
        let [from, mut to] = [(); 2].map(|()| DeviceBuffer::<u32>::zeroed(&stream, 4).unwrap());
        let _outer = nvtx::range("outer");
        drop(nvtx::range("inner"));
        kernels.add(&stream, &mut to, 1).unwrap();
        let _inner = nvtx::range(format_args!("in{}", "ner"));
        kernels.copy(&stream, &from, &mut to).unwrap();
        return stream.synchronize().unwrap();
    }
    let output = std::process::Command::new("ncu")
        .args(["--nvtx", "--nvtx-include", "outer/inner", "--clock-control", "none"])
        .args(["--metrics", "launch__grid_size"])
        .arg(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--ignored"])
        .env("CUVEE_TEST_PROFILED", "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("copy_words") && !report.contains("add_to"), "{report}");
}

#[cfg(feature = "compile")]
#[test]
#[ignore = "needs NVRTC"]
fn a_compile_is_traced() {
    isolated(|| {
        tracing::subscriber::set_global_default(Recorder).unwrap();
        let program = cuvee::compile::Program::new("__global__ void k() {}");
        program.cache(None).compile_for("sm_75").unwrap();
        assert_events(&["DEBUG cuvee::compile message=compile "]);
    });
}
