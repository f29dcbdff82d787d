//! What the environment sets for a whole process.

use crate::*;

fn under(setting: &str, value: &str, body: impl FnOnce()) {
    process::child(|_| body())("", &[(setting, value)]);
}

#[test]
fn there_can_be_no_devices() {
    under("CUVEE_CPU_DEVICES", "0", || {
        assert_eq!(status!(cuInit(0)), cudaError_enum_CUDA_ERROR_NO_DEVICE);
    });
}

#[test]
fn there_can_be_several_devices() {
    under("CUVEE_CPU_DEVICES", "3", || {
        assert_ne!(enter(1), enter(2));
        assert_eq!([ok!(cuDeviceGetCount(_)), ok!(cuDeviceCanAccessPeer(_, 0, 2))], [3, 1]);
    });
}

#[test]
fn visible_devices_are_chosen_and_ordered_as_by_nvidias_driver() {
    let list = process::child(|_| {
        let status = status!(cuInit(0));
        let count = if status == 0 { ok!(cuDeviceGetCount(_)) } else { 0 };
        let last_byte = |device| {
            let uuid: CUuuid = ok!(cuDeviceGetUuid(_, device));
            uuid.bytes[15]
        };
        println!("<{status} {:?}>", Vec::from_iter((0..count).map(last_byte)));
    });
    for (visible, expected) in [
        ("2,0", "<0 [2, 0]>"),
        (" 1, 2", "<0 [1, 2]>"),
        ("0,2,-1,1", "<0 [0, 2]>"),
        ("1,7,0", "<0 [1]>"),
        ("GPU-63757665-652d-6370-7500-000000000002,0", "<0 [2, 0]>"),
        ("GPU-6375", "<100 []>"),
        ("", "<100 []>"),
        ("-1", "<100 []>"),
        ("1,1", "<101 []>"),
    ] {
        let output = list("", &[("CUVEE_CPU_DEVICES", "3"), ("CUDA_VISIBLE_DEVICES", visible)]);
        assert!(output.contains(expected), "{visible:?}: {output}");
    }
}

#[test]
fn an_older_driver_lacks_newer_calls_and_refuses_newer_ptx() {
    under("CUVEE_CPU_DRIVER_VERSION", "12.0", || {
        let (_, add_one) = set_up();
        assert_eq!([ok!(cuDriverGetVersion(_))], [12000]);
        let status = status!(cuFuncGetParamInfo(add_one, 0, ignored(), ignored()));
        assert_eq!(version_needed(status), Some(12040));
        let newer = c_text(&KERNELS.replace("7.8", "8.1"));
        let status = status!(cuModuleLoadData(ignored(), newer.as_ptr().cast()));
        assert_reported(status, cudaError_enum_CUDA_ERROR_UNSUPPORTED_PTX_VERSION, &["8.1", "8.0"]);
    });
}

#[test]
fn ptx_from_any_cuda_13_toolkit_loads_unless_a_version_is_asked_for() {
    set_up();
    let statuses = ["9.5", "10.0"].map(|version| {
        status!(cuModuleLoadData(
            ignored(),
            c_text(&KERNELS.replace("7.8", version)).as_ptr().cast()
        ))
    });
    assert_eq!(statuses, [0, cudaError_enum_CUDA_ERROR_UNSUPPORTED_PTX_VERSION]);
}

#[test]
fn a_mistaken_setting_is_named() {
    under("CUVEE_CPU_MEMORY", "lots", || {
        let parts = ["CUVEE_CPU_MEMORY", "lots"];
        assert_reported(status!(cuInit(0)), cudaError_enum_CUDA_ERROR_INVALID_VALUE, &parts);
    });
}
