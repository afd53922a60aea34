//! `rts doc`, and the scripts in the docs.

use crate::support::{Folder, shown};
use rts::language::diag::Code;
use rts::language::eval::Options;
use rts::tools::reference::{Class, about, entries};

fn prints(arguments: &str) -> String {
    String::from_utf8(Folder::with("").run(arguments, 0).stdout).unwrap()
}

#[test]
fn each_class_of_name_is_explained() {
    let wanted = [
        ("sphere", &["A ball.", "  radius  ", "Takes a number above 0. Default: `1`.", "Example:\n  sphere {"][..]),
        ("quad", &["Required."]),
        ("checker", &["checker(a, b, size: 1)\n", "Example:"]),
        ("orange", &["orange = #ffa500"]),
        ("param", &["`--set name=value`", "Example:\n  param size"]),
        ("hit", &["  position  ", "  distance  ", "Example:"]),
        ("hit.uv", &["two coordinates"]),
        ("camera.fov", &["Default: `40deg`"]),
    ];
    for (name, parts) in wanted {
        let text = prints(&format!("doc {name}"));
        parts.iter().for_each(|part| assert!(text.contains(part), "{text} lacks {part}"));
    }
}

#[test]
fn every_name_is_in_the_index_and_has_its_text() {
    let index = prints("doc");
    for entry in entries() {
        assert!(index.split_whitespace().any(|word| word == entry.name), "{}", entry.name);
        assert!(about(entry.name, 1000).unwrap().contains(&entry.doc), "{}", entry.name);
    }
    for word in rts::language::syntax::scan::KEYWORDS {
        assert!(entries().iter().any(|entry| entry.class == Class::Keyword && entry.name == word), "{word}");
    }
}

#[test]
fn the_reference_has_every_field_of_a_hit() {
    let fields = rts::tracer::materials::pattern::HIT.map(|(name, _)| name);
    let explained = rts::tools::reference::hit::PARTS.iter().map(|(name, _)| *name);
    assert_eq!(explained.chain(["color"]).collect::<Vec<_>>(), fields);
}

#[test]
fn an_unknown_name_gets_a_suggestion() {
    let wanted = [
        ("spehre", "`sphere`"),
        ("Sphere", "`sphere`"),
        ("cube", "`box`"),
        ("vec3", "[x, y, z]"),
        ("fov", "camera.fov"),
        ("sd_", "`sd_box`"),
        ("sphere.raduis", "`sphere.radius`"),
        ("공.", "lists every name"),
    ];
    for (name, part) in wanted {
        let said = Folder::with("").says(&format!("doc {name}"), 1);
        assert!(said.contains(part), "{said}");
    }
}

/// Writes a small file for each path in a script.
pub fn furnish(folder: &Folder, script: &str) {
    for path in script.split('"').skip(1).step_by(2) {
        let content: Vec<u8> = match path.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or("", |(_, extension)| extension) {
            "rts" => "fn bolt() { sphere {} }\nbox {}".into(),
            "obj" => "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".into(),
            "glb" => crate::assets::file::Gltf::robot().glb(),
            "csv" => "name,Mass (kg),x,y\nMercury,3.3e23,0,1\nVenus,4.9e24,2,3\n".into(),
            "json" => "[{ \"name\": \"Mercury\" }]".into(),
            "stl" => "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\nendsolid\n".into(),
            "ply" => "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n\
                      element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n".into(),
            "png" | "jpg" | "hdr" | "exr" => {
                let (format, mut bytes) = (image::ImageFormat::from_path(path).unwrap(), std::io::Cursor::new(Vec::new()));
                let is_linear = path.ends_with("hdr") || path.ends_with("exr");
                let colors = if is_linear { image::ColorType::Rgb32F } else { image::ColorType::Rgb8 };
                image::DynamicImage::new(2, 1, colors).write_to(&mut bytes, format).unwrap();
                bytes.into_inner()
            }
            _ => continue,
        };
        folder.write(path, content);
    }
}

/// A script may name what it does not use, and have no other report.
#[test]
fn every_script_in_the_docs_runs() {
    let pages =
        ["README.md", "docs"].into_iter().flat_map(walkdir::WalkDir::new).map(|entry| entry.unwrap().into_path());
    let (mut count, mut failures) = (0, String::new());
    for page in pages.filter(|path| path.extension().is_some_and(|extension| extension == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        let mut lines = text.lines().zip(1..);
        while let Some((_, number)) = lines.find(|(line, _)| line.trim() == "```rts") {
            let inside = lines.by_ref().take_while(|(line, _)| line.trim() != "```");
            let script: String = inside.flat_map(|(line, _)| [line, "\n"]).collect();
            let folder = Folder::with(&script);
            furnish(&folder, &script);
            let evaluation = folder.evaluate(&Options::default());
            if evaluation.reports.iter().any(|report| report.code != Code::Unused) {
                failures += &format!("{}:{number}\n{}", page.display(), shown(&evaluation));
            }
            count += 1;
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!(count > rts::language::library::kinds().count());
}
