//! What a field or a parameter accepts, and what to say of a value that it does not.

use super::arithmetic::NEEDS_UNIT;
use super::{Field, Made, Unit, Value, cells};
use crate::language::diag::words::{listing, nearest, number};
use crate::language::diag::{Code, Diagnostic};
use glam::DVec3;

/// The numbers that are allowed.
#[derive(Clone, Copy)]
pub enum Bound {
    Any,
    Above(f64),
    AtLeast(f64),
    /// With both ends.
    From(f64, f64),
    /// With neither end.
    Between(f64, f64),
}

#[derive(Clone, Copy)]
pub enum Type {
    Any,
    Bool,
    Text,
    /// A string, or a list of them.
    Lines,
    /// A string, or a number.
    Numeral,
    Choice(&'static [&'static str]),
    Number(Bound),
    Whole(Bound),
    Angle(Bound),
    Pair,
    Point,
    /// A vector that is not zero.
    Direction,
    Points(usize),
    /// A list of at least so many vectors of two.
    Pairs(usize),
    /// A number or a vector of three, above zero.
    Size,
    Color,
    Material,
    Function,
    Record,
    /// A range will do.
    List,
    /// These may depend on the argument of a function in a field.
    Scalar,
    Turn,
    Vector,
    Vector3,
    /// A number, an angle, or a list of them.
    Numeric,
    /// That, or a material.
    Mixable,
    /// A record whose fields are materials.
    Materials,
}

impl Bound {
    #[inline]
    fn holds(self, value: f64) -> bool {
        match self {
            Self::Any => true,
            Self::Above(low) => value > low,
            Self::AtLeast(low) => value >= low,
            Self::From(low, high) => (low..=high).contains(&value),
            Self::Between(low, high) => value > low && value < high,
        }
    }

    fn describe(self, unit: &str) -> String {
        let show = |value: f64| number(value) + unit;
        match self {
            Self::Any => String::new(),
            Self::Above(low) => format!(" above {}", show(low)),
            Self::AtLeast(low) => format!(" of at least {}", show(low)),
            Self::From(low, high) => format!(" from {} to {}", show(low), show(high)),
            Self::Between(low, high) => format!(" above {} and below {}", show(low), show(high)),
        }
    }

    /// A small number that is allowed.
    fn least(self) -> f64 {
        match self {
            Self::Any => 0.0,
            Self::AtLeast(low) | Self::From(low, _) => low,
            Self::Above(low) | Self::Between(low, _) => low + 0.01,
        }
    }

    fn example(self) -> f64 {
        [0.5, 1.0, 2.0, 30.0].into_iter().find(|value| self.holds(*value)).unwrap_or(1.0)
    }
}

/// Rounding may leave a computed colour this far below zero.
const NEARLY_BLACK: f64 = -1e-9;

impl Type {
    #[inline]
    pub fn admits(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Bool, Value::Bool(_)) | (Self::Text | Self::Lines, Value::Text(_)) => true,
            (Self::Numeral, _) => value.as_str().is_some() || Self::Scalar.admits(value),
            (Self::Point | Self::Vector | Self::Vector3, Value::Vector(_)) => true,
            (Self::Choice(choices), Value::Text(text)) => choices.contains(&&***text),
            (Self::Number(bound), Value::Number(value)) | (Self::Angle(bound), Value::Angle(value)) => {
                bound.holds(*value)
            }
            (Self::Whole(bound), Value::Number(value)) => value.fract() == 0.0 && bound.holds(*value),
            (Self::Angle(bound), Value::Number(0.0)) => bound.holds(0.0),
            (Self::Size, Value::Number(side)) => *side > 0.0,
            (Self::Size, Value::Vector(sides)) => sides.min_element() > 0.0,
            (Self::Direction, Value::Vector(vector)) => vector.try_normalize().is_some(),
            (Self::Color, Value::Number(grey)) => *grey >= NEARLY_BLACK,
            (Self::Color, Value::Vector(color)) => color.min_element() >= NEARLY_BLACK,
            (Self::Material, Value::Node(node)) => matches!(node.made, Made::Material(_)),
            (Self::Scalar, Value::Number(_) | Value::Unknown(Unit::Number, _)) => true,
            (Self::Turn, Value::Angle(_) | Value::Number(0.0) | Value::Unknown(Unit::Angle, _)) => true,
            (Self::Numeric, Value::Number(_) | Value::Angle(_) | Value::Vector(_) | Value::List(_)) => true,
            (Self::Numeric, Value::Unknown(unit, _)) => *unit != Unit::Truth,
            (Self::Mixable, _) => Self::Numeric.admits(value) || Self::Material.admits(value),
            (Self::Materials, Value::Record(record)) => {
                record.entries().all(|(key, own)| key.as_str().is_some() && Self::Material.admits(own))
            }
            (Self::Record, Value::Record(_)) => true,
            (Self::Function, _) => value.is_function(),
            (Self::List, _) => value.items().is_some(),
            (_, Value::List(_)) => self.admits_list(value),
            _ => false,
        }
    }

    fn admits_list(&self, value: &Value) -> bool {
        let Some(items) = value.items() else { return false };
        let all = |ty: Self| items.iter().all(|item| ty.admits(&item));
        match *self {
            Self::Lines => all(Self::Text),
            Self::Pair => items.len() == 2 && all(Self::Number(Bound::Any)),
            Self::Points(count) => items.len() == count && all(Self::Point),
            Self::Pairs(least) => items.len() >= least && all(Self::Pair),
            Self::Vector => !items.is_empty() && all(Self::Scalar),
            Self::Vector3 => items.len() == 3 && all(Self::Scalar),
            _ => false,
        }
    }

    fn takes_numbers(&self) -> bool {
        [Value::Number(1.0), Value::Vector(DVec3::ONE)].iter().any(|value| self.admits(value))
            || matches!(self, Self::Number(_) | Self::Whole(_) | Self::Pair)
    }

    /// As "a number above 0".
    pub fn describe(&self) -> String {
        match *self {
            Self::Any => "any value".into(),
            Self::Bool => "`true` or `false`".into(),
            Self::Text => "a string".into(),
            Self::Lines => "a string or a list of strings".into(),
            Self::Numeral => "a string or a number".into(),
            Self::Choice(choices) => listing(choices.iter().map(|choice| format!("\"{choice}\"")), "or"),
            Self::Number(bound) => format!("a number{}", bound.describe("")),
            Self::Whole(bound) => format!("a whole number{}", bound.describe("")),
            Self::Angle(bound) => format!("an angle{}", bound.describe(" degrees")),
            Self::Pair => "a vector of 2 numbers".into(),
            Self::Point | Self::Vector3 => "a vector of 3 numbers".into(),
            Self::Direction => "a vector of 3 numbers that are not all 0".into(),
            Self::Points(count) => format!("a list of {count} points"),
            Self::Pairs(least) => format!("a list of {least} or more points, each of 2 numbers"),
            Self::Size => "a number above 0, or a vector of 3 such numbers".into(),
            Self::Color => "a colour".into(),
            Self::Material => "a material".into(),
            Self::Function => "a function".into(),
            Self::Record => "a record".into(),
            Self::List => "a list".into(),
            Self::Scalar => "a number".into(),
            Self::Turn => "an angle".into(),
            Self::Vector => "a vector".into(),
            Self::Numeric => "a number or a list of numbers".into(),
            Self::Mixable => "a number, a list of numbers or a material".into(),
            Self::Materials => "a record of materials".into(),
        }
    }

    /// A value of this type, as it is typed.
    pub fn example(&self) -> String {
        match *self {
            Self::Any | Self::Scalar | Self::Numeric | Self::Mixable => "1".into(),
            Self::Bool => "true".into(),
            Self::Text | Self::Lines => "\"text\"".into(),
            Self::Numeral => "\"1.5\"".into(),
            Self::Choice(choices) => format!("\"{}\"", choices[0]),
            Self::Number(bound) => number(bound.example()),
            Self::Whole(bound) => number(if bound.holds(16.0) { 16.0 } else { bound.example().ceil() }),
            Self::Angle(_) | Self::Turn => "30deg".into(),
            Self::Pair => "[0, 1]".into(),
            Self::Point | Self::Vector | Self::Vector3 | Self::Direction => "[0, 1, 0]".into(),
            Self::Points(3) => "[[0, 0, 0], [1, 0, 0], [0, 1, 0]]".into(),
            Self::Points(_) => "[[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]".into(),
            Self::Pairs(_) => "[[1, 0], [1, 1], [0, 2]]".into(),
            Self::Size => "[2, 1, 1]".into(),
            Self::Color => "#ff8800".into(),
            Self::Material => "matte { color: red }".into(),
            Self::Materials => "record { Steel: metal {} }".into(),
            Self::Function => "|x| x * 2".into(),
            Self::Record => "record { x: 1 }".into(),
            Self::List => "[1, 2, 3]".into(),
        }
    }
}

impl Field {
    /// The report for a value that the type does not admit. `owner` is the kind or function.
    #[cold]
    pub fn refusal(&self, owner: &str, value: &Value) -> Diagnostic {
        let (name, ty) = (self.name, self.ty);
        let message = format!("`{name}` of `{owner}` must be {}, but this is {}", ty.describe(), value.describe());
        let error = |code: Code, help: String| Diagnostic::error(code, &message, help);
        let for_example = format!("for example, `{}`", ty.example());
        match (ty, value) {
            (Type::Turn, Value::Number(0.0..=1.0) | Value::Unknown(Unit::Number, _)) if name == "hue" => error(
                Code::AngleUnit,
                "multiply a hue that runs from 0 to 1 by `360deg`, and one in degrees by `1deg`".into(),
            ),
            (Type::Angle(_) | Type::Turn, Value::Number(_)) | (Type::Turn, Value::Unknown(Unit::Number, _)) => {
                error(Code::AngleUnit, NEEDS_UNIT.into())
            }
            (Type::Whole(bound), Value::Number(value)) if bound.holds(*value) => {
                error(Code::OutOfRange, "`round(…)` or `floor(…)` makes a number whole".into())
            }
            (Type::Number(bound) | Type::Whole(bound), Value::Number(_)) => error(
                Code::OutOfRange,
                match bound {
                    Bound::From(low, high) => format!("the least is {} and the most is {}", number(low), number(high)),
                    _ => format!(
                        "give a number{}; `max(x, {})` keeps a computed one there",
                        bound.describe(""),
                        number(bound.least())
                    ),
                },
            ),
            (Type::Angle(bound), Value::Angle(_)) => {
                error(Code::OutOfRange, format!("give an angle{}", bound.describe(" degrees")))
            }
            (Type::Direction, Value::Vector(DVec3::ZERO)) => error(Code::OutOfRange, for_example),
            (Type::Color, Value::Number(_) | Value::Vector(_)) => {
                let message = format!("a colour cannot be negative, but this is {}", value.describe());
                Diagnostic::error(Code::OutOfRange, message, "`max(color, 0)` cuts off what is below zero")
            }
            (Type::Choice(choices), Value::Text(text)) => match meant_choice(text, choices) {
                Some(meant) => error(Code::OutOfRange, format!("did you mean `\"{meant}\"`?")),
                None => error(Code::OutOfRange, format!("write {}", ty.describe())),
            },
            (Type::Materials, Value::Record(record))
                if let Some((key, wrong)) = record.entries().find(|(_, own)| !Type::Material.admits(own)) =>
            {
                let message = format!("{} must be a material, but it is {}", key.show(), wrong.describe());
                Diagnostic::error(Code::WrongType, message, "for a colour, write `matte { color: red }`")
            }
            (Type::Text, Value::Number(_)) => {
                error(Code::WrongType, format!("put it in quotes: `\"{}\"`", value.show()))
            }
            (Type::Lines, _) => error(Code::WrongType, "`str(x)` makes a string of any value".into()),
            (Type::Material, _) if name == "inside" => {
                error(Code::WrongType, "for example, `inside: volume { density: 2 }`".into())
            }
            (Type::Material, Value::Builtin(function)) if function.name == "mirror" => {
                error(Code::WrongType, "write `metal {}`".into())
            }
            (Type::Material, Value::Text(_)) => {
                error(Code::WrongType, "a material is a node, with no quotes, as in `glass {}` or `metal {}`".into())
            }
            (Type::Function, _) if name == "normal_map" => {
                let file = if let Value::Text(_) = value { value.show() } else { "\"normals.png\"".into() };
                error(Code::WrongType, format!("write `texture({file})`"))
            }
            (Type::Color, Value::Text(text)) if text.contains('.') && text.ends_with(char::is_alphabetic) => {
                error(Code::WrongType, format!("for a picture, write `texture({})`", value.show()))
            }
            (Type::Color, Value::Text(text)) if text.len() < 20 => {
                error(Code::WrongType, format!("a colour has no quotes: write `{}` or `#ff8800`", &***text))
            }
            (_, Value::Text(text)) if text.len() < 20 && cells::is_number(text) => {
                error(Code::WrongType, format!("a number has no quotes: write `{}`; {}", &***text, cells::READ_IT))
            }
            _ if let Some(advice) = cells::advice_in(value).filter(|_| ty.takes_numbers()) => {
                error(Code::WrongType, advice)
            }
            (Type::Color, Value::Node(_)) => error(Code::WrongType, "a material goes in the field `material`".into()),
            (Type::Material, Value::Vector(_) | Value::Number(_) | Value::Closure(_)) => {
                error(Code::WrongType, "for a colour, use the field `color`".into())
            }
            (_, Value::Nothing) => error(
                Code::WrongType,
                "a function gives its last expression, and an `if` needs an `else` to always have a value".into(),
            ),
            _ => error(Code::WrongType, for_example),
        }
    }
}

/// The choice that a word misspells, shortens as `"ortho"` does, or lengthens as `"pathtracing"` does.
fn meant_choice(word: &str, choices: &[&'static str]) -> Option<&'static str> {
    let shares_start = |choice: &&str| word.len() >= 4 && (choice.starts_with(word) || word.starts_with(choice));
    nearest(word, choices.iter().copied()).or(choices.iter().copied().find(shares_start))
}
