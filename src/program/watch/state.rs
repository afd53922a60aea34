//! What a page is told, as `State` in `preview/page/types.d.ts` has it.

use super::board::{Posted, View};
use crate::program::options::PictureOptions;
use glam::UVec2;
use rts::language::diag::words::printable;
use rts::preview::{self, Tuning};
use serde_json::{Value, json};

const TUNED_MISTAKE: &str = "the script has a mistake with these controls";

/// `pixel` is the one that this page has picked in the shot on show.
pub fn state(posted: &Posted, options: &PictureOptions, pixel: Option<UVec2>) -> Value {
    let remarks = posted.tuned.as_ref().unwrap_or(&posted.saved);
    let progress = posted.view.as_ref().map_or(0.0, |view| view.progress);
    let picture = |View { loaded, .. }: &View| {
        let scene = &loaded.scene;
        let stem = options.scene.file_stem().unwrap_or_default().to_string_lossy();
        let frame = scene.reel.animation.map_or(String::new(), |_| format!("-{:04}", scene.frame));
        json!({ "width": scene.image.width, "height": scene.image.height, "name": format!("{stem}{frame}.png") })
    };
    let pick =
        |(view, pixel): (&View, UVec2)| preview::pick(&view.loaded.scene, &view.loaded.sources, &view.picture, pixel);
    json!({
        "title": printable(&options.scene.to_string_lossy()),
        "status": if remarks.has_errors && !posted.saved.has_errors { TUNED_MISTAKE } else { &posted.status },
        "isBusy": posted.is_busy || posted.settled != posted.tuning.actions,
        "hasErrors": remarks.has_errors,
        "progress": progress,
        "reports": remarks.reports,
        "printed": remarks.printed,
        "picture": posted.view.as_ref().map(picture),
        "picked": posted.view.as_ref().zip(pixel).and_then(pick),
        "controls": posted.tuning.describe(),
        "command": command(options, &posted.tuning),
    })
}

/// The `rts render` that gives the picture on show, for a POSIX shell.
fn command(own: &PictureOptions, tuning: &Tuning) -> Option<String> {
    let inputs = tuning.inputs();
    let viewpoint = tuning.viewpoint();
    let values = tuning.changed_values();
    let mut options = own.clone();
    options.script.set.retain(|(name, _)| values.iter().all(|(tuned, _)| tuned != name));
    options.script.set.extend(values);
    options.method = inputs.method.or(own.method);
    options.position = viewpoint.position.or(own.position);
    options.look_at = viewpoint.look_at.or(own.look_at);
    options.view_height = viewpoint.height.or(own.view_height);

    let mut flags = options.words();
    flags.extend(Some(tuning.frame()).filter(|frame| *frame > 0).map(|frame| format!("--frame={frame}")));
    // The format says whether a picture is transparent.
    flags.extend(own.output.as_ref().map(|output| format!("--output={}", output.display())));
    flags.extend(own.plain.then(|| "--plain".into()));
    // A name that starts with a dash would be taken for a flag.
    let scene = own.scene.to_string_lossy();
    let scene = if scene.starts_with('-') { format!("./{scene}") } else { scene.into() };
    // A flag reads better apart from its value, which then has the quotes to itself.
    let words = flags.iter().flat_map(|flag| flag.splitn(2, '='));
    shlex::try_join(["rts", "render", &scene].into_iter().chain(words)).ok()
}
