//! Messages on standard input and output. The reader of `lsp_server` gives up at the first one that is malformed, which
//! would leave an editor without a server over one odd character. This one refuses that message alone.

use crossbeam_channel::{Receiver, unbounded};
use lsp_server::{ErrorCode, Message};
use rts::language::diag::words::excerpt;
use rts::language::value::Limits;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};

const LENGTH_HEADER: &str = "content-length:";
/// JSON takes up to six bytes for each of a script's.
const LONGEST_BODY: u64 = 8 * Limits::SCRIPT_BYTES;

pub enum Input {
    Message(Message),
    /// With the response that says what is wrong with it.
    Malformed(Value),
    /// The input starts with this line, so no editor wrote it.
    Foreign(String),
}

/// Reads on a thread of its own. The channel closes when the input ends.
pub fn listen() -> Receiver<Input> {
    let (sender, receiver) = unbounded();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        let mut is_first = true;
        while let Some(next) = read(&mut input, is_first) {
            is_first = false;
            if sender.send(next).is_err() {
                break;
            }
        }
    });
    receiver
}

pub fn send(message: impl serde::Serialize) -> io::Result<()> {
    let mut body = serde_json::to_value(message)?;
    body["jsonrpc"] = "2.0".into();
    let body = body.to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// Skips whatever comes before the next length header, such as the rest of a message whose length was wrong.
fn read(input: &mut impl BufRead, is_first: bool) -> Option<Input> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        input.by_ref().take(LONGEST_BODY).read_until(b'\n', &mut line).ok().filter(|count| *count > 0)?;
        let line = String::from_utf8_lossy(&line);
        let header = line.trim().to_ascii_lowercase();
        match (header.rsplit_once(LENGTH_HEADER), length) {
            (Some((_, value)), _) => length = value.trim().parse().ok().filter(|length| *length <= LONGEST_BODY),
            (None, Some(length)) if header.is_empty() => break length,
            (None, None) if is_first && !header.is_empty() && !header.starts_with("content-") => {
                return Some(Input::Foreign(excerpt(&line)));
            }
            _ => {}
        }
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    mend_surrogates(&mut body);
    Some(parse(&String::from_utf8_lossy(&body)))
}

/// Half a surrogate pair can be in an editor's text, but not in a Rust string. U+FFFD takes its place, which is one
/// UTF-16 unit too, so the positions after it stay right.
fn mend_surrogates(body: &mut [u8]) {
    let escaped_unit = |text: &[u8]| {
        let digits = text.strip_prefix(b"\\u")?.get(..4)?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let mut place = 0;
    while let Some(skipped) = body.get(place..).and_then(|rest| memchr::memchr2(b'\\', 0xed, rest)) {
        place += skipped;
        let rest = &mut body[place..];
        place += match (escaped_unit(rest), &*rest) {
            (Some(0xd800..0xdc00), _) if matches!(escaped_unit(&rest[6..]), Some(0xdc00..0xe000)) => 12,
            (Some(0xd800..0xe000), _) => {
                rest[..6].copy_from_slice(b"\\ufffd");
                6
            }
            // Some editors encode the half as if it were a character.
            (_, [0xed, 0xa0..0xc0, 0x80..0xc0, ..]) => {
                rest[..3].copy_from_slice("\u{fffd}".as_bytes());
                3
            }
            // The character after a backslash starts no escape of its own.
            (_, [b'\\', ..]) => 2,
            _ => 1,
        };
    }
}

/// The least of a message that says whether it awaits an answer. It can be read however deep the rest is nested.
#[derive(serde::Deserialize)]
struct Envelope {
    #[serde(default)]
    id: Value,
    method: Option<IgnoredAny>,
}

fn parse(body: &str) -> Input {
    let refusal = |id: Value, code: ErrorCode, reason: &str| {
        Input::Malformed(json!({ "id": id, "error": { "code": code as i32, "message": excerpt(reason) } }))
    };
    let id = match serde_json::from_str::<Envelope>(body) {
        Ok(Envelope { id, method: Some(_) }) => id,
        Ok(_) => Value::Null,
        Err(error) if error.is_data() => return refusal(Value::Null, ErrorCode::InvalidRequest, &error.to_string()),
        Err(error) => return refusal(Value::Null, ErrorCode::ParseError, &error.to_string()),
    };
    match serde_json::from_str(body) {
        // `lsp_server` takes a request whose id it cannot read for a notification, which would never be answered.
        Ok(Message::Notification(_)) if !id.is_null() => {
            refusal(id, ErrorCode::InvalidRequest, "an id is a string or a whole number of 32 bits")
        }
        Ok(message) => Input::Message(message),
        Err(error) => refusal(id, ErrorCode::InvalidRequest, &error.to_string()),
    }
}
