//! The files that nodes and functions name.

use super::Machine;
use crate::eval::unreadable;
use crate::value::{FileError, Host, Outcome, Value};
use std::path::Path;

impl Machine<'_> {
    /// `path` is a string, which is relative to the file that it was written in.
    pub(super) fn read<T>(
        &mut self,
        path: &Value,
        load: impl FnOnce(&dyn Host, &Path) -> Result<T, FileError>,
    ) -> Outcome<T> {
        let (text, written) =
            if let Value::Text(text) = path { (&*text.text, text.written) } else { Default::default() };
        self.steps += 200;
        load(self.host, &self.sources.locate(written).0.resolve(text))
            .map_err(|error| unreadable(text, &error, Default::default()).into())
    }
}
