use rts::disk::Disk;
use rts::language::eval::{Evaluation, Options, Scene};
use rts::tracer::film::Picture;
use std::path::PathBuf;
use std::process::{Command, Output};

/// A temporary folder to work in.
pub struct Folder(pub tempfile::TempDir);

impl Folder {
    /// With `scene.rts` in it.
    pub fn with(scene: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("scene.rts", scene);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> =
            self.0.path().read_dir().unwrap().map(|e| e.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_rts"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs `rts`, which must end with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Output {
        let output = self.command(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "rts {arguments}\n{}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// What `rts` says on standard error.
    #[track_caller]
    pub fn says(&self, arguments: &str, status: i32) -> String {
        String::from_utf8(self.run(arguments, status).stderr).unwrap()
    }

    pub fn evaluate(&self, options: &Options) -> Evaluation {
        rts::language::eval::evaluate(&self.path("scene.rts"), &Disk::default(), options)
    }

    /// The scene, which must have no report.
    #[track_caller]
    pub fn scene(&self) -> Scene {
        let evaluation = self.evaluate(&Options::default());
        assert!(evaluation.reports.is_empty(), "{}", shown(&evaluation));
        evaluation.scene.unwrap()
    }
}

pub fn shown(evaluation: &Evaluation) -> String {
    evaluation.reports.iter().map(|report| rts::report::text(report, &evaluation.sources, false)).collect()
}

#[track_caller]
pub fn scene(text: &str) -> Scene {
    Folder::with(text).scene()
}

#[track_caller]
pub fn picture(text: &str) -> Picture {
    scene(text).shot().render()
}

/// The colour of a picture of one pixel, seen from [0, 0, 5] towards the origin.
#[track_caller]
pub fn pixel(text: &str) -> [f32; 3] {
    let frame = "image { width: 1, height: 1 }\ncamera { position: [0, 0, 5], look_at: [0, 0, 0], fov: 0.001deg }\n";
    picture(&format!("{frame}{text}")).pixel(0, 0).truncate().to_array()
}

#[track_caller]
pub fn assert_near(got: [f32; 3], want: [f32; 3], tolerance: f32) {
    assert!((0..3).all(|i| (got[i] - want[i]).abs() <= tolerance), "{got:?} is not {want:?}");
}

/// The code and the line of each report.
pub fn reports(text: impl AsRef<[u8]>) -> Vec<(&'static str, usize)> {
    let evaluation = Folder::with(text).evaluate(&Options::default());
    let line = |span| {
        let (source, span) = evaluation.sources.locate(span);
        source.position(span.start).0
    };
    evaluation.reports.iter().map(|report| (report.code.name(), line(report.label.span))).collect()
}

/// Ctrl-C.
#[cfg(unix)]
pub fn interrupt(child: &std::process::Child) {
    signal(child, &["INT"]);
}

/// Sends signals by their names, in quick succession.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, names: &[&str]) {
    let kills: Vec<String> = names.iter().map(|name| format!("kill -{name} {}", child.id())).collect();
    assert!(Command::new("sh").args(["-c", &kills.join("; sleep 0.002; ")]).status().unwrap().success());
}
