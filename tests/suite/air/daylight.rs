use super::{METHODS, assert_refused, assert_within, mean_of};
use crate::support::picture;
use glam::Vec3;

fn view(method: &str, look_at: &str, text: &str) -> Vec3 {
    let camera = format!("camera {{ position: [0, 1, 0], look_at: [0, 1, 0] + {look_at}, fov: 0.1deg }}");
    mean_of(&picture(&format!("image {{ width: 4, height: 4 }}\nrender {{ method: \"{method}\" }}\n{camera}\n{text}")))
}

#[test]
fn a_white_floor_shows_one_and_then_dims_and_reddens() {
    for method in METHODS {
        let floor = |fields: &str| view(method, "[0, -1, 0]", &format!("sky {{ {fields} }}\nplane {{ color: 1 }}"));
        assert_within(0.05, floor("").element_sum() / 3.0, 1.0, method);
        assert_within(0.001, floor("intensity: 2").x, 2.0 * f64::from(floor("").x), method);
        let day = [80, 40, 10, 1, -4, -30].map(|degrees| floor(&format!("elevation: {degrees}deg")).y);
        assert!(day.is_sorted_by(|a, b| a > b) && day[5] < 0.001, "{day:?}");
    }
}

#[test]
fn the_sky_is_blue_and_the_sun_stands_where_it_is_told() {
    let zenith = view("path", "[0, 1, 0]", "sky {}");
    assert!(zenith.z > 1.3 * zenith.y && zenith.y > 1.2 * zenith.x, "{zenith}");
    for method in METHODS {
        let sun = |degrees: u32| {
            let sky = format!("sky {{ elevation: {degrees}deg, azimuth: 90deg }}");
            view(method, &format!("[cos({degrees}deg), sin({degrees}deg), 0]"), &sky)
        };
        let (noon, evening) = (sun(60), sun(3));
        assert!(noon.z > 1e4 && noon.x < 1.6 * noon.z && evening.x > 4.0 * evening.z, "{noon}, {evening}");
    }
}

#[test]
fn a_sky_takes_the_place_of_the_background() {
    assert_eq!(view("path", "[0, 1, 0]", "sky { backdrop: 0.25 }"), Vec3::splat(0.25));
    assert_refused("sky {}\nbackground {}", "both a `sky` and a `background`");
}
