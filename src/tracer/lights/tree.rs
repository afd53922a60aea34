//! Picks among many lamps by their likely contribution: by power, distance and height over the horizon.
//!
//! All the lanes have the root in common, so it is wide. Below it they part, and each child has to be gathered.

use super::Site;
use crate::tracer::lanes::{
    Float, Lanes, Mask, One, Ray, Table, Vector, Word, branch, inlined, kernel, record, repeat,
};
use crate::tracer::math::Bounds;
use crate::tracer::shapes::Span;
use glam::DVec3;

/// The children of the root, and of any other node.
const ROOT: usize = 32;
const WIDTH: u32 = 4;
/// Marks a link as a lamp.
const LAMP: u32 = 1 << 31;
const NONE: u32 = u32::MAX;
/// So few lamps are all sampled.
const FEW: usize = 3;
/// How often a vague lamp is sampled, where it is sampled at every point.
const VAGUE_TRIES: u32 = 12;

#[derive(Clone, Copy)]
pub struct Source {
    pub center: DVec3,
    pub radius: f64,
    /// What it gives at a distance of 1.
    pub power: f64,
    pub falls_off: bool,
    /// Whether most of its samples may miss it.
    pub is_vague: bool,
}

record! {
    /// Some lamps. The children of a node stand in a run of rows, and the root's come first.
    struct Cluster {
        /// A ball round them.
        center: Vector<L>,
        radius: Float<L>,
        /// Their power: that which falls off, and that which does not.
        powers: [Float<L>; 2],
        /// The row of its first child, or its one lamp with [`LAMP`].
        link: Word<L>,
        /// The row of the cluster that it is part of, or [`NONE`].
        parent: Word<L>,
    }

    /// A lamp, and the chance that one draw gives it. That is 0 where no lamp can light the site.
    pub struct Pick {
        pub lamp: Word<L>,
        pub chance: Float<L>,
    }
}

pub struct LightTree {
    /// The lamps that are sampled at every point, each with how often.
    pub always: Table<[Word<One>; 2]>,
    clusters: Table<Cluster>,
    /// How many children the root has.
    roots: usize,
    /// By lamp: its cluster's row, or [`NONE`]; and how often it is sampled if it has none.
    places: Table<(Word<One>, Float<One>)>,
    origin: DVec3,
    /// The clusters count lengths in units of this.
    unit: f64,
}

/// The tree, as some sites see it.
pub struct View<'a, L: Lanes> {
    tree: &'a LightTree,
    /// In the tree's units.
    position: Vector<L>,
    normal: Vector<L>,
    /// It is 1 for a site that takes light from both sides.
    lift: Float<L>,
    /// If they are stretches of rays, which start at the positions: their directions and their lengths.
    stretch: Option<(Vector<L>, Float<L>)>,
    /// The running sums of what the root's children may give.
    sums: [Float<L>; ROOT],
}

impl Cluster {
    fn empty() -> Self {
        let zero = One.float(0.0);
        Self { center: Vector::even(zero), radius: zero, powers: [zero; 2], link: NONE.into(), parent: NONE.into() }
    }
}

impl LightTree {
    /// A lamp that has no place is always sampled.
    pub fn new(sources: &[Option<Source>]) -> Self {
        let mut placed: Vec<(u32, Source)> =
            (0..).zip(sources).filter_map(|(lamp, source)| Some((lamp, (*source)?))).collect();
        let around = Bounds::of_points(placed.iter().map(|(_, source)| source.center));
        let unit = placed.iter().map(|(_, source)| source.radius).fold(around.size().max_element(), f64::max);
        let tries =
            |source: &Option<Source>| if source.is_some_and(|source| source.is_vague) { VAGUE_TRIES } else { 1 };
        let mut tree = Self {
            always: Table::default(),
            clusters: Table::default(),
            roots: 0,
            places: sources.iter().map(|source| (NONE.into(), (tries(source) as f32).into())).collect(),
            origin: around.center(),
            unit: if unit > 0.0 { unit } else { 1.0 },
        };
        if placed.len() > FEW {
            tree.roots = placed.len().min(ROOT);
            tree.add_children(&mut placed, ROOT, NONE);
        }
        let is_left_out = |(lamp, _): &(u32, &Option<Source>)| tree.places.get(*lamp).0.get() == NONE;
        tree.always =
            (0..).zip(sources).filter(is_left_out).map(|(lamp, source)| [lamp.into(), tries(source).into()]).collect();
        tree
    }

    /// Gives the row of the first.
    fn add_children(&mut self, lamps: &mut [(u32, Source)], width: usize, parent: u32) -> u32 {
        let first = self.clusters.len() as u32;
        for _ in 0..width {
            self.clusters.push(Cluster::empty());
        }
        let mut parts = Vec::new();
        divide(lamps, lamps.len().min(width), &mut parts);
        for (row, part) in (first..).zip(parts) {
            let weight = |source: &Source| source.power + 1e-30;
            let center = part.iter().map(|(_, source)| source.center * weight(source)).sum::<DVec3>()
                / part.iter().map(|(_, source)| weight(source)).sum::<f64>();
            let radius =
                part.iter().map(|(_, source)| source.center.distance(center) + source.radius).fold(0.0, f64::max);
            let power = |falls_off: bool| {
                part.iter()
                    .filter(|(_, source)| source.falls_off == falls_off)
                    .map(|(_, source)| source.power)
                    .sum::<f64>()
            };
            let powers = [power(true) / (self.unit * self.unit), power(false)].map(|power| (power as f32).into());
            let link = if let [(lamp, _)] = part {
                self.places.set(*lamp, (row.into(), 0.0.into()));
                *lamp | LAMP
            } else {
                self.add_children(part, WIDTH as usize, row)
            };
            let center = ((center - self.origin) / self.unit).as_vec3a().into();
            let radius = ((radius / self.unit) as f32 + 1e-6).into();
            self.clusters.set(row, Cluster { center, radius, powers, link: link.into(), parent: parent.into() });
        }
        first
    }

    /// Whether any lamp is picked, and not sampled always.
    #[inline(always)]
    pub fn has_choice(&self) -> bool {
        self.roots > 0
    }

    /// The most that [`Self::picks`] gives.
    pub const MOST_PICKS: u32 = 3;

    /// How many lamps to draw at a surface with so many before it.
    #[inline(always)]
    pub fn picks<L: Lanes>(depth: Word<L>) -> Float<L> {
        depth.eq(0).select(depth.lanes().float(Self::MOST_PICKS as f32), (Self::MOST_PICKS - 1) as f32)
    }

    #[inline(always)]
    pub fn seen_from<L: Lanes>(&self, site: &Site<L>) -> View<'_, L> {
        self.view(site, None)
    }

    /// Each lamp counts as it does from the nearest point of a range of a ray.
    #[inline(always)]
    pub fn seen_along<L: Lanes>(&self, ray: &Ray<L>, range: Span<L>) -> View<'_, L> {
        let direction = ray.direction.narrow();
        let length = ((range.exit - range.enter) * direction.lanes().given(self.unit.recip())).narrow();
        self.view(&Site { position: ray.at(range.enter), normal: direction * 0.0 }, Some((direction, length)))
    }

    #[inline(always)]
    fn view<L: Lanes>(&self, site: &Site<L>, stretch: Option<(Vector<L>, Float<L>)>) -> View<'_, L> {
        let lanes = site.normal.lanes();
        let position = ((site.position - lanes.given(self.origin)) * lanes.given(self.unit.recip())).narrow();
        let lift = site.normal.length_squared().eq(0.0).select(lanes.float(1.0), 0.0);
        let mut view =
            View { tree: self, position, normal: site.normal, lift, stretch, sums: [lanes.float(0.0); ROOT] };
        let mut sum = lanes.float(0.0);
        for row in 0..self.roots {
            sum = sum + view.importance(&self.clusters.splat(lanes, row as u32));
            view.sums[row] = sum;
        }
        view
    }

    /// How often a lamp is sampled on average, at a surface with `depth` before it.
    #[inline(always)]
    pub fn frequency<L: Lanes>(&self, lamp: Word<L>, site: &Site<L>, depth: Word<L>, active: Mask<L>) -> Float<L> {
        let lanes = active.lanes();
        let (row, tries): (Word<L>, Float<L>) = lanes.gather(&self.places, lamp, active);
        if !self.has_choice() {
            return tries;
        }
        let is_picked = active & row.ne(NONE);
        kernel!(lanes, is_picked.select(self.seen_from(site).chance(row, is_picked) * Self::picks(depth), tries))
    }
}

impl<L: Lanes> View<'_, L> {
    #[inline(always)]
    fn importance(&self, cluster: &Cluster<L>) -> Float<L> {
        let mut offset = cluster.center - self.position;
        if let Some((direction, length)) = self.stretch {
            offset = offset - direction * offset.dot(direction).clamp(0.0, length);
        }
        let inverse = (offset.length_squared() + (cluster.radius.square() * 0.25 + 1e-20)).sqrt().recip();
        // No lamp in the ball stands higher over the horizon than this.
        let cosine = ((offset.dot(self.normal) + cluster.radius) * inverse + self.lift).clamp(0.0, 1.0);
        (cluster.powers[0] * inverse.square() + cluster.powers[1]) * cosine
    }

    #[inline(always)]
    fn total(&self) -> Float<L> {
        self.sums[self.tree.roots - 1]
    }

    /// The running sums of what the children of a node may give.
    #[inline(always)]
    fn sums_from(&self, first: Word<L>, active: Mask<L>) -> [Float<L>; WIDTH as usize] {
        let lanes = active.lanes();
        let mut sum = lanes.float(0.0);
        let mut sums = [sum; _];
        for (child, place) in (0..WIDTH).zip(&mut sums) {
            sum = sum + self.importance(&lanes.gather(&self.tree.clusters, first + child, active));
            *place = sum;
        }
        sums
    }

    /// The lamp that a number in [0, 1) picks.
    #[inline(always)]
    pub fn pick(&self, u: Float<L>, active: Mask<L>) -> Pick<L> {
        let lanes = active.lanes();
        let link_of =
            inlined!(|row: Word<L>, active: Mask<L>| lanes.gather::<Cluster<L>>(&self.tree.clusters, row, active).link);
        let (row, u, chance) = choose(&self.sums[..self.tree.roots], u);
        let active = active & chance.gt(0.0);
        let link = link_of(row, active);
        let (link, _, chance) = repeat!(active & !link.has(LAMP), (link, u, chance), |(first, u, so_far), active| {
            let (child, u, chance) = choose(&self.sums_from(first, active), u);
            let link = link_of(first + child, active & chance.gt(0.0));
            ((link, u, so_far * chance), chance.gt(0.0) & !link.has(LAMP))
        });
        Pick { lamp: link & !LAMP, chance: active.select(chance, 0.0) }
    }

    /// That with which [`Self::pick`] gives the lamp of a cluster.
    #[inline(always)]
    fn chance(&self, row: Word<L>, active: Mask<L>) -> Float<L> {
        let lanes = active.lanes();
        let (_, chance) = repeat!(active, (row, lanes.float(1.0)), |(row, chance), active| {
            let cluster: Cluster<L> = lanes.gather(&self.tree.clusters, row, active);
            let has_parent = active & cluster.parent.ne(NONE);
            let total =
                branch!(has_parent, self.total(), self.sums_from(row & !(WIDTH - 1), has_parent)[WIDTH as usize - 1]);
            ((cluster.parent, chance * (self.importance(&cluster) / total).max(0.0)), has_parent)
        });
        chance
    }
}

/// The place that `u` picks among running sums, a fresh number from what is left of `u`, and the chance of that place.
#[inline(always)]
fn choose<L: Lanes>(sums: &[Float<L>], u: Float<L>) -> (Word<L>, Float<L>, Float<L>) {
    let lanes = u.lanes();
    let total = sums[sums.len() - 1];
    let target = u * total;
    let mut place = lanes.word(0);
    let mut before = lanes.float(0.0);
    let mut after = total;
    for sum in &sums[..sums.len() - 1] {
        let is_passed = sum.le(target);
        place = is_passed.select(place + 1, place);
        before = is_passed.select(*sum, before);
        after = is_passed.select(after, sum.min(after));
    }
    let weight = after - before;
    (place, ((target - before) / weight).clamp(0.0, 0.999_999), (weight / total).max(0.0))
}

/// Into `count` runs of neighbours, of about equal length.
fn divide<'a>(lamps: &'a mut [(u32, Source)], count: usize, parts: &mut Vec<&'a mut [(u32, Source)]>) {
    if count == 1 {
        return parts.push(lamps);
    }
    let axis = Bounds::of_points(lamps.iter().map(|(_, source)| source.center)).size().max_position();
    let cut = lamps.len() * (count / 2) / count;
    lamps.select_nth_unstable_by(cut, |(_, a), (_, b)| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = lamps.split_at_mut(cut);
    divide(low, count / 2, parts);
    divide(high, count - count / 2, parts);
}
