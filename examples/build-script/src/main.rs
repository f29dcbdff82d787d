//! Runs a kernel that `build.rs` compiled. The finished program needs only the driver.

use cuvee::{Device, DeviceBuffer, Kernel, Launch, Library, Stream};

const SMOOTH: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/smooth.fatbin"));

/// A safe wrapper for the kernel in `kernels/smooth.cu`.
struct Smoother(Kernel<fn(*const f32, *mut f32, i32)>);

impl Smoother {
    fn load() -> cuvee::Result<Self> {
        Ok(Self(Library::from_bytes(SMOOTH)?.kernel("smooth")?))
    }

    fn smooth(&self, stream: &Stream, samples: &[f32]) -> cuvee::Result<Vec<f32>> {
        assert!(samples.len() <= 1 << 30, "the kernel indexes with an int");
        let input = DeviceBuffer::from_slice(stream, samples)?;
        let mut output = DeviceBuffer::<f32>::zeroed(stream, samples.len())?;
        let arguments = (&input, &mut output, samples.len() as i32);
        // SAFETY: the kernel touches the first `len` elements of each buffer.
        unsafe { self.0.launch(stream, Launch::for_elements(samples.len()), arguments) }?;
        output.to_vec(stream)
    }
}

fn main() -> cuvee::Result<()> {
    let stream = Device::new(0)?.new_stream()?;
    let spike = [0.0, 0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 0.0];
    println!("{:?}", Smoother::load()?.smooth(&stream, &spike)?);
    Ok(())
}

// With no GPU these run on the CPU device, which also checks each access that the kernel makes.
#[cfg(test)]
mod tests {
    use super::*;

    fn smooth(samples: &[f32]) -> Vec<f32> {
        let stream = Device::new(0).unwrap().new_stream().unwrap();
        Smoother::load().unwrap().smooth(&stream, samples).unwrap()
    }

    #[test]
    fn a_spike_spreads_over_its_window() {
        let smoothed = smooth(&[0.0, 0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(smoothed, [0.0, 0.0, 2.0, 2.0, 2.0, 2.0, 2.0, 0.0, 0.0]);
    }

    #[test]
    fn a_constant_signal_is_unchanged_up_to_both_ends() {
        for len in [0, 1, 3, 1000] {
            assert_eq!(smooth(&vec![4.0; len]), vec![4.0; len]);
        }
    }
}
