//! Says why the grammar got stuck, from the tokens round the place.

use super::scan::{Class, Token};
use crate::language::diag::words::{excerpt, nearest};
use crate::language::diag::{Code, Diagnostic};
use crate::language::source::Span;

pub struct Place<'a> {
    pub text: &'a str,
    /// The statement or field.
    pub entry: &'a [Token<'a>],
    /// How many of its tokens were read.
    pub stuck: usize,
    /// The token that could not be read; `None` at the end of the file.
    pub next: Option<Token<'a>>,
    /// The innermost open bracket.
    pub bracket: char,
}

fn syntax(span: Span, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Syntax, message, help).at(span)
}

pub(super) fn foreign(span: Span, what: &str, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::OtherLanguage, format!("rts has no {what}"), help).at(span)
}

fn starts_value(token: &Token) -> bool {
    matches!(token.class, Class::Number | Class::Text | Class::Color | Class::Name | Class::Open) || token.text == "-"
}

pub fn explain(place: &Place) -> Diagnostic {
    let checks =
        [Place::literal, Place::idiom, Place::foreign_statement, Place::foreign_sign, Place::statement, Place::gap];
    checks.iter().find_map(|check| check(place)).unwrap_or_else(|| {
        let token = place.next.unwrap_or(place.entry[place.entry.len() - 1]);
        syntax(
            token.span,
            format!("`{}` is out of place here", excerpt(token.text)),
            "remove it, or finish what comes before it",
        )
    })
}

impl Place<'_> {
    /// The token so many places before the one that could not be read.
    pub(super) fn before(&self, places: usize) -> Option<Token<'_>> {
        self.entry.get(self.stuck.checked_sub(places)?).copied()
    }

    pub(super) fn word(&self, index: usize) -> &str {
        self.entry.get(index).map_or("", |token| token.text)
    }

    fn literal(&self) -> Option<Diagnostic> {
        let next = self.next?;
        let bad = |message: String, help: String| Diagnostic::error(Code::BadLiteral, message, help).at(next.span);
        let shown = excerpt(next.text);
        if next.class == Class::Color {
            let hex = &next.text[1..];
            let is_hex = hex.bytes().all(|b| b.is_ascii_hexdigit());
            let help = match hex.len() {
                3 | 6 if is_hex => return None,
                4 | 8 if is_hex => format!("colours have no alpha: write `#{}`", &hex[..hex.len() / 4 * 3]),
                _ => "write three or six digits from 0-9 and a-f, as in `#ff8800`; a comment starts with `//`".into(),
            };
            return Some(bad(format!("`{shown}` is not a colour"), help));
        }
        let digits = next.text.trim_end_matches(|c: char| !c.is_ascii_digit() && c != '.');
        let (suffix, is_number) = (&next.text[digits.len()..], digits.replace('_', "").parse::<f64>().is_ok());
        if next.class != Class::Number || is_number && matches!(suffix, "" | "deg" | "rad") {
            return None;
        }
        if self.before(1).is_some_and(|word| matches!(word.text, "let" | "var" | "fn" | "for" | "param")) {
            return Some(syntax(
                next.span,
                "a name cannot start with a digit",
                "put the digits at its end, as in `ball2`",
            ));
        }
        let message = format!("`{shown}` is not a number");
        let meant = match suffix.to_lowercase().as_str() {
            _ if next.text.starts_with("0x") => return Some(bad(message, "a colour is written `#ff8800`".into())),
            _ if !is_number => return Some(bad(message, "numbers look like `2`, `0.5` or `1e-3`".into())),
            "d" | "deg" | "degs" | "degree" | "degrees" | "º" => format!("{digits}deg"),
            "rad" | "rads" | "radian" | "radians" => format!("{digits}rad"),
            "f" | "px" | "mm" | "cm" | "m" => digits.into(),
            _ => {
                return Some(bad(
                    message,
                    format!("to multiply, write `{}`", excerpt(&format!("{digits} * {suffix}"))),
                ));
            }
        };
        Some(bad(message, format!("write `{}`", excerpt(&meant))).replaced_by(meant))
    }

    fn foreign_statement(&self) -> Option<Diagnostic> {
        let (first, second) = (self.entry[0], self.entry.get(1).copied());
        let name = second.filter(|token| token.class == Class::Name).map(|token| excerpt(token.text));
        let help = match (first.text, &name) {
            ("let", Some(word)) if word == "mut" && self.stuck == 2 => {
                return Some(foreign(first.span.to(second?.span), "`let mut`", "write `var`").replaced_by("var"));
            }
            (_, _) if self.stuck > 1 => return None,
            ("elif" | "elseif" | "elsif", _) => "write `else if`".into(),
            ("from" | "import", Some(name)) if matches!(&**name, "math" | "numpy" | "random") => {
                let help = "remove this line: `sin`, `pi`, `random` and the like need no import";
                return Some(foreign(self.entry[1].span, &format!("module `{name}`"), help));
            }
            ("import", None) if self.word(1) == "(" => {
                let help = "for a model, write `mesh { file: \"part.stl\" }`; for a script, `import \"parts.rts\"`";
                return Some(foreign(first.span, "`import(…)`", help));
            }
            ("include" | "use" | "from" | "require", _) => "write `import \"parts.rts\"`".into(),
            ("def" | "function" | "func" | "module" | "void" | "macro", Some(name)) => {
                format!("write `fn {name}(…) {{ … }}`")
            }
            (
                "const" | "float" | "int" | "double" | "bool" | "vec2" | "vec3" | "vec4" | "uniform" | "local",
                Some(name),
            ) => {
                if self.word(2) == "(" {
                    format!("write `fn {name}(…) {{ … }}`")
                } else {
                    format!("write `let {name} = …`")
                }
            }
            (word, Some(_)) if self.stuck == 1 && self.entry.len() > 2 && !first.is_keyword() => {
                let meant = nearest(word, ["let", "var", "fn", "for", "while", "param", "return", "if"])?;
                let message = format!("no statement starts with `{word}`");
                return Some(syntax(first.span, message, format!("did you mean `{meant}`?")).replaced_by(meant));
            }
            _ => return None,
        };
        Some(foreign(first.span, &format!("`{}`", first.text), help))
    }

    fn foreign_sign(&self) -> Option<Diagnostic> {
        let next = self.next?;
        let previous = self.before(1);
        let swap = |token: Token, meant: &str| {
            Some(foreign(token.span, &format!("`{}`", token.text), format!("write `{meant}`")).replaced_by(meant))
        };
        let after_value =
            previous.is_some_and(|token| !token.wants_more() && token.class != Class::Open && token.text != ",");
        let is_number = |index: usize| self.entry.get(index).is_some_and(|token| token.class == Class::Number);
        // In `[1 mod(a, b)]`, it is a comma that is missing.
        let is_infix = after_value && self.text[next.span.end as usize..].starts_with(' ');
        match (previous.map_or("", |token| token.text), next.text) {
            ("[", "..=") => {
                Some(syntax(next.span, "`..=` needs a start", "write `0..=`, as in `v[0..=1]`").replaced_by("0..="))
            }
            (_, "**") => swap(next, "^"),
            (_, "&" | "|") if after_value && is_number(self.stuck + 1) => Some(foreign(
                next.span,
                "operations on bits",
                "`x % 2` is the lowest bit, and `floor(x / 2)` the others",
            )),
            ("<", ">") => Some(foreign(previous?.span.to(next.span), "`<>`", "write `!=`").replaced_by("!=")),
            (_, ":") if self.word(0) == "for" && self.bracket == '{' && is_number(self.stuck + 1) => {
                Some(foreign(next.span, "ranges with `:`", "write `0..10`, or `0..=10` to include the end"))
            }
            (_, ",") if self.bracket == '[' && after_value && !self.entry.iter().any(|token| token.text == "for") => {
                Some(foreign(next.span, "several indices in one bracket", "give each its own, as in `grid[i][j]`"))
            }
            ("<", "<") => Some(foreign(previous?.span.to(next.span), "`<<`", "write `a * 2 ^ b`")),
            (">", ">") => Some(foreign(previous?.span.to(next.span), "`>>`", "write `floor(a / 2 ^ b)`")),
            (_, "is") if after_value && self.word(self.stuck + 1) == "not" => {
                Some(foreign(next.span, "`is not`", "write `!=`"))
            }
            (_, "is") if is_infix => swap(next, "=="),
            (_, "xor") if is_infix => swap(next, "!="),
            (_, "mod") if is_infix => swap(next, "%"),
            (_, "div") if is_infix => Some(foreign(next.span, "`div`", "write `floor(a / b)`")),
            ("f", _) if next.class == Class::Text => {
                Some(foreign(previous?.span, "format strings", "join the pieces: `\"r = \" + str(r)`"))
            }
            (_, "and") | (_, "&") if after_value => swap(next, "&&"),
            (_, "or") | (_, "|") if after_value => swap(next, "||"),
            ("not", _) => swap(previous?, "!"),
            (_, "elif" | "elseif") => swap(next, "else if"),
            (_, "++") => Some(foreign(next.span, "`++`", "write `+= 1`, as in `count += 1`").replaced_by(" += 1")),
            (_, "to") if after_value && self.word(0) == "for" => {
                Some(foreign(next.span, "`to`", "write `0..=10`, or `0..10` to stop before the end"))
            }
            (")", "->") if self.word(0) == "fn" => {
                Some(foreign(next.span, "return types", "remove it: `fn name(x) { … }`"))
            }
            ("==" | "!=", "=") => {
                Some(foreign(previous?.span.to(next.span), "three-sign comparison", "write `==` or `!=`"))
            }
            (_, "?") => Some(foreign(next.span, "`? :`", "write `if condition { a } else { b }`")),
            (_, "if") if after_value => {
                Some(foreign(next.span, "`a if condition else b`", "write `if condition { a } else { b }`"))
            }
            (_, "=>" | "->") | ("lambda", _) => {
                Some(foreign(next.span, "such function sign", "write `|x| x * 2`, or `fn name(x) { … }`"))
            }
            (_, "<") if !after_value || self.word(0) == "<" => {
                Some(foreign(next.span, "vectors in `< >`", "use square brackets, as in `[0, 1, 0]`"))
            }
            (_, "+") if !after_value => {
                Some(syntax(next.span, "`+` needs a value on each side", "remove it").replaced_by(""))
            }
            (_, ",") if self.bracket == '(' && after_value => {
                Some(foreign(next.span, "vectors in `( )`", "use square brackets, as in `[0, 1, 0]`"))
            }
            (name, "=")
                if self.bracket == '(' && self.before(2).is_some_and(|token| matches!(token.text, "(" | ",")) =>
            {
                let help = format!("write `{}: …` to name an argument, or `==` to compare", excerpt(name));
                Some(syntax(next.span, "`=` cannot stand inside parentheses", help))
            }
            (_, "deg" | "rad") if previous?.class == Class::Number => {
                let meant = format!("{}{}", previous?.text, next.text);
                let mistake =
                    syntax(previous?.span.to(next.span), "a unit touches its number", format!("write `{meant}`"));
                Some(mistake.replaced_by(meant))
            }
            _ => None,
        }
    }

    /// Mistakes in the frame of a statement.
    fn statement(&self) -> Option<Diagnostic> {
        let (first, last) = (self.entry[0], self.before(1));
        let inside = self.entry.get(self.stuck).copied();
        let span = inside.or(last)?.span;
        let has = |text: &str| self.entry[..self.stuck].iter().any(|token| token.text == text);
        let names = |token: Token| matches!(token.text, "let" | "var" | "fn" | "for" | "param" | "as");
        if let Some(word) = inside.filter(|word| word.is_keyword())
            && (last.is_some_and(names) || matches!(self.word(self.stuck + 1), ":" | "="))
        {
            let message = format!("`{}` is a word of the language, so it cannot be a name", word.text);
            return Some(syntax(word.span, message, format!("choose another name, such as `{}_`", word.text)));
        }
        let (message, help) = match first.text {
            "else" => ("this `else` follows no `if`", "put it straight after the `}` of its `if`"),
            "import" => {
                ("`import` takes a path in quotes", "write `import \"parts.rts\"`, or `import \"parts.rts\" as parts`")
            }
            "let" | "var" | "param" | "fn"
                if inside.is_some_and(|token| token.text == ":")
                    && !has("=")
                    && (first.text != "fn" || self.bracket == '(') =>
            {
                ("a name takes no type and no `:` here", "write `let name = value`, or `fn name(a, b = 1) { … }`")
            }
            "let" | "var" | "param" | "fn" if self.stuck == 2 && self.word(2) == "-" => {
                ("a name cannot hold `-`", "join its words with `_`, as in `ball_radius`")
            }
            "let" | "var" if !has("=") => ("this definition needs a name, `=` and a value", "write `let name = value`"),
            "param" if !has("=") && self.stuck > 1 => ("a `param` needs a default", "write `param name = value`"),
            "fn" if !has(")") && self.bracket == '{' => {
                ("a `fn` needs a name and parentheses", "write `fn name() { … }`")
            }
            "for" if !has("in") => (
                "a `for` needs a name and `in`",
                "write `for i in 0..10 { … }`, or `for [i, x] in enumerate(list) { … }`",
            ),
            "if" | "while" if inside.is_some_and(|token| token.text == "=") => {
                return Some(syntax(span, "`=` assigns; it does not compare", "write `==`").replaced_by("=="));
            }
            _ if self.bracket != '{' || last.is_some_and(|token| token.wants_more()) => return None,
            _ if last.is_some_and(|token| token.text == "else")
                || ["if", "for", "while", "fn"].iter().any(|word| has(word)) && !has("{") =>
            {
                ("the body must be in braces", "put `{` and `}` round it, as in `if x > 0 { … }`")
            }
            _ => return None,
        };
        Some(syntax(span, message, help))
    }

    /// Something is missing between two tokens.
    fn gap(&self) -> Option<Diagnostic> {
        let last = self.before(1)?;
        let inside = self.entry.get(self.stuck).copied();
        if last.text == "." {
            return Some(syntax(
                last.span,
                "a name must follow `.`",
                "write `v.x` or `shape.scale(2)`; an index is written `v[0]`",
            ));
        }
        if last.wants_more() || last.text == "in" {
            let help = if last.text == ":" {
                "give the field a value, or remove it"
            } else {
                "add the value, or remove the sign"
            };
            return Some(syntax(last.span, format!("a value must follow `{}`", last.text), help));
        }
        let next = inside?;
        if next.text == "," {
            return Some(syntax(next.span, "a value must come before this comma", "remove the comma").replaced_by(""));
        }
        if next.text == ";" {
            return Some(syntax(next.span, "items in brackets are separated by commas", "write `,`").replaced_by(","));
        }
        if next.text == ":" && last.class == Class::Text {
            let name = last.text.trim_matches('"');
            let help = format!("write `{}:`", excerpt(name));
            return Some(syntax(last.span, "a field's name has no quotes", help).replaced_by(name));
        }
        if next.text == ":" {
            let help = "a field is a plain name and a value, as in `radius: 2`, and starts a line or follows a comma";
            return Some(syntax(next.span, "this `:` follows no field name", help));
        }
        if !starts_value(&next) || last.class == Class::Open || last.text == "," {
            return None;
        }
        let (between, named) = (Span { start: last.span.end, end: next.span.start }, last.class == Class::Name);
        if self.stuck == 1 && named && matches!(next.text, "[" | "(") && self.word(3) == ":" {
            let help = format!("write `{} {{ {}: … }}`", excerpt(last.text), excerpt(self.word(2)));
            return Some(syntax(next.span, "a node's fields stand in braces", help));
        }
        if next.text == "(" && named && !self.text[between.range()].contains('\n') {
            let help = format!("remove the space: `{}(`", excerpt(last.text));
            return Some(syntax(next.span, "a call's `(` must touch the name", help).fixed_by(between, ""));
        }
        if next.text == "{" {
            let help = "a node is a kind and its fields, as in `sphere { radius: 2 }.translate([0, 1, 0])`";
            return Some(syntax(next.span, "this `{` follows no kind", help));
        }
        if self.stuck == 1 && named && self.bracket == '{' && self.word(2) != ":" {
            let help = format!("if it is a field, write `{}: {}`", excerpt(last.text), excerpt(self.rest()));
            return Some(syntax(last.span, format!("a `:` or `=` is missing after `{}`", excerpt(last.text)), help));
        }
        let help = match (next.text, self.bracket) {
            ("-", _) => "add a comma before it; to subtract, put a space after the `-` too",
            (_, '{') => "add a comma before it, or start a new line",
            _ => "add a comma before it",
        };
        let message = format!("a comma is missing between `{}` and `{}`", excerpt(last.text), self.shown(next));
        let mistake = Diagnostic::error(Code::MissingComma, message, help).at(next.span);
        Some(if next.text == "-" { mistake } else { mistake.fixed_by(Span { end: between.start, ..between }, ",") })
    }

    /// The entry from the place on.
    fn rest(&self) -> &str {
        &self.text[self.entry[self.stuck].span.to(self.entry[self.entry.len() - 1].span).range()]
    }

    fn shown(&self, next: Token) -> String {
        excerpt(&if next.text == "-" { format!("-{}", self.word(self.stuck + 1)) } else { next.text.into() })
    }
}
