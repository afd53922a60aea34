//! Which groups are dissolved into their parents, and which are compiled once and instanced.
//!
//! One tree over everything is the fastest to trace, but each copy of a shape costs memory, and time to build.

use super::Group;
use rustc_hash::FxHashMap;

/// A group is dissolved if that makes at most so many more primitives, which take about a millisecond to build.
const FEW_COPIES: u64 = 12_000;
/// Entering an instance costs about as much as testing so many shapes, so a group this small is always worth dissolving.
const TINY: u64 = 4;
/// The most primitives that all the dissolving may add, beyond those of tiny groups.
const BUDGET: u64 = 1_000_000;
/// Instances nest no deeper than this, which bounds the recursion of a ray.
const DEEPEST: u32 = 40;

#[derive(Clone, Copy, Default)]
struct Use {
    placements: u64,
    /// The most primitives that it compiles to, and how deep the instances among them nest.
    size: u64,
    nesting: u32,
    is_dissolved: bool,
}

/// By each group's address.
pub struct Sharing(FxHashMap<*const Group, Use>);

impl Sharing {
    pub fn new(root: &Group) -> Self {
        let mut uses = FxHashMap::<*const Group, Use>::default();
        let mut groups = vec![root];
        let mut next = 0;
        while let Some(group) = groups.get(next).copied() {
            for inner in group.groups() {
                let known = uses.entry(inner).or_default();
                known.placements += 1;
                groups.extend((known.placements == 1).then_some(inner));
            }
            next += 1;
        }
        groups[1..].sort_by_key(|group| group.depth());

        let mut budget = BUDGET;
        for &group in &groups[1..] {
            let mut own = Use { size: group.objects().len() as u64, ..uses[&std::ptr::from_ref(group)] };
            for inner in group.groups() {
                let used = uses[&std::ptr::from_ref(inner)];
                // A solid in a plain group counts in full, since it is merged if that group becomes an operand.
                own.size = own.size.saturating_add(if used.is_dissolved { used.size } else { 1 }) - 1;
                own.nesting = own.nesting.max(used.nesting + u32::from(!used.is_dissolved));
            }
            let copies = own.size.saturating_mul(own.placements - 1);
            let is_affordable = copies <= FEW_COPIES.min(budget);
            budget -= if is_affordable { copies } else { 0 };
            // Each placement of a billboard is turned by itself.
            own.is_dissolved = is_affordable || own.size <= TINY || own.nesting >= DEEPEST || group.billboards() > 0;
            uses.insert(group, own);
        }
        Self(uses)
    }

    pub fn is_placed_once(&self, group: &Group) -> bool {
        self.0[&std::ptr::from_ref(group)].placements == 1
    }

    pub fn is_dissolved(&self, group: &Group) -> bool {
        self.0[&std::ptr::from_ref(group)].is_dissolved
    }
}
