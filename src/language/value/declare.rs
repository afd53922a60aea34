//! The form in which kinds and functions are declared. One declaration drives checking, suggestions and docs.

use super::{Call, Fault, Given, Outcome, Setting, Type, Value};
use crate::language::diag::Code;
use crate::language::source::Span;
use crate::tracer::lights::Light;
use crate::tracer::materials::MaterialKind;
use crate::tracer::math::Rgb;
use crate::tracer::shapes::Shape;
use crate::tracer::tape::{Op, Term};
use glam::DVec3;
use smallvec::SmallVec;

pub struct Kind {
    pub name: &'static str,
    pub doc: &'static str,
    pub example: &'static str,
    /// Those of a shape or a group end in `shadow`, `visible`, `material` and `color`.
    pub fields: &'static [Field],
    pub build: Build,
}

#[derive(Clone, Copy)]
pub enum Build {
    Shape(fn(&mut Call) -> Outcome<Shape>),
    /// A shape, or a group of them, as a file may hold.
    Model(fn(&mut Call) -> Outcome<crate::tracer::world::Body>),
    /// From its fields in their order, which end in `bump`, `normal_map` and `opacity`. One with no value is -1.
    /// A kind with no fields has the default colour.
    Material(MaterialKind),
    Light(fn(&mut Call) -> Outcome<Light>),
    Setting(fn(&mut Call) -> Outcome<Setting>),
    /// Holds statements.
    Group(Option<crate::tracer::world::Operation>),
    /// Takes any fields.
    Record,
}

impl Kind {
    pub fn index_of(&self, field: &str) -> Option<usize> {
        self.fields.iter().position(|other| other.name == field)
    }

    pub fn holds_statements(&self) -> bool {
        matches!(self.build, Build::Group(_))
    }
}

pub struct Function {
    pub name: &'static str,
    pub doc: &'static str,
    pub example: &'static str,
    pub parameters: &'static [Field],
    pub run: Run,
}

#[derive(Clone, Copy)]
pub enum Run {
    /// One operation on each element.
    Each(Op),
    Native(fn(&mut Call) -> Outcome),
    /// Takes any number of arguments for its last parameter.
    Variadic(fn(&mut Call) -> Outcome),
}

impl Function {
    /// As `checker(a, b, size: 1)`.
    pub fn signature(&self) -> String {
        let show = |field: &Field| match field.preset.value() {
            Some(value) => format!("{}: {}", field.name, value.show()),
            None if field.is_required() => field.name.into(),
            None => format!("{}?", field.name),
        };
        let more = if matches!(self.run, Run::Variadic(_)) { ", …" } else { "" };
        format!("{}({}{more})", self.name, self.parameters.iter().map(show).collect::<Vec<_>>().join(", "))
    }
}

/// A field of a kind, or a parameter of a function.
pub struct Field {
    pub name: &'static str,
    pub ty: Type,
    pub preset: Preset,
    pub doc: &'static str,
    /// Whether it also takes a function that gives its type.
    pub varies: bool,
    /// What it names, if it is a path.
    pub files: Option<&'static FileKind>,
}

/// The files that a field takes. Editors offer them, and one that is taken for a script is answered with that field.
pub struct FileKind {
    /// As "a model".
    pub what: &'static str,
    /// In small letters. With none, any file will do.
    pub extensions: &'static [&'static str],
}

impl Field {
    pub const fn varying(self) -> Self {
        Self { varies: true, ..self }
    }

    #[inline(always)]
    pub fn admits(&self, value: &Value) -> bool {
        matches!((&self.ty, value), (Type::Point, Value::Vector(_)))
            || self.ty.admits(value)
            || self.varies && value.is_function()
    }

    pub fn is_required(&self) -> bool {
        matches!(self.preset, Preset::Required)
    }
}

/// What a field is when it is not given.
#[derive(Clone, Copy)]
pub enum Preset {
    Required,
    /// Worked out from other things, as the text says.
    Auto(&'static str),
    Number(f64),
    Degrees(f64),
    Pair([f64; 2]),
    Vector([f64; 3]),
    Bool(bool),
    Text(&'static str),
}

impl Preset {
    pub fn value(self) -> Option<Value> {
        Some(match self {
            Self::Required | Self::Auto(_) => return None,
            Self::Number(value) => Value::Number(value),
            Self::Degrees(value) => Value::Angle(value),
            Self::Pair(pair) => pair.map(Value::Number).into_iter().collect(),
            Self::Vector(vector) => Value::Vector(vector.into()),
            Self::Bool(value) => Value::Bool(value),
            Self::Text(text) => Value::text(text, Span::default()),
        })
    }
}

/// An argument or a field, given or not. Its type has been checked, so reading it as that type cannot fail.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub index: usize,
    pub field: &'static Field,
    pub given: Option<&'a Given>,
}

impl<'a> Arg<'a> {
    /// `Some` if it was given.
    #[inline]
    pub fn given(self) -> Option<Self> {
        self.given.map(|_| self)
    }

    #[inline]
    pub fn value(self) -> Value {
        self.given.map_or_else(|| self.field.preset.value().unwrap_or_default(), |given| given.value.clone())
    }

    /// A number, or an angle in degrees.
    #[inline]
    pub fn number(self) -> f64 {
        match (self.given.map(|given| &given.value), self.field.preset) {
            (Some(&Value::Number(value) | &Value::Angle(value)), _) => value,
            (None, Preset::Number(value) | Preset::Degrees(value)) => value,
            _ => 0.0,
        }
    }

    pub fn radians(self) -> f64 {
        self.number().to_radians()
    }

    /// A number stands for three of it.
    #[inline]
    pub fn vector(self) -> DVec3 {
        match (self.given.map(|given| &given.value), self.field.preset) {
            (Some(Value::Vector(vector)), _) => *vector,
            (None, Preset::Vector(vector)) => vector.into(),
            _ => DVec3::splat(self.number()),
        }
    }

    #[inline]
    pub fn color(self) -> Rgb {
        self.vector().clamp(DVec3::ZERO, DVec3::splat(1e30)).as_vec3a()
    }

    pub fn flag(self) -> bool {
        matches!(self.value(), Value::Bool(true))
    }

    /// The strings of a [`Type::Lines`].
    pub fn lines(self) -> Vec<Value> {
        let value = self.value();
        value.items().map_or_else(|| vec![value.clone()], |items| items.iter().collect())
    }

    pub fn text(self) -> &'a str {
        match (self.given.map(|given| &given.value), self.field.preset) {
            (Some(Value::Text(text)), _) => text,
            (_, Preset::Text(text)) => text,
            _ => "",
        }
    }

    /// Which of the declared choices it is.
    pub fn choice(self) -> usize {
        let Type::Choice(choices) = self.field.ty else { return 0 };
        choices.iter().position(|choice| *choice == self.text()).unwrap_or(0)
    }

    /// A number or an angle, known or not.
    pub fn term(self) -> Term {
        self.value().scalar().map_or(Term::ZERO, |(_, term)| term)
    }

    /// A vector of any length, known or not.
    pub fn terms(self) -> SmallVec<[Term; 4]> {
        self.value().terms().unwrap_or_default()
    }

    pub fn points(self) -> Vec<DVec3> {
        let point = |item: Value| if let Value::Vector(point) = item { Some(point) } else { None };
        self.value().items().into_iter().flat_map(|items| items.iter()).filter_map(point).collect()
    }

    pub fn refuse(self, code: Code, message: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault::new(code, message, help).about(self.index)
    }
}
