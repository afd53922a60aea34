//! From a crossing in a shape's own space to a surface in the world.

use super::{Object, snap};
use crate::geometry::{Crossing, Shape};
use crate::math::{ROUNDING, Ray, magnitude};
use crate::shading::{Finish, Material, Pattern, pattern::HitInputs};
use crate::tape::{Compiled, Jet};
use glam::{DAffine3, DVec2, DVec3};

pub(super) static DEFAULT_MATERIAL: Material = Material::DEFAULT;

/// The nearest crossing so far, and what the groups round it have added.
pub struct Hit<'w> {
    shape: &'w Shape,
    crossing: Crossing,
    material: Option<&'w Material>,
    to_local: Option<&'w DAffine3>,
    /// In place of `to_local`, where there are several on the way.
    composed: Option<Box<DAffine3>>,
    order: u32,
    tag: u32,
    /// Whether a solid has turned the surface inside out, and how far a ray must start from it, as a distance along this one.
    is_flipped: bool,
    margin: f32,
    rivals: Option<Box<Rivals<'w>>>,
}

/// The hits on earlier shapes whose surfaces lie in the same place. They have no rivals of their own.
#[derive(Default)]
struct Rivals<'w>(Vec<Hit<'w>>);

/// Surfaces whose distances differ by less than this share lie in one place, and the later one shows.
pub(super) const TIE: f64 = 1e-9;

impl<'w> Hit<'w> {
    /// Takes the place of `best` unless that ties with it and is later. Gives the distance to look up to from now on.
    #[inline(always)]
    pub(super) fn offer(self, best: &mut Option<Self>) -> f64 {
        let t = self.crossing.t;
        match best {
            Some(best) if t > best.crossing.t * (1.0 - TIE) => best.tie(self),
            _ => *best = Some(self),
        }
        t * (1.0 + TIE)
    }

    pub(super) fn distance(&self) -> f64 {
        self.crossing.t
    }

    #[inline(never)]
    fn tie(&mut self, mut other: Self) {
        if other.order > self.order {
            std::mem::swap(self, &mut other);
        }
        self.margin = self.margin.max(other.margin) + 2.0 * (self.crossing.t - other.crossing.t).abs() as f32;
        other.margin = self.margin;
        let mut rivals = self.rivals.take().or_else(|| other.rivals.take()).unwrap_or_default();
        rivals.0.extend(other.rivals.take().into_iter().flat_map(|more| more.0));
        rivals.0.push(other);
        self.rivals = Some(rivals);
    }

    /// The other surfaces in the same place.
    pub fn rivals(&self) -> impl Iterator<Item = &Self> {
        self.rivals.iter().flat_map(|rivals| &rivals.0)
    }

    /// Itself or the rival that is on a given shape.
    pub(super) fn on_shape(mut self, order: u32) -> Option<Self> {
        if self.order == order {
            return Some(self);
        }
        self.rivals.take()?.0.into_iter().find(|rival| rival.order == order)
    }

    /// The surface that shows: glass gives way to what it stands on.
    #[inline(always)]
    pub fn shown(&self) -> &Self {
        let is_opaque =
            |hit: &&Self| !hit.material.is_some_and(|material| matches!(material.finish(), Finish::Glass(_)));
        if self.rivals.is_none() || is_opaque(&self) {
            return self;
        }
        self.rivals().filter(is_opaque).max_by_key(|rival| rival.order).unwrap_or(self)
    }

    /// The surface, and its finish there.
    pub fn finished(&self, ray: &Ray) -> (Surface<'w>, Finish) {
        let surface = self.surface(ray);
        let mut finish = surface.material.finish();
        if let Material::Pattern(pattern) = surface.material {
            pattern.finishes(&[(0, self.inputs(ray, &surface, pattern))], |_, found| finish = found);
        }
        (surface, finish)
    }

    /// Makes it a hit on a solid, all of whose surfaces are one shape's.
    pub(super) fn settle(&mut self, distance: f64, is_flipped: bool, margin: f64) {
        self.crossing.t = distance;
        (self.is_flipped, self.margin, self.order, self.rivals) = (is_flipped, margin as f32, 0, None);
    }

    #[inline(always)]
    pub(super) fn new(object: &'w Object, shape: &'w Shape, crossing: Crossing) -> Self {
        let (material, to_local) = (object.material.as_ref(), object.to_local.as_deref());
        Self {
            shape,
            crossing,
            material,
            to_local,
            composed: None,
            order: object.order,
            tag: object.tag,
            is_flipped: false,
            margin: 0.0,
            rivals: None,
        }
    }

    /// Goes out through the object that places the group in which the hit lies.
    pub(super) fn leave(&mut self, outer: &'w Object) {
        self.material = self.material.or(outer.material.as_ref());
        self.order = self.order.wrapping_add(outer.order);
        self.rivals.iter_mut().flat_map(|rivals| &mut rivals.0).for_each(|rival| rival.leave(outer));
        match (outer.to_local.as_deref(), &mut self.composed, self.to_local) {
            (None, ..) => {}
            (Some(outer), Some(composed), _) => **composed *= *outer,
            (Some(outer), None, Some(inner)) => self.composed = Some(Box::new(*inner * *outer)),
            (outer, None, None) => self.to_local = outer,
        }
    }

    #[inline(always)]
    fn to_local(&self) -> Option<&DAffine3> {
        self.composed.as_deref().or(self.to_local)
    }

    /// What a pattern's functions are given, in the order of [`crate::shading::pattern::HIT`].
    pub fn inputs(&self, ray: &Ray, surface: &Surface, pattern: &Pattern) -> HitInputs {
        let (n, v) = (surface.shading, -ray.direction);
        let (p, w) = self.positions(surface);
        let uv = if pattern.reads_uv { self.shape.uv(p, self.crossing.part) } else { DVec2::ZERO };
        let [u_ends, v_ends] = self.shape.uv_ends(self.crossing.part).map(f64::from);
        let c = if pattern.reads_color { self.shape.color(p, self.crossing.part) } else { DVec3::ONE };
        let t = surface.distance;
        [p.x, p.y, p.z, w.x, w.y, w.z, n.x, n.y, n.z, uv.x, uv.y, v.x, v.y, v.z, t, c.x, c.y, c.z, u_ends, v_ends]
    }

    /// Where it lies in the shape's own space, and in the world.
    fn positions(&self, surface: &Surface) -> (DVec3, DVec3) {
        let Surface { position, normal, error, .. } = *surface;
        let anchor_at = |local: DVec3| self.shape.anchor(local, self.crossing.part).unwrap_or(local);
        let grain = self.shape.grain();
        let Some(to_local) = self.to_local() else {
            let position = snap::onto_face(position, normal, anchor_at(position), error + grain);
            return (position, position);
        };
        let to_world = to_local.inverse();
        let local = to_local.transform_point3(position);
        let anchor = anchor_at(local);
        let (local_normal, stretch) = (to_world.matrix3.transpose() * normal).normalize_and_length();
        (
            snap::onto_face(local, local_normal, anchor, error / stretch + grain),
            snap::onto_face(position, normal, to_world.transform_point3(anchor), error + grain * stretch),
        )
    }

    /// The normal of the surface if it were raised by `height`.
    pub fn bumped(&self, height: &Compiled, inputs: &HitInputs) -> DVec3 {
        let to_local = self.to_local().map_or(glam::DMat3::IDENTITY, |to_local| to_local.matrix3);
        let (to_world, point, smooth) =
            (to_local.inverse(), DVec3::from_slice(inputs), DVec3::from_slice(&inputs[6..]));
        let normal = (to_world.transpose() * smooth).normalize();
        let mut jets = inputs.map(|value| Jet { value, slope: [0.0; 3] });
        for axis in 0..3 {
            jets[axis].slope[axis] = 1.0;
            jets[3 + axis].slope = to_world.row(axis).into();
            if height.tape.reads(9) || height.tape.reads(10) {
                let step = 1e-7 * (magnitude(point) + inputs[14] * magnitude(to_local.x_axis));
                let moved = self.shape.uv(point + DVec3::AXES[axis] * step, self.crossing.part)
                    - DVec2::from_slice(&inputs[9..]);
                // Across a seam, uv jumps by a whole number.
                [jets[9].slope[axis], jets[10].slope[axis]] = ((moved - moved.round()) / step).into();
            }
        }
        let rise = DVec3::from(height.tape.run(&jets, &mut Vec::with_capacity(2 * height.tape.size() + 32)).slope)
            .reject_from_normalized(normal);
        (to_local.transpose() * (normal - rise)).try_normalize().unwrap_or_else(|| {
            height.misfire();
            smooth
        })
    }

    #[inline]
    pub fn surface(&self, ray: &Ray) -> Surface<'w> {
        let mut surface = self.facet(ray);
        self.round(ray, &mut surface);
        surface
    }

    #[inline(always)]
    pub fn owner(&self) -> Owner<'w> {
        Owner { shape: self.shape, order: self.order }
    }

    /// Gives a facet the normal and the lift of the curved surface that it stands for.
    #[inline]
    fn round(&self, ray: &Ray, surface: &mut Surface) {
        let to_local = self.to_local();
        let Some(rounded) = self.shape.rounded(
            to_local.map_or(surface.position, |to_local| to_local.transform_point3(surface.position)),
            self.crossing.part,
        ) else {
            return;
        };
        let sign = if self.is_flipped { -1.0 } else { 1.0 };
        let (normal, lift) =
            (rounded.normal * sign, rounded.lifts[usize::from(ray.direction.dot(surface.normal) * sign > 0.0)]);
        let (normal, lift) = to_local.map_or((normal, lift), |to_local| {
            (to_local.matrix3.transpose() * normal, to_local.matrix3.inverse() * lift)
        });
        surface.shading =
            normal.try_normalize().filter(|normal| normal.dot(surface.normal) > 0.0).unwrap_or(surface.normal);
        surface.lift = lift.as_vec3();
    }

    /// The surface, as flat as it is traced.
    #[inline(always)]
    fn facet(&self, ray: &Ray) -> Surface<'w> {
        let Crossing { t, part } = self.crossing;
        let position = ray.at(t);
        let to_local = self.to_local();
        let local = to_local.map_or(position, |to_local| to_local.transform_point3(position));
        let patch = self.shape.patch(local, part);
        let (normal, error) = match to_local {
            None => (patch.normal, patch.error),
            Some(to_local) => {
                let normal = to_local.matrix3.transpose() * patch.normal;
                let stretch = normal.length_recip();
                (normal * stretch, (patch.error + magnitude(local) * ROUNDING) * stretch)
            }
        };
        let normal = normal * if self.is_flipped { -1.0 } else { 1.0 };
        Surface {
            distance: t,
            position,
            normal,
            shading: normal,
            lift: glam::Vec3::ZERO,
            error: error + f64::from(self.margin) + (magnitude(ray.origin) + t) * ROUNDING,
            material: self.material.or_else(|| self.shape.material(part)).unwrap_or(&DEFAULT_MATERIAL),
            order: self.order,
            tag: self.tag,
        }
    }
}

/// Which placed shape a surface belongs to.
#[derive(Clone, Copy)]
pub struct Owner<'w> {
    pub shape: &'w Shape,
    /// As [`Surface::order`].
    pub order: u32,
}

/// Where a ray has landed, in world space.
pub struct Surface<'w> {
    pub distance: f64,
    pub position: DVec3,
    /// Outward, of length 1.
    pub normal: DVec3,
    /// The outward normal that light is worked out with.
    pub shading: DVec3,
    /// From `position` to where a shadow ray starts.
    pub lift: glam::Vec3,
    /// How far `position` may be from the true surface.
    pub error: f64,
    pub material: &'w Material,
    /// Which of all the placed shapes this is; a later one has a higher number.
    pub order: u32,
    pub tag: u32,
}

impl Surface<'_> {
    /// A ray that starts just clear of the surface, on the side that it heads for.
    #[inline]
    pub fn spawn(&self, direction: DVec3) -> Ray {
        Ray::new(self.position + self.normal * self.error.copysign(direction.dot(self.normal)), direction)
    }
}
