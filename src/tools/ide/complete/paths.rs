//! The files that a path may name.

use super::{Cursor, Offer, Sort};

pub const SCRIPTS: &[&str] = &["rts"];

impl Cursor<'_> {
    /// `folder` is as it is written in the script, and `quote` goes round each name.
    pub(super) fn paths(&mut self, folder: &str, extensions: &[&str], quote: &str) {
        let source = &self.sketch.source;
        let folder = source.resolve(folder);
        for name in self.files.list(&folder).into_iter().filter(|name| !name.starts_with('.')) {
            let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
            let is_wanted = extensions.is_empty() || extensions.contains(&&*extension);
            let label = format!("{quote}{name}{quote}");
            if name.ends_with('/') {
                self.offers.push(Offer::new(label, Sort::Folder, 1));
            } else if is_wanted && folder.join(&name) != source.path {
                self.offers.push(Offer::new(label, Sort::File, 0));
            }
        }
    }
}
