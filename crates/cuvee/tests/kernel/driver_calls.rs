//! What a launch asks of the driver, counted by the CPU device.

use cuvee::DeviceBuffer;
use cuvee::kernel::prelude::*;
use cuvee_cpu::control::{self, Watch};

use crate::fixtures::{floats, stream, upload};
use crate::process;

fn on_cpu(body: impl FnOnce()) {
    process::in_child(&[("CUVEE_DRIVER", "cpu"), ("CUVEE_DEBUG", "")], body);
}

#[kernel]
fn scale(grid: Grid, a: f32, x: Slice<f32>, y: SliceMut<f32>) {
    for (i, y) in y.cells(grid) {
        *y = a * x[i];
    }
}

#[test]
fn a_warm_launch_loads_nothing_and_never_waits() {
    on_cpu(|| {
        let stream = stream();
        let (x, mut y) = (upload(&stream, &floats(5000)), upload(&stream, &floats(5000)));
        scale(stream.load_only(), 1.0, &x, &mut y).unwrap();
        let (_held, watch) = (control::hold(stream.cu_stream()), Watch::this_thread());
        scale(&stream, 2.0, &x, &mut y).unwrap();
        scale(&stream, 3.0, &x[..1000], &mut y[..1000]).unwrap();
        assert_eq!(watch.count_prefixed("cuLaunchKernel"), 2);
        assert_eq!(watch.count_prefixed("cuModule") + watch.count_prefixed("cuMem"), 0);
    });
}

#[test]
fn a_new_buffer_is_zeroed_only_if_the_kernel_may_not_fill_it() {
    on_cpu(|| {
        let stream = stream();
        let x = upload(&stream, &floats(1000));
        let memsets = |kept: usize| {
            let (new, watch) = (DeviceBuffer::<f32>::uninit(&stream, 1000), Watch::this_thread());
            let launch = |y: cuvee::kernel::Unwritten<'_, f32>| {
                scale(&stream, 2.0, &x, y.into_tensor([1000])?.slice(0, ..kept)?)
            };
            new.unwrap().written_by(&stream, launch).unwrap();
            watch.count_prefixed("cuMemset")
        };
        assert_eq!((memsets(1000), memsets(999)), (0, 1));
    });
}

#[test]
fn arguments_of_many_kinds_compile_a_bounded_number_of_variants() {
    #[kernel(threads = 32)]
    fn add(grid: Grid, a: Slice<f32>, b: Slice<f32>, c: Slice<f32>, sums: SliceMut<f32>) {
        for i in grid.share(0..sums.len()) {
            let [a, b, c] = [a.load::<4>(4 * i), b.load::<4>(4 * i), c.load::<4>(4 * i)];
            sums[i] = a[0] + b[1] + c[2];
        }
    }

    on_cpu(|| {
        let (stream, host) = (stream(), floats(16));
        let (x, mut sums) = (upload(&stream, &host), upload(&stream, &[0.0_f32]));
        let watch = Watch::this_thread();
        for [a, b, c] in (0..64).map(|n| [n % 4, n / 4 % 4, n / 16]) {
            add(&stream, &x[a..], &x[b..], &x[c..], &mut sums).unwrap();
            assert_eq!(sums.to_vec(&stream).unwrap(), [host[a] + host[b + 1] + host[c + 2]]);
        }
        assert!(watch.count_prefixed("cuModuleLoad") <= 10, "{:?}", watch.calls());
    });
}
