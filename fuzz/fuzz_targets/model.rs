//! Any bytes, under any of the extensions, give a sound mesh or a reason.

#![no_main]

use rts::language::formats::models::{Library, read};
use rts::language::value::FileError;
use rts::tracer::shapes::mesh::{Corners, Mesh, MeshData, NONE, Triangles};
use std::path::Path;

fn check_error(error: FileError) {
    assert!(!error.reason.is_empty() && !error.help.is_empty() && error.reason.len() < 1000);
    if let Some(quote) = error.quote {
        let shown = quote.before + &quote.marked + &quote.after;
        assert!(quote.line >= 1 && quote.column >= 1 && shown.len() < 200 && !shown.contains(['\r', '\n']));
    }
}

fn check_corners<T>(corners: &Corners<T>, data: &MeshData) {
    if corners.indices.is_empty() {
        assert!([0, data.positions.len()].contains(&corners.values.len()));
    } else {
        let is_sound =
            |three: &[u32; 3]| *three == [NONE; 3] || three.iter().all(|i| (*i as usize) < corners.values.len());
        assert!(corners.indices.len() == data.triangles.len() && corners.indices.iter().all(is_sound));
    }
}

fn check(data: MeshData) {
    assert!(
        !data.positions.is_empty() && data.triangles.iter().flatten().all(|i| (*i as usize) < data.positions.len())
    );
    assert!(data.positions.iter().chain(&data.normals.values).chain(&data.colors).all(|value| value.is_finite()));
    assert!(data.origin.is_finite() && data.uvs.values.iter().all(|uv| uv.is_finite()));
    assert!([0, data.positions.len()].contains(&data.colors.len()));
    assert!([0, data.triangles.len()].contains(&data.materials.len()));
    check_corners(&data.normals, &data);
    check_corners(&data.uvs, &data);
    if !data.triangles.is_empty() {
        Mesh::new(Triangles::new(data).into(), None, &[]);
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["a.obj", "a.stl"] {
        read(bytes, Path::new(name)).map_or_else(check_error, |contents| check(contents.data));
    }
    Library::read(bytes).map_or_else(check_error, drop);
});
