//! Items between brackets: on one line if they fit, and else on several.

use super::gap::Gap;
use super::printer::{Doc, Printer};
use pretty::{DocAllocator, DocBuilder};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// An item on each line, if they do not fit or the author ended the line after the opening bracket.
    Lines,
    /// As `Lines` if the author or a comment asks for it. Otherwise the brackets touch the items, which may break.
    Snug,
    /// As many on each line as fit.
    Packed,
    /// As `Packed`, but where `Lines` would follow the author, their rows are kept.
    Rows,
}

/// What follows an item.
#[derive(Clone, Copy)]
pub struct Separator {
    pub within_line: &'static str,
    pub at_line_end: &'static str,
}

pub const NOTHING: Separator = Separator { within_line: "", at_line_end: "" };
const COMMA: Separator = Separator { within_line: ",", at_line_end: "," };

impl<'a> Printer<'a> {
    /// With commas between the items.
    pub fn listed<T>(
        &mut self,
        brackets: [&'a str; 2],
        layout: Layout,
        items: &[T],
        print: impl Fn(&mut Self, &T) -> Doc<'a>,
    ) -> Doc<'a> {
        let item = |printer: &mut Self, index: usize| print(printer, &items[index]);
        self.sequence(brackets, layout, items.len(), item, |_, _, _| COMMA).group()
    }

    /// `separator` is given the index of an item and the gap after it. The caller makes the group.
    pub fn sequence(
        &mut self,
        [open, close]: [&'a str; 2],
        layout: Layout,
        count: usize,
        item: impl Fn(&mut Self, usize) -> Doc<'a>,
        separator: impl Fn(&Self, usize, &Gap) -> Separator,
    ) -> Doc<'a> {
        let arena = self.arena;
        let opener = self.word(open);
        let mut gap = self.gap(true, count == 0);
        let padding = if open == "{" { arena.line() } else { arena.line_() };
        if count == 0 && !gap.needs_line_end() {
            let pad = if open == "{" && !gap.is_plain() { " " } else { "" };
            return opener + pad + self.comments(&gap.attached) + pad + self.word(close);
        }
        let stays_broken = gap.has_line_end && layout != Layout::Packed;
        let mut snug = (layout == Layout::Snug && !stays_broken && gap.is_plain()).then(|| arena.nil());
        let body = self.indented(|printer| {
            let mut body = printer.ending(&gap, arena.nil());
            for index in 0..count {
                let is_packed = index > 0 && matches!(layout, Layout::Packed | Layout::Rows);
                let line = match index {
                    _ if gap.needs_line_end() || stays_broken && (!is_packed || gap.has_line_end) => printer.new_line(),
                    0 => padding.clone(),
                    _ => arena.line(),
                };
                let doc = DocBuilder(arena, (printer.leading(&gap) + item(printer, index)).into_doc().into());
                let is_last = index + 1 == count;
                gap = printer.gap(false, is_last);
                let Separator { within_line, at_line_end } = separator(printer, index, &gap);
                let within_line = if is_last { "" } else { within_line };
                snug = snug
                    .take()
                    .filter(|_| gap.is_plain())
                    .map(|before| before + doc.clone() + within_line + if is_last { "" } else { " " });
                let mark = match within_line == at_line_end {
                    true => printer.text(within_line),
                    false => printer.text(at_line_end).flat_alt(within_line),
                };
                body = body + if is_packed { (line + doc).group() } else { line + doc } + printer.ending(&gap, mark);
            }
            body
        });
        let line = if gap.needs_line_end() { self.new_line() } else { padding };
        opener + snug.unwrap_or_else(|| body + line) + self.word(close)
    }
}
