//! Finds another place for work that cannot be written where it belongs, as when that disk is full.

use super::Output;
use super::output::buffered;
use crate::language::diag::Diagnostic;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A write that failed.
pub struct Unwritten {
    pub report: Box<Diagnostic>,
    /// Where the content went instead. The report names it.
    pub rescued: Option<PathBuf>,
}

impl Output {
    /// As [`Self::write`], for content that was costly to make. `extension` is that of its format.
    pub fn write_or_rescue(
        &self,
        extension: &str,
        content: impl Fn(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Unwritten> {
        let Err(error) = self.write(&content) else { return Ok(()) };
        let mut report = self.unwritable(&error);
        // A reader that has left, as `head` does, wants no more.
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Err(Unwritten { report, rescued: None });
        }
        let stem = match self {
            Self::File { name, .. } => name.file_stem().unwrap_or_default().to_string_lossy(),
            _ => "rts".into(),
        };
        // The whole name must stay below the system's limit of 255 bytes.
        let prefix = format!("{}.rescued-", &stem[..stem.floor_char_boundary(100)]);
        let folders = [std::env::current_dir().ok(), Some(std::env::temp_dir()), std::env::home_dir()];
        let rescued = folders.iter().flatten().find_map(|folder| write_new(folder, &prefix, extension, &content).ok());
        if let Some(path) = &rescued {
            report.help = format!("it is kept in `{}` instead", path.display());
        }
        Err(Unwritten { report, rescued })
    }
}

/// The file has a name that was free, and only its owner can read it, since the folder may be everyone's.
fn write_new(
    folder: &Path,
    prefix: &str,
    extension: &str,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let mut file = tempfile::Builder::new().prefix(prefix).suffix(&format!(".{extension}")).tempfile_in(folder)?;
    buffered(&mut file, content)?;
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}
