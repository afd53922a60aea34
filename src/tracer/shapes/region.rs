//! Parts of a plane, as outlines that cross neither themselves nor one another.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::simplify::SimplifyShape;
use i_overlay::float::single::SingleFloatOverlay;
use i_overlay::mesh::float::outline::offset::OutlineOffset;
use i_overlay::mesh::float::style::{LineJoin, OutlineStyle};

/// At a corner that is sharper than this, in radians, an inset's mitre is cut off.
const SHARPEST_MITRE: f64 = 0.7;

/// One connected part: its outer ring, and then its holes. The region lies to the left of each.
pub struct Island(pub Vec<Vec<DVec2>>);

pub struct Region(pub Vec<Island>);

type Rings = Vec<Vec<[f64; 2]>>;

fn plain(ring: &[DVec2]) -> Vec<[f64; 2]> {
    ring.iter().map(DVec2::to_array).collect()
}

impl Region {
    fn of(islands: Vec<Rings>) -> Self {
        let ring = |points: Vec<[f64; 2]>| points.into_iter().map(DVec2::from).collect();
        Self(islands.into_iter().map(|rings| Island(rings.into_iter().map(ring).collect())).collect())
    }

    /// What the contours wind round, as in a font. Those of different letters may overlap.
    pub fn wound_by(contours: &[Vec<DVec2>]) -> Self {
        Self::of(contours.iter().map(|contour| plain(contour)).collect::<Rings>().simplify_shape(FillRule::NonZero))
    }

    /// Each runs either way round. The holes may overlap one another and the outline.
    pub fn without_holes(outline: &[DVec2], holes: &[Vec<DVec2>]) -> Self {
        // With 64 bits, faces that are meant to be flush with other shapes stay so.
        let filled = |ring: &[DVec2]| plain(ring).simplify_shape_as::<i64>(FillRule::EvenOdd);
        let holes: Vec<Rings> = holes.iter().flat_map(|hole| filled(hole)).collect();
        Self::of(filled(outline).overlay_as::<i64>(&holes, OverlayRule::Difference, FillRule::NonZero))
    }

    pub fn rings(&self) -> impl Iterator<Item = &Vec<DVec2>> {
        self.0.iter().flat_map(|island| &island.0)
    }
}

impl Island {
    /// What is left when each edge is moved inwards.
    pub fn inset(&self, by: f64) -> Region {
        let style = OutlineStyle::new(-by).line_join(LineJoin::Miter(SHARPEST_MITRE));
        Region::of(self.0.iter().map(|ring| plain(ring)).collect::<Rings>().outline(&style))
    }
}
