//! What is kept on a device from one dispatch to the next: memory and shaders. And one dispatch.

use super::device::{Device, INPUTS, LEAST_ROWS, Memory, NUMBERS, OUTPUTS, SCRATCH, STATUS, VECTOR, summary};
use super::{Adapter, Patience, waiting};
use crate::sync::lock;
use crate::tracer::integrator::Run;
use crate::tracer::lanes::{Heap, Obstacle, Recording};
use glam::Vec4;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use wgpu::BufferUsages as Usage;

/// How often a wait looks whether the render has been stopped.
const GLANCE: Duration = Duration::from_millis(5);
/// The shaders that are kept, for edits that are undone and for scenes that take turns.
const MOST_SHADERS: usize = 16;

/// Why work on the GPU has ended early.
pub enum Halt {
    Stopped,
    /// A sketch has no shader that it can use at once.
    NotReady,
    Refused(Obstacle),
}

impl From<Obstacle> for Halt {
    fn from(obstacle: Obstacle) -> Self {
        Self::Refused(obstacle)
    }
}

/// It is compiled aside, since that cannot be stopped.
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

impl Link {
    /// In bytes. It asks for no more than WebGPU has everywhere, so that a scene fits on every adapter or on none.
    pub const LARGEST_BUFFER: u64 = wgpu::Limits::defaults().max_storage_buffer_binding_size;
    const MOST_ROWS: u32 = wgpu::Limits::defaults().max_texture_dimension_2d - 1;

    pub fn open(adapter: &Adapter) -> Result<Self, Obstacle> {
        let device = Device::open(adapter)?;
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

    pub fn is_compiling(&self) -> bool {
        self.shaders.iter().any(|shader| shader.compiled.get().is_none())
    }

    /// Ends it, as a driver that is reset would.
    pub fn destroy(&self) {
        self.device.device.destroy();
    }

    /// Whether what has been added to the heap fits behind what the GPU has of it.
    pub fn has_room_for_heap(&self) -> bool {
        self.heap.sent == 0 || self.heap.rows() <= self.memory.heap.height()
    }

    /// Until the GPU has a heap, nothing bounds the tables of the sketches that it is not ready for.
    pub fn forget_unsent(&mut self) {
        if self.heap.sent == 0 {
            self.heap = Heap::new(self.heap.most_words);
        }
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
    pub fn load(&mut self, recording: Recording, patience: Patience) -> Result<Arc<Shader>, Halt> {
        let known = self.shaders.iter().position(|shader| shader.text == recording.text);
        if patience == Patience::Hurries && !known.is_some_and(|place| self.shaders[place].is_trusted.load(Relaxed)) {
            return Err(Halt::NotReady);
        }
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

        let shader = known.map(|place| self.shaders.remove(place)).unwrap_or_else(|| {
            let shader = Arc::new(Shader { text: recording.text, compiled: OnceLock::new(), is_trusted: false.into() });
            let (own, device) = (shader.clone(), self.device.clone());
            let compile = move || drop(own.compiled.set(device.compile(&own.text)));
            if let Err(error) = waiting::compile_aside(&self.device, &shader.text, compile) {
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
                None => waiting::sleep(GLANCE),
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
        let Self { device: own @ Device { queue, .. }, memory: memory @ Memory { buffers, .. }, .. } = &*self;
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
        self.readback = None;

        let lost = |error: &dyn std::error::Error| Obstacle::Lost(summary(error));
        loop {
            waiting::until_idle(&self.device, GLANCE);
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
