//! Making nodes, and reading the fields of nodes, records and vectors.

use super::{Flow, Machine};
use crate::language::diag::{Code, Diagnostic};
use crate::language::eval::bytecode::Register;
use crate::language::eval::code::{self, Expr, Form, Member};
use crate::language::eval::missing_field;
use crate::language::eval::resolve::unknown_field;
use crate::language::library;
use crate::language::source::Span;
use crate::language::value::{Assembly, Build, Call, Given, Kind, Made, Node, Outcome, Preset, Purpose, Stop, Value};
use crate::tracer::materials::Material;
use crate::tracer::world::{Body, Object, Role};
use smallvec::SmallVec;
use std::rc::Rc;

type Fields = SmallVec<[Given; 3]>;

impl Machine<'_> {
    /// `body` and `level` are as the instruction has them.
    pub(super) fn node(&mut self, operands: u32, (body, level): (Register, u32), expr: &Expr) -> Flow<Rc<Node>> {
        let Form::Node(node) = &expr.form else { unreachable!("it is a node") };
        self.steps += 24;
        let contents = match node.kind.build {
            Build::Group(_) if matches!(self.register(body).value, Value::Broken) => Some(Err(Stop::Failed)),
            Build::Group(operation) => {
                Some(self.take_assembly(level).and_then(|all| self.operate(all, operation, node)))
            }
            _ => None,
        };
        // The node is filled in where it stays, which spares copies that the processor would wait for.
        // `new_cyclic` allocates first, where `new` would copy it from the stack.
        let mut shared = Rc::new_cyclic(|_| {
            let (given, made) = (Fields::new(), Made::Material(Material::DEFAULT));
            Node { kind: node.kind, given, made, depth: 1, span: node.name, caveats: None }
        });
        let own = Rc::get_mut(&mut shared).expect("nothing else has a new node");
        self.fill(own, (node, operands), contents, expr.span)?;
        Ok(shared)
    }

    /// A field that has failed is broken, and the others are still checked.
    #[inline(always)]
    fn fill(
        &mut self,
        Node { given, made, depth, caveats, .. }: &mut Node,
        (node, operands): (&code::Node, u32),
        contents: Option<Flow<Assembly>>,
        span: Span,
    ) -> Flow<()> {
        let kind = node.kind;
        let (contents, mut failed) = match contents.transpose() {
            Ok(contents) => (contents, node.broken),
            Err(Stop::Failed) => (None, true),
            Err(stop) => return Err(stop),
        };
        for ((index, expr), place) in node.fields.iter().zip(operands as usize..) {
            let (field, value) = (&kind.fields[*index], self.give(given, *index, self.code.operands[place], expr));
            if matches!(value, Value::Broken) {
                failed = true;
            } else if !field.admits(value) {
                self.fail_at(field.refusal(kind.name, value), expr);
                failed = true;
            }
        }
        if !node.bases.is_empty() {
            self.inherit((node, operands + node.fields.len() as u32), given, failed)?;
        }
        if failed {
            return Err(Stop::Failed);
        }
        if let Some(contents) = &contents {
            *depth = self.depth_of(contents, span)?;
        }
        self.doubt_fields(kind, given);
        self.build_in(made, kind, given, contents, node.name).map_err(|fault| {
            let written = |index: usize| node.fields.iter().find(|(other, _)| *other == index).map(|(_, expr)| expr);
            self.raise(fault, node.name, &(0..kind.fields.len()).map(written).collect::<Vec<_>>())
        })?;
        *depth = given.iter().map(|given| given.value.depth() + 1).fold(*depth, u32::max);
        *caveats = self.models.caveats.take();
        Ok(())
    }

    /// Adds the fields of each `..base` that the node does not give itself.
    fn inherit(&mut self, (node, operands): (&code::Node, u32), given: &mut Fields, failed: bool) -> Flow<()> {
        let kind = node.kind;
        // `color` and `material` are two ways to say one thing, so either replaces both.
        let look = kind.index_of("material").unwrap_or(kind.fields.len());
        for (expr, place) in node.bases.iter().rev().zip(operands as usize..) {
            let value = self.read(self.code.operands[place], expr)?;
            let Some(base) = value.node().filter(|base| base.kind.name == kind.name) else {
                let wanted = format!("`..` takes the fields of another `{}`", kind.name);
                return Err(self.wrong_type(
                    &wanted,
                    &value,
                    expr,
                    "copy single fields instead, as in `color: other.color`",
                ));
            };
            let own = given.len();
            for field in &base.given {
                if !given[..own].iter().any(|other| other.index.min(look) == field.index.min(look)) {
                    given.push(field.clone());
                }
            }
        }
        match missing_field(kind, |index| given.iter().any(|given| given.index == index)) {
            Some(mistake) if !failed => Err(self.fail(mistake.at(node.name))),
            _ => Ok(()),
        }
    }

    /// What a kind makes of its defaults.
    pub fn by_default(&mut self, kind: &'static Kind) -> Outcome<Made> {
        let mut made = Made::Material(Material::DEFAULT);
        self.build_in(&mut made, kind, &[], None, Span::default()).map(|()| made)
    }

    /// `made` must hold nothing that has to be dropped.
    #[inline(always)]
    fn build_in(
        &mut self,
        made: &mut Made,
        kind: &'static Kind,
        given: &[Given],
        contents: Option<Assembly>,
        span: Span,
    ) -> Outcome<()> {
        let (call, mut put) = (&mut Call { engine: self, fields: kind.fields, given, span }, |new| {
            std::mem::forget(std::mem::replace(made, new))
        });
        match kind.build {
            Build::Shape(build) => put(Made::Shape(object(Body::Shape(build(call)?), call)?)),
            Build::Model(build) => put(Made::Shape(object(build(call)?, call)?)),
            Build::Material(make) => put(Made::Material(call.material(make)?)),
            Build::Light(build) => put(Made::Light(build(call)?)),
            Build::Setting(build) => put(Made::Setting(Box::new(build(call)?))),
            Build::Group(_) | Build::Record => {
                put(Made::Parts(Box::new(contents.unwrap_or_default().into_parts(material(call)?, role(call)))))
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn member(&mut self, value: &Value, member: &Member) -> Flow {
        match (value, member.swizzle.as_deref()) {
            (Value::Vector(vector), Some(&[place])) if place < 3 => Ok(Value::Number(vector[place])),
            _ => read(value, member).map_err(|mistake| self.fail(*mistake)),
        }
    }
}

#[inline(always)]
fn object(body: Body, call: &mut Call) -> Outcome<Object> {
    let object = Object::new(body, material(call)?).with_role(role(call));
    if object.material.as_ref().is_some_and(|material| material.substance().is_some())
        && object.first_hollow().is_some()
    {
        let help = "fill a solid, such as a `box`, a `sphere` or a `mesh` with no holes";
        return Err(call.arg(call.fields.len() - 2).refuse(
            Code::BadShape,
            "this shape has no inside for a `volume` to fill",
            help,
        ));
    }
    Ok(object)
}

/// What the fields `shadow` and `visible` say, which come before the last two.
#[inline]
fn role(call: &Call) -> Role {
    let is_on = |from_end: usize| {
        let index = call.fields.len() - from_end;
        !call.given.iter().any(|given| given.index == index && matches!(given.value, Value::Bool(false)))
    };
    Role::new(is_on(4), is_on(3))
}

/// What the last two fields, `material` and `color`, say.
#[inline]
fn material(call: &mut Call) -> Outcome<Option<Material>> {
    let (material, color) = (call.arg(call.fields.len() - 2), call.arg(call.fields.len() - 1));
    match (material.given.map(|given| &given.value), color.given) {
        (Some(_), Some(_)) => {
            let help = "`color` is short for a matte material: keep one, and put the colour in the material";
            Err(color.refuse(Code::Repeated, "both `color` and `material` are given", help))
        }
        (Some(Value::Node(node)), _) if let Made::Material(material) = &node.made => Ok(Some(material.clone())),
        (_, Some(given)) if given.value.is_function() => {
            let painted = Material::painted(call.compile(color, Purpose::Color)?);
            call.with_alpha_of(color, painted).map(Some)
        }
        (_, Some(_)) => Ok(Some(Material::Matte(color.color().into()))),
        _ => Ok(None),
    }
}

fn read(value: &Value, member: &Member) -> Result<Value, Box<Diagnostic>> {
    let (name, span) = (&*member.name, member.span);
    let lacks = |help: String| {
        Diagnostic::error(Code::UnknownField, format!("{} has no `.{name}`", value.describe()), help).at(span)
    };
    let mistake = if let Some(node) = value.node() {
        match node.kind.index_of(name).map(|index| (node.field(index), node.kind.fields[index].preset)) {
            Some((Some(value), _)) => return Ok(value),
            Some((None, _)) if let Some(value) = shorthand(node, name) => return Ok(value),
            Some((None, Preset::Auto(default))) => {
                let message =
                    format!("this `{}` was given no `{name}`, and its default is not fixed: {default}", node.kind.name);
                Diagnostic::error(Code::UnknownField, message, format!("give it a `{name}`")).at(span)
            }
            _ if library::function(name).is_some() => lacks(format!("to call it, write `.{name}(…)`")),
            _ => unknown_field(node.kind, name, span),
        }
    } else if let Value::Record(record) = value {
        if let Some(value) = record.get(name) {
            return Ok(value.clone());
        }
        super::records::lacks_field(record, name, span)
    } else {
        match (value.items(), member.swizzle.as_deref()) {
            (Some(items), Some(&[place])) if place < items.len() => return Ok(items.get(place)),
            (Some(items), Some(places)) if places.iter().all(|place| *place < items.len()) => {
                return Ok(places.iter().map(|place| items.get(*place)).collect());
            }
            (Some(_), _) if matches!(name, "length" | "size" | "count") => {
                lacks("`len(v)` counts a list's items, and `length(v)` is how long a vector is".into())
            }
            _ if library::function(name).is_some() => lacks(format!("to call it, write `.{name}()`")),
            (Some(_), _) => {
                lacks("a vector's parts are `.x`, `.y` and `.z`, or `.r`, `.g` and `.b`, as far as it goes".into())
            }
            (None, _) => lacks("vectors, nodes and records have parts".into()),
        }
    };
    Err(Box::new(mistake))
}

/// A shape's `material` where it has at most a `color`, and its `color` where it has at most a material.
fn shorthand(node: &Node, name: &str) -> Option<Value> {
    let (material, matte) = (node.kind.index_of("material")?, library::kind("matte")?);
    if name == "color" {
        let Some(Value::Node(material)) = node.field(material) else { return matte.fields[0].preset.value() };
        return material.field(material.kind.index_of("color")?);
    }
    let Made::Shape(shape) = &node.made else { return None };
    let given =
        node.given.iter().filter(|given| given.index > material).map(|color| Given { index: 0, ..color.clone() });
    let made = Made::Material(shape.material.clone().unwrap_or(Material::DEFAULT));
    let matte = Node { kind: matte, given: given.collect(), made, depth: node.depth, span: node.span, caveats: None };
    (name == "material").then(|| Value::Node(Rc::new(matte)))
}
