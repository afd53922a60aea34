use super::cone::Axial;
use super::outline::{Outline, Segment};
use super::spline::CatmullRom;
use super::{Crossing, Disk, Extent, Formulas, Patch, Rounded, Search, Spot, Uv, mapping, polygon};
use crate::tracer::lanes::{Double, Lanes, Mask, One, Point, Table, Vec3, branch, inlined, kernel};
use crate::tracer::math::{Bounds, magnitude};
use glam::{DAffine3, DVec2, DVec3};

/// A band that rises by less than this share of its width is traced as flat.
const FLAT: f64 = 1e-9;
/// Bands whose normals have a smaller cosine than this meet in a crease.
const CREASE: f64 = 0.85;

/// A profile of `[radius, y]` points, turned round the y axis. Its parts are the bands between them.
pub struct Lathe {
    /// From the axis to the axis, counter-clockwise.
    profile: Outline,
    /// If it is smooth: for each band, the normals of the curve at its two ends.
    normals: Option<Table<[[Double<One>; 2]; 2]>>,
    bounds: Bounds,
}

/// A curve through the points, as short lines.
fn curve(points: &[DVec2]) -> Vec<DVec2> {
    let steps = (4096 / points.len()).clamp(2, 24);
    let last = points.len() - 1;
    // An end on the axis goes on into its mirror image, which rounds it.
    let beyond = |end: DVec2, next: DVec2| {
        if end.x == 0.0 && next.x > 0.0 { next * DVec2::new(-1.0, 1.0) } else { end * 2.0 - next }
    };
    let padded: Vec<DVec2> =
        [&[beyond(points[0], points[1])], points, &[beyond(points[last], points[last - 1])]].concat();
    let span = |four: &[DVec2; 4]| {
        let span = CatmullRom::new(four.map(|point| point.extend(0.0)));
        let points = (0..steps).map(move |step| span.at(step as f64 / steps as f64).truncate());
        points.map(|point| point.with_x(point.x.max(0.0)))
    };
    padded.array_windows().flat_map(span).chain([points[last]]).collect()
}

/// The sum of each band's normal and its neighbour's, at both of its ends.
fn smoothed_normals(profile: &[DVec2]) -> Table<[[Double<One>; 2]; 2]> {
    let outward = |band: usize| (*profile.get(band)? - *profile.get(band + 1)?).perp().try_normalize();
    let of_band = |band: usize| {
        let own = outward(band).unwrap_or(DVec2::Y);
        let with = |other: usize| own + outward(other).filter(|other| other.dot(own) > CREASE).unwrap_or(own);
        [with(band.wrapping_sub(1)), with(band + 1)].map(|normal| normal.to_array().map(Into::into))
    };
    (0..profile.len() - 1).map(of_band).collect()
}

impl Lathe {
    /// It takes at least one point, and no radius is negative.
    pub fn new(mut points: Vec<DVec2>, is_smooth: bool) -> Self {
        points.dedup();
        let points = if is_smooth && points.len() > 2 { curve(&points) } else { points };
        let first = points[0];
        let last = points[points.len() - 1];
        // A profile that closes by itself is a ring.
        let mut profile =
            if first == last { points } else { [&[first.with_x(0.0)], &points[..], &[last.with_x(0.0)]].concat() };
        profile.dedup();
        if polygon::signed_area(&profile) < 0.0 {
            profile.reverse();
        }
        let rings = profile.iter().flat_map(|point| [point.x, -point.x].map(|side| DVec3::new(side, point.y, side)));
        let bounds = Bounds::of_points(rings);
        let normals = is_smooth.then(|| smoothed_normals(&profile));
        Self { profile: Outline::new(&[profile], DVec2::Y * bounds.center().y), normals, bounds }
    }

    pub fn is_empty(&self) -> bool {
        polygon::signed_area(&self.profile.points) == 0.0
    }

    #[inline(always)]
    fn band_at<L: Lanes>(&self, spot: &Spot<L>) -> Segment<L> {
        spot.part.lanes().gather(&self.profile.segments, spot.part, spot.active)
    }
}

#[inline(always)]
fn in_profile<L: Lanes>(point: Point<L>) -> [Double<L>; 2] {
    [mapping::off_axis(point), point.y]
}

/// A direction of the profile, turned to where a point is.
#[inline(always)]
fn turned<L: Lanes>([out, up]: [Double<L>; 2], point: Point<L>) -> Point<L> {
    Vec3 { y: up, ..mapping::radial(point) * out }
}

#[inline(always)]
fn is_flat<L: Lanes>(band: &Segment<L>) -> Mask<L> {
    let [out, up] = band.way();
    up.abs().le(out.abs() * FLAT.max(L::ROUNDING))
}

/// The first crossing of one band. `middle` is the height from which the ray's own counts.
#[inline(always)]
fn cross_band<L: Lanes>(search: &Search<L>, axial: &Axial<L>, band: &Segment<L>, middle: Double<L>) -> Crossing<L> {
    let [out, up] = band.way();
    let above_start = axial.height - (band.from[1] - middle);
    let above_end = axial.height - (band.to[1] - middle);
    let flare = out / up;
    let roots = axial.roots(band.from[0] + flare * above_start, flare * axial.climb);
    let on_cone = inlined!(|t: Double<L>| {
        let is_between = ((above_start + axial.climb * t) * (above_end + axial.climb * t)).le(0.0);
        search.accept(t + axial.shift, roots.exist & is_between)
    });
    branch!(is_flat(band), on_cone(roots.low).nearer(on_cone(roots.high)), {
        let t = -above_start / axial.climb;
        let square = (axial.offset + axial.drift * t).length_squared();
        search.accept(t + axial.shift, ((square - band.from[0].square()) * (square - band.to[0].square())).le(0.0))
    })
}

impl<L: Lanes> Formulas<L> for Lathe {
    /// A cell of the profile is a ring. The ray may meet it if, while it is at the ring's height, its distances from the
    /// axis overlap the ring's.
    #[inline(always)]
    fn cross(&self, search: &Search<L>) -> Crossing<L> {
        kernel!(search.active.lanes(), {
            let lanes = search.active.lanes();
            let Outline { center, size, .. } = self.profile;
            let middle = lanes.given(DVec3::Y * center.y);
            let per_size = lanes.given(size.recip());
            let axial = Axial::new(&search.ray, middle, Point::splat(lanes, DVec3::Y));
            // The walk counts lengths, and the way along the ray, in units of the profile's size.
            let speed = search.ray.direction.length();
            let pace = speed * per_size;
            let drift_squared = axial.drift.length_squared();
            let closest = -axial.offset.dot(axial.drift) / drift_squared.max(f64::MIN_POSITIVE);
            let gap_squared = ((axial.offset + axial.drift * closest) * per_size).length_squared().narrow();
            let spread = (drift_squared / speed.square()).narrow();
            let closest = (closest * pace).narrow();
            let height = (axial.height * per_size).narrow();
            let slope = (speed / axial.climb).narrow().clamp(-1e18, 1e18);
            // No point of the lathe is farther from its centre than this.
            const REACH: f32 = 1.5;
            let near = (((search.near - axial.shift) * pace).narrow() - 1e-5).max(-REACH);
            let reach_of = inlined!(|far: Double<L>| (((far - axial.shift) * pace).narrow() + 1e-5).min(REACH));
            let (crossing, _) = self.profile.fold(
                search.active,
                (Crossing::none(lanes), reach_of(search.far)),
                #[inline(always)]
                |cell, (_, far)| {
                    let low = (cell.min[1] - height) * slope;
                    let high = (cell.max[1] - height) * slope;
                    let enter = low.min(high).max(near) - closest;
                    let exit = low.max(high).min(*far) - closest;
                    let least = gap_squared + spread * enter.max(-exit).max(0.0).square();
                    let most = gap_squared + spread * (-enter).max(exit).square();
                    enter.le(exit) & least.le(cell.max[0].square()) & most.ge(cell.min[0].max(0.0).square())
                },
                #[inline(always)]
                |(best, far), band, index| {
                    let best = best.nearer(cross_band(search, &axial, band, middle.y).on(index));
                    let is_done = best.exists() & lanes.mask(search.any_will_do);
                    (best, (!is_done).select(far.min(reach_of(best.t)), -2.0 * REACH))
                },
            );
            crossing
        })
    }

    #[inline(always)]
    fn contains(&self, point: Point<L>, active: Mask<L>) -> Option<Mask<L>> {
        Some(self.profile.encloses(in_profile(point), active))
    }

    #[inline(always)]
    fn patch(&self, spot: &Spot<L>) -> Patch<L> {
        let band = self.band_at(spot);
        let precision = is_flat(&band).select(spot.part.lanes().double(2.0 * FLAT.max(L::ROUNDING)), L::ROUNDING);
        Patch {
            normal: turned(band.normal(), spot.point),
            error: precision * precision.lanes().given(magnitude(self.bounds.size())),
        }
    }

    #[inline(always)]
    fn rounded(&self, spot: &Spot<L>) -> Option<Rounded<L>> {
        let [start, end]: [[Double<L>; 2]; 2] =
            spot.part.lanes().gather(self.normals.as_ref()?, spot.part, spot.active);
        let band = self.band_at(spot);
        let share = band.along(in_profile(spot.point)) / band.length();
        let change = [end[0] - start[0], end[1] - start[1]];
        let [out, up] = band.way();
        let bulge = (change[0] * out + change[1] * up) * share * (1.0 - share) * 0.5;
        let own = turned(band.normal(), spot.point);
        Some(Rounded {
            normal: turned([start[0] + change[0] * share, start[1] + change[1] * share], spot.point),
            lifts: [own * bulge.max(0.0), own * bulge.min(0.0)],
        })
    }

    #[inline(always)]
    fn uv(&self, spot: &Spot<L>) -> Uv<L> {
        let along = self.profile.share_before(in_profile(spot.point), spot.part, spot.active);
        let is_open = self.profile.points.first() != self.profile.points.last();
        Uv::new([mapping::longitude(spot.point), along], [false, is_open])
    }

    #[inline(always)]
    fn anchor(&self, spot: &Spot<L>) -> (Point<L>, f64) {
        let band = self.band_at(spot);
        (Vec3 { y: is_flat(&band).select(band.from[1], spot.point.y), ..spot.point }, 0.0)
    }
}

impl Extent for Lathe {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn bounds_under(&self, transform: &DAffine3) -> Bounds {
        let ring = |point: &DVec2| Disk::new(DVec3::Y * point.y, DVec3::Y, point.x);
        Bounds::of_reach(transform, |way| {
            self.profile.points.iter().map(|point| ring(point).reach(way)).fold(f64::MIN, f64::max)
        })
    }

    fn rough_bounds_under(&self, transform: &DAffine3) -> Bounds {
        let Bounds { min, max } = self.bounds;
        super::Cone::new(DVec3::Y * min.y, DVec3::Y * max.y, [max.x; 2]).bounds_under(transform)
    }
}
