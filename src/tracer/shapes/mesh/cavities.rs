//! Turns the shells that are the walls of cavities inwards.
//!
//! A shell that lies wholly within an odd number of others is such a wall, whichever way its triangles were given.
//! Shells that cross are parts of one solid.

use super::shells::Shell;
use super::{MeshData, crossings_out};
use crate::tracer::bvh::Bvh;
use crate::tracer::shapes::Extent;
use glam::DVec3;
use rayon::prelude::*;

/// How many of its triangles are tried, where a shell was given as the wall of a cavity and seems to be one.
const SPOT_CHECKS: usize = 8;

/// All the shells face outwards so far. `tree` is over all the triangles.
pub fn hollow_out(data: &mut MeshData, tree: &Bvh, shells: &[Shell]) {
    let surrounding = surrounding_boxes(data, shells);
    let mut may_surround = vec![false; shells.len()];
    surrounding.iter().flatten().for_each(|outer| may_surround[*outer as usize] = true);
    if !may_surround.contains(&true) {
        return;
    }
    let walls = Walls::new(data, tree, shells, &may_surround);
    let is_cavity = |(shell, outer): (&Shell, Vec<u32>)| walls.count_round(shell, outer) % 2 == 1;
    let are_cavities: Vec<bool> = shells.par_iter().zip(surrounding).map(is_cavity).collect();
    for (shell, _) in shells.iter().zip(are_cavities).filter(|(_, is_cavity)| *is_cavity) {
        shell.triangles.iter().for_each(|triangle| data.reverse(*triangle as usize));
    }
}

/// For each shell, the others whose boxes hold its own. One of another material counts only if the two were given as a solid
/// and its cavity: a glass in a room is no hole in the room.
fn surrounding_boxes(data: &MeshData, shells: &[Shell]) -> Vec<Vec<u32>> {
    let material = |shell: &Shell| data.materials.get(shell.triangles[0] as usize);
    let may_hold =
        |outer: &Shell, inner: &Shell| material(outer) == material(inner) || inner.was_inward && !outer.was_inward;
    let tree = Bvh::build(shells.len(), |index| shells[index].bounds);
    let round = |inner: &Shell| {
        let mut found = Vec::new();
        tree.each_at(inner.bounds.center(), |index| {
            let outer = shells[index].bounds;
            if outer.min.cmplt(inner.bounds.min).all()
                && inner.bounds.max.cmplt(outer.max).all()
                && may_hold(&shells[index], inner)
            {
                found.push(index as u32);
            }
        });
        found
    };
    shells.par_iter().map(round).collect()
}

/// The triangles of the shells that may surround others.
struct Walls<'a> {
    data: &'a MeshData,
    shells: &'a [Shell],
    /// By triangle.
    shell_of: Vec<u32>,
    whole_tree: &'a Bvh,
    /// Where they are few, as round a foam, a tree over them alone spares each ray all the other shells.
    own_tree: Option<(Bvh, Vec<u32>)>,
}

impl<'a> Walls<'a> {
    fn new(data: &'a MeshData, whole_tree: &'a Bvh, shells: &'a [Shell], is_wall: &[bool]) -> Self {
        let walls = || (0u32..).zip(shells).filter(|(index, _)| is_wall[*index as usize]);
        let mut shell_of = vec![super::NONE; data.triangles.len()];
        for (index, shell) in walls() {
            shell.triangles.iter().for_each(|triangle| shell_of[*triangle as usize] = index);
        }
        let count: usize = walls().map(|(_, shell)| shell.triangles.len()).sum();
        let own_tree = (count < data.triangles.len() / 8).then(|| {
            let triangles: Vec<u32> = walls().flat_map(|(_, shell)| &shell.triangles).copied().collect();
            (Bvh::build(count, |index| data.triangle(triangles[index] as usize).bounds()), triangles)
        });
        Self { data, shells, shell_of, whole_tree, own_tree }
    }

    /// How many of the `outer` shells hold all of a shell.
    fn count_round(&self, shell: &Shell, mut outer: Vec<u32>) -> usize {
        let stride = shell.triangles.len().div_ceil(SPOT_CHECKS);
        for triangle in shell.triangles.iter().step_by(stride) {
            self.keep_those_round(self.probes(*triangle)[0], &mut outer);
        }
        // To overrule the way that it was given takes more than a spot check: some corner may stick out.
        let outermost = outer
            .iter()
            .map(|index| &self.shells[*index as usize])
            .max_by(|a, b| a.bounds.size().x.total_cmp(&b.bounds.size().x));
        if outermost.is_some_and(|outermost| (outermost.was_inward != shell.was_inward) != (outer.len() % 2 == 1)) {
            for point in shell.triangles.iter().flat_map(|triangle| self.probes(*triangle)) {
                self.keep_those_round(point, &mut outer);
            }
        }
        outer.len()
    }

    /// A triangle's middle, and points just off its corners, which may touch another shell.
    fn probes(&self, triangle: u32) -> [DVec3; 4] {
        let [a, b, c] = self.data.triangle(triangle as usize).points();
        let middle = (a + b + c) / 3.0;
        [middle, a, b, c].map(|point| point.lerp(middle, 0.01))
    }

    fn keep_those_round(&self, point: DVec3, outer: &mut Vec<u32>) {
        if outer.is_empty() {
            return;
        }
        let own_tree = self.own_tree.as_ref();
        let triangle_of = |item: usize| own_tree.map_or(item, |(_, triangles)| triangles[item] as usize);
        let mut windings = rustc_hash::FxHashMap::<u32, i32>::default();
        let tree = own_tree.map_or(self.whole_tree, |(tree, _)| tree);
        crossings_out(
            tree,
            point,
            |item| self.data.triangle(triangle_of(item)),
            |item, sign| {
                *windings.entry(self.shell_of[triangle_of(item)]).or_default() += sign;
            },
        );
        outer.retain(|shell| windings.get(shell).is_some_and(|winding| *winding != 0));
    }
}
