//! `rts test`.

use crate::program::device::DeviceOption;
use crate::program::failure::{Done, Failure};
use crate::program::golden::{self, Verdict};
use crate::program::session;
use rts::disk::Disk;
use rts::language::eval::{Options, evaluate};
use rts::stderr::{self, say};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// Scripts, or folders of them. The golden of NAME.rts is goldens/NAME.png beside it
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Write the goldens that are missing or differ
    #[arg(long)]
    update: bool,
    #[command(flatten)]
    device: DeviceOption,
}

pub fn run(arguments: &Arguments) -> Done {
    arguments.device.start(say)?;
    session::start_threads(None)?;
    let mut passed = 0;
    let mut failed = 0;
    for path in session::scripts(&arguments.paths)? {
        let disk = Disk::default();
        let evaluation = evaluate(&path, &disk, &Options::default());
        stderr::show(&evaluation.reports, &evaluation.sources);
        let verdict = match &evaluation.scene {
            None => Verdict::Failed("it has mistakes".into()),
            Some(scene) if scene.world.count == 0 && !golden::path_for(&path).exists() => {
                say(format!("skipped  {}: it places no shape", path.display()));
                continue;
            }
            Some(scene) => golden::check(&path, &disk, scene, arguments.update),
        };
        *if matches!(verdict, Verdict::Failed(_)) { &mut failed } else { &mut passed } += 1;
        say(match verdict {
            Verdict::Same => format!("ok       {}", path.display()),
            Verdict::SameButForNoise => format!("ok       {}: only its noise differs", path.display()),
            Verdict::Written => format!("updated  {}", golden::path_for(&path).display()),
            Verdict::Failed(why) => format!("FAILED   {}: {why}", path.display()),
        });
    }
    say(format!("{passed} passed, {failed} failed"));
    if failed == 0 { Ok(()) } else { Err(Failure::Mistake) }
}
