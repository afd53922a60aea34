//! The files that a path may name.

use super::{Cursor, Offer, Sort};

pub const SCRIPTS: &[&str] = &["rts"];
pub const MODELS: &[&str] = &["obj", "ply", "stl"];
pub const PICTURES: &[&str] = &["png", "jpg", "jpeg", "hdr", "exr", "ppm", "pgm", "pnm"];

impl Cursor<'_> {
    /// `folder` is as it is written in the script, and `quote` goes round each name.
    pub(super) fn paths(&mut self, folder: &str, extensions: &[&str], quote: &str) {
        let source = &self.sketch.source;
        let folder = source.resolve(folder);
        for name in self.files.list(&folder).into_iter().filter(|name| !name.starts_with('.')) {
            let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
            let label = format!("{quote}{name}{quote}");
            if name.ends_with('/') {
                self.offers.push(Offer::new(label, Sort::Folder, 1));
            } else if extensions.contains(&&*extension) && folder.join(&name) != source.path {
                self.offers.push(Offer::new(label, Sort::File, 0));
            }
        }
    }
}
