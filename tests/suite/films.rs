//! Films, through the real program.

use crate::support::{Folder, reports, scene};
use rts::language::eval::Options;
use std::io::Cursor;

/// A ball crosses a floor, under the default camera and light.
pub const FILM: &str = "param frames = 5\nanimation { frames: frames, fps: 30 }\nimage { width: 70, height: 40 }
sphere { center: [progress * 6, 0, 0], color: |hit| abs(hit.normal) }\nplane { point: [0, -1, 0] }\n";

fn frames(folder: &Folder, options: &str) -> Vec<u8> {
    folder.run(&format!("render scene.rts -o - {options}"), 0).stdout
}

#[test]
fn the_clock_follows_the_animation_even_where_frame_0_fails() {
    let folder = Folder::with(
        "param n = 8\nlet rate = 1 / time\nassert(frame == 2 && rate == 5 && progress == 2 / n)\nprint(progress)
        fn film() { animation { frames: n, fps: 10 } }\nfilm()\nsphere {}",
    );
    assert_eq!(folder.says("check scene.rts --frame 2", 0), "0.25\n");
    assert!(folder.says("render scene.rts --size 4x4 --frame 2 --set n=4", 0).starts_with("0.5\nwrote"));
    assert!(folder.says("render scene.rts --frames 2..4 --size 4x4 -o a.gif", 1).contains("in frame 3, an assertion"));
    assert!(folder.says("render scene.rts --frame 8", 2).contains("frames 0 to 7"));
    assert!(!folder.path("a.gif").exists());
    let changing = Folder::with("animation { frames: 3 + frame }");
    assert!(changing.says("check scene.rts --frame 1", 1).contains("differs from that of frame 0"));
}

#[test]
fn a_frame_is_the_same_alone_and_in_any_range() {
    let folder = Folder::with(FILM);
    let singles: Vec<_> = (0..5).map(|frame| frames(&folder, &format!("--frame {frame}"))).collect();
    assert!(singles[0] != singles[1]);
    assert!(frames(&folder, "--frames all") == singles.concat());
    assert!(frames(&folder, "--frames 2..=3") == singles[2..4].concat());
    folder.run("render scene.rts --frames 3..5 -o f-##.ppm", 0);
    assert_eq!(folder.names(), ["f-03.ppm", "f-04.ppm", "scene.rts"]);
    assert!(folder.read("f-04.ppm") == singles[4]);
}

#[test]
fn the_framing_camera_and_the_default_light_hold_still() {
    let at = |text: &str, frame| Folder::with(text).evaluate(&Options { frame, ..Options::default() }).scene.unwrap();
    assert_eq!(at(FILM, 0).camera, at(FILM, 4).camera);
    assert!((at(FILM, 0).camera.look_at.x - 2.4).abs() < 1e-6);
    let orbit = "animation { frames: 2 }\nimage { width: 9, height: 9 }\nsphere {}
        camera { position: [0, 0, 5], look_at: [0, 0, 0] }.rotate_y(progress * 360deg)";
    let middle = |frame| at(orbit, frame).shot().render().at(0.5, 0.5).x;
    assert!(middle(0) > 5.0 * middle(1));
}

#[test]
fn each_frame_prints_once_and_a_warning_is_shown_once() {
    let text = "animation { frames: 3 }\nlet spare = 1\nprint(frame)\nsphere {}\ncamera { look_at: [0, 0, 20], position: [0, 0, 9] }";
    let said = Folder::with(text).says("render scene.rts --size 4x4 -o a.apng", 0);
    assert_eq!(said.lines().filter(|line| line.len() == 1).collect::<String>(), "012");
    assert!(said.matches("never used").count() == 1 && !said.contains("sees none"), "{said}");
    assert_eq!(Folder::with(format!("{FILM}print(7)")).says("render scene.rts -q", 0), "");
    assert!(Folder::with(format!("{FILM}print(7)")).says("render scene.rts", 0).starts_with("7\nwrote"));
}

#[test]
fn an_apng_holds_the_frames_exactly_and_a_gif_nearly() {
    let folder = Folder::with(FILM);
    let stream = frames(&folder, "--frames all");
    let wanted: Vec<&[u8]> = stream.chunks(stream.len() / 5).map(|ppm| &ppm[ppm.len() - 70 * 40 * 3..]).collect();
    folder.run("render scene.rts -o a.apng", 0);
    let mut apng = png::Decoder::new(Cursor::new(folder.read("a.apng"))).read_info().unwrap();
    assert_eq!(apng.info().animation_control.map(|it| (it.num_frames, it.num_plays)), Some((5, 0)));
    let mut canvas = vec![0; 70 * 40 * 3];
    for pixels in &wanted {
        apng.next_frame(&mut canvas).unwrap();
        assert!(canvas == *pixels);
        assert_eq!(apng.info().frame_control.map(|it| (it.delay_num, it.delay_den)), Some((1, 30)));
    }

    let open = |options: &str| {
        folder.run(&format!("render scene.rts -o a.gif {options}"), 0);
        gif::Decoder::new(Cursor::new(folder.read("a.gif"))).unwrap()
    };
    let (gif, mut delays) = (open(""), Vec::new());
    assert_eq!(gif.repeat(), gif::Repeat::Infinite);
    for (frame, pixels) in gif.into_iter().map(Result::unwrap).zip(&wanted) {
        for (pixel, index) in canvas.chunks_mut(3).zip(&*frame.buffer).filter(|(_, it)| Some(**it) != frame.transparent)
        {
            pixel.copy_from_slice(&frame.palette.as_ref().unwrap()[3 * usize::from(*index)..][..3]);
        }
        let error: usize = canvas.iter().zip(*pixels).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(error < canvas.len(), "{error}");
        delays.push(frame.delay);
    }
    assert_eq!(delays, [3, 4, 3, 3, 4]);
    folder.write("scene.rts", FILM.replace("fps: 30", "fps: 120"));
    let delays: Vec<u16> = open("--set frames=24").into_iter().map(|frame| frame.unwrap().delay).collect();
    assert_eq!(delays, [2; 10]);
}

/// Each frame reads a picture of its own, so a missing one stops the film there.
#[test]
fn a_stopped_film_goes_on_and_keeps_no_stale_frame() {
    let text = "animation { frames: 4 }\nimage { width: 40, height: 20, transparent: true }
        sphere { color: texture(str(frame) + \".txt\") }\ncamera { position: [0, 0, 5], look_at: [0, 0, 0] }";
    let outputs =
        [("a.gif", "a.gif"), ("a.apng", "a.apng"), ("a#.exr", "a1.exr"), ("-", ""), ("a.part --shard 1/1", "a.part")];
    for (output, file) in outputs {
        let folder = Folder::with(text);
        let paint = |frame: u32, red: u32| folder.write(&format!("{frame}.txt"), format!("P3 1 1 255 {red} 99 0\n"));
        let render = |more: &str| {
            let run = folder.run(&format!("render scene.rts --frames all --samples 1 --stats -o {output} {more}"), 0);
            let said = String::from_utf8(run.stderr).unwrap().replace(',', "");
            let rays: u32 = said.lines().find_map(|line| line.strip_prefix("rays ")?.parse().ok()).unwrap();
            (rays, if file.is_empty() { run.stdout } else { folder.read(file) })
        };
        for frame in 0..3 {
            paint(frame, 50 * frame);
        }
        let said = folder.says(&format!("render scene.rts --frames all --samples 1 -o {output}"), 1);
        assert!(said.contains("in frame 3") && said.contains("--resume"), "{said}");
        paint(3, 9);
        paint(1, 255);
        let (resumed, whole) = (render("--resume"), render(""));
        assert!(resumed.1 == whole.1, "{output}");
        assert_eq!(2 * resumed.0, whole.0, "{output}");
        assert!(!folder.names().iter().any(|name| name.ends_with("resume")));
    }
}

#[test]
fn a_numbered_file_that_was_spoilt_is_rendered_again() {
    let folder = Folder::with(format!("{FILM}assert(frame < 3)"));
    folder.run("render scene.rts --frames all -o #.ppm", 1);
    let good = folder.read("1.ppm");
    let said = folder.write("1.ppm", "P6").says("render scene.rts --frames 0..3 -o #.ppm --resume", 0);
    assert!(said.contains("2 of them kept") && folder.read("1.ppm") == good, "{said}");
}

#[test]
fn no_frame_is_written_over_what_a_later_one_reads() {
    let folder = Folder::with(format!("{FILM}if frame == 3 {{ box {{ color: texture(\"1.ppm\") }} }}"));
    let said = folder.write("1.ppm", "P3 1 1 255 1 2 3\n").says("render scene.rts --frames all -o #.ppm", 2);
    assert!(said.contains("is an input") && folder.read("1.ppm").starts_with(b"P3"), "{said}");
}

#[test]
fn what_makes_no_film_is_refused() {
    let folder = Folder::with(FILM);
    for (options, words) in [
        ("--frames all -o a.png", "holds one picture"),
        ("--frames 3..3", "no frame"),
        ("--frames 0..6", "no frame 5"),
        ("--frames 0..99999999999", "a range"),
        ("-o a.gif --time 1s", "`--time`"),
        ("-o a.gif --plain", "PPM only"),
        ("-o n-##.gif", "numbers nothing"),
        ("-o n-##.mp4", "numbers nothing"),
    ] {
        assert!(folder.says(&format!("render scene.rts {options}"), 2).contains(words), "{options}");
    }
    assert_eq!(folder.names(), ["scene.rts"]);
    assert!(Folder::with("sphere {}").says("render scene.rts --frames all", 2).contains("needs an `animation`"));
    let growing = Folder::with("animation { frames: 2 }\nimage { width: 4 + frame, height: 4 }");
    assert!(growing.says("render scene.rts -o a.gif", 2).contains("frame 1 differs"));
}

#[test]
fn easings_and_keyframes_pass_through_their_ends() {
    scene(
        "for ease in [ease_in, ease_out, ease_in_out, ease_back, ease_bounce] {
            assert(ease([-1, 0, 1, 2]) == [0, 0, 1, 1])
            for i in 0..100 { assert(abs(ease((i + 1) / 100) - ease(i / 100)) < 0.06) }
        }
        let keys = [[1, [0, 0, 0]], [2, [2, 4, 6]], [4, [0, 0, 2]]]
        assert([keyframes(t, keys).z for t in [0, 1.5, 2, 3, 9]] == [0, 3, 6, 4, 2])
        assert(keyframes(5, [[0, 7deg]]) == 7deg && keyframes(1, [[0, 0], [2, 90deg]]) == 45deg)",
    );
    for (keys, code) in [
        ("[]", "arguments"),
        ("[1, 2]", "wrong-type"),
        ("[[1, 0], [1, 2]]", "out-of-range"),
        ("[[0, 1], [1, 2deg]]", "angle-unit"),
        ("[[0, [1, 2]], [1, red]]", "list-mismatch"),
        ("[[0, 1], [1, 2]], |t| red", "wrong-type"),
    ] {
        assert_eq!(reports(format!("print(keyframes(0.5, {keys}))")), [(code, 1)], "{keys}");
    }
}
