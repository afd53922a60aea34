use super::cone::Axial;
use super::{Crossing, Disk, Patch, Primitive, Rounded, polygon, sphere::around};
use crate::bvh::Bvh;
use crate::math::{Bounds, ROUNDING, Ray, magnitude};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};

/// A profile of `[radius, y]` points, turned round the y axis. Its parts are the bands between them.
pub struct Lathe {
    /// From the axis to the axis, counter-clockwise.
    profile: Vec<DVec2>,
    lengths: Vec<f64>,
    is_smooth: bool,
    bands: Bvh,
    bounds: Bounds,
}

fn rings(profile: &[DVec2]) -> Bounds {
    Bounds::of_points(profile.iter().flat_map(|point| [point.x, -point.x].map(|side| DVec3::new(side, point.y, side))))
}

/// A centripetal Catmull-Rom curve through the points, which makes no loop or cusp, as short lines.
fn curve(points: &[DVec2]) -> Vec<DVec2> {
    let (steps, last) = ((4096 / points.len()).clamp(2, 24), points.len() - 1);
    // An end on the axis goes on into its mirror image, which rounds it.
    let beyond = |end: DVec2, next: DVec2| {
        if end.x == 0.0 && next.x > 0.0 { next * DVec2::new(-1.0, 1.0) } else { end * 2.0 - next }
    };
    let padded: Vec<DVec2> =
        [&[beyond(points[0], points[1])], points, &[beyond(points[last], points[last - 1])]].concat();
    let span = |&[a, b, c, d]: &[DVec2; 4]| {
        let [before, own, after] = [a.distance(b), b.distance(c), c.distance(d)].map(f64::sqrt);
        let start = c - b + ((b - a) / before - (c - a) / (before + own)) * own;
        let end = c - b + ((d - c) / after - (d - b) / (own + after)) * own;
        (0..steps).map(move |step| {
            let t = step as f64 / steps as f64;
            let point = b + (c - b) * (t * t * (3.0 - 2.0 * t)) + (start * (1.0 - t) - end * t) * (t * (1.0 - t));
            point.with_x(point.x.max(0.0))
        })
    };
    padded.array_windows().flat_map(span).chain([points[last]]).collect()
}

impl Lathe {
    /// It takes at least one point, and no radius is negative.
    pub fn new(mut points: Vec<DVec2>, is_smooth: bool) -> Self {
        points.dedup();
        let points = if is_smooth && points.len() > 2 { curve(&points) } else { points };
        let (first, last) = (points[0], points[points.len() - 1]);
        // A profile that closes by itself is a ring.
        let mut profile =
            if first == last { points } else { [&[first.with_x(0.0)], &points[..], &[last.with_x(0.0)]].concat() };
        profile.dedup();
        if polygon::signed_area(&profile) < 0.0 {
            profile.reverse();
        }
        let bands = Bvh::build(profile.len() - 1, |band| rings(&profile[band..band + 2]));
        Self { bounds: rings(&profile), lengths: polygon::lengths(&profile), profile, is_smooth, bands }
    }

    pub fn is_empty(&self) -> bool {
        polygon::signed_area(&self.profile) == 0.0
    }

    fn outward(&self, band: usize) -> Option<DVec2> {
        (*self.profile.get(band)? - *self.profile.get(band + 1)?).perp().try_normalize()
    }
}

fn in_profile(point: DVec3) -> DVec2 {
    DVec2::new(point.xz().length(), point.y)
}

impl Primitive for Lathe {
    #[inline(never)]
    fn cross(&self, ray: &Ray, near: f64, far: f64) -> Option<Crossing> {
        let middle = DVec2::Y * self.bounds.center().y;
        let axial = Axial::new(ray, self.bounds.center(), DVec3::Y);
        Crossing::nearest(&self.bands, ray, near, far, |band, far| {
            axial.band(self.profile[band] - middle, self.profile[band + 1] - middle, near, far)
        })
    }

    fn patch(&self, point: DVec3, part: u32) -> Patch {
        let own = self.outward(part as usize).unwrap_or(DVec2::Y);
        // A band that is nearly flat is traced as flat.
        let error = magnitude(self.bounds.size()) * if own.x.abs() < 1e-8 { 2e-9 } else { ROUNDING };
        Patch::new((point.with_y(0.0).normalize_or(DVec3::X) * own.x).with_y(own.y), error)
    }

    fn rounded(&self, point: DVec3, part: u32) -> Option<Rounded> {
        let (band, radial) = (part as usize, point.with_y(0.0).normalize_or(DVec3::X));
        let (own, turned) = (self.outward(band).unwrap_or(DVec2::Y), |v: DVec2| (radial * v.x).with_y(v.y));
        self.is_smooth.then(|| {
            let with = |other: usize| own + self.outward(other).filter(|other| other.dot(own) > 0.85).unwrap_or(own);
            let (from, along) = (self.profile[band], self.profile[band + 1] - self.profile[band]);
            let share = (in_profile(point) - from).dot(along) / along.length_squared();
            let (start, end) = (with(band.wrapping_sub(1)), with(band + 1));
            let bulge = (end - start).dot(along) * share * (1.0 - share) / 2.0;
            Rounded {
                normal: turned(start.lerp(end, share)),
                lifts: [bulge.max(0.0), bulge.min(0.0)].map(|height| turned(own) * height),
            }
        })
    }

    fn uv(&self, point: DVec3, part: u32) -> DVec2 {
        DVec2::new(around(point), polygon::share_along(&self.profile, &self.lengths, part as usize, in_profile(point)))
    }

    fn uv_ends(&self, _part: u32) -> [bool; 2] {
        [false, self.profile.first() != self.profile.last()]
    }

    fn anchor(&self, _point: DVec3, part: u32) -> Option<DVec3> {
        let [from, to] = [0, 1].map(|end| self.profile[part as usize + end]);
        ((to.y - from.y).abs() <= 1e-9 * (to.x - from.x).abs()).then_some(DVec3::Y * from.y)
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let ring = |point: &DVec2| Disk { center: DVec3::Y * point.y, normal: DVec3::Y, radius: point.x };
        Bounds::of_reach(transform, |way| {
            self.profile.iter().map(|point| ring(point).reach(way)).fold(f64::MIN, f64::max)
        })
    }

    fn contains(&self, point: DVec3) -> bool {
        polygon::encloses(
            &self.profile,
            &self.bands,
            &Ray::new(in_profile(point).extend(0.0), DVec3::X),
            in_profile(point),
        )
    }
}
