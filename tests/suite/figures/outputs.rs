//! JPEG, video and passes, read back by other decoders.

use crate::support::Folder;
use exr::prelude::read_first_flat_layer_from_file;
use std::process::Command;

const FILM: &str = "image { width: 33, height: 20 }\nanimation { frames: 3, fps: 10 }
    background { color: [#d02020, #20c040, #3050e0][frame] }";
const COLORS: [[u8; 3]; 3] = [[0xd0, 0x20, 0x20], [0x20, 0xc0, 0x40], [0x30, 0x50, 0xe0]];

#[track_caller]
fn assert_color(got: &[u8], wanted: [u8; 3]) {
    assert!(got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) <= 4), "{got:?} is not {wanted:?}");
}

#[test]
fn a_jpeg_shows_the_background_of_a_transparent_picture() {
    let folder = Folder::with("image { width: 9, height: 9, transparent: true }\nbackground { color: #3050e0 }");
    folder.run("render scene.rts -o a.JPG", 0);
    let picture = image::load_from_memory_with_format(&folder.read("a.JPG"), image::ImageFormat::Jpeg).unwrap();
    assert_color(&picture.into_rgb8().get_pixel(4, 4).0, COLORS[2]);
}

fn skips_video() -> bool {
    let skips = Command::new("ffprobe").arg("-version").output().is_err() && std::env::var_os("CI").is_none();
    if skips {
        eprintln!("there is no ffmpeg, so video is not tested");
    }
    skips
}

#[test]
fn a_video_has_the_same_bytes_from_one_render_and_from_shards() {
    if skips_video() {
        return;
    }
    let folder = Folder::with(FILM);
    for which in 1..=2 {
        folder.run(&format!("render scene.rts --frames all --shard {which}/2 -o {which}.part"), 0);
    }
    for format in ["mp4", "webm"] {
        folder.run(&format!("render scene.rts -o whole.{format}"), 0);
        folder.run(&format!("merge 1.part 2.part -o merged.{format}"), 0);
        assert!(folder.read(&format!("whole.{format}")) == folder.read(&format!("merged.{format}")), "{format}");
    }
}

#[test]
fn a_video_is_tagged_and_plays_back_in_its_colours() {
    if skips_video() {
        return;
    }
    let folder = Folder::with(FILM);
    for name in ["a.mp4", "a.webm"] {
        folder.run(&format!("render scene.rts -o {name}"), 0);
        let tool = |program: &str, options: &str| {
            Command::new(program).arg("-i").arg(folder.path(name)).args(options.split(' ')).output().unwrap().stdout
        };
        let tags = String::from_utf8(tool("ffprobe", "-show_streams")).unwrap();
        for tag in ["color_space=bt709", "color_primaries=bt709", "r_frame_rate=10/1", "width=34"] {
            assert!(tags.contains(tag), "{name} lacks {tag}:\n{tags}");
        }
        let frames = tool("ffmpeg", "-f rawvideo -pix_fmt rgb24 -");
        assert_eq!(frames.len(), 3 * 34 * 20 * 3);
        frames.chunks(34 * 20 * 3).zip(COLORS).for_each(|(frame, color)| assert_color(&frame[..3], color));
    }
}

#[test]
fn without_ffmpeg_the_old_video_stays() {
    let folder = Folder::with(FILM);
    folder.write("a.mp4", "old");
    let output = folder.command("render scene.rts -o a.mp4").env("PATH", "").output().unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("ffmpeg"));
    assert_eq!((folder.read("a.mp4"), folder.names().len()), (b"old".to_vec(), 2));
}

#[test]
fn passes_hold_what_each_pixel_meets() {
    let folder = Folder::with(
        "image { width: 3, height: 1 }\ncamera { position: [0, 0, 5], look_at: [0, 0, 0], fov: 0.001deg }
        plane { normal: [0.6, 0, 0.8], point: [0, 0, 1], color: [0.1, 0.2, 0.3] }
        box { center: [-0.5 - 3e-5, 0, 2], size: 1 }",
    );
    folder.run("render scene.rts -o a.exr --passes albedo,normals,depth,shape", 0);
    let channels = read_first_flat_layer_from_file(folder.path("a.exr")).unwrap().layer_data.channel_data.list;
    let of = |name: &str| -> Vec<f32> {
        channels.iter().find(|channel| channel.name == *name).expect(name).sample_data.values_as_f32().collect()
    };
    for (name, wanted) in
        [("albedo.R", 0.1), ("albedo.B", 0.3), ("normals.X", 0.6), ("normals.Z", 0.8), ("depth.Z", 4.0)]
    {
        assert!((of(name)[2] - wanted).abs() < 0.01, "{name}: {:?}", of(name));
    }
    assert!((of("depth.Z")[0] - 2.5).abs() < 0.01);
    assert_eq!(of("shape.ID"), [2.0, 1.0, 1.0]);
    assert!(folder.says("render scene.rts -o a.png --passes depth", 2).contains("exr"));
}
