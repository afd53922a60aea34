//! Collects what statements place.

use super::{Caveats, Fault, Items, Limits, Made, Node, Outcome, Parts, Setting, Value};
use crate::language::diag::{Code, Diagnostic, MOST_REPORTS, words::grouped};
use crate::language::source::Span;
use crate::tracer::lights::Light;
use crate::tracer::materials::Material;
use crate::tracer::world::{Body, Group, Object, Role};
use glam::DAffine3;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Default)]
pub struct Assembly {
    pub shapes: Group,
    pub lights: Vec<(Light, Span)>,
    pub settings: Vec<(Setting, Rc<Node>)>,
    pub caveats: Vec<Caveats>,
}

impl Assembly {
    /// Adds the nodes in a value, and passes over anything else. `span` is the statement that places it.
    pub fn place(&mut self, value: &Value, span: Span, limits: &Limits) -> Outcome<()> {
        let Some(node) = value.node() else {
            // A range or a packed list holds no node, and a range may be too long to go through.
            let Some(Items::List(items)) = value.items() else { return Ok(()) };
            return items.iter().try_for_each(|item| self.place(item, span, limits));
        };
        let transform = if let Value::Moved(moved) = value { Some(&moved.transform) } else { None };
        node.caveats.iter().for_each(|caveats| self.add_caveats(caveats));
        match &node.made {
            Made::Shape(object) => self.add_shape(object, transform, span, limits),
            Made::Light(light) => self.add_light(light, transform, node.span),
            Made::Setting(setting) => self.add_setting(setting, transform, node),
            Made::Parts(parts) => {
                parts.caveats.iter().for_each(|caveats| self.add_caveats(caveats));
                parts.shapes.iter().try_for_each(|object| self.add_shape(object, transform, span, limits))?;
                parts.lights.iter().try_for_each(|(light, span)| self.add_light(light, transform, *span))?;
                parts.settings.iter().try_for_each(|(setting, node)| self.add_setting(setting, transform, node))
            }
            Made::Material(_) => Ok(()),
        }
    }

    #[inline]
    fn add_shape(&mut self, object: &Object, transform: Option<&DAffine3>, span: Span, limits: &Limits) -> Outcome<()> {
        let mut object = object.clone();
        object.tag = span.start;
        self.shapes.push(match transform {
            Some(transform) => object.transformed(transform),
            None => object,
        });
        if self.shapes.objects().len() as u64 > limits.shapes {
            let message = format!("the scene places more than the limit of {} shapes", grouped(limits.shapes));
            return Err(Fault::overrun(message, "check that the loop ends; `--max-shapes` raises the limit"));
        }
        if self.shapes.billboards() > Limits::BILLBOARDS {
            let message = format!("more than the limit of {} texts face the camera", grouped(Limits::BILLBOARDS));
            return Err(Fault::overrun(message, "use fewer labels"));
        }
        if self.shapes.count() > Limits::INSTANCES {
            let message = format!("the groups add up to more than the limit of {} shapes", grouped(Limits::INSTANCES));
            return Err(Fault::overrun(
                message,
                "a group that holds another twice doubles the count: use fewer levels",
            ));
        }
        Ok(())
    }

    fn add_caveats(&mut self, caveats: &Caveats) {
        if self.caveats.len() < MOST_REPORTS && !self.caveats.iter().any(|other| Rc::ptr_eq(other, caveats)) {
            self.caveats.push(caveats.clone());
        }
    }

    fn add_light(&mut self, light: &Light, transform: Option<&DAffine3>, span: Span) -> Outcome<()> {
        self.lights.push((transform.map_or_else(|| light.clone(), |transform| light.transformed(transform)), span));
        if self.lights.len() > Limits::LIGHTS {
            let message = format!("the scene places more than the limit of {} lights", grouped(Limits::LIGHTS as u64));
            return Err(Fault::overrun(message, "check that the loop ends, or use fewer lights"));
        }
        Ok(())
    }

    fn add_setting(&mut self, setting: &Setting, transform: Option<&DAffine3>, node: &Rc<Node>) -> Outcome<()> {
        let name = node.kind.name;
        if let Some((_, first)) = self.settings.iter().find(|(_, other)| other.kind.name == name) {
            let message = format!("the scene has a second `{name}`");
            let mistake = if first.span == node.span {
                Diagnostic::error(Code::Repeated, message, format!("place `{name}` once, outside any loop or function"))
            } else {
                let help = format!("keep one `{name}`, with all the fields that you want");
                Diagnostic::error(Code::Repeated, message, help).also(first.span, "the first is here")
            };
            return Err(mistake.at(node.span).into());
        }
        if let Setting::Background(..) = setting
            && let Some((_, first)) = self.settings.iter().find(|(other, _)| matches!(other, Setting::Background(..)))
        {
            let help = "keep one of them; a `sky` takes a `backdrop`, which the camera sees in its place";
            let mistake = Diagnostic::error(Code::Repeated, "the scene has both a `sky` and a `background`", help);
            return Err(mistake.also(first.span, "the other is here").at(node.span).into());
        }
        let mut setting = setting.clone();
        if let (Setting::Camera(camera), Some(transform)) = (&mut setting, transform) {
            camera.transform = *transform * camera.transform;
        }
        self.settings.push((setting, node.clone()));
        Ok(())
    }

    /// The setting of this kind, if one was placed.
    pub fn node(&self, kind: &str) -> Option<Rc<Node>> {
        self.settings.iter().map(|(_, node)| node).find(|node| node.kind.name == kind).cloned()
    }

    /// `material` goes to the shapes that have none.
    pub fn into_parts(self, material: Option<Material>, role: Role) -> Parts {
        let caveats = if material.is_some() { Vec::new() } else { self.caveats };
        let shapes = (self.shapes.count() > 0)
            .then(|| Object::new(Body::Group(Arc::new(self.shapes)), material).with_role(role));
        Parts { shapes, lights: self.lights, settings: self.settings, caveats }
    }
}
