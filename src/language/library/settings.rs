use super::{POSITIVE, field, path};
use crate::language::diag::Code;
use crate::language::formats::textures::PICTURES;
use crate::language::value::{
    Animation, Arg, Bound, Build, Call, Field, Kind, Limits, Outcome, Preset, Preset::Auto, Setting, Type,
};
use crate::tracer::film::{Encoding, ImageSettings, Tonemap};
use crate::tracer::integrator::{CameraSettings, Method, Projection, RenderSettings};
use crate::tracer::math::magnitude;
use glam::{DAffine3, DVec2};

const SIDE: Type = Type::Whole(Bound::AtLeast(1.0));

pub const BACKDROP: Field = field(
    "backdrop",
    Type::Color,
    Auto("none"),
    "A colour that the camera sees in its place. The background still lights and reflects.",
);

pub const KINDS: &[Kind] = &[
    Kind {
        name: "camera",
        doc: "Where the picture is taken from. Without one, the camera frames the scene.",
        example: "sphere {}\ncamera { position: [0, 2, 7], look_at: [0, 0, 0], fov: 35deg }",
        fields: &[
            field(
                "position",
                Type::Point,
                Auto("in front and a little above, far enough to frame the scene"),
                "Where the camera stands.",
            ),
            field("look_at", Type::Point, Auto("the scene's centre"), "The point in the middle of the picture."),
            field(
                "up",
                Type::Direction,
                Preset::Vector([0.0, 1.0, 0.0]),
                "What points up in the picture. Looking straight down, it is -z unless given.",
            ),
            field(
                "fov",
                Type::Angle(Bound::Between(0.0, 180.0)),
                Preset::Degrees(40.0),
                "The angle from the picture's top to its bottom.",
            ),
            field("shift", Type::Pair, Preset::Pair([0.0; 2]), "Moves the view right and up, in picture heights."),
            field("far", POSITIVE, Auto("endless"), "The distance at which the camera's rays end."),
            field(
                "aperture",
                Type::Number(Bound::AtLeast(0.0)),
                Preset::Number(0.0),
                "The radius of the lens. What is not in focus blurs.",
            ),
            field("focus", POSITIVE, Auto("the distance to `look_at`"), "How far ahead things are sharp."),
            field(
                "projection",
                Type::Choice(&["perspective", "orthographic", "panorama"]),
                Preset::Text("perspective"),
                "An orthographic view has parallel rays. A panorama shows all round, and suits a picture twice as wide as high.",
            ),
            field(
                "height",
                POSITIVE,
                Auto("what `fov` shows at `look_at`"),
                "How much an orthographic view shows from top to bottom.",
            ),
            field(
                "shutter",
                Type::Number(Bound::From(0.0, 1.0)),
                Preset::Number(0.0),
                "The share of a frame for which it is open: 0.5 looks like film. Whatever depends on `time`, `frame` or `progress` blurs.",
            ),
        ],
        build: Build::Setting(camera),
    },
    Kind {
        name: "image",
        doc: "The size of the picture, and how light becomes pixel values. PFM and EXR hold linear values, with exposure only.",
        example: "sphere {}\nimage { width: 1280, height: 720, exposure: 0.5 }",
        fields: &[
            field("width", SIDE, Preset::Number(800.0), "In pixels."),
            field("height", SIDE, Preset::Number(600.0), "In pixels."),
            field(
                "exposure",
                Type::Number(Bound::From(-100.0, 100.0)),
                Preset::Number(0.0),
                "In stops: each one doubles the light.",
            ),
            field(
                "tonemap",
                Type::Choice(&Tonemap::NAMES),
                Preset::Text("clamp"),
                "What becomes of values above 1. `\"normalize\"` divides by the largest channel; the last four roll off softly. `\"agx\"` fades bright colours to white as film does, and `\"neutral\"` (Khronos PBR Neutral) keeps colours truest.",
            ),
            field(
                "encoding",
                Type::Choice(&["srgb", "linear"]),
                Preset::Text("srgb"),
                "The curve of eight-bit files. A PNG says which it has.",
            ),
            field(
                "transparent",
                Type::Bool,
                Preset::Bool(false),
                "Gives PNG and EXR an alpha channel where camera rays miss. The background still lights and reflects.",
            ),
        ],
        build: Build::Setting(|call| {
            let [width, height, exposure, tonemap, encoding, transparent] = call.args();
            if let Some(side) = [width, height].into_iter().find(|side| side.number() > Limits::SIDE.into()) {
                let message = format!("{} pixels is past the limit of {} on a side", side.value().show(), Limits::SIDE);
                return Err(side.refuse(Code::Limit, message, "make the picture smaller: 8K is 7680 by 4320"));
            }
            Ok(Setting::Image(ImageSettings {
                width: width.number() as u32,
                height: height.number() as u32,
                exposure: exposure.number() as f32,
                tonemap: Tonemap::named(tonemap.text()).unwrap_or(Tonemap::Clamp),
                dither: false,
                transparent: transparent.flag(),
                encoding: [Encoding::Srgb, Encoding::Linear][encoding.choice()],
            }))
        }),
    },
    Kind {
        name: "render",
        doc: "How the picture is worked out.",
        example: "sphere {}\nrender { method: \"normals\", samples: 4 }",
        fields: &[
            field(
                "method",
                Type::Choice(&Method::NAMES),
                Preset::Text("whitted"),
                "`\"whitted\"` is direct light, mirrors and glass; `\"path\"` adds light that bounces. `\"normals\"`, `\"depth\"` and `\"albedo\"`, which is each surface's colour, are data, with no tone mapping and no sRGB.",
            ),
            field(
                "samples",
                Type::Whole(Bound::From(1.0, 1e6)),
                Auto("as good as 16, and 256 under `\"path\"`"),
                "Rays for each pixel; 1 is the pixel's centre, which is all that `\"depth\"` takes.",
            ),
            field(
                "noise",
                Type::Number(Bound::From(RenderSettings::NOISES[0], RenderSettings::NOISES[1])),
                Auto("none"),
                "Each part of the picture stops once its estimated error is this share of white, as shown: 0.01 looks clean. `samples` is then the most, and 4,096 unless given.",
            ),
            field(
                "depth",
                Type::Whole(Bound::From(1.0, 256.0)),
                Auto("12, and 32 under `\"path\"`"),
                "The most surfaces shaded along one path. A collision in a medium counts as one.",
            ),
            field(
                "seed",
                Type::Whole(Bound::From(0.0, u32::MAX as f64)),
                Preset::Number(0.0),
                "Another seed gives other noise.",
            ),
            field("clamp", POSITIVE, Auto("none"), "The most that one sample may add."),
            field(
                "ambient",
                Type::Color,
                Auto(
                    "a quarter of the background's mean colour, or all but the sun of a `sky` or of one that has a sun",
                ),
                "Under `\"whitted\"`, matte surfaces also show `color * ambient`, so shadows are not black.",
            ),
        ],
        build: Build::Setting(|call| {
            let [method, samples, noise, depth, seed, clamp, ambient] = call.args();
            Ok(Setting::Render(RenderSettings {
                method: Method::named(method.text()).unwrap_or(Method::Whitted),
                samples: samples.given().map(|samples| samples.number() as u32),
                noise: noise.given().map(|noise| noise.number() as f32),
                depth: depth.given().map(|depth| depth.number() as u32),
                seed: seed.number() as u32,
                denoise: false,
                backdrop: None,
                clamp: clamp.given().map(|clamp| (clamp.number() as f32).clamp(f32::MIN_POSITIVE, f32::MAX)),
                ambient: ambient.given().map(|ambient| ambient.color()),
            }))
        }),
    },
    Kind {
        name: "background",
        doc: "What a ray shows if it hits nothing.",
        example: "sphere {}\nbackground { color: #80b3ff }",
        fields: &[
            field("color", Type::Color, Preset::Number(0.2), "A colour, or a function of the unit direction.")
                .varying(),
            path("file", &PICTURES, Auto("none"), "A panorama in place of `color`, with -z in its middle."),
            field("intensity", Type::Number(Bound::AtLeast(0.0)), Preset::Number(1.0), "Multiplies it."),
            field("rotation", Type::Angle(Bound::Any), Preset::Degrees(0.0), "Turns it about the y axis."),
            BACKDROP,
        ],
        build: Build::Setting(|call| {
            Ok(Setting::Background(super::background::background(call)?, call.arg(4).given().map(Arg::color)))
        }),
    },
    Kind {
        name: "animation",
        doc: "Makes the scene a film. The script runs once for each frame, and reads `frame`, `time` and `progress`.",
        example: "box {}.rotate_y(progress * 90deg)\nanimation { frames: 48 }",
        fields: &[
            field(
                "frames",
                Type::Whole(Bound::From(1.0, Animation::MOST_FRAMES as f64)),
                Preset::Required,
                "How many there are.",
            ),
            field("fps", Type::Number(Bound::From(0.01, 1000.0)), Preset::Number(Animation::FPS), "Frames a second."),
        ],
        build: Build::Setting(|call| {
            let [frames, fps] = call.args();
            Ok(Setting::Animation(Animation { frames: frames.number() as u32, fps: fps.number() }))
        }),
    },
];

fn camera(call: &mut Call) -> Outcome<Setting> {
    let [position, look_at, up, fov, shift, far, aperture, focus, projection, height, shutter] = call.args();
    let projection = [Projection::Perspective, Projection::Orthographic, Projection::Panorama][projection.choice()];
    if height.given.is_some() && projection != Projection::Orthographic {
        let help = "add `projection: \"orthographic\"`; a picture's height in pixels is set in `image`";
        return Err(height.refuse(Code::BadCamera, "only an orthographic camera has a `height`", help));
    }
    if position.given.is_some() && look_at.given.is_some() {
        let view = look_at.vector() - position.vector();
        if view.length() <= magnitude(position.vector()) * 1e-14 {
            let message = format!("the camera looks at its own position, {}", position.value().show());
            return Err(look_at.refuse(Code::BadCamera, message, "move `position` away from `look_at`"));
        }
        if up.given.is_some() && view.normalize().cross(up.vector().normalize()).length() <= 1e-9 {
            let help = "leave `up` out, or give one that points across the view, such as `up: [0, 0, -1]`";
            return Err(up.refuse(
                Code::BadCamera,
                "`up` points along the camera's view, so the picture has no top",
                help,
            ));
        }
    }
    let shift = shift.terms();
    Ok(Setting::Camera(Box::new(CameraSettings {
        position: position.given().map(|position| position.vector()),
        look_at: look_at.given().map(|look_at| look_at.vector()),
        up: up.given().map(|up| up.vector()),
        fov: fov.radians(),
        shift: DVec2::from_array([0, 1].map(|i| shift[i].real().unwrap_or(0.0))),
        far: far.given().map_or(f64::INFINITY, |far| far.number()),
        projection,
        height: height.given().map(|height| height.number()),
        aperture: aperture.number(),
        focus: focus.given().map(|focus| focus.number()),
        shutter: shutter.number(),
        transform: DAffine3::IDENTITY,
    })))
}
