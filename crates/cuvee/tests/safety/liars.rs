//! Safe traits that give another answer each time, and other things that types do not rule out.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::{Symbolic, prelude::*};
use cuvee::interop::GrowableBuffer;
use cuvee::launch::{TensorIn, TensorMap, TensorOut, Tiling};
use cuvee::{AsDeviceSlice, DeviceBuffer, DeviceSlice, ErrorKind, Graph, PinnedHostBuffer, Uses};
use cuvee::{Launch, Library};
use std::cell::Cell;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Gives its first answer once, and its second from then on.
struct Fickle<T>([T; 2], Cell<usize>);

impl<T> Fickle<T> {
    fn new(first: T, later: T) -> Self {
        Self([first, later], Cell::new(0))
    }

    fn answer(&self) -> &T {
        &self.0[self.1.replace(1)]
    }
}

impl<T> AsDeviceSlice for Fickle<&DeviceBuffer<T>> {
    type Element = T;

    fn as_device_slice(&self) -> &DeviceSlice<T> {
        self.answer()
    }
}

impl RangeBounds<usize> for Fickle<usize> {
    fn start_bound(&self) -> Bound<&usize> {
        Bound::Unbounded
    }

    fn end_bound(&self) -> Bound<&usize> {
        Bound::Excluded(self.answer())
    }
}

impl Deref for Fickle<Vec<u32>> {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        self.answer()
    }
}

impl DerefMut for Fickle<Vec<u32>> {
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.0[self.1.replace(1)]
    }
}

#[test]
fn a_slice_that_changes_its_length_is_refused_or_asked_once() -> Outcome {
    let stream = stream();
    let long = DeviceBuffer::from_slice(&stream, &[1_u32; 5000])?;
    let short = DeviceBuffer::from_slice(&stream, &[2_u32])?;
    let mut growable = GrowableBuffer::<u32>::new(&device(), 1 << 20)?;
    for (first, later, sum) in [(&long, &short, 5000), (&short, &long, 2)] {
        let (fickle, wrong) = (|| Fickle::new(first, later), ErrorKind::InvalidArgument);
        assert_fails(DeviceBuffer::copy_of(&stream, &fickle()), wrong, &["5000"]);
        assert_fails(growable.extend_from(&stream, &fickle()), wrong, &["5000"]);
        let table = fickle();
        let looked_up = range(0..6000).with(&table).map(|(i, table)| table.get_or(i, 0));
        assert_eq!((looked_up.sum(&stream)?, growable.len()), (sum, 0));
    }
    Ok(())
}

#[test]
#[ignore = "needs a GPU with TMA"]
fn a_tensor_map_whose_slice_changes_is_refused() -> Outcome {
    let stream = stream();
    let [described, declared, mut output] =
        [(); 3].map(|()| DeviceBuffer::<f32>::zeroed(&stream, 256).unwrap());
    let tiling = Tiling::new([32, 8], [32, 8]);
    let from = TensorMap::new(&device(), Fickle::new(&described, &declared), tiling)?;
    let mut to = TensorMap::new(&device(), &mut output, tiling)?;
    let double = Library::from_bytes(include_bytes!("../../../../fixtures/tma.fatbin"))?
        .kernel::<fn(TensorIn<f32, 2>, TensorOut<f32, 2>)>("double_tiles")?;
    // SAFETY: the block moves one tile, which is each tensor.
    let launched = unsafe { double.launch(&stream, Launch::new(1, 256), (&from, &mut to)) };
    assert_fails(launched, ErrorKind::InvalidArgument, &["no longer"]);
    Ok(())
}

#[test]
fn a_range_or_a_vector_that_changes_is_asked_once() -> Outcome {
    let pinned = PinnedHostBuffer::register(&device(), Fickle::new(vec![7; 2000], Vec::new()))?;
    assert_eq!(pinned.on_device().to_vec(&stream())?, [7; 2000]);
    assert_eq!(pinned.try_range(Fickle::new(2, usize::MAX))?, [7; 2]);
    assert_eq!(pinned.on_device().get(Fickle::new(2, usize::MAX))?.len(), 2);
    Ok(())
}

#[test]
fn a_val_cannot_be_rebuilt_as_another_type() {
    let narrow = |wide: Val<u64>| {
        let mut leaves = Vec::new();
        wide.for_each_leaf(&mut |leaf| leaves.push(leaf));
        Val::<u8>::from_leaves(&mut |_| leaves[0])
    };
    let stream = stream();
    let collect = || range(0..1000_u64).map(narrow).collect(&stream)?.to_vec(&stream);
    let panic = catch_unwind(AssertUnwindSafe(collect)).expect_err("it wrote wide items");
    assert!(panic.downcast_ref::<&str>().unwrap().contains("a value of another type"));
}

#[test]
fn a_traceable_struct_may_have_any_name() -> Outcome {
    #[derive(Clone, Copy, cuvee::Pod, cuvee::Zeroable)]
    #[repr(C)]
    struct Leaf {
        weight: u32,
    }
    cuvee::traceable!(Leaf as Type { weight: u32 });

    let stream = stream();
    let leaves = DeviceBuffer::from_slice(&stream, &[Leaf { weight: 3 }; 4])?;
    assert_eq!(leaves.iter().sum(&stream)?.weight, 12);
    Ok(())
}

#[test]
fn swapped_graphs_keep_their_own_adopted_buffers() -> Outcome {
    let adopting = || {
        let pinned = PinnedHostBuffer::<u32>::zeroed(&device(), 1)?;
        Graph::capture(&device(), |capture| Ok(capture.adopt(pinned)))
    };
    let ((mut first, adopted), (mut second, _)) = (adopting()?, adopting()?);
    std::mem::swap(&mut first, &mut second);
    assert_fails(first.host(&adopted), ErrorKind::InvalidArgument, &["another graph"]);
    assert_eq!(second.host(&adopted)?, [0]);
    std::mem::forget(second);
    assert!(adopted.into_buffer().is_err());
    Ok(())
}

#[test]
fn a_forgotten_sequence_stops_no_replay() -> Outcome {
    let stream = stream();
    let [mut kept, free] = [(); 2].map(|()| DeviceBuffer::from_slice(&stream, &[1]).unwrap());
    let (mut graph, ()) = Graph::capture(&device(), |capture| kept.fill(capture, 2))?;
    std::mem::forget(Uses::new().reads(&kept).sequence());
    graph.replay(&stream)?;
    kept.update_with(&stream, &free, |a, b| a + b)?;
    assert_eq!(kept.to_vec(&stream)?, [3]);
    Ok(())
}
