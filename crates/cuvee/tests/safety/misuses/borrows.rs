//! Borrows that would let the host and the device, or two writers, meet.

use super::{PinnedWords, Words};
use cuvee::graph::{Adopted, Capture};
use cuvee::interop::{GrowableBuffer, dlpack::Export};
use cuvee::{Arguments, Device, Graph, Library, Stream, Uses};
use std::sync::Arc;

fn writing_through_a_shared_borrow(on: &Stream, shared: &Words, own: &mut Words) {
    either!(E0596, shared.fill(on, 0), own.fill(on, 0));
}

fn a_slice_that_outlives_its_buffer(words: Words) {
    let slice = &words[1..];
    either!(E0505, drop(words), ());
    slice.len();
}

fn copying_between_overlapping_parts(on: &Stream, mut words: Words) {
    let (front, back) = words.split_at_mut(2);
    either!(E0502, front[1..].copy_from(on, &front[..1]), back.copy_from(on, front));
}

fn swapping_slices(first: &mut Words, second: &mut Words) {
    either!(E0277, std::mem::swap(&mut first[..], &mut second[..]), std::mem::swap(first, second));
}

fn a_host_read_across_a_download(on: &Stream, words: &Words, mut pinned: PinnedWords) {
    let host = &pinned[..];
    either!(E0502, words.copy_to_pinned_host_async(on, &mut pinned), Words::copy_of(on, &pinned));
    host.first();
}

fn a_host_write_across_an_upload(on: &Stream, words: &Words, mut pinned: PinnedWords) {
    let host = &mut pinned[..];
    either!(E0502, Words::copy_of(on, &pinned), Words::copy_of(on, words));
    host.fill(0);
}

fn registering_borrowed_memory(device: &Device) {
    let mut local = vec![0];
    either!(
        E0597,
        PinnedWords::register(device, &mut local[..]),
        PinnedWords::register(device, local)
    );
}

fn declared_memory_that_is_dropped(on: &Stream, words: Words) {
    let mut uses = Uses::new();
    uses.reads(&words);
    either!(E0505, drop(words), ());
    drop(on.lend(&uses, |_| ()));
}

fn an_argument_that_is_dropped(words: Words) {
    let mut arguments = Arguments::new();
    arguments.input(&words);
    either!(E0505, drop(words), ());
    arguments.value(1);
}

fn the_host_writing_what_is_lent(on: &Stream, mut pinned: PinnedWords, mut other: PinnedWords) {
    either!(
        E0502,
        on.lend(Uses::new().reads(&pinned), |_| pinned.fill(0)),
        on.lend(Uses::new().reads(&pinned), |_| other.fill(0))
    );
}

fn the_host_reading_what_is_aliased(mut pinned: PinnedWords) {
    let both = pinned.on_device_mut().aliased();
    either!(E0502, pinned.first(), ());
    Uses::new().writes_shared(both);
}

fn a_host_closure_that_borrows(on: &Stream, pinned: PinnedWords) {
    either!(E0373, on.enqueue_host(|| _ = pinned.len()), on.enqueue_host(move || _ = pinned.len()));
}

fn a_host_closure_that_cannot_change_threads(on: &Stream, local: std::rc::Rc<u8>, shared: Arc<u8>) {
    either!(E0277, on.enqueue_host(|| drop(local)), on.enqueue_host(|| drop(shared)));
}

fn a_capture_that_escapes(device: &Arc<Device>) {
    let mut kept: Option<&Capture> = None;
    either!(
        E0521,
        Graph::capture(device, |capture| Ok(kept = Some(capture))),
        Graph::capture(device, |capture| capture.new_stream())
    );
}

fn two_threads_replaying(on: &Stream, shared: &Graph, own: &mut Graph) {
    either!(E0596, shared.replay(on), own.replay(on));
}

fn a_host_borrow_across_a_replay(on: &Stream, mut graph: Graph, adopted: Adopted<u32>) {
    let host = graph.host(&adopted);
    either!(E0502, graph.replay(on), Words::copy_of(on, &adopted));
    drop(host);
}

fn reaching_an_adopted_buffer_without_its_graph(graph: &Graph, adopted: &Adopted<u32>) {
    either!(E0608, &adopted[0], graph.host(adopted).map(|host| host[0]));
}

fn keeping_a_buffer_that_a_graph_adopted(capture: &Capture, pinned: PinnedWords) {
    either!(E0382, capture.adopt(pinned), ());
    pinned.first();
}

fn keeping_a_buffer_that_was_exported(on: &Arc<Stream>, words: Words) {
    either!(E0382, Export::new(on, words, &[1]), ());
    words.len();
}

fn a_reference_that_outlives_its_library(library: Library) {
    let reference = library.as_ref();
    either!(E0505, drop(library), ());
    drop(reference.has_kernel("k"));
}

fn shrinking_under_a_slice(mut growable: GrowableBuffer<u32>) {
    let slice = &growable[..];
    either!(E0502, growable.truncate(0), growable.capacity());
    slice.len();
}
