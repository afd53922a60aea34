//! Which triangles meet. Files repeat a vertex at a seam, or at every triangle, so those in one place count as one.

use super::MeshData;
use glam::Vec3;
use rayon::prelude::*;

/// The corners round each vertex. A corner's number is three times its triangle's, and 0, 1 or 2.
pub struct Fans {
    /// For each position, the first that lies in the same place. Only those have corners.
    pub welded: Vec<u32>,
    /// The corners, sorted by their vertex, and where each vertex's begin.
    corners: Vec<u32>,
    starts: Vec<u32>,
}

impl Fans {
    pub fn of(data: &MeshData) -> Self {
        let welded = weld(&data.positions);
        let vertices = || data.triangles.as_flattened().iter().map(|position| welded[*position as usize] as usize);
        // The counts stand two places on, so that filling the corners in moves each start to its own place.
        let mut starts = vec![0u32; welded.len() + 2];
        vertices().for_each(|vertex| starts[vertex + 2] += 1);
        (1..starts.len()).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        let mut corners = vec![0; 3 * data.triangles.len()];
        for (corner, vertex) in (0..).zip(vertices()) {
            corners[starts[vertex + 1] as usize] = corner;
            starts[vertex + 1] += 1;
        }
        Self { welded, corners, starts }
    }

    /// Follows the triangles that have been reversed since, whose last two corners have changed places.
    pub fn follow(&mut self, data: &MeshData) {
        let vertex_at = |corner: u32| self.welded[data.triangles.as_flattened()[corner as usize] as usize] as usize;
        for (vertex, [start, end]) in self.starts.array_windows().enumerate() {
            for corner in self.corners[*start as usize..*end as usize].iter_mut().filter(|it| vertex_at(**it) != vertex)
            {
                *corner = if *corner % 3 == 1 { *corner + 1 } else { *corner - 1 };
            }
        }
    }

    #[inline]
    pub fn around(&self, vertex: usize) -> &[u32] {
        &self.corners[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }
}

/// For each position, the first that lies in the same place.
fn weld(positions: &[Vec3]) -> Vec<u32> {
    // A seam that is worked out with `sin(tau)` misses zero by a hair, which 32 bits keep and round off nowhere else.
    let hair = positions.iter().map(|position| position.abs()).fold(Vec3::ZERO, Vec3::max).max_element() * 1e-12;
    let place = |(index, position): (usize, &Vec3)| {
        let [x, y, z] = position.to_array().map(|x| if x.abs() <= hair { 0 } else { u128::from(x.to_bits()) });
        x << 96 | y << 64 | z << 32 | index as u128
    };
    let mut sorted: Vec<u128> = positions.par_iter().enumerate().with_min_len(4096).map(place).collect();
    sorted.par_sort_unstable();
    let mut first = vec![0; sorted.len()];
    for same in sorted.chunk_by(|a, b| a >> 32 == b >> 32) {
        same.iter().for_each(|entry| first[*entry as u32 as usize] = same[0] as u32);
    }
    first
}

/// Disjoint sets of triangles, patches or vertices. Each item knows whether it runs against the first of its set.
pub struct Sets {
    /// Twice the number of an earlier item of the set, or of itself, and 1 more if it runs against that.
    links: Vec<u32>,
}

impl Sets {
    pub fn new(count: usize) -> Self {
        Self { links: (0..count as u32).map(|item| item << 1).collect() }
    }

    /// The first of an item's set, and whether it runs against that.
    #[inline]
    pub fn find(&mut self, mut item: usize) -> (usize, bool) {
        let mut is_against = false;
        loop {
            // Each step also halves the way for the next search.
            let link = self.links[item];
            let shorter = self.links[link as usize >> 1] ^ (link & 1);
            if shorter as usize >> 1 == item {
                return (item, is_against);
            }
            self.links[item] = shorter;
            is_against ^= shorter & 1 == 1;
            item = shorter as usize >> 1;
        }
    }

    /// Joins the sets of two items. Gives `false` if they are known to run the other way than is said.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize, are_opposed: bool) -> bool {
        let (first_of_a, a_is_against) = self.find(a);
        let (first_of_b, b_is_against) = self.find(b);
        let firsts_are_opposed = a_is_against ^ b_is_against ^ are_opposed;
        if first_of_a == first_of_b {
            return !firsts_are_opposed;
        }
        let earlier = first_of_a.min(first_of_b) as u32;
        self.links[first_of_a.max(first_of_b)] = earlier << 1 | u32::from(firsts_are_opposed);
        true
    }

    /// Numbers the sets from 0. Gives each item's label, and the count of sets.
    pub fn into_labels(mut self) -> (Vec<Label>, usize) {
        let mut count = 0;
        for item in 0..self.links.len() {
            let link = self.links[item];
            if link as usize >> 1 == item {
                self.links[item] = count << 1;
                count += 1;
            } else {
                self.links[item] = self.links[link as usize >> 1] ^ (link & 1);
            }
        }
        (self.links.into_iter().map(Label).collect(), count as usize)
    }
}

/// Which set an item is in, and which way it runs there.
#[derive(Clone, Copy)]
pub struct Label(u32);

impl Label {
    #[inline]
    pub fn set(self) -> usize {
        self.0 as usize >> 1
    }

    #[inline]
    pub fn is_against(self) -> bool {
        self.0 & 1 == 1
    }
}
