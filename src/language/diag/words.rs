//! Pieces of messages.

/// The candidate that was probably meant: one that differs in case or `_`, else the nearest that a slip could explain.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (lower, length) = (word.to_lowercase(), word.chars().count());
    // One letter is all that there is to a short name, so another short name is no misspelling of it.
    let most = if (3..=100).contains(&length) { (length + 1) / 3 } else { 0 };
    let close = candidates.into_iter().filter(|other| *other != word && other.chars().count().abs_diff(length) <= most);
    let scored = close.filter_map(|other| {
        let other_lower = other.to_lowercase();
        // `rotateY` is `rotate_y`, though `rotate` is as near.
        let is_same = lower.replace('_', "") == other_lower.replace('_', "");
        let edits = if is_same { 0 } else { strsim::osa_distance(&lower, &other_lower) };
        (edits <= most && is_slip(&lower, &other_lower, edits)).then_some((edits, other))
    });
    scored.min().map(|(_, other)| other)
}

/// Whether `typed` is more likely a slip for `meant` than another word, as `sort` is beside `sqrt`.
fn is_slip(typed: &str, meant: &str, edits: usize) -> bool {
    if !typed.is_ascii() || !meant.is_ascii() {
        return typed.chars().count() >= 3 * edits;
    }
    let length = typed.len().max(meant.len());
    let mut changes = typed.bytes().zip(meant.bytes()).enumerate().filter(|(_, (one, other))| one != other);
    match (edits, changes.next(), changes.next()) {
        // Short words, and words that rhyme, often differ in just one letter.
        (1, Some((place, (one, other))), None) if typed.len() == meant.len() && (length <= 4 || place == 0) => {
            sound(one) == sound(other) || are_neighbouring_keys(one, other)
        }
        // Nor is `ball` a slip for `all`.
        (1, Some((0, _)), _) if meant.len() <= 3 && typed.len() > meant.len() => false,
        (0 | 1, ..) => true,
        _ => length >= 4 * edits || consonants(typed) == consonants(meant),
    }
}

/// One letter for all that are taken for one another by ear.
fn sound(letter: u8) -> u8 {
    match letter {
        b'a' | b'e' | b'i' | b'o' | b'u' | b'y' => b'a',
        b'c' | b'k' | b's' | b'z' => b'c',
        _ => letter,
    }
}

/// What is left of a word however its vowels and double letters are spelt.
fn consonants(word: &str) -> Vec<u8> {
    let mut sounds: Vec<u8> = word.replace("ph", "f").bytes().map(sound).collect();
    sounds.dedup();
    sounds.retain(|sound| *sound != b'a');
    sounds
}

fn are_neighbouring_keys(one: u8, other: u8) -> bool {
    const ROWS: [&[u8]; 3] = [b"qwertyuiop", b"asdfghjkl", b"zxcvbnm"];
    ROWS.iter().flat_map(|row| row.windows(2)).any(|pair| pair == [one, other] || pair == [other, one])
}

/// As "`a`, `b` or `c`", with `last` for "or".
pub fn listing<T: std::fmt::Display>(names: impl IntoIterator<Item = T>, last: &str) -> String {
    series(names.into_iter().map(|name| format!("`{name}`")), last)
}

/// Likewise, with no quotes.
pub fn series(phrases: impl Iterator<Item = String>, last: &str) -> String {
    let phrases: Vec<String> = phrases.take(40).collect();
    match phrases.split_last() {
        None => "nothing".into(),
        Some((only, [])) => only.clone(),
        Some((end, rest)) => format!("{} {last} {end}", rest.join(", ")),
    }
}

/// As "1 item" or "2 items".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// As "1,000,000".
pub fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// The start of a text, short enough to quote.
pub fn excerpt(text: &str) -> String {
    let short: String = text.chars().take_while(|c| !matches!(c, '\n' | '\r')).take(60).collect();
    if short.len() < text.len() { short + "…" } else { short }
}

/// A number without the noise of its last bits.
pub fn number(value: f64) -> String {
    // A whole number of up to fifteen digits has none.
    if value.abs() < 1e15 && value as i64 as f64 == value {
        return (value as i64).to_string();
    }
    let rounded = format!("{value:.14e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-7..1e16).contains(&rounded.abs()) { format!("{rounded}") } else { format!("{rounded:e}") }
}

/// A colour as it would be typed.
pub fn hex([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// Text that a terminal shows and does not obey. Each character keeps its place.
pub fn printable(text: &str) -> String {
    let show = |c: char| match c {
        '\n' | '\t' => c,
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32).unwrap_or('\u{fffd}'),
        '\x7f'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => c,
    };
    text.chars().map(show).collect()
}

/// As "12 ms" or "3.4 s".
pub fn duration(time: std::time::Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 1.0 => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{seconds:.1} s"),
    }
}
