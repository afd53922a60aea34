//! The picture in the terminal.

use super::board::{Board, Posted};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{DynamicImage, RgbImage};
use rts::tracer::film::Picture;
use std::io::{IsTerminal, Write};
use std::time::Duration;

pub fn can_draw() -> bool {
    std::io::stdout().is_terminal() && variable("TERM") != "dumb"
}

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// viuer asks the terminal about kitty and sixel, and waits for the answer, so only a likely terminal is asked.
/// tmux and screen pass no picture on, and get half blocks.
fn config() -> viuer::Config {
    let term = variable("TERM");
    let is_direct = variable("TMUX").is_empty() && !term.starts_with("screen") && !term.starts_with("tmux");
    let is_one_of = |names: &[&str], variables: &[&str]| {
        is_direct
            && (names.iter().any(|name| term.contains(name)) || variables.iter().any(|name| !variable(name).is_empty()))
    };
    viuer::Config {
        absolute_offset: false,
        use_kitty: is_one_of(&["kitty", "ghostty"], &["KITTY_WINDOW_ID"]),
        use_iterm: is_direct,
        use_sixel: is_one_of(&["foot", "mlterm", "contour", "yaft", "sixel"], &["WT_SESSION", "XTERM_VERSION"]),
        ..viuer::Config::default()
    }
}

/// How many times as high as wide a cell is. kitty stretches a picture over its real cells, and viuer takes the others
/// to be twice as high.
fn cell_shape() -> f64 {
    let size = crossterm::terminal::window_size().ok().filter(|_| config().use_kitty);
    size.map(|size| f64::from(size.height) / f64::from(size.rows) * f64::from(size.columns) / f64::from(size.width))
        .filter(|shape| shape.is_normal())
        .unwrap_or(2.0)
}

/// Draws at the cursor, leaving `spare` rows of the terminal free.
pub fn draw(picture: &Picture, spare: usize) {
    let (columns, rows) = viuer::terminal_size();
    let rows = usize::from(rows).saturating_sub(spare + 1).max(4) as f64;
    let (width, height) = (picture.look.width, picture.look.height);
    let tall = cell_shape();
    let scale = (f64::from(columns.max(2) - 1) / f64::from(width)).min(tall * rows / f64::from(height));
    let cells = |pixels: u32, per_cell: f64| ((f64::from(pixels) * scale / per_cell).round() as u32).max(1);
    let across = cells(width, 1.0);
    let down = cells(height, tall);
    let image = RgbImage::from_raw(width, height, picture.to_rgb8()).unwrap_or_default();
    let config = viuer::Config { width: Some(across), height: Some(down), ..config() };
    if config.use_kitty && viuer::get_kitty_support() == viuer::KittySupport::Remote {
        return put(&kitty_chunks(&image, across, down));
    }
    // A terminal that fails to show a picture must not end the watch.
    let _ = viuer::print(&DynamicImage::from(image), &config);
}

/// A picture for a kitty that cannot read this machine's files, as over SSH. It shows nothing until a chunk says that
/// it is the last, which viuer 0.11 never says of a picture that fits in one.
fn kitty_chunks(image: &RgbImage, across: u32, down: u32) -> String {
    // A chunk holds at most 4,096 bytes of base64.
    const CHUNK_BYTES: usize = 4096 / 4 * 3;
    let mut keys = format!("f=24,a=T,t=d,s={},v={},c={across},r={down},", image.width(), image.height());
    let mut chunks = image.as_raw().chunks(CHUNK_BYTES).peekable();
    let mut text = String::new();
    while let Some(chunk) = chunks.next() {
        let more = u8::from(chunks.peek().is_some());
        text += &format!("\x1b_G{keys}m={more};{}\x1b\\", BASE64_STANDARD.encode(chunk));
        // Only the first chunk describes the picture.
        keys.clear();
    }
    text + "\n"
}

fn put(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes()).and_then(|()| std::io::stdout().flush());
}

/// Keeps the screen as the board is, for ever: the picture, and under it the status, what was printed, and the reports.
/// `heading` stays on the screen. `drawing` is held while drawing, so that the program can end between two pictures.
pub fn follow(board: &Board, heading: &str, drawing: &std::sync::Mutex<()>) {
    let mut version = 0;
    let mut drawn = None;
    put("\x1b[2J");
    loop {
        let posted = board.after(version);
        let (columns, rows) = viuer::terminal_size();
        let text = text(&posted, heading);
        let lines: Vec<&str> = text.lines().take(usize::from(rows).saturating_sub(6).max(2)).collect();
        let spare = lines
            .iter()
            .map(|line| 1 + console::measure_text_width(line).saturating_sub(1) / usize::from(columns.max(1)))
            .sum();
        let drawing = rts::sync::lock(drawing);
        let now = Some((posted.pictures, spare, columns, rows));
        // The terminal holds its screen still until all is drawn.
        put("\x1b[?2026h");
        if drawn == now {
            put("\x1b8");
        } else {
            let shape =
                |drawn: Option<(u64, usize, u16, u16)>| drawn.map(|(_, spare, columns, rows)| (spare, columns, rows));
            put(if shape(drawn) != shape(now) || posted.view.as_ref().is_none_or(|view| view.progress == 0.0) {
                "\x1b[H\x1b[J"
            } else {
                "\x1b[H"
            });
            put(if config().use_kitty { "\x1b_Ga=d,d=A,q=2\x1b\\" } else { "" });
            posted.view.iter().for_each(|view| draw(&view.picture, spare));
            put("\x1b7");
        }
        put(&format!("\x1b[J{}\n\x1b[?2026l", lines.join("\n")));
        drop(drawing);
        (version, drawn) = (posted.version, now);
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn text(posted: &Posted, heading: &str) -> String {
    let status = match &posted.view {
        Some(view) if posted.is_busy && view.progress < 1.0 => format!("rendering, {:.0}%", view.progress * 100.0),
        _ if posted.is_busy => "running the script".into(),
        _ => posted.status.clone(),
    };
    let lines = [heading, &status]
        .into_iter()
        .chain(posted.printed.iter().map(String::as_str))
        .chain([&*posted.colored_reports]);
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}
