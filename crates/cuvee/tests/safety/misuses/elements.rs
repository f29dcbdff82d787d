//! What a buffer may hold, and who may read it.

use super::{PinnedWords, Words};
use cuvee::algorithm::prelude::*;
use cuvee::memory::{Buffer, OnDevice, Resource};
use cuvee::{Device, DeviceBuffer, PinnedHostBuffer, SharedSlice, Stream, Symbol};
use std::mem::MaybeUninit;

type Unwritten = DeviceBuffer<MaybeUninit<u32>>;

fn strings(on: &Stream) {
    either!(E0599, DeviceBuffer::<String>::zeroed(on, 1), DeviceBuffer::<u8>::zeroed(on, 1));
}

fn bools(on: &Stream) {
    either!(E0277, DeviceBuffer::from_slice(on, &[true]), DeviceBuffer::from_slice(on, &[1_u8]));
}

fn references(on: &Stream) {
    either!(E0277, DeviceBuffer::from_slice(on, &[&1]), DeviceBuffer::from_slice(on, &[1]));
}

fn padding(on: &Stream) {
    either!(E0277, DeviceBuffer::from_slice(on, &[(1_u8, 1_u32)]), Words::from_slice(on, &[1]));
}

fn pinned_bools(device: &Device) {
    either!(
        E0277,
        PinnedHostBuffer::register(device, vec![true]),
        PinnedHostBuffer::register(device, vec![1])
    );
}

fn zeroing_room_for_strings(
    on: &Stream,
    strings: DeviceBuffer<MaybeUninit<String>>,
    room: Unwritten,
) {
    either!(E0599, strings.into_zeroed(on), room.into_zeroed(on));
}

fn casting_to_bools(words: &Words) {
    either!(E0277, words.cast::<bool>(), words.cast::<u8>());
}

fn reading_a_variable_as_a_char(on: &Stream, variable: &Symbol) {
    either!(E0277, variable.read::<char>(on), variable.read::<u32>(on));
}

fn downloading_what_is_unwritten(on: &Stream, room: &Unwritten, words: &Words) {
    either!(E0599, room.to_vec(on), words.to_vec(on));
}

fn copying_from_what_is_unwritten(on: &Stream, room: &Unwritten, mut words: Words, from: &Words) {
    either!(E0271, words.copy_from::<u32>(on, room), words.copy_from::<u32>(on, from));
}

fn casting_what_is_unwritten(room: &Unwritten, words: &Words) {
    either!(E0599, room.cast::<u32>(), words.cast::<u32>());
}

fn sharing_what_is_unwritten(room: Unwritten, words: Words) {
    either!(E0599, room.into_shared(), words.into_shared());
}

fn iterating_over_what_is_unwritten(room: &Unwritten, words: &Words) {
    either!(E0599, room.iter(), words.iter());
}

fn looking_up_what_is_unwritten(room: &Unwritten, words: &Words) {
    either!(E0277, range(0..1).with(room), range(0..1).with(words));
}

fn reading_unwritten_pinned_memory(room: &PinnedHostBuffer<MaybeUninit<u32>>, words: &PinnedWords) {
    either!(E0308, u32::count_ones(room[0]), u32::count_ones(words[0]));
}

fn device_memory_as_a_host_slice(words: &Words, pinned: &PinnedWords) {
    either!(E0308, <[u32]>::first(words), <[u32]>::first(pinned));
}

fn indexing_device_memory(words: &Words, pinned: &PinnedWords) {
    either!(E0277, &words[0], &pinned[0]);
}

fn waiting_for_device_memory(words: &Words, pinned: &PinnedWords) {
    either!(E0599, words.try_as_slice(), pinned.try_as_slice());
}

fn pinned_buffers_from_device_memory(device: &Device, memory: &Resource<OnDevice>) {
    either!(
        E0308,
        PinnedWords::uninit_in(memory, 1),
        PinnedWords::uninit_in(device.pinned_memory(), 1)
    );
}

fn gaining_a_property(plain: Words, tagged: Buffer<u32, OnDevice, (char, ())>) {
    either!(E0277, plain.narrow::<(char, ()), _>(), tagged.narrow::<(char, ()), _>());
}

fn writing_a_shared_slice(on: &Stream, mut shared: SharedSlice<u32>, mut words: Words) {
    either!(E0596, shared.fill(on, 0), words.fill(on, 0));
}
