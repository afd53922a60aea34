//! Characters that have no place in the language: most come from a word processor or another language.

use super::draft::Draft;
use super::scan::{self, Class, Token};
use crate::diag::{Code, Diagnostic, words::excerpt};
use crate::source::Span;

/// Reports and writes over stray characters, one report a line. Gives the comments.
pub fn sweep(draft: &mut Draft) -> Vec<Span> {
    let (mut comments, mut reported) = (Vec::new(), false);
    let mut tokens = scan::tokens(draft.original, 0);
    while let Some(token) = tokens.next().filter(|_| !draft.is_hopeless()) {
        let (mistake, span) = match token.class {
            Class::Comment => {
                comments.push(token.span);
                continue;
            }
            Class::LineEnd => {
                reported = false;
                continue;
            }
            Class::Color if let Some(help) = directive(token.text) => {
                let rest = tokens.clone().take_while(|next| next.class != Class::LineEnd).last().unwrap_or(token);
                let mistake = Diagnostic::error(Code::OtherLanguage, format!("rts has no `{}`", token.text), help);
                (mistake.at(token.span), token.span.to(rest.span))
            }
            Class::Stray | Class::Hole => (explain(token), token.span),
            _ => continue,
        };
        if !std::mem::replace(&mut reported, true) {
            draft.mistakes.push(mistake);
        }
        let is_comment = token.class == Class::Stray && token.text.starts_with('#');
        if is_comment { draft.fill(span, ' ') } else { draft.punch(span) }
    }
    comments
}

fn directive(word: &str) -> Option<&'static str> {
    Some(match word {
        "#declare" | "#local" | "#define" => "write `let name = value`",
        "#include" => "write `import \"parts.rts\"`; colours such as `red` need no import",
        "#macro" => "write `fn name(a, b) { … }`",
        "#for" => "write `for i in 0..10 { … }`",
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
    const TWINS: [(&str, &str); 17] = [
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
        ("\u{200b}\u{200c}\u{200d}\u{2060}\u{ad}", ""),
    ];
    TWINS.iter().find(|(odd, _)| odd.contains(c)).map(|(_, twin)| *twin).or(c.is_whitespace().then_some(" "))
}
