//! Files of text, and places in them.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A range of bytes: within one file in the AST, and within [`Sources`] everywhere after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn shifted(self, by: u32) -> Self {
        Self { start: self.start + by, end: self.end + by }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn covers(self, inner: Self) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

pub struct Source {
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() }
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line = |i: &usize| bytes[*i] == b'\n' || bytes[*i] == b'\r' && bytes.get(i + 1) != Some(&b'\n');
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|i| i as u32 + 1)).collect()
        })
    }

    /// The line that holds a byte, from 0.
    pub fn line_of(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    /// A line without its ending. Past the last line, the end of the text.
    pub fn line(&self, index: usize) -> Span {
        let start_of = |index: usize| self.line_starts().get(index).map_or(self.text.len(), |&start| start as usize);
        let start = start_of(index);
        Span::new(start, start + self.text[start..start_of(index + 1)].trim_end_matches(['\r', '\n']).len())
    }

    /// The line, and the column in characters, both from 1.
    pub fn position(&self, offset: u32) -> (usize, usize) {
        let line = self.line_of(offset);
        (line + 1, self.text[self.line(line).start as usize..offset as usize].chars().count() + 1)
    }

    /// Where a path that is written in this file leads.
    pub fn resolve(&self, written: &str) -> PathBuf {
        self.path.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/"))
    }
}

/// The files of one scene, laid end to end so that a [`Span`] needs no file number.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<(u32, Arc<Source>)>,
    /// Second places for some stretches, beyond all the files. A statement keeps its own while the text round it is edited,
    /// so the spans in its values stay true.
    aliases: Arc<Vec<(u32, Span)>>,
}

impl Sources {
    pub const FIRST_ALIAS: u32 = 1 << 31;

    /// Gives the offset at which the file starts.
    pub fn add(&mut self, source: Arc<Source>) -> u32 {
        self.files.push((self.size() as u32, source));
        self.files[self.files.len() - 1].0
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|(_, source)| source.path.as_path())
    }

    pub fn size(&self) -> usize {
        self.files.last().map_or(0, |(start, source)| *start as usize + source.text.len() + 1)
    }

    /// Lets a stretch of the files start at a second place too. [`Self::sort_aliases`] must follow the last call.
    pub fn alias(&mut self, start: u32, of: Span) {
        Arc::make_mut(&mut self.aliases).push((start, of));
    }

    pub fn sort_aliases(&mut self) {
        Arc::make_mut(&mut self.aliases).sort_unstable();
    }

    /// The span that another stands for. That of a statement which is gone is the start of the first file.
    pub fn plain(&self, span: Span) -> Span {
        if span.start < Self::FIRST_ALIAS {
            return span;
        }
        let alias = self.aliases[..self.aliases.partition_point(|(start, _)| *start <= span.start)].last();
        let plain =
            alias.map(|(start, of)| (Span { start: span.start - start, end: span.end - start }.shifted(of.start), of));
        plain.filter(|(plain, of)| of.covers(*plain)).map_or(Span::default(), |(plain, _)| plain)
    }

    /// The file that holds a span, and the span within it.
    pub fn locate(&self, span: Span) -> (&Arc<Source>, Span) {
        let span = self.plain(span);
        let (start, source) = &self.files[self.files.partition_point(|(start, _)| *start <= span.start) - 1];
        (source, Span { start: span.start - start, end: span.end - start })
    }

    pub fn text(&self, span: Span) -> &str {
        let (source, span) = self.locate(span);
        &source.text[span.range()]
    }

    /// As `scene.rts:12`.
    pub fn place(&self, offset: u32) -> String {
        let (source, span) = self.locate(Span { start: offset, end: offset });
        format!("{}:{}", source.path.display(), source.line_of(span.start) + 1)
    }
}
