//! The control for a `param`: its kind, and its values as they would be typed.

use super::{Usage, steering};
use crate::language::diag::words::number;
use crate::language::eval::{Param, ParamValue};
use crate::language::library::{self, Meaning, nearest_hex};
use serde_json::{Value, json};

/// A slider has at least so many steps.
const STEPS: f64 = 100.0;

pub struct Control<'p> {
    pub param: &'p Param,
    pub usage: &'p Usage,
}

/// The shortest text that is read back as the same number, since it may lie at the very end of a range.
fn exactly(value: f64) -> String {
    Some(number(value)).filter(|text| text.parse() == Ok(value)).unwrap_or_else(|| format!("{value:?}"))
}

impl Control<'_> {
    fn is_in_radians(&self) -> bool {
        self.param.written.ends_with("rad")
    }

    fn is_written_as_color(&self) -> bool {
        let written = self.param.written.as_str();
        ["#", "rgb(", "hsv("].iter().any(|start| written.starts_with(start))
            || library::constant(written).is_some_and(|constant| matches!(constant.meaning, Meaning::Srgb(_)))
    }

    fn is_color(&self) -> bool {
        self.is_written_as_color() || self.usage.colors.contains(&self.param.name)
    }

    /// A decimal point anywhere in its line says that it is no count.
    fn is_whole(&self, default: f64) -> bool {
        let Param { name, written, written_limits, range, .. } = self.param;
        let has_point = |text: &String| text.replace("..", " ").contains('.');
        self.usage.whole.contains(name)
            && !std::iter::once(written).chain(written_limits).any(has_point)
            && default.fract() == 0.0
            && range.is_none_or(|[low, _]| low.fract() == 0.0)
    }

    /// As `--set` takes it, and as the page sends it.
    pub fn text(&self, value: &ParamValue) -> String {
        match value {
            ParamValue::Number(value) => exactly(*value),
            ParamValue::Degrees(degrees) if self.is_in_radians() => {
                let short = number(degrees.to_radians());
                let is_same = short.parse().is_ok_and(|radians: f64| radians.to_degrees() == *degrees);
                (if is_same { short } else { exactly(degrees.to_radians()) }) + "rad"
            }
            ParamValue::Degrees(degrees) => exactly(*degrees) + "deg",
            ParamValue::Bool(value) => value.to_string(),
            ParamValue::Vector(vector) => match nearest_hex(*vector) {
                (hex, true) if self.is_color() => hex,
                // The channels of a colour that was worked out are of no interest to fifteen digits.
                _ if self.is_written_as_color() && *value == self.param.default => {
                    steering::vector((*vector * 1e4).round() / 1e4)
                }
                _ => steering::vector(*vector),
            },
            ParamValue::Text(text) | ParamValue::Written(text) | ParamValue::Fixed(text) => text.clone(),
        }
    }

    /// Its line in a script, with another default.
    pub fn line(&self, text: &str) -> String {
        let Param { name, default, written_limits, .. } = self.param;
        let quote = if let ParamValue::Text(_) = default { "\"" } else { "" };
        let limits = written_limits.as_ref().map_or(String::new(), |limits| format!(" in {limits}"));
        format!("param {name} = {quote}{text}{quote}{limits}")
    }

    /// What the page needs to know of its kind.
    pub fn form(&self) -> Value {
        let Param { default, value, choices, .. } = self.param;
        match (default, value) {
            _ if !choices.is_empty() => json!({ "kind": "menu", "choices": choices }),
            (ParamValue::Number(default), ParamValue::Number(value)) => {
                self.slider([*default, *value], 1.0, "", self.is_whole(*default))
            }
            (ParamValue::Degrees(default), ParamValue::Degrees(value)) => match self.is_in_radians() {
                true => self.slider([*default, *value], 1f64.to_radians(), "rad", false),
                false => self.slider([*default, *value], 1.0, "deg", false),
            },
            (ParamValue::Bool(_), _) => json!({ "kind": "switch" }),
            (ParamValue::Vector(default), _) if self.is_color() => {
                let color = if let ParamValue::Vector(value) = value { value } else { default };
                json!({ "kind": "color", "swatch": nearest_hex(*color).0 })
            }
            (ParamValue::Fixed(_), _) => json!({ "kind": "fixed" }),
            _ => json!({ "kind": "text" }),
        }
    }

    /// Without a range it goes by the default, so that it does not change as it is moved. `scale` leads to the unit.
    fn slider(&self, [default, value]: [f64; 2], scale: f64, unit: &str, is_whole: bool) -> Value {
        let reach = match unit {
            "" if is_whole => (2.0 * default.abs()).max(10.0),
            "" => Some(2.0 * default.abs()).filter(|reach| *reach > 0.0).unwrap_or(1.0),
            _ => default.abs().max(180.0),
        };
        let least = if unit.is_empty() && (default > 0.0 || is_whole && default == 0.0) { 0.0 } else { -reach };
        let ends = self.param.range.unwrap_or([least.min(value), reach.max(value)]);
        let [min, max] = ends.map(|end| number(end * scale).parse().unwrap_or(end));
        let exponent = (Some(max - min).filter(|length| length.is_normal()).unwrap_or(1.0) / STEPS).log10().floor();
        let step = if is_whole { 1.0 } else { format!("1e{exponent}").parse().unwrap_or(1.0) };
        let has_range = self.param.range.is_some();
        json!({ "kind": "slider", "min": min, "max": max, "step": step, "unit": unit, "hasRange": has_range })
    }
}
