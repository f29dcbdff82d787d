//! No safety rests on a destructor.

use crate::Outcome;
use crate::support::*;
use cuvee::algorithm::prelude::*;
use cuvee::interop::dlpack::{Abi, Export};
use cuvee::interop::nvtx;
use cuvee::{Arguments, DeviceBuffer, Graph, Mailbox, PinnedHostBuffer, Uses};
use std::mem::forget;

fn forget_one_of_everything() -> Outcome {
    let ([held, other], kernels) = (streams(), kernels());
    let mut data = DeviceBuffer::from_slice(&held, &[1_u32; 64])?;
    let mut pinned = PinnedHostBuffer::<u32>::zeroed(&device(), 64)?;
    let (mut graph, ()) = Graph::capture(&device(), |capture| {
        forget(capture.new_stream()?);
        kernels.add(capture, &mut data, 1)
    })?;
    data.iter().sum(held.load_only())?;

    let hold = Hold::new(&held);
    graph.replay(&held)?;
    data.copy_to_pinned_host_async(&held, &mut pinned)?;
    forget(
        Export::new(&held, DeviceBuffer::copy_of(&held, &data)?, &[64])
            .unwrap()
            .tensor_on(&other, Abi::Versioned)?,
    );
    forget(data.iter().sum(held.deferred())?.read_async(&held));
    forget((data.to_vec_async(&held), data.to_pinned_async(&held), held.finished()));
    forget((Mailbox::new(&held, 1)?.into_future(), Mailbox::new(&held, 1)?));
    forget(std::mem::take(Uses::new().writes(&mut pinned)));
    forget(std::mem::take(Arguments::new().output(&mut data)));
    forget((held.record_event()?, nvtx::range("open"), graph, held));
    drop(data);
    let churned = DeviceBuffer::from_slice(&other, &[9_u32; 64])?;
    hold.release_soon();
    assert_eq!((&pinned[..], &churned.to_vec(&other)?[..]), (&[2; 64][..], &[9; 64][..]));
    Ok(())
}

#[test]
fn forgetting_every_guard_future_and_handle_of_held_work_leaks_at_worst() {
    isolated(|| forget_one_of_everything().unwrap());
}
