//! Launches, and whatever else needs a promise from its caller.

use super::Words;
use cuvee::memory::{Block, MemoryResource};
use cuvee::{Device, DeviceBuffer, Kernel, Launch, Stream};
use std::mem::MaybeUninit;

type Signature = fn(*const u32, *mut u32, u32);
type Copy = Kernel<Signature>;

fn takes<'a>(_: impl cuvee::launch::ArgumentList<'a, Signature>) {}

fn launching_in_safe_code(copy: &Copy, on: &Stream, shape: Launch, from: &Words, to: &mut Words) {
    either!(E0133, copy.launch(on, shape, (from, to, 1)), unsafe {
        copy.launch(on, shape, (from, to, 1))
    });
}

fn a_shared_borrow_for_an_output(from: &Words, to: &mut Words) {
    either!(E0277, takes((from, &*to, 1_u32)), takes((from, to, 1_u32)));
}

fn one_buffer_as_input_and_output(mut words: Words) {
    either!(E0502, takes((&words, &mut words, 1)), {
        let both = words.aliased();
        takes((both, both, 1))
    });
}

fn an_unwritten_input(room: &DeviceBuffer<MaybeUninit<u32>>, from: &Words, to: &mut Words) {
    either!(E0271, takes((room, to, 1)), takes((from, to, 1)));
}

fn a_host_slice_for_a_pointer(host: &[u32], from: &Words, to: &mut Words) {
    either!(E0277, takes((host, to, 1)), takes((from, to, 1)));
}

fn a_scalar_of_another_size(from: &Words, to: &mut Words) {
    either!(E0277, takes((from, to, 1_u64)), takes((from, to, 1_u32)));
}

fn too_few_arguments(from: &Words, to: &mut Words) {
    either!(E0277, takes((from, to)), takes((from, to, 1)));
}

fn declaring_elements_written(room: DeviceBuffer<MaybeUninit<u32>>) {
    either!(E0133, room.assume_init(), unsafe { room.assume_init() });
}

fn writing_without_exclusive_access(words: &Words) {
    either!(E0133, words.shared_write(), unsafe { words.shared_write() });
}

fn a_buffer_at_any_address(device: &Device) {
    either!(E0133, Words::borrow_raw(8, 1, device), unsafe { Words::borrow_raw(8, 1, device) });
}

fn giving_any_block_to_the_pinned_cache(device: &Device, block: Block) {
    let pinned = device.pinned_memory();
    either!(E0133, pinned.deallocate(block), unsafe { pinned.deallocate(block) });
}

fn a_new_kind_of_access() {
    struct Anywhere;
    either!(
        E0277,
        {
            impl cuvee::memory::Access for Anywhere {}
        },
        ()
    );
}
