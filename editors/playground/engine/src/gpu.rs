//! WebGPU, for the one painter that has opened it.

use rts::sync::lock;
use rts::tracer::film::Film;
use rts::tracer::gpu::{Adapter, Gpu, Outcome, Patience};
use rts::tracer::integrator::{Accelerator, Progress, Shot};
use std::sync::{Mutex, OnceLock};
use wasm_bindgen::prelude::*;
use web_time::Instant;

struct Opened {
    gpu: Gpu,
    /// Why it has not rendered, until the page has been told.
    refusal: Mutex<Option<String>>,
}

static OPENED: OnceLock<Opened> = OnceLock::new();

/// Gives whether there is a GPU. It may be suspended.
#[wasm_bindgen(js_name = openGpu)]
pub fn open_gpu() -> bool {
    let gpu = Gpu::choose(&Adapter::all(), "");
    gpu.is_ok_and(|gpu| OPENED.set(Opened { gpu, refusal: Mutex::default() }).is_ok())
}

pub fn accelerator() -> Option<&'static dyn Accelerator> {
    Some(OPENED.get()?)
}

pub fn take_refusal() -> Option<String> {
    lock(&OPENED.get()?.refusal).take()
}

impl Accelerator for Opened {
    /// It leaves nothing to this worker's one core. The page gives a refused shot to all the cores.
    fn expose(&self, shot: &Shot, film: &mut Film, samples: u32, progress: &Progress, until: Option<Instant>) -> bool {
        let outcome = self.gpu.try_expose(shot, (film, samples), (progress, until), Patience::Waits);
        if let Outcome::Refused(obstacle) = outcome {
            *lock(&self.refusal) = Some(obstacle.to_string());
        }
        true
    }
}
