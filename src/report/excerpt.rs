//! The lines that a report shows, made safe for miette and for the terminal.
//!
//! miette prints a long line whole, passes escape bytes on, counts columns in bytes, and loses a label at the very end
//! of a file. So it is given a text of its own, with the same line numbers, in which none of that can happen.

use crate::language::diag::{Label, Quote, words::printable};
use crate::language::source::{Source, Sources, Span};
use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};
use std::collections::BTreeSet;

/// The bytes of a long line that are shown on each side of a label's start.
const REACH: usize = 70;

pub struct Excerpt {
    name: String,
    text: String,
    /// The lines of the file that come before `text`.
    skipped: usize,
    /// Where each label starts in `text`, and its column in the file, from 0.
    columns: Vec<(usize, usize)>,
}

impl Excerpt {
    /// The first label is the main one, and all lie in one file.
    pub fn new(labels: &[&Label], sources: &Sources) -> (Self, Vec<LabeledSpan>) {
        let source = sources.locate(labels[0].span).0;
        let spans: Vec<Span> = labels.iter().map(|label| sources.locate(label.span).1).collect();
        let last = source.line_of(source.text.trim_end().len() as u32);
        let around = |span: &Span| {
            let line = source.line_of(span.start);
            line.saturating_sub(1)..=line.max(last.min(line + 1))
        };
        let name = printable(&source.path.to_string_lossy()).replace('\n', " ");
        let (mut excerpt, mut marks, mut written) =
            (Self { name, text: String::new(), skipped: 0, columns: Vec::new() }, Vec::new(), 0);
        for line in spans.iter().flat_map(around).collect::<BTreeSet<usize>>() {
            excerpt.text.extend(std::iter::repeat_n('\n', line - written));
            written = line;
            let whole = source.line(line);
            let on_line =
                spans.iter().zip(labels).enumerate().filter(|(_, (span, _))| source.line_of(span.start) == line);
            let focus = on_line.clone().next().map_or(whole.start, |(_, (span, _))| span.start);
            let shown = window(source, whole, focus);
            excerpt.text += if shown.start > whole.start { "…" } else { "" };
            let start = excerpt.text.len();
            let offset = |at: u32| {
                start + printable(&source.text[Span { end: at.clamp(shown.start, shown.end), ..shown }.range()]).len()
            };
            for (index, (span, label)) in
                on_line.filter(|(_, (span, _))| (shown.start..=shown.end + 1).contains(&span.start))
            {
                let text = Some(printable(&label.text)).filter(|text| !text.is_empty());
                let range = offset(span.start)..offset(span.end);
                excerpt.columns.push((range.start, source.position(span.start).1 - 1));
                marks.push(if index == 0 {
                    LabeledSpan::new_primary_with_span(text, range)
                } else {
                    LabeledSpan::new_with_span(text, range)
                });
            }
            excerpt.text += &printable(&source.text[shown.range()]);
            excerpt.text += if shown.end < whole.end { "…" } else { "" };
        }
        excerpt.text.push('\n');
        (excerpt, marks)
    }

    pub fn quoting(quote: &Quote) -> (Self, Vec<LabeledSpan>) {
        let [before, marked, after] = [&quote.before, &quote.marked, &quote.after].map(|text| printable(text));
        let excerpt = Self {
            name: printable(&quote.path.to_string_lossy()).replace('\n', " "),
            text: format!("{before}{marked}{after}\n"),
            skipped: quote.line - 1,
            columns: vec![(before.len(), quote.column - 1)],
        };
        (excerpt, vec![LabeledSpan::new_primary_with_span(None, (before.len(), marked.len()))])
    }
}

/// The part of a line that is shown.
fn window(source: &Source, line: Span, focus: u32) -> Span {
    if line.range().len() <= 3 * REACH {
        return line;
    }
    let start = (focus as usize).saturating_sub(REACH).max(line.start as usize);
    let end = (start + 2 * REACH).min(line.end as usize);
    Span::new(source.text.floor_char_boundary(start), source.text.ceil_char_boundary(end))
}

impl SourceCode for Excerpt {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        before: usize,
        after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let found = self.text.read_span(span, before, after)?;
        let known = self.columns.iter().find(|(start, _)| *start == span.offset() && before == 0);
        let column = known.map_or(found.column(), |(_, column)| *column);
        let (name, line, lines) = (self.name.clone(), self.skipped + found.line(), found.line_count());
        Ok(Box::new(MietteSpanContents::new_named(name, found.data(), *found.span(), line, column, lines)))
    }
}
