use super::series::{atan2, circle, cos_sin, exp2, log2, power};
use super::*;
use crate::tracer::math::random::Sequence;

#[test]
fn the_series_agree_with_the_standard_library() {
    let mut random = Sequence(1);
    for _ in 0..20_000 {
        let exponent = 10f32.powf(random.draw() as f32 * 7.0 - 2.0);
        let base = (-random.draw() as f32 * 20.0 / exponent.max(1.0)).exp();
        assert!(
            (power(base.into(), exponent.into()).get() / base.powf(exponent) - 1.0).abs() < 1e-5,
            "{base}^{exponent}"
        );

        let x = random.draw() as f32 * 180.0 - 90.0;
        assert!((exp2(x.into()).get() / x.exp2() - 1.0).abs() < 1e-6, "{x}");
        assert!((log2(x.exp2().into()).get() - x).abs() < 2e-5, "{x}");

        let turn = random.draw();
        let angle = turn * std::f64::consts::TAU;
        let [x, y] = circle((turn as f32).into()).map(|coordinate| f64::from(coordinate.get()));
        assert!((x - angle.cos()).hypot(y - angle.sin()) < 3e-6, "{turn}");

        let angle = (angle - std::f64::consts::PI) * 4.0;
        let [x, y] = cos_sin(angle.into()).map(Double::<One>::get);
        assert!((x - angle.cos()).hypot(y - angle.sin()) < 1e-13, "{angle}");
        assert!((atan2((y * 7.0).into(), (x * 7.0).into()).get() - y.atan2(x)).abs() < 1e-14, "{angle}");
    }
    assert_eq!(exp2((-200.0).into()).get(), 0.0);
    assert_eq!(atan2(0.0.into(), 0.0.into()).get(), 0.0);
}

record! {
    struct Sample {
        word: Word<L>,
        point: Point<L>,
        float: Float<L>,
        mask: Mask<L>,
    }
}

impl Sample {
    fn numbered(number: u32) -> Self {
        let point = Sequence(number.into()).point();
        Self { word: number.into(), point: point.into(), float: (point.x as f32).into(), mask: (point.y > 0.0).into() }
    }

    fn bits(self) -> (u32, [u64; 3], u32, bool) {
        (self.word.get(), self.point.get().to_array().map(f64::to_bits), self.float.to_bits().get(), self.mask.get())
    }
}

/// It takes each lane another way through a branch, a loop and a table.
#[inline(always)]
fn formula<L: Lanes>(table: &Table<Sample>, given: Sample<L>) -> Sample<L> {
    let lanes = given.mask.lanes();
    let start = branch!(given.mask, given, lanes.gather(table, (given.word * 7) & 31, given.mask));
    repeat!(start.word.has(3), start, |Sample { word, point, float, mask }, _| {
        let point =
            (point.cross(given.point) + atan2(point.x, point.y)).normalize_or(point) * float.abs().min(0.5).widen();
        (
            Sample { word: word - 1, point, float: exp2(float).copysign(point.z.narrow()), mask: !mask },
            (word - 1).has(3),
        )
    })
}

#[test]
fn each_of_many_lanes_gets_the_bits_that_one_lane_does() {
    fn check<L: Wide>(lanes: L) {
        let table: Table<Sample> = (0..100).map(Sample::numbered).collect();
        for first in 0..80 {
            let batch = formula::<L>(&table, lanes.gather(&table, lanes.numbers() + first, lanes.mask(true)));
            for lane in 0..L::WIDTH {
                assert_eq!(L::lane(batch, lane).bits(), formula(&table, table.get(first + lane as u32)).bits());
            }
        }
    }
    with_wide!(lanes => check(lanes));
}

#[test]
fn a_table_of_any_length_gives_each_lane_its_row() {
    fn check<L: Wide>(lanes: L) {
        for length in 1..40 {
            let table: Table<Sample> = (0..length).map(Sample::numbered).collect();
            let rows: [u32; MOST_LANES] = std::array::from_fn(|lane| (lane as u32 * 7 + 3) % length);
            let batch: Sample<L> = lanes.gather(&table, lanes.load_words(&rows), lanes.mask(true));
            assert!((0..L::WIDTH).all(|lane| L::lane(batch, lane).bits() == Sample::numbered(rows[lane]).bits()));
        }
    }
    with_wide!(lanes => check(lanes));
}

#[test]
fn a_queue_keeps_the_lanes_that_are_on_in_their_order() {
    fn check<L: Wide>(lanes: L) {
        let table: Table<Sample> = (0..2 * WAVE as u32).map(Sample::numbered).collect();
        let mut random = Sequence(2);
        let mut queue = Queue::<Sample>::default();
        let mut wanted = Vec::new();
        for first in (0..).step_by(L::WIDTH) {
            let mask = lanes.mask_of((random.draw() * 65_536.0) as u32 | 1) & lanes.mask(true);
            if !queue.has_room(mask.count()) || first + L::WIDTH > table.len() {
                break;
            }
            queue.push::<L, Sample<L>>(lanes.gather(&table, lanes.numbers() + first as u32, mask), mask);
            wanted.extend(mask.each().map(|lane| table.get((first + lane) as u32).bits()));
        }
        assert!(queue.count > WAVE / 2);
        assert_eq!((0..queue.count).map(|row| queue.columns.get(row).bits()).collect::<Vec<_>>(), wanted);
        let backwards: Sample<L> = queue.columns.gather(lanes.word(99) - lanes.numbers() * 3);
        assert!((0..L::WIDTH).all(|lane| L::lane(backwards, lane).bits() == wanted[99 - 3 * lane]));
    }
    with_wide!(lanes => check(lanes));
}
