//! Curves through points.

use glam::DVec3;

/// The stretch between the middle two of four points, of a centripetal Catmull-Rom curve. That makes no loop or cusp.
#[derive(Clone, Copy)]
pub struct CatmullRom {
    ends: [DVec3; 2],
    tangents: [DVec3; 2],
}

impl CatmullRom {
    /// No point equals the next.
    pub fn new([a, b, c, d]: [DVec3; 4]) -> Self {
        let [before, own, after] = [a.distance(b), b.distance(c), c.distance(d)].map(f64::sqrt);
        let start = c - b + ((b - a) / before - (c - a) / (before + own)) * own;
        let end = c - b + ((d - c) / after - (d - b) / (own + after)) * own;
        Self { ends: [b, c], tangents: [start, end] }
    }

    /// `t` runs from 0 to 1.
    pub fn at(&self, t: f64) -> DVec3 {
        hermite(self.ends, self.tangents, t)
    }

    /// The longest that its second derivative gets, which is at one of its ends.
    pub fn bend(&self) -> f64 {
        let way = self.ends[1] - self.ends[0];
        let [start, end] = self.tangents;
        (way * 6.0 - start * 4.0 - end * 2.0).length().max((way * 6.0 - start * 2.0 - end * 4.0).length())
    }
}

/// Between the middle two of four evenly spaced numbers, on a curve that never overshoots them.
pub fn monotone([a, b, c, d]: [f64; 4], t: f64) -> f64 {
    let slope =
        |before: f64, after: f64| if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 };
    hermite([b, c], [slope(b - a, c - b), slope(c - b, d - c)], t)
}

fn hermite<T>([from, to]: [T; 2], [start, end]: [T; 2], t: f64) -> T
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T> + std::ops::Mul<f64, Output = T>,
{
    from + (to - from) * (t * t * (3.0 - 2.0 * t)) + (start * (1.0 - t) - end * t) * (t * (1.0 - t))
}
