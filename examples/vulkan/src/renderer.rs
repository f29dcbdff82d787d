//! The Vulkan side: it exports a buffer, and turns each frame in it into a picture and a thumbnail.
//!
//! Every `unsafe` call here gets live objects of its own device, which all last until the process
//! ends, and descriptions that follow the specification.
#![allow(clippy::undocumented_unsafe_blocks)]

use crate::Result;
use ash::{Entry, khr, vk};
use cuvee::interop::external::{Exported, OsHandle};
use std::os::fd::FromRawFd;

pub const SIDE: usize = 1024;
pub const SHRINK: usize = 16;
pub const FRAMES: usize = 60;

const THUMBNAIL_PIXELS: usize = (SIDE / SHRINK) * (SIDE / SHRINK);
const MEMORY_HANDLE: vk::ExternalMemoryHandleTypeFlags =
    vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD;
const SEMAPHORE_HANDLE: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
const COLOUR: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};

struct Gpu {
    _library: Entry,
    instance: ash::Instance,
    physical: vk::PhysicalDevice,
    device: ash::Device,
    family: u32,
}

struct Buffer {
    raw: vk::Buffer,
    memory: vk::DeviceMemory,
    allocated_bytes: u64,
}

pub struct Renderer {
    gpu: Gpu,
    pool: vk::CommandPool,
    shared: Buffer,
    thumbnails: Buffer,
    picture: vk::Image,
    thumbnail: vk::Image,
    /// Binary: a frame has been drawn.
    drawn: vk::Semaphore,
    /// A timeline: how many frames have been used.
    used: vk::Semaphore,
}

impl Gpu {
    /// Opens the GPU that CUDA knows by this UUID.
    fn new(uuid: [u8; 16]) -> Result<Self> {
        let library = unsafe { Entry::load() }?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        let instance = unsafe { library.create_instance(&info, None) }?;
        let has_uuid = |&physical: &vk::PhysicalDevice| {
            let mut ids = vk::PhysicalDeviceIDProperties::default();
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut ids);
            unsafe { instance.get_physical_device_properties2(physical, &mut all) };
            ids.device_uuid == uuid
        };
        let physical = unsafe { instance.enumerate_physical_devices() }?.into_iter().find(has_uuid);
        let physical = physical.ok_or("Vulkan has no driver for CUDA's device 0")?;
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let can_blit =
            families.iter().position(|it| it.queue_flags.contains(vk::QueueFlags::GRAPHICS));
        let family = can_blit.ok_or("the GPU has no graphics queue")? as u32;

        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let extensions =
            [khr::external_memory_fd::NAME.as_ptr(), khr::external_semaphore_fd::NAME.as_ptr()];
        let mut features = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        let device = unsafe { instance.create_device(physical, &info, None) }?;
        Ok(Self { _library: library, instance, physical, device, family })
    }

    fn allocation(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::MemoryAllocateInfo<'static>> {
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let suits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1
                && memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..memory.memory_type_count).find(suits).ok_or("no memory type suits")?;
        Ok(vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index))
    }

    /// A buffer on the GPU that can be exported, or else one that the host can read.
    fn buffer(&self, bytes: usize, is_shared: bool) -> Result<Buffer> {
        use vk::MemoryPropertyFlags as Flags;
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let mut external =
            vk::ExternalMemoryBufferCreateInfo::default().handle_types(MEMORY_HANDLE);
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let info = if is_shared { info.push_next(&mut external) } else { info };
        let raw = unsafe { self.device.create_buffer(&info, None) }?;

        let needs = unsafe { self.device.get_buffer_memory_requirements(raw) };
        let mut export = vk::ExportMemoryAllocateInfo::default().handle_types(MEMORY_HANDLE);
        let mut dedicated = vk::MemoryDedicatedAllocateInfo::default().buffer(raw);
        let info = match is_shared {
            true => {
                let info = self.allocation(needs, Flags::DEVICE_LOCAL)?;
                info.push_next(&mut export).push_next(&mut dedicated)
            }
            false => self.allocation(needs, Flags::HOST_VISIBLE | Flags::HOST_COHERENT)?,
        };
        let memory = unsafe { self.device.allocate_memory(&info, None) }?;
        unsafe { self.device.bind_buffer_memory(raw, memory, 0) }?;
        Ok(Buffer { raw, memory, allocated_bytes: needs.size })
    }

    fn image(&self, side: usize) -> Result<vk::Image> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(vk::Format::R8G8B8A8_UNORM)
            .extent(square(side))
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST);
        unsafe {
            let image = self.device.create_image(&info, None)?;
            let needs = self.device.get_image_memory_requirements(image);
            let info = self.allocation(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(image, self.device.allocate_memory(&info, None)?, 0)?;
            Ok(image)
        }
    }

    fn semaphore(&self, kind: vk::SemaphoreType) -> Result<vk::Semaphore> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(kind);
        let mut export = vk::ExportSemaphoreCreateInfo::default().handle_types(SEMAPHORE_HANDLE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind).push_next(&mut export);
        Ok(unsafe { self.device.create_semaphore(&info, None) }?)
    }
}

fn square(side: usize) -> vk::Extent3D {
    vk::Extent3D { width: side as u32, height: side as u32, depth: 1 }
}

impl Renderer {
    pub fn new(uuid: [u8; 16]) -> Result<Self> {
        let gpu = Gpu::new(uuid)?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.family);
        Ok(Self {
            pool: unsafe { gpu.device.create_command_pool(&info, None) }?,
            shared: gpu.buffer(SIDE * SIDE * 4, true)?,
            thumbnails: gpu.buffer(FRAMES * THUMBNAIL_PIXELS * 4, false)?,
            picture: gpu.image(SIDE)?,
            thumbnail: gpu.image(SIDE / SHRINK)?,
            drawn: gpu.semaphore(vk::SemaphoreType::BINARY)?,
            used: gpu.semaphore(vk::SemaphoreType::TIMELINE)?,
            gpu,
        })
    }

    /// The shared buffer's memory, and the semaphores `drawn` and `used`.
    pub fn export(&self) -> Result<(Exported, OsHandle, OsHandle)> {
        let Gpu { instance, device, .. } = &self.gpu;
        let semaphore = |raw| {
            let info = vk::SemaphoreGetFdInfoKHR::default().semaphore(raw);
            let calls = khr::external_semaphore_fd::Device::new(instance, device);
            let descriptor = unsafe { calls.get_semaphore_fd(&info.handle_type(SEMAPHORE_HANDLE)) };
            descriptor.map(|descriptor| unsafe { OsHandle::from_raw_fd(descriptor) })
        };
        let info = vk::MemoryGetFdInfoKHR::default().memory(self.shared.memory);
        let calls = khr::external_memory_fd::Device::new(instance, device);
        let handle = unsafe {
            OsHandle::from_raw_fd(calls.get_memory_fd(&info.handle_type(MEMORY_HANDLE))?)
        };
        let bytes = self.shared.allocated_bytes as usize;
        let memory = Exported { handle, bytes, is_dedicated: true };
        Ok((memory, semaphore(self.drawn)?, semaphore(self.used)?))
    }

    /// Queues the work on one frame, between a wait for `drawn` and a signal of `used`.
    pub fn submit(&self, frame: usize) -> Result<()> {
        let Gpu { device, family, .. } = &self.gpu;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool);
        let commands = unsafe { device.allocate_command_buffers(&info.command_buffer_count(1)) }?;
        self.record(commands[0], frame)?;
        let (waits, signals, count) = ([self.drawn], [self.used], [frame as u64 + 1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&count);
        let work = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::ALL_COMMANDS])
            .command_buffers(&commands)
            .signal_semaphores(&signals)
            .push_next(&mut values);
        let queue = unsafe { device.get_device_queue(*family, 0) };
        Ok(unsafe { device.queue_submit(queue, &[work], vk::Fence::null()) }?)
    }

    fn record(&self, commands: vk::CommandBuffer, frame: usize) -> Result<()> {
        let (Gpu { device, family, .. }, layout) = (&self.gpu, vk::ImageLayout::GENERAL);
        let (all, written) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let any_use = written | vk::AccessFlags::MEMORY_READ;
        let barrier = |buffers: &[_], images: &[_]| unsafe {
            let memory = vk::MemoryBarrier::default().src_access_mask(written);
            let (memory, flags) = ([memory.dst_access_mask(any_use)], vk::DependencyFlags::empty());
            let later = all | vk::PipelineStageFlags::HOST;
            device.cmd_pipeline_barrier(commands, all, later, flags, &memory, buffers, images);
        };
        let pass_buffer = |from, to| {
            let barrier = vk::BufferMemoryBarrier::default().buffer(self.shared.raw);
            let barrier = barrier.size(vk::WHOLE_SIZE).dst_access_mask(any_use);
            [barrier.src_queue_family_index(from).dst_queue_family_index(to)]
        };
        let discard = |image| {
            let range = vk::ImageSubresourceRange::default().aspect_mask(COLOUR.aspect_mask);
            let barrier = vk::ImageMemoryBarrier::default().image(image).new_layout(layout);
            barrier.dst_access_mask(any_use).subresource_range(range.level_count(1).layer_count(1))
        };
        let copy = |side| {
            vk::BufferImageCopy::default().image_subresource(COLOUR).image_extent(square(side))
        };
        let corners = |side| [Default::default(), vk::Offset3D { x: side, y: side, z: 1 }];
        let shrink = [vk::ImageBlit {
            src_subresource: COLOUR,
            src_offsets: corners(SIDE as i32),
            dst_subresource: COLOUR,
            dst_offsets: corners((SIDE / SHRINK) as i32),
        }];
        let keep = [copy(SIDE / SHRINK).buffer_offset((frame * THUMBNAIL_PIXELS * 4) as u64)];
        let (picture, thumbnail, cuda) = (self.picture, self.thumbnail, vk::QUEUE_FAMILY_EXTERNAL);
        unsafe {
            device.begin_command_buffer(commands, &Default::default())?;
            barrier(&pass_buffer(cuda, *family), &[discard(picture), discard(thumbnail)]);
            device.cmd_copy_buffer_to_image(
                commands,
                self.shared.raw,
                picture,
                layout,
                &[copy(SIDE)],
            );
            barrier(&pass_buffer(*family, cuda), &[]);
            let filter = vk::Filter::LINEAR;
            device.cmd_blit_image(commands, picture, layout, thumbnail, layout, &shrink, filter);
            barrier(&[], &[]);
            device.cmd_copy_image_to_buffer(
                commands,
                thumbnail,
                layout,
                self.thumbnails.raw,
                &keep,
            );
            barrier(&[], &[]);
            Ok(device.end_command_buffer(commands)?)
        }
    }

    /// Waits for the last frame, and gives the pixels of all the thumbnails.
    pub fn thumbnails(&self) -> Result<Vec<[u8; 4]>> {
        let (device, flags) = (&self.gpu.device, vk::MemoryMapFlags::empty());
        unsafe {
            device.device_wait_idle()?;
            let pixels = device.map_memory(self.thumbnails.memory, 0, vk::WHOLE_SIZE, flags)?;
            Ok(std::slice::from_raw_parts(pixels.cast(), FRAMES * THUMBNAIL_PIXELS).to_vec())
        }
    }
}
