//! Characters that have no place in the language: most come from a word processor or another language.

use super::draft::Draft;
use super::scan::{self, Class, Token};
use crate::language::diag::{Code, Diagnostic, words::excerpt};
use crate::language::source::Span;

/// Reports and writes over stray characters, one report a line.
pub fn sweep(draft: &mut Draft) {
    let (mut reported, mut fenced) = (false, false);
    let mut tokens = scan::tokens(draft.original, 0);
    while let Some(token) = tokens.next().filter(|_| !draft.is_hopeless()) {
        let (mistake, span) = match token.class {
            Class::LineEnd => {
                reported = false;
                continue;
            }
            Class::Color if let Some(help) = directive(token.text) => {
                let rest = tokens.clone().take_while(|next| next.class != Class::LineEnd).last().unwrap_or(token);
                let mistake = Diagnostic::error(Code::OtherLanguage, format!("rts has no `{}`", token.text), help);
                (mistake.at(token.span), token.span.to(rest.span))
            }
            Class::Stray | Class::Hole => {
                draft.has_lost_brackets |= token.text.starts_with(['（', '）', '［', '］', '｛', '｝']);
                (explain(token), token.span)
            }
            Class::Sign if let Some(mistake) = misread_sign(draft.original, token.span) => {
                draft.mistakes.push(mistake);
                draft.punch(Span { end: token.span.end + 1, ..token.span });
                tokens = scan::tokens(draft.original, token.span.end as usize + 1);
                continue;
            }
            _ => continue,
        };
        let is_repeat = token.text.starts_with("```") && std::mem::replace(&mut fenced, true);
        if !std::mem::replace(&mut reported, true) && !is_repeat {
            draft.mistakes.push(mistake);
        }
        let is_comment = token.class == Class::Stray && token.text.starts_with('#') || token.text.starts_with("```");
        if is_comment { draft.fill(span, ' ') } else { draft.punch(span) }
    }
}

/// Signs of other languages that the grammar would read as something else: `0...5` as `0..0.5`, and `x--` as a
/// subtraction that goes on in the next line.
fn misread_sign(text: &str, sign: Span) -> Option<Diagnostic> {
    let (before, rest) = text.split_at(sign.start as usize);
    let ends = |after: &str| after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| ";})\r\n".contains(c));
    let (what, help) = match &text[sign.range()] {
        ".." if rest.starts_with("...") => {
            ("...", "write `0..5`, or `0..=5` to include the end; `[..list]` spreads a list")
        }
        "-" if rest.strip_prefix("--").is_some_and(ends) && before.ends_with(char::is_alphanumeric) => {
            ("--", "write `-= 1`, as in `count -= 1`")
        }
        _ => return None,
    };
    Some(
        Diagnostic::error(Code::OtherLanguage, format!("rts has no `{what}`"), help)
            .at(Span { end: sign.end + 1, ..sign }),
    )
}

fn directive(word: &str) -> Option<&'static str> {
    Some(match word {
        "#declare" | "#local" | "#define" => "write `let name = value`",
        "#include" => "write `import \"parts.rts\"`; colours such as `red` need no import",
        "#macro" => "write `fn name(a, b) { … }`",
        "#for" => "write `for i in first..=last { … }`, which includes both ends",
        "#while" => "write `while condition { … }`",
        "#if" | "#ifdef" | "#ifndef" | "#else" => "write `if condition { … } else { … }`",
        "#end" | "#endif" => "a block ends with `}`",
        "#version" | "#default" => "remove this line",
        _ => return None,
    })
}

fn explain(token: Token) -> Diagnostic {
    let error = |code: Code, message: &str, help: String| Diagnostic::error(code, message, help).at(token.span);
    let mut chars = token.text.chars();
    let first = chars.next().unwrap_or(' ');
    let is_quote = |c: char| "\"'“”„‘’«»".contains(c);
    let start = Span { end: token.span.start + first.len_utf8() as u32, ..token.span };
    if first == '/' {
        return error(Code::Unclosed, "this comment is never closed", "end it with `*/`".into()).at(start);
    }
    if first == '#' {
        let help = "start a comment with `//`; a colour has no space after its `#`";
        return error(Code::OtherLanguage, "`#` does not start a comment", help.into()).at(start).replaced_by("//");
    }
    if token.text.starts_with(r#"""""#) {
        let help = "a comment of several lines stands between `/*` and `*/`";
        return error(Code::OtherLanguage, "rts has no strings in triple quotes", help.into());
    }
    if token.text.starts_with("```") {
        let help = "remove this line, and the one like it at the other end of the scene";
        return error(Code::StrayCharacter, "this line is Markdown, and not part of the scene", help.into());
    }
    if first == '\x1b' {
        let help = "it was probably copied from a terminal: delete it";
        return error(Code::StrayCharacter, "an escape code has no meaning in rts", help.into()).replaced_by("");
    }
    if is_quote(first) {
        let closed = chars.next_back().is_some_and(is_quote);
        if !closed {
            return error(
                Code::Unclosed,
                "this string is never closed",
                "put `\"` at both its ends, on one line".into(),
            );
        }
        let straight = format!("\"{}\"", chars.as_str());
        let help = format!("write {}", excerpt(&straight));
        return error(Code::StrayCharacter, "a string needs straight double quotes", help).replaced_by(straight);
    }
    let shown =
        if first.is_ascii_graphic() { format!("`{first}`") } else { format!("`{first}` (U+{:04X})", first as u32) };
    let message = format!("{shown} has no meaning in rts");
    match twin(first) {
        Some("") => error(Code::StrayCharacter, &message, "it is invisible: delete it".into()).replaced_by(""),
        Some(" ") => error(Code::StrayCharacter, &message, "type an ordinary space".into()).replaced_by(" "),
        Some(twin) => error(Code::StrayCharacter, &message, format!("write `{twin}`")).replaced_by(twin),
        None => {
            let help = match first {
                '\u{fffd}' | '\0' => "this is probably not a text file, or it has another encoding: save it as UTF-8",
                '$' => "remove it: names need no sign, and round shapes are exact, with no `$fn`",
                '\\' => "remove it: a line that ends in an operator or inside brackets goes on by itself",
                _ => "remove it, or put it in a string or after `//`",
            };
            error(Code::StrayCharacter, &message, help.into())
        }
    }
}

/// What a typographic character stands for.
fn twin(c: char) -> Option<&'static str> {
    const TWINS: [(&str, &str); 21] = [
        ("−–—‐‑", "-"),
        ("×∗✕", "*"),
        ("÷", "/"),
        ("°", "deg"),
        ("²", "^2"),
        ("³", "^3"),
        ("≤", "<="),
        ("≥", ">="),
        ("≠", "!="),
        ("…", ".."),
        ("，、", ","),
        ("：", ":"),
        ("；", ";"),
        ("＝", "="),
        ("（", "("),
        ("）", ")"),
        ("［", "["),
        ("］", "]"),
        ("｛", "{"),
        ("｝", "}"),
        ("\u{200b}\u{200c}\u{200d}\u{2060}\u{ad}", ""),
    ];
    TWINS.iter().find(|(odd, _)| odd.contains(c)).map(|(_, twin)| *twin).or(c.is_whitespace().then_some(" "))
}
