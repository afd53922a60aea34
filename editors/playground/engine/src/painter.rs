//! A worker that renders a shard of the picture, a slice of time after another.
//!
//! Its state is the thread's and not an object's, since [`advance`] may be suspended, and must then be a bare export.

use crate::job::{Job, Runner};
use crate::{from_json, gpu, reports};
use rts::language::eval::{Evaluation, Scene};
use rts::language::formats::part::{self, Frame, Header};
use rts::language::source::Sources;
use rts::tracer::film::{Film, Shard};
use rts::tracer::integrator::{Progress, Shot};
use serde_json::json;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use wasm_bindgen::prelude::*;
use web_time::{Duration, Instant};

struct Painting {
    text: String,
    scene: Scene,
    sources: Sources,
    film: Film,
    progress: Progress,
    /// How many samples each tile had when it was last handed over.
    handed: Vec<u32>,
}

thread_local! {
    static RUNNER: RefCell<Runner> = RefCell::default();
    static PAINTING: RefCell<Option<Painting>> = const { RefCell::new(None) };
    static STOP: Arc<AtomicBool> = Arc::default();
}

/// Takes up one of so many shards of a `Job`, counted from 1. Gives whether that has a scene.
#[wasm_bindgen]
pub fn begin(job: &str, which: u32, of: u32) -> bool {
    let job: Job = from_json(job);
    PAINTING.set(None);
    let Evaluation { scene, sources, .. } = RUNNER.with_borrow_mut(|runner| runner.run(&job, &mut |_, _| {}));
    let Some(scene) = scene else { return false };
    let mut film = Film::new(scene.image.width, scene.image.height);
    Shard { which, of }.cut(&(0..1), 0, &mut film);
    let progress = Progress { stop: STOP.with(Arc::clone), ..Progress::default() };
    progress.stop.store(false, Relaxed);
    let handed = vec![0; film.tiles.len()];
    PAINTING.set(Some(Painting { text: job.text, scene, sources, film, progress, handed }));
    true
}

/// Renders for about so long. Gives whether the shard is finished.
#[wasm_bindgen]
pub fn advance(milliseconds: u32) -> bool {
    PAINTING.with_borrow_mut(|painting| {
        let Some(Painting { scene, film, progress, .. }) = painting else { return false };
        let until = Instant::now() + Duration::from_millis(milliseconds.into());
        Shot { accelerator: gpu::accelerator(), ..scene.shot() }.refine(film, progress, Some(until))
    })
}

/// Ends an [`advance`] that is waiting for the GPU.
#[wasm_bindgen]
pub fn stop() {
    STOP.with(|stop| stop.store(true, Relaxed));
}

/// How the shard stands, as `Standing`.
#[wasm_bindgen]
pub fn standing() -> Option<String> {
    PAINTING.with_borrow(|painting| {
        let Painting { text, scene, sources, film, progress, .. } = painting.as_ref()?;
        let pixels: usize = film.tiles.iter().map(|tile| tile.area()).sum();
        let standing = json!({
            "progress": progress.share_of(pixels as f64 * f64::from(scene.settings.samples())),
            "reports": reports::describe(&scene.late_reports(), sources, text),
            "refusal": gpu::take_refusal(),
        });
        Some(standing.to_string())
    })
}

/// A part with the tiles that have had more samples since the last call.
#[wasm_bindgen(js_name = handOver)]
pub fn hand_over() -> Option<Vec<u8>> {
    PAINTING.with_borrow_mut(|painting| {
        let Painting { scene, film, handed, .. } = painting.as_mut()?;
        let mut frame = Frame::of(&scene.shot(), 0);
        frame.film.tiles.clear();
        for (tile, handed) in film.tiles.iter().zip(handed).filter(|(tile, handed)| tile.samples > **handed) {
            *handed = tile.samples;
            frame.film.tiles.push(tile.clone());
        }
        part::pack(&Header::default(), &[frame]).ok()
    })
}
