//! OpenEXR: in colour or grey, with any primaries.

use super::profile::ColorSpace;
use super::{Image, SAVE_AGAIN, check_size, damaged, read_as};
use crate::language::value::FileError;
use exr::meta::{MetaData, header::Header};
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel, Vec2};
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, Rgb32FImage};
use std::io::Cursor;

pub fn read(bytes: &[u8]) -> Result<Image, FileError> {
    let headers = MetaData::read_from_buffered(bytes, false).map_err(damaged)?.headers;
    headers.iter().try_for_each(|it| check_size(it.layer_size.width() as u64, it.layer_size.height() as u64))?;
    let has = |header: &Header, name: &str| header.channels.list.iter().any(|channel| channel.name == *name);
    let grey_of = |header: &Header| match &header.channels.list[..] {
        [only] => Some(only.name.to_string()),
        _ => has(header, "Y").then(|| "Y".to_owned()),
    };
    let mut image = if headers.iter().any(|header| ["R", "G", "B"].iter().all(|name| has(header, name))) {
        read_as(bytes, ImageFormat::OpenExr)?
    } else if let Some(channel) = headers.iter().find_map(grey_of) {
        return Ok(Image { pixels: grey(bytes, &channel)?.into(), tag: Orientation::NoTransforms, space: None });
    } else {
        return Err(FileError::new("it has neither the channels R, G and B nor a grey one", SAVE_AGAIN));
    };
    if let DynamicImage::ImageRgba32F(pixels) = &mut image.pixels {
        // Its colours are stored multiplied by their alpha.
        for [red, green, blue, alpha] in pixels.pixels_mut().map(|pixel| &mut pixel.0).filter(|pixel| pixel[3] > 0.0) {
            [red, green, blue].into_iter().for_each(|value| *value /= alpha.min(1.0));
        }
    }
    let own = headers.first().and_then(|header| header.shared_attributes.chromaticities);
    let space =
        own.map(|it| ColorSpace::Linear([it.red, it.green, it.blue, it.white].map(|Vec2(x, y)| glam::Vec2::new(x, y))));
    Ok(Image { space, ..image })
}

fn grey(bytes: &[u8], channel: &str) -> Result<Rgb32FImage, FileError> {
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels().required(channel);
    let pixels = channels.collect_pixels(
        |Vec2(width, height), _| Rgb32FImage::new(width as u32, height as u32),
        |pixels, Vec2(x, y), (grey,): (f32,)| pixels.put_pixel(x as u32, y as u32, [grey; 3].into()),
    );
    let image = pixels.first_valid_layer().all_attributes().from_buffered(Cursor::new(bytes)).map_err(damaged)?;
    Ok(image.layer_data.channel_data.pixels)
}
