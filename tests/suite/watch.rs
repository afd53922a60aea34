//! `rts watch`, through the real program.

use crate::support::{Folder, interrupt};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

struct Watch<'a> {
    folder: &'a Folder,
    child: Child,
    lines: Receiver<String>,
}

impl<'a> Watch<'a> {
    fn start(folder: &'a Folder, arguments: &str) -> Self {
        Self::writing(folder, "out.ppm", arguments)
    }

    fn writing(folder: &'a Folder, output: &str, arguments: &str) -> Self {
        let mut child =
            folder.command(&format!("watch {arguments} -o {output}")).stderr(Stdio::piped()).spawn().unwrap();
        let ((send, lines), said) = (channel(), BufReader::new(child.stderr.take().unwrap()));
        std::thread::spawn(move || said.lines().try_for_each(|line| send.send(line.unwrap())));
        Self { folder, child, lines }
    }

    #[track_caller]
    fn until(&self, word: &str) -> String {
        loop {
            let line = self.lines.recv_timeout(Duration::from_secs(30)).expect(word);
            if line.contains(word) {
                return line;
            }
        }
    }

    fn grey(&self) -> u8 {
        *self.folder.read("out.ppm").last().unwrap()
    }

    #[track_caller]
    fn shows(&self, grey: u8) {
        while {
            self.until("wrote");
            self.grey() != grey
        } {}
    }

    fn shell(&self, script: &str) {
        assert!(Command::new("sh").args(["-ec", script]).current_dir(self.folder.path("")).status().unwrap().success());
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn grey(level: u8) -> String {
    format!(
        "image {{ width: 4, height: 4 }}\nsphere {{ material: unlit {{ color: rgb({level}, {level}, {level}) }} }}\ncamera {{ fov: 1deg, position: [0, 0, 5] }}\n"
    )
}

#[test]
fn every_way_of_saving_is_seen() {
    let ways = [
        "cat next > a/b/scene.rts",
        "cp next a/b/new; mv a/b/new a/b/scene.rts",
        "mv a/b/scene.rts a/b/scene.rts~; cp next a/b/scene.rts; rm a/b/scene.rts~",
        "rm a/b/scene.rts; sleep 0.3; cp next a/b/scene.rts",
        "rm -r a; mkdir -p a/b; cp next a/b/scene.rts",
        "mkdir -p c/b; cp next c/b/scene.rts; mv a old; mv c a",
        "cp next a/b/scene.rts; touch -r old/b/scene.rts a/b/scene.rts",
        "cd a; git init -q; cp ../next b/scene.rts; git add .; echo 'sphere {' > b/scene.rts; git checkout -q .",
    ];
    for options in ["", "--poll"] {
        let folder = Folder::with("");
        let watch = Watch::start(folder.write("a/b/scene.rts", grey(100)), &format!("a/b/scene.rts {options}"));
        watch.shows(100);
        for (way, level) in ways.into_iter().zip(101..) {
            folder.write("next", grey(level));
            watch.shell(way);
            watch.shows(level);
        }
    }
}

#[test]
fn imports_are_followed_while_missing_broken_and_behind_links() {
    let folder = Folder::with("import \"lib/x.rts\"\n".to_owned() + &grey(9).replace("rgb(9, 9, 9)", "rgb(v, v, v)"));
    let watch = Watch::start(&folder, "scene.rts");
    watch.until("cannot be read");
    folder.write("one/x.rts", "let v = 10").write("two/x.rts", "let v = 30");
    symlink("one", folder.path("lib")).unwrap();
    watch.shows(10);
    folder.write("one/x.rts", "let v = (");
    watch.until("mistake");
    assert_eq!(watch.grey(), 10);
    folder.write("one/x.rts", "let v = 20");
    watch.shows(20);
    watch.shell("ln -sfn two lib");
    watch.shows(30);
}

#[test]
fn a_save_cancels_a_render_and_a_runaway() {
    let folder = Folder::with(grey(1));
    let watch = Watch::start(&folder, "scene.rts --max-steps 1000000000");
    watch.shows(1);
    for (endless, level) in [("while true {}", 2), ("sphere {}\nrender { samples: 1000000 }", 3)] {
        folder.write("scene.rts", format!("print(\"begun\")\n{endless}"));
        watch.until("begun");
        folder.write("scene.rts", grey(level));
        watch.shows(level);
    }
}

#[test]
fn it_rests_gives_the_bytes_of_render_and_ends_cleanly() {
    let folder = Folder::with("sphere { color: red }\nplane { point: [0, -1, 0] }\nimage { width: 90, height: 70 }");
    let mut watch = Watch::start(&folder, "scene.rts --serve --port 0");
    watch.until("wrote");
    assert_eq!(folder.read("out.ppm"), folder.run("render scene.rts -o -", 0).stdout);
    watch.shell("cp scene.rts same; mv same scene.rts; touch scene.rts out.ppm");
    assert!(watch.lines.recv_timeout(Duration::from_millis(400)).is_err());
    interrupt(&watch.child);
    assert!(watch.child.wait().unwrap().success());
    assert_eq!(folder.names(), ["out.ppm", "scene.rts"]);
}

#[test]
fn the_output_has_the_passes_that_render_gives() {
    let folder = Folder::with(grey(1));
    let arguments = "scene.rts --passes normals,shape";
    Watch::writing(&folder, "out.exr", arguments).until("wrote");
    folder.run(&format!("render {arguments} -o whole.exr"), 0);
    assert!(folder.read("out.exr") == folder.read("whole.exr"));
    Watch::start(&folder, arguments).until("only an EXR");
}

#[test]
fn an_output_for_a_film_is_refused() {
    let folder = Folder::with(grey(1));
    for output in ["f-##.png", "a.gif"] {
        let mut watch = Watch::writing(&folder, output, "scene.rts");
        watch.until("not a film");
        assert_eq!(watch.child.wait().unwrap().code(), Some(2));
    }
}

#[test]
fn the_server_answers_only_its_own_page() {
    let folder = Folder::with(grey(1));
    let watch = Watch::start(&folder, "scene.rts --serve --port 0");
    let own = watch.until("http://127.0.0.1:").split('/').nth(2).unwrap().to_owned();
    let status = |path: &str, headers: String| {
        let (mut socket, mut answer) = (std::net::TcpStream::connect(&own).unwrap(), [0; 12]);
        write!(socket, "GET {path} HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
        socket.read_exact(&mut answer).unwrap();
        String::from_utf8_lossy(&answer[9..]).into_owned()
    };
    assert_eq!(status("/", format!("Host: {own}\r\nOrigin: http://{own}")), "200");
    assert_eq!(status("/", format!("Host: {own}\r\nCookie: name=café")), "200");
    assert_eq!(status("/", "Host: example.com".into()), "403");
    assert_eq!(status("/feed", format!("Host: {own}\r\nOrigin: http://example.com")), "403");
    assert_eq!(status("/scene.rts", format!("Host: {own}")), "404");
}
