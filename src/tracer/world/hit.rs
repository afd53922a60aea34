//! What rays are looking for, and what they have found so far.

use super::primitive::{NONE, Rank};
use crate::tracer::lanes::{Columns, Double, Float, Lanes, Mask, One, Ray, Wide, Word, branch, record};

/// Surfaces whose distances differ by less than this share lie in one place, and their [`Rank`] decides.
#[inline(always)]
pub const fn tie<L: Lanes>() -> f64 {
    if L::IS_NARROW { 4.0 * L::ROUNDING } else { 1e-9 }
}

record! {
    pub struct Hit {
        pub t: Double<L>,
        /// The shape that is hit, or [`NONE`].
        pub primitive: Word<L>,
        /// The outermost of the instances that it lies in, or [`NONE`]. The others follow from the rank.
        pub instance: Word<L>,
        /// As the shape counts them, with [`Hit::FLIPPED`] and [`Hit::TIED`].
        pub part: Word<L>,
        /// Within the whole world.
        pub rank: Word<L>,
        /// How far from the surface a ray must start to be clear of the faces that lie flush with it.
        pub margin: Float<L>,
    }
}

impl Hit {
    /// A set operation has turned the surface inside out.
    pub const FLIPPED: u32 = 1 << 31;
    /// Another shape's surface lies in the same place.
    pub const TIED: u32 = 1 << 30;
    /// The ceiling of a search in which every rank counts.
    pub const NO_CEILING: u32 = u32::MAX;
}

impl<L: Lanes> Hit<L> {
    #[inline(always)]
    pub fn none(lanes: L) -> Self {
        let none = lanes.word(NONE);
        let zero = lanes.word(0);
        Self {
            t: lanes.double(f64::INFINITY),
            primitive: none,
            instance: none,
            part: zero,
            rank: zero,
            margin: lanes.float(0.0),
        }
    }

    #[inline(always)]
    pub fn exists(&self) -> Mask<L> {
        self.primitive.ne(NONE)
    }

    /// Where it shows glass, and another surface lies in the same place.
    #[inline(always)]
    pub fn is_tied_glass(&self) -> Mask<L> {
        self.part.has(Hit::TIED) & !Rank::is_opaque(self.rank)
    }

    /// How far to look for the surface that lies in the same place, and comes next in rank.
    #[inline(always)]
    pub fn reach_of_rivals(&self, ray: &Ray<L>) -> Double<L> {
        let reach = self.t * (1.0 + 2.0 * tie::<L>());
        if L::IS_NARROW { reach + ray.origin.magnitude() * L::ROUNDING } else { reach }
    }

    /// The part, without the flags.
    #[inline(always)]
    pub fn shape_part(&self) -> Word<L> {
        self.part & !(Hit::FLIPPED | Hit::TIED)
    }

    /// The hit that shows, of the best so far and one that is no farther. It is the same in whichever order they come.
    /// They tie if they are no more than `slack` farther apart than [`tie`] allows.
    #[inline(always)]
    pub(super) fn or_better(self, found: Self, is_found: Mask<L>, slack: Double<L>) -> Self {
        branch!(is_found & found.t.ge(self.t * (1.0 - tie::<L>()) - slack), is_found.select(found, self), {
            // One shape is found twice if it stands in several boxes, or at the edge between two of its parts.
            let is_same = found.rank.eq(self.rank);
            let is_earlier = found.t.lt(self.t) | found.t.eq(self.t) & found.shape_part().lt(self.shape_part());
            let shown = (found.rank.gt(self.rank) | is_same & is_earlier).select(found, self);
            let is_tied = !is_same | (self.part | found.part).has(Hit::TIED);
            Self {
                part: is_tied.select(shown.part | Hit::TIED, shown.part),
                margin: found.margin.max(self.margin),
                ..shown
            }
        })
    }
}

/// What a shadow ray may pass through, and whether it has. It is one word.
pub struct ShadowFilter;

impl ShadowFilter {
    /// Every surface stops the ray.
    pub const STOPPED_BY_ALL: u32 = 0;
    /// It crosses glass, unbent.
    pub const CROSSES_GLASS: u32 = Rank::OPAQUE;
    /// Is set on a ray that has crossed glass which changes its light.
    pub const TINTED: u32 = Rank::TINTED;
    /// It also looks for clear glass, so that [`Self::HAS_MET`] can be relied on.
    pub const NOTES_GLASS: u32 = 2;
    /// Is set on a ray that has met a surface.
    pub const HAS_MET: u32 = 4;
    /// Is set on a ray that a veil has stopped, and that may yet get through.
    pub const VEILED: u32 = 8;
    /// Replaces the filter of a ray that has been followed, and of which a part goes on as a probe.
    pub const PROBED: u32 = 16;

    /// Where a ray that looked for glass, and that nothing has stopped, has met some.
    #[inline(always)]
    pub fn has_noted_glass<L: Lanes>(filter: Word<L>) -> Mask<L> {
        filter.has(Self::NOTES_GLASS) & filter.has(Self::HAS_MET)
    }

    /// The filter and the distance of a ray, once a surface of this rank has been found on it.
    #[inline(always)]
    pub(super) fn apply<L: Lanes>(
        filter: Word<L>,
        far: Double<L>,
        rank: Word<L>,
        is_found: Mask<L>,
    ) -> (Word<L>, Double<L>) {
        let is_blocked = is_found & (Rank::is_opaque(rank) | !filter.has(Self::CROSSES_GLASS));
        let met = Rank::is_veiled(rank).select(filter | Self::VEILED, filter | (rank & Self::TINTED) | Self::HAS_MET);
        (is_found.select(met, filter), (!is_blocked).select(far, -1.0))
    }
}

/// What a wave of rays is traced for.
pub enum Goal<'a> {
    /// The first hit of each. With `ceilings`, only surfaces of a lower rank count.
    Closest { hits: &'a mut Columns<Hit>, ceilings: Option<&'a Columns<Word<One>>> },
    /// Whether anything stops them, by their [`ShadowFilter`]s. A ray that is stopped gets a negative distance.
    Any { filters: &'a mut Columns<Word<One>> },
}

impl Goal<'_> {
    #[inline(always)]
    pub(super) fn any_will_do(&self) -> bool {
        matches!(self, Self::Any { .. })
    }

    /// The lanes of a batch to which a shape of this rank may matter. Clear glass casts no shadow.
    #[inline(always)]
    pub(super) fn minding<L: Wide>(&self, row: usize, rank: u32, active: Mask<L>) -> Mask<L> {
        match self {
            Self::Any { filters } if rank & (Rank::OPAQUE | Rank::TINTED) == 0 => {
                let filter: Word<L> = filters.load(active.lanes(), row);
                active & (!filter.has(ShadowFilter::CROSSES_GLASS) | filter.has(ShadowFilter::NOTES_GLASS))
            }
            _ => active,
        }
    }

    /// Takes hits that lie before the distances in `fars`, for the batch at a row.
    #[inline(always)]
    pub(super) fn offer_batch<L: Wide>(
        &mut self,
        row: usize,
        found: Hit<L>,
        is_found: Mask<L>,
        fars: &mut Columns<Double<One>>,
    ) {
        let lanes = is_found.lanes();
        let far: Double<L> = fars.load(lanes, row);
        match self {
            Self::Closest { hits, ceilings } => {
                let mut is_found = is_found;
                if let Some(ceilings) = ceilings {
                    is_found = is_found & found.rank.lt(ceilings.load::<L, Word<L>>(lanes, row));
                }
                hits.store(
                    lanes,
                    row,
                    hits.load::<L, Hit<L>>(lanes, row).or_better(found, is_found, lanes.double(0.0)),
                );
                fars.store(lanes, row, is_found.select((found.t * (1.0 + tie::<L>())).min(far), far));
            }
            Self::Any { filters } => {
                let (filter, far) = ShadowFilter::apply(filters.load(lanes, row), far, found.rank, is_found);
                filters.store(lanes, row, filter);
                fars.store(lanes, row, far);
            }
        }
    }

    /// Takes a hit for one row, unless another has come before it meanwhile.
    #[inline(always)]
    pub(super) fn offer_one(&mut self, row: usize, found: Hit, fars: &mut Columns<Double<One>>) {
        let far = fars.get(row);
        let is_found = found.t.lt(far);
        match self {
            Self::Closest { hits, ceilings } => {
                if is_found.get() && ceilings.is_none_or(|ceilings| found.rank.lt(ceilings.get(row)).get()) {
                    hits.set(row, hits.get(row).or_better(found, is_found, 0.0.into()));
                    fars.set(row, (found.t * (1.0 + tie::<One>())).min(far));
                }
            }
            Self::Any { filters } => {
                let (filter, far) = ShadowFilter::apply(filters.get(row), far, found.rank, is_found);
                filters.set(row, filter);
                fars.set(row, far);
            }
        }
    }
}

/// What some rays find within an instance, in rows of their own. One ray may have several, one for each placement.
#[derive(Default)]
pub(super) struct Detour {
    fars: Columns<Double<One>>,
    hits: Columns<Hit>,
    /// The ceilings or the filters, as the goal has them.
    words: Columns<Word<One>>,
}

impl Detour {
    /// Fills the batch at a row with what is known of some rows outside.
    #[inline(always)]
    pub fn start<L: Wide>(&mut self, row: usize, outer_rows: Word<L>, goal: &Goal, fars: &Columns<Double<One>>) {
        let lanes = outer_rows.lanes();
        self.fars.store::<L, Double<L>>(lanes, row, fars.gather(outer_rows));
        self.hits.store(lanes, row, Hit::none(lanes));
        let words = match goal {
            Goal::Closest { ceilings, .. } => *ceilings,
            Goal::Any { filters } => Some(&**filters),
        };
        if let Some(words) = words {
            self.words.store::<L, Word<L>>(lanes, row, words.gather(outer_rows));
        }
    }

    /// Its own goal, and its own distances.
    pub fn goal_like(&mut self, outer: &Goal) -> (Goal<'_>, &mut Columns<Double<One>>) {
        let goal = match outer {
            Goal::Closest { ceilings, .. } => {
                Goal::Closest { hits: &mut self.hits, ceilings: ceilings.and(Some(&self.words)) }
            }
            Goal::Any { .. } => Goal::Any { filters: &mut self.words },
        };
        (goal, &mut self.fars)
    }

    /// Hands what one row has found to the ray outside.
    #[inline(always)]
    pub fn report(&self, row: usize, outer_row: usize, goal: &mut Goal, fars: &mut Columns<Double<One>>) {
        match goal {
            Goal::Closest { .. } => goal.offer_one(outer_row, self.hits.get(row), fars),
            Goal::Any { filters } => {
                filters.set(outer_row, filters.get(outer_row) | self.words.get(row));
                fars.set(outer_row, fars.get(outer_row).min(self.fars.get(row)));
            }
        }
    }
}
