//! Emissive shapes, as lamps to be sampled.

use super::sample::{Cap, LightSample, Site};
use super::tree::Source;
use super::{LightTree, Panel};
use crate::tracer::bvh::REACH;
use crate::tracer::lanes::{
    Affine, Color, Double, Float, Lanes, Mask, One, Point, Ray, Table, Word, branch, inlined, kernel, partition_point,
    record,
};
use crate::tracer::math::{Bounds, Rgb, magnitude};
use crate::tracer::sampling::cosine_weighted;
use crate::tracer::shapes::{Device, Shape, ShapeId, Shapes, Sphere};
use glam::{DAffine3, DVec3};
use std::f32::consts::FRAC_1_PI;
use std::f64::consts::PI;

/// The ways to sample an emitter. A ball is sampled by its solid angle, or from inside by the cosine. A vague one, whose
/// area is not known, is sampled as the ball round it, so that many samples miss it. So is a volume that glows.
const BALL: u32 = 0;
const VAGUE: u32 = 1;
const VOLUME: u32 = 2;
const PANEL: u32 = 3;
const SHEET: u32 = 4;

/// A sample that is less likely than one in this many is of no use, and would overflow.
const RAREST: f32 = 1e30;

record! {
    pub struct Emitter {
        /// A ball round it.
        pub ball: Sphere<L>,
        /// What its front and its back show, where it is even.
        radiance: [Color<L>; 2],
        /// Elsewhere a ray has to find its surface, to learn what that shows.
        pub is_even: Mask<L>,
        /// Which of all the placed shapes and solids it is, as a hit gives that.
        pub owner: Word<L>,
        form: Word<L>,
        /// Its place among the panels, the sheets or the world's volumes.
        pub index: Word<L>,
    }

    /// Any shape that knows its area, which is sampled evenly in its own space.
    pub struct Sheet {
        shape: Word<L>,
        to_world: Affine<L>,
        area: Double<L>,
    }
}

/// An emitter that has yet to be put into the tables.
pub struct Lamp {
    emitter: Emitter,
    detail: Detail,
    power: f64,
}

enum Detail {
    None,
    Panel(Box<Panel>),
    Sheet(Box<Sheet>),
}

impl Lamp {
    /// `radiance` is typical of it.
    pub fn vague(owner: u32, bounds: Bounds, radiance: Rgb) -> Self {
        let radius = bounds.size().length() / 2.0;
        let ball = Sphere::new(if bounds.is_finite() { bounds.center() } else { DVec3::ZERO }, radius);
        let emitter = Emitter {
            ball,
            radiance: [radiance.into(); 2],
            is_even: false.into(),
            owner: owner.into(),
            form: VAGUE.into(),
            index: 0.into(),
        };
        Self { emitter, detail: Detail::None, power: power(radiance, 2.0 * radius * radius) }
    }

    /// Its samples are those of a radiance of 1, and reach as far as its ball. `power` is as [`Source::power`].
    pub fn of_volume(owner: u32, volume: u32, ball: Sphere, power: f64) -> Self {
        let emitter = Emitter {
            ball,
            radiance: [Rgb::ONE.into(); 2],
            is_even: true.into(),
            owner: owner.into(),
            form: VOLUME.into(),
            index: volume.into(),
        };
        Self { emitter, detail: Detail::None, power }
    }

    /// `radiance` is what its front and its back show.
    pub fn of_shape(
        owner: u32,
        shapes: &Shapes,
        shape: ShapeId,
        to_world: &DAffine3,
        radiance: [Rgb; 2],
        is_even: bool,
    ) -> Self {
        let (bounds, baked, area) =
            shapes.with_extent(shape, |own| (own.rough_bounds_under(to_world), own.baked(to_world), own.area()));
        let vague = Self::vague(owner, bounds, radiance[0]);
        let mut emitter = Emitter { radiance: radiance.map(Into::into), is_even: is_even.into(), ..vague.emitter };
        let panel = match &baked {
            Some(Shape::Quad(quad)) => Panel::new(quad.points()),
            Some(Shape::Parallelogram(own)) => Panel::new(own.as_quad().points()),
            Some(Shape::Triangle(own)) => Panel::new([0, 1, 2, 2].map(|corner| own.points()[corner])),
            _ => None,
        };
        let (form, detail, area) = if let Some(Shape::Sphere(ball)) = baked {
            emitter.ball = ball;
            (BALL, Detail::None, 4.0 * PI * ball.radius.get().powi(2))
        } else if let Some(panel) = panel {
            (PANEL, Detail::Panel(panel.into()), 2.0 * panel.area.get())
        } else if let Some(area) = area.filter(|area| *area > 0.0) {
            let sheet = Sheet { shape: shape.0.into(), to_world: to_world.into(), area: area.into() };
            (SHEET, Detail::Sheet(sheet.into()), area * to_world.matrix3.determinant().abs().cbrt().powi(2))
        } else {
            return vague;
        };
        Self { emitter: Emitter { form: form.into(), ..emitter }, detail, power: power(radiance[0], area) }
    }

    fn source(&self) -> Option<Source> {
        let (center, radius) = (self.emitter.ball.center.get(), self.emitter.ball.radius.get());
        let source =
            Source { center, radius, power: self.power, falls_off: true, is_vague: self.emitter.form.get() == VAGUE };
        (magnitude(center) + radius < REACH).then_some(source)
    }
}

/// What a surface gives at a distance of 1, on average over the directions.
fn power(radiance: Rgb, area: f64) -> f64 {
    f64::from(radiance.element_sum()) * area / (4.0 * PI)
}

impl<L: Lanes> Emitter<L> {
    #[inline(always)]
    pub fn is_volume(&self) -> Mask<L> {
        self.form.eq(VOLUME)
    }

    /// As [`super::Luminaire::has_halo`].
    #[inline(always)]
    pub fn has_halo(&self) -> Mask<L> {
        self.ball.radius.lt(REACH)
    }

    /// Where a point is outside the ball round it, how far from its centre, and the directions of that ball.
    #[inline(always)]
    fn ball_from(&self, point: Point<L>) -> (Mask<L>, Double<L>, Cap<L>) {
        let offset = self.ball.center - point;
        let distance = offset.length();
        let inverse = distance.recip();
        (distance.gt(self.ball.radius), distance, Cap::new(offset * inverse, (self.ball.radius * inverse).square()))
    }

    #[inline(always)]
    fn is_near(&self, point: Point<L>) -> Mask<L> {
        (self.ball.center - point).length_squared().lt(self.ball.radius.square() * 2.0)
    }

    /// The sample in a direction. Where the emitter is not even, it is that of a radiance of 1.
    #[inline(always)]
    fn sample_along(
        &self,
        direction: Point<L>,
        distance: Double<L>,
        pdf: Float<L>,
        is_front: Mask<L>,
    ) -> LightSample<L> {
        let radiance = self.is_even.select(is_front.select(self.radiance[0], self.radiance[1]), 1.0);
        let value = (pdf.gt(0.0) & pdf.lt(RAREST)).select(radiance * (FRAC_1_PI / pdf), 0.0);
        LightSample { direction, distance, value, pdf }
    }

    /// For a ball or a vague one. Where it is not even, the distance is endless: any point of it will do.
    #[inline(always)]
    pub fn sample_round(&self, site: &Site<L>, u: [Float<L>; 2], active: Mask<L>) -> LightSample<L> {
        let (is_outside, to_center, cap) = self.ball_from(site.position);
        let (direction, to_ball) = cap.sample(u);
        let (direction, distance, pdf) = branch!(active & !is_outside, (direction, to_center * to_ball, cap.pdf()), {
            let direction = cosine_weighted(site.normal, u).0.widen();
            (direction, self.ball.chord(&Ray { origin: site.position, direction }).exit, cosine_pdf(site, direction))
        });
        self.sample_along(direction, self.is_even.select(distance, f64::INFINITY), pdf, is_outside)
    }

    #[inline(always)]
    pub fn pdf_round(&self, site: &Site<L>, direction: Point<L>) -> Float<L> {
        let (is_outside, _, cap) = self.ball_from(site.position);
        is_outside.select(cap.pdf(), cosine_pdf(site, direction))
    }

    #[inline(always)]
    pub fn sample_panel(&self, panel: &Panel<L>, from: Point<L>, u: [Float<L>; 2], active: Mask<L>) -> LightSample<L> {
        let (direction, distance, pdf) = panel.sample(from, active & self.is_near(from), u);
        self.sample_along(direction, distance, pdf, direction.dot(panel.normal).lt(0.0))
    }

    /// Takes a point that was drawn on the sheet's shape, and the normal there.
    #[inline(always)]
    pub fn sample_sheet(&self, sheet: &Sheet<L>, from: Point<L>, [point, normal]: [Point<L>; 2]) -> LightSample<L> {
        let offset = sheet.to_world.point(point) - from;
        let distance = offset.length();
        let direction = offset * distance.recip();
        let is_taken = normal.length_squared().gt(0.0);
        let normal = sheet.to_world.normal(normal).normalize_or(direction);
        let pdf = is_taken.select(sheet.pdf(direction, distance, normal), 0.0);
        self.sample_along(direction, distance, pdf, direction.dot(normal).lt(0.0))
    }
}

#[inline(always)]
fn cosine_pdf<L: Lanes>(site: &Site<L>, direction: Point<L>) -> Float<L> {
    site.normal.dot(direction.narrow()).max(0.0) * FRAC_1_PI
}

impl<L: Lanes> Sheet<L> {
    /// The transform stretches an area by more or less, by how it faces.
    #[inline(always)]
    fn pdf(&self, direction: Point<L>, distance: Double<L>, normal: Point<L>) -> Float<L> {
        let area = self.area * self.to_world.determinant().abs() / self.to_world.normal_back(normal).length();
        (distance.square() / (direction.dot(normal).abs() * area)).narrow()
    }
}

pub struct Emitters {
    /// By their owners.
    pub all: Table<Emitter>,
    owners: Table<Word<One>>,
    panels: Table<Panel>,
    sheets: Table<Sheet>,
    pub tree: LightTree,
    /// Whether any is not [`Emitter::is_even`].
    pub has_uneven: bool,
}

impl Emitters {
    pub fn new(mut lamps: Vec<Lamp>) -> Self {
        lamps.sort_by_key(|lamp| lamp.emitter.owner.get());
        let tree = LightTree::new(&lamps.iter().map(Lamp::source).collect::<Vec<_>>());
        let mut emitters = Self {
            all: Table::default(),
            owners: Table::default(),
            panels: Table::default(),
            sheets: Table::default(),
            tree,
            has_uneven: lamps.iter().any(|lamp| !lamp.emitter.is_even.get()),
        };
        for Lamp { emitter, detail, .. } in lamps {
            let index = match detail {
                Detail::None => emitter.index.get(),
                Detail::Panel(panel) => emitters.panels.push(*panel),
                Detail::Sheet(sheet) => emitters.sheets.push(*sheet),
            };
            emitters.all.push(Emitter { index: index.into(), ..emitter });
            emitters.owners.push(emitter.owner);
        }
        emitters
    }

    pub fn of_owner(&self, owner: u32) -> Option<Emitter> {
        let (index, is_lamp) = self.of_owners::<One>(owner.into(), true.into());
        is_lamp.get().then(|| self.all.get(index.get()))
    }

    /// The emitters that these owners are, and which of the active lanes have one.
    #[inline(always)]
    pub fn of_owners<L: Lanes>(&self, owners: Word<L>, active: Mask<L>) -> (Word<L>, Mask<L>) {
        let lanes = active.lanes();
        let active = active & lanes.mask(!self.owners.is_empty());
        let all_but_last = [lanes.word(0), lanes.given(self.owners.len().saturating_sub(1) as u32)];
        let index = partition_point(&self.owners, all_but_last, active, inlined!(|other: Word<L>| other.lt(owners)));
        (index, active & owners.eq(lanes.gather::<Word<L>>(&self.owners, index, active)))
    }

    /// Where the active lanes' emitters are round, panels and sheets.
    #[inline(always)]
    fn forms<L: Lanes>(&self, emitter: &Emitter<L>, active: Mask<L>) -> [Mask<L>; 3] {
        let lanes = active.lanes();
        [
            active & emitter.form.lt(PANEL) & lanes.mask(self.panels.len() + self.sheets.len() < self.all.len()),
            active & emitter.form.eq(PANEL) & lanes.mask(!self.panels.is_empty()),
            active & emitter.form.eq(SHEET) & lanes.mask(!self.sheets.is_empty()),
        ]
    }

    /// How the point of an emitter that two numbers in [0, 1) pick reaches a site.
    #[inline(always)]
    pub fn sample<L: Device>(
        &self,
        shapes: &Shapes,
        emitter: &Emitter<L>,
        site: &Site<L>,
        u: [Float<L>; 2],
        active: Mask<L>,
    ) -> LightSample<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let [is_round, is_panel, is_sheet] = self.forms(emitter, active);
            let sample = branch!(is_round, LightSample::none(lanes), emitter.sample_round(site, u, is_round));
            let sample = branch!(is_panel, sample, {
                emitter.sample_panel(&lanes.gather(&self.panels, emitter.index, is_panel), site.position, u, is_panel)
            });
            branch!(is_sheet, sample, {
                let sheet: Sheet<L> = lanes.gather(&self.sheets, emitter.index, is_sheet);
                emitter.sample_sheet(&sheet, site.position, shapes.sample_area(sheet.shape, u, is_sheet))
            })
        })
    }

    /// The density with which [`Self::sample`] leads to a point of an emitter that has this normal.
    #[inline(always)]
    pub fn pdf<L: Lanes>(
        &self,
        index: Word<L>,
        site: &Site<L>,
        [direction, normal]: [Point<L>; 2],
        distance: Double<L>,
        active: Mask<L>,
    ) -> Float<L> {
        let lanes = active.lanes();
        kernel!(lanes, {
            let emitter: Emitter<L> = lanes.gather(&self.all, index, active);
            let [is_round, is_panel, is_sheet] = self.forms(&emitter, active);
            let pdf = branch!(is_round, lanes.float(0.0), emitter.pdf_round(site, direction));
            let pdf = branch!(is_panel, pdf, {
                let panel: Panel<L> = lanes.gather(&self.panels, emitter.index, is_panel);
                panel.pdf(site.position, is_panel & emitter.is_near(site.position), direction, distance)
            });
            branch!(
                is_sheet,
                pdf,
                lanes.gather::<Sheet<L>>(&self.sheets, emitter.index, is_sheet).pdf(direction, distance, normal)
            )
        })
    }
}
