//! The link to one device through wgpu: its buffers, its shaders and one dispatch.

use super::Adapter;
use crate::sync::lock;
use crate::tracer::integrator::Run;
use crate::tracer::lanes::{Heap, Obstacle, Recording};
use glam::Vec4;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use wgpu::{BufferBindingType as Binding, BufferUsages as Usage};

/// How often a wait looks whether the render has been stopped.
const GLANCE: Duration = Duration::from_millis(5);
/// The shaders that are kept, for edits that are undone and for scenes that take turns.
const MOST_SHADERS: usize = 16;
/// The rows of the heap's texture at first, and those that go through one staging buffer.
const LEAST_ROWS: u32 = 16;
const MOST_ROWS_AT_ONCE: u32 = 512;
const VECTOR: u64 = 16;

/// Why work on the GPU has ended early.
pub enum Halt {
    Stopped,
    Refused(Obstacle),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Self::Refused(obstacle)
    }
}

/// It is compiled on a thread of its own, since that cannot be stopped.
pub struct Shader {
    text: String,
    compiled: OnceLock<wgpu::ComputePipeline>,
    /// Whether it agreed with the processor when that was last checked.
    pub is_trusted: AtomicBool,
}

/// What a dispatch reports.
pub struct Status {
    pub faults: u32,
    pub rays: u32,
}

/// What can be used from any thread.
#[derive(Clone)]
struct Device {
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    /// The first thing that has gone wrong, and has not yet been told.
    failure: Arc<Mutex<Option<Obstacle>>>,
    /// How long each shader has taken.
    compile_times: Arc<Mutex<Vec<Duration>>>,
}

/// The buffers of `frame.wgsl`, in order. The heap's texture follows them.
const BINDINGS: [Binding; 5] = [
    Binding::Uniform,
    Binding::Storage { read_only: true },
    Binding::Storage { read_only: false },
    Binding::Storage { read_only: false },
    Binding::Storage { read_only: false },
];
const NUMBERS: usize = 0;
const INPUTS: usize = 1;
const OUTPUTS: usize = 2;
const SCRATCH: usize = 3;
const STATUS: usize = 4;

/// What a shader is given.
struct Memory {
    buffers: [wgpu::Buffer; BINDINGS.len()],
    heap: wgpu::Texture,
}

impl Device {
    fn buffer(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    fn bindable(&self, binding: usize, size: u64) -> wgpu::Buffer {
        let usage = if binding == NUMBERS { Usage::UNIFORM } else { Usage::STORAGE | Usage::COPY_SRC };
        self.buffer(size, usage | Usage::COPY_DST)
    }

    fn heap(&self, rows: u32) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: Heap::WIDTH, height: rows, depth_or_array_layers: 1 },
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
    fn least_memory(&self) -> Memory {
        let buffers = std::array::from_fn(|binding| self.bindable(binding, 4 * Recording::MOST_NUMBERS as u64));
        Memory { buffers, heap: self.heap(LEAST_ROWS) }
    }

    /// Writes vectors into the heap, from an address on: the rest of a row, whole rows, and the start of another.
    fn write_heap(&self, heap: &wgpu::Texture, mut address: u32, mut vectors: &[[u32; 4]]) {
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

    fn encode(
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

    fn compile(&self, text: &str) -> wgpu::ComputePipeline {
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
    fn check(&self) -> Result<(), Obstacle> {
        let mut failure = lock(&self.failure);
        failure.take_if(|failure| *failure == Obstacle::Size).or_else(|| failure.clone()).map_or(Ok(()), Err)
    }
}

pub struct Link {
    device: Device,
    pub is_software: bool,
    pub heap: Heap,
    memory: Memory,
    /// It is taken while a dispatch is under way, and so is not used again if that is abandoned.
    readback: Option<wgpu::Buffer>,
    /// The last used is last.
    shaders: Vec<Arc<Shader>>,
}

/// The first line of an error's deepest cause.
fn summary(error: &dyn std::error::Error) -> String {
    let deepest = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    if std::env::var("DBG").is_ok() {
        return format!("{error}");
    }
    deepest.to_string().lines().find(|line| !line.trim().is_empty()).unwrap_or_default().trim().into()
}

impl Link {
    /// In bytes. It asks for no more than WebGPU has everywhere, so that a scene fits on every adapter or on none.
    pub const LARGEST_BUFFER: u64 = wgpu::Limits::defaults().max_storage_buffer_binding_size;
    const MOST_ROWS: u32 = wgpu::Limits::defaults().max_texture_dimension_2d;

    pub fn open(adapter: &Adapter) -> Result<Self, Obstacle> {
        let request = adapter.0.request_device(&wgpu::DeviceDescriptor::default());
        let (device, queue) = pollster::block_on(request).map_err(|error| Obstacle::Lost(summary(&error)))?;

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
        let device = Device { device, queue, layout, failure, compile_times: Arc::default() };
        let heap = Heap::new(4 * (Heap::WIDTH * Self::MOST_ROWS) as usize);
        Ok(Self {
            memory: device.least_memory(),
            device,
            is_software: adapter.is_software(),
            heap,
            readback: None,
            shaders: Vec::new(),
        })
    }

    /// How many shaders have been compiled, and how long that took.
    pub fn compiled(&self) -> (u32, Duration) {
        let times = lock(&self.device.compile_times);
        (times.len() as u32, times.iter().sum())
    }

    /// Ends it, as a driver that is reset would.
    pub fn destroy(&self) {
        self.device.device.destroy();
    }

    /// Whether what has been added to the heap fits behind what the GPU has of it.
    pub fn has_room_for_heap(&self) -> bool {
        self.heap.sent == 0 || self.heap.rows() <= self.memory.heap.height()
    }

    /// Forgets all the tables, and frees what memory it can.
    pub fn start_over(&mut self) {
        self.heap = Heap::new(self.heap.most_words);
        self.memory = self.device.least_memory();
        self.readback = None;
    }

    /// Makes a buffer at least so large, and half as large again if it has to be made anew.
    fn reserve(&mut self, binding: usize, size: u64) -> Result<(), Obstacle> {
        if size > Self::LARGEST_BUFFER {
            return Err(Obstacle::Size);
        }
        if size > self.memory.buffers[binding].size() {
            let roomy = (size + size / 2).min(Self::LARGEST_BUFFER) / VECTOR * VECTOR;
            self.memory.buffers[binding] = self.device.bindable(binding, roomy);
        }
        self.device.check()
    }

    /// Sends a recording's numbers and tables, and starts compiling its shader unless that is known.
    pub fn load(&mut self, recording: Recording) -> Result<Arc<Shader>, Obstacle> {
        if self.heap.sent == 0 {
            self.memory.heap = self.device.heap((self.heap.rows() * 3 / 2 + LEAST_ROWS).min(Self::MOST_ROWS));
            self.device.check()?;
        }
        let fresh = std::mem::take(&mut self.heap.fresh);
        let queue = &self.device.queue;
        self.device.write_heap(&self.memory.heap, self.heap.sent as u32 / 4, fresh.as_chunks().0);
        queue.write_buffer(&self.memory.buffers[NUMBERS], 0, bytemuck::cast_slice(&recording.numbers));
        self.heap.sent += fresh.len();
        self.device.check()?;

        if let Ok(path) = std::env::var("DUMP") {
            std::fs::write(path, &recording.text).unwrap();
        }
        let known = self.shaders.iter().position(|shader| shader.text == recording.text);
        let shader = known.map(|place| self.shaders.remove(place)).unwrap_or_else(|| {
            let shader = Arc::new(Shader { text: recording.text, compiled: OnceLock::new(), is_trusted: false.into() });
            let (own, device) = (shader.clone(), self.device.clone());
            // Compilers recurse as deep as the shader's expressions go.
            let thread = std::thread::Builder::new().stack_size(256 << 20);
            if let Err(error) = thread.spawn(move || own.compiled.set(device.compile(&own.text))) {
                *lock(&self.device.failure) = Some(Obstacle::Lost(summary(&error)));
            }
            shader
        });
        self.shaders.drain(..self.shaders.len().saturating_sub(MOST_SHADERS));
        self.shaders.push(shader.clone());
        Ok(shader)
    }

    pub fn wait_for<'s>(&self, shader: &'s Shader, stop: &AtomicBool) -> Result<&'s wgpu::ComputePipeline, Halt> {
        loop {
            let compiled = shader.compiled.get();
            self.device.check()?;
            match compiled {
                Some(pipeline) => return Ok(pipeline),
                None if stop.load(Relaxed) => return Err(Halt::Stopped),
                None => std::thread::sleep(GLANCE),
            }
        }
    }

    /// Runs a shader that needs so many vectors of scratch for each run. The outputs change only if there is no fault.
    pub fn dispatch(
        &mut self,
        (shader, scratch): (&Shader, u32),
        runs: &[Run],
        outputs: &mut [Vec4],
        stop: &AtomicBool,
    ) -> Result<Status, Halt> {
        let pipeline = self.wait_for(shader, stop)?;
        let invocations = (runs.len() as u64).next_multiple_of(Recording::GROUP.into());
        let size = VECTOR * outputs.len() as u64;
        self.reserve(INPUTS, VECTOR * invocations)?;
        self.reserve(OUTPUTS, size / runs.len() as u64 * invocations)?;
        self.reserve(SCRATCH, VECTOR * u64::from(scratch) * invocations)?;
        let Self { device: own @ Device { device, queue, .. }, memory: memory @ Memory { buffers, .. }, .. } = &*self;
        let idle = vec![[0u32; 4]; invocations as usize - runs.len()];
        queue.write_buffer(&buffers[INPUTS], 0, bytemuck::cast_slice(runs));
        queue.write_buffer(&buffers[INPUTS], VECTOR * runs.len() as u64, bytemuck::cast_slice(&idle));
        queue.write_buffer(&buffers[OUTPUTS], 0, bytemuck::cast_slice(outputs));

        let readback = self.readback.clone().filter(|buffer| buffer.size() >= size + VECTOR);
        let readback = readback.unwrap_or_else(|| own.buffer(size + VECTOR, Usage::MAP_READ | Usage::COPY_DST));
        let mut encoder = own.encode(pipeline, memory, invocations as u32 / Recording::GROUP);
        encoder.copy_buffer_to_buffer(&buffers[STATUS], 0, &readback, 0, VECTOR);
        encoder.copy_buffer_to_buffer(&buffers[OUTPUTS], 0, &readback, VECTOR, size);
        queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        readback.map_async(wgpu::MapMode::Read, ..size + VECTOR, move |outcome| drop(sender.send(outcome)));
        let device = device.clone();
        self.readback = None;

        let lost = |error: &dyn std::error::Error| Obstacle::Lost(summary(error));
        loop {
            let _ = device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(GLANCE) });
            self.device.check()?;
            match mapped.try_recv() {
                Ok(outcome) => break outcome.map_err(|error| lost(&error))?,
                Err(_) if stop.load(Relaxed) => return Err(Halt::Stopped),
                Err(_) => {}
            }
        }
        let view = readback.get_mapped_range(..size + VECTOR).map_err(|error| lost(&error))?;
        let (status, sums) = view.split_at(VECTOR as usize);
        let [faults, rays, ..]: [u32; 4] = bytemuck::pod_read_unaligned(status);
        if faults == 0 {
            bytemuck::cast_slice_mut(outputs).copy_from_slice(sums);
        }
        drop(view);
        readback.unmap();
        self.readback = Some(readback);
        Ok(Status { faults, rays })
    }
}
