//! A device of wgpu's, with the layout that every shader has.

use super::{Adapter, waiting};
use crate::sync::lock;
use crate::tracer::lanes::{Heap, Obstacle, Recording};
use std::sync::{Arc, Mutex};
use web_time::{Duration, Instant};
use wgpu::{BufferBindingType as Binding, BufferUsages as Usage};

/// The rows of the heap's texture at first, and those that go through one staging buffer.
pub const LEAST_ROWS: u32 = 16;
const MOST_ROWS_AT_ONCE: u32 = 512;
/// The bytes of four words.
pub const VECTOR: u64 = 16;

/// What can be used from any thread.
#[derive(Clone)]
pub struct Device {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// The first thing that has gone wrong, and has not yet been told.
    pub failure: Arc<Mutex<Option<Obstacle>>>,
    /// How long each shader has taken.
    pub compile_times: Arc<Mutex<Vec<Duration>>>,
}

/// The buffers of `frame.wgsl`, in order. The heap's texture follows them.
pub const BINDINGS: [Binding; 5] = [
    Binding::Uniform,
    Binding::Storage { read_only: true },
    Binding::Storage { read_only: false },
    Binding::Storage { read_only: false },
    Binding::Storage { read_only: false },
];
pub const NUMBERS: usize = 0;
pub const INPUTS: usize = 1;
pub const OUTPUTS: usize = 2;
pub const SCRATCH: usize = 3;
pub const STATUS: usize = 4;

/// What a shader is given.
pub struct Memory {
    pub buffers: [wgpu::Buffer; BINDINGS.len()],
    pub heap: wgpu::Texture,
}

impl Device {
    pub fn open(adapter: &Adapter) -> Result<Self, Obstacle> {
        let request = adapter.0.request_device(&wgpu::DeviceDescriptor::default());
        let (device, queue) = waiting::block_on(request).map_err(|error| Obstacle::Lost(summary(&error)))?;

        let failure = Arc::new(Mutex::new(None));
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            let is_full = matches!(error, wgpu::Error::OutOfMemory { .. });
            lock(&on_error).get_or_insert(if is_full { Obstacle::Size } else { Obstacle::Lost(summary(&error)) });
        }));
        device.set_device_lost_callback(move |reason, message| {
            *lock(&on_loss) = Some(Obstacle::Lost(if message.is_empty() { format!("{reason:?}") } else { message }));
        });
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        };
        let buffers =
            BINDINGS.map(|ty| wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
        let heap = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Uint,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries: Vec<_> = (0..).zip(buffers.into_iter().chain([heap])).map(entry).collect();
        let layout =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        Ok(Self { device, queue, layout, failure, compile_times: Arc::default() })
    }

    pub fn buffer(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    pub fn bindable(&self, binding: usize, size: u64) -> wgpu::Buffer {
        let usage = if binding == NUMBERS { Usage::UNIFORM } else { Usage::STORAGE | Usage::COPY_SRC };
        self.buffer(size, usage | Usage::COPY_DST)
    }

    /// It has an odd number of rows, since Mesa's software adapter compiles a shader again for a power of two.
    pub fn heap(&self, rows: u32) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: Heap::WIDTH, height: rows | 1, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba32Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    }

    /// Enough for a group that has nothing to do.
    pub fn least_memory(&self) -> Memory {
        let buffers = std::array::from_fn(|binding| self.bindable(binding, 4 * Recording::MOST_NUMBERS as u64));
        Memory { buffers, heap: self.heap(LEAST_ROWS) }
    }

    /// Writes vectors into the heap, from an address on: the rest of a row, whole rows, and the start of another.
    pub fn write_heap(&self, heap: &wgpu::Texture, mut address: u32, mut vectors: &[[u32; 4]]) {
        while !vectors.is_empty() {
            let origin = wgpu::Origin3d { x: address % Heap::WIDTH, y: address / Heap::WIDTH, z: 0 };
            let width = (Heap::WIDTH - origin.x).min(vectors.len() as u32);
            let height = if width == Heap::WIDTH { (vectors.len() as u32 / width).min(MOST_ROWS_AT_ONCE) } else { 1 };
            let piece;
            (piece, vectors) = vectors.split_at((width * height) as usize);
            self.queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..heap.as_image_copy() },
                bytemuck::cast_slice(piece),
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(VECTOR as u32 * width), ..Default::default() },
                wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            );
            address += width * height;
        }
    }

    pub fn encode(
        &self,
        pipeline: &wgpu::ComputePipeline,
        Memory { buffers, heap }: &Memory,
        groups: u32,
    ) -> wgpu::CommandEncoder {
        let view = heap.create_view(&Default::default());
        let resources =
            buffers.iter().map(wgpu::Buffer::as_entire_binding).chain([wgpu::BindingResource::TextureView(&view)]);
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let group = wgpu::BindGroupDescriptor { label: None, layout: &self.layout, entries: &entries };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&buffers[STATUS], 0, Some(VECTOR));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.device.create_bind_group(&group), &[]);
        pass.dispatch_workgroups(groups, 1, 1);
        drop(pass);
        encoder
    }

    pub fn compile(&self, text: &str) -> wgpu::ComputePipeline {
        let start = Instant::now();
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&self.layout)], ..Default::default() };
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        // Some drivers put most of the work off until the first dispatch.
        self.queue.submit([self.encode(&pipeline, &self.least_memory(), 1).finish()]);
        let _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        lock(&self.compile_times).push(start.elapsed());
        pipeline
    }

    /// A lack of memory may pass, and so is told once. Anything else is the end of the device.
    pub fn check(&self) -> Result<(), Obstacle> {
        let mut failure = lock(&self.failure);
        failure.take_if(|failure| *failure == Obstacle::Size).or_else(|| failure.clone()).map_or(Ok(()), Err)
    }
}

/// The first line of an error's deepest cause.
pub fn summary(error: &dyn std::error::Error) -> String {
    let deepest = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    deepest.to_string().lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim().into()
}
