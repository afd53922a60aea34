//! Other languages' ways to count, as rts writes them.

use crate::language::diag::words::{excerpt, number};

/// The numbers from `start` to `end`. Each part is as the user wrote it.
pub struct Counting<'a> {
    pub start: &'a str,
    pub step: Option<&'a str>,
    pub end: &'a str,
    pub includes_end: bool,
}

impl Counting<'_> {
    /// An expression that gives just these numbers.
    pub fn written(&self) -> String {
        // GLSL's `0.` would run into the range's own points.
        let [start, end] = [self.start, self.end].map(|part| excerpt(part.trim_end_matches('.')));
        let sign = if self.includes_end { "..=" } else { ".." };
        let Some(step) = self.step.filter(|step| *step != "1") else {
            return format!("{start}{sign}{end}");
        };
        self.evenly_spaced().unwrap_or_else(|| {
            let step = as_operand(step);
            if start == "0" {
                format!("[k * {step} for k in 0{sign}{} / {step}]", as_operand(&end))
            } else {
                format!("[{start} + k * {step} for k in 0{sign}({end} - {}) / {step}]", as_operand(&start))
            }
        })
    }

    /// A call of `linspace`, if all the parts are numbers.
    fn evenly_spaced(&self) -> Option<String> {
        // A step such as 0.1 must reach its end, though it is not exact.
        const SLACK: f64 = 1e-9;
        let start: f64 = self.start.parse().ok()?;
        let step: f64 = self.step?.parse().ok()?;
        let steps = (self.end.parse::<f64>().ok()? - start) / step;
        let whole_steps = if self.includes_end { (steps + SLACK).floor() } else { (steps - SLACK).ceil() - 1.0 };
        let [first, last, count] = [start, start + whole_steps * step, whole_steps + 1.0].map(number);
        (1.0..1e9).contains(&whole_steps).then(|| format!("linspace({first}, {last}, {count})"))
    }
}

/// In parentheses, unless it is one word or number.
fn as_operand(text: &str) -> String {
    let is_plain = text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    if is_plain { excerpt(text) } else { format!("({})", excerpt(text)) }
}
