//! Hashes that say what samples are of, so that those of different scenes or settings are never mixed.

use rts::disk::Disk;
use rts::language::eval::Options;
use rts::language::formats::part::Header;
use rts::tracer::integrator::Shot;
use std::collections::BTreeSet;

/// A hash as parts and plans hold it.
pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

pub fn hash(text: String) -> String {
    hex(rts::disk::hash(text.as_bytes()))
}

/// A hash of the files read so far. It goes by content alone, so that a copy of the scene in another folder is the same scene.
pub fn scene_hash(disk: &Disk) -> String {
    hash(format!("{:?}", disk.reading().into_values().collect::<BTreeSet<_>>()))
}

/// The header of a whole still. More samples may be asked for later, so their number is no part of it.
pub fn header(disk: &Disk, options: &Options, shot: &Shot) -> Header {
    let Options { set, frame, viewpoint, .. } = options;
    Header {
        release: env!("CARGO_PKG_VERSION").into(),
        scene: scene_hash(disk),
        settings: hash(format!(
            "{set:?} {frame} {viewpoint:?} {:?} {:?}",
            options.size,
            (options.method, options.seed, shot.image.transparent, shot.settings.sampling())
        )),
        shard: [1, 1],
        count: 1,
        ..Header::default()
    }
}
