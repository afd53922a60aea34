//! Typed views of a buffer: plain, interleaved, quantised or sparse.

use super::{Asset, EXPORT_AGAIN, follow};
use crate::language::formats::models::contents::check_size;
use crate::language::formats::models::words::{Read, flaw};
use glam::Vec4;
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index};
use rustc_hash::FxHashMap;

/// All of its elements lie within its bytes. It is read by element, since many primitives may each use a few of them.
pub struct Accessor<'a> {
    pub count: usize,
    /// The numbers in each element.
    pub width: usize,
    component: ComponentType,
    is_normalized: bool,
    /// Without any, the elements are zero.
    bytes: &'a [u8],
    stride: usize,
    /// The elements that a sparse one replaces.
    replaced: FxHashMap<usize, &'a [u8]>,
}

impl Asset {
    pub(super) fn accessor(&self, index: Index<json::Accessor>) -> Read<Accessor<'_>> {
        let own = follow(&self.json.root.accessors, index, "accessor")?;
        let wrong = |how: &str| flaw(format!("its accessor {} {how}", index.value()), EXPORT_AGAIN);
        let (Valid(GenericComponentType(component)), Valid(shape)) = (own.component_type, own.type_) else {
            return Err(wrong("is of no known type"));
        };
        let count = usize::try_from(own.count.0).unwrap_or(usize::MAX);
        check_size(count / 3)?;
        let (width, size) = (shape.multiplicity(), shape.multiplicity() * component.size());
        // Gives the bytes from the first element on, and the stride.
        let elements = |view, offset: u64, count: usize, size: usize| -> Read<(&[u8], usize)> {
            let (bytes, stride) = self.view(view)?;
            let stride = stride.unwrap_or(size);
            let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            let bytes = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..)?.get(..length));
            Ok((bytes.filter(|_| stride >= size).ok_or_else(|| wrong("reaches past its buffer view"))?, stride))
        };
        let (bytes, stride) = match own.buffer_view {
            Some(view) => elements(view, own.byte_offset.map_or(0, |offset| offset.0), count, size)?,
            // What it goes with has to be stored somewhere.
            None if count / 64 > self.buffers.iter().map(|buffer| buffer.bytes().len()).sum() => {
                return Err(wrong("has no data"));
            }
            None => (&[][..], 0),
        };
        let mut replaced = FxHashMap::default();
        if let Some(sparse) = &own.sparse {
            let Valid(IndexComponentType(kind)) = sparse.indices.component_type else {
                return Err(wrong("is of no known type"));
            };
            let few = usize::try_from(sparse.count.0).unwrap_or(usize::MAX);
            let (places, step) = elements(sparse.indices.buffer_view, sparse.indices.byte_offset.0, few, kind.size())?;
            let (values, value_step) = elements(sparse.values.buffer_view, sparse.values.byte_offset.0, few, size)?;
            let places = places.chunks(step).map(|place| number(kind, place) as usize);
            replaced.extend(places.zip(values.chunks(value_step)));
        }
        Ok(Accessor { count, width, component, is_normalized: own.normalized, bytes, stride, replaced })
    }

    /// One that has at least so many elements, of at least so many numbers.
    pub(super) fn accessor_of(&self, index: Index<json::Accessor>, count: usize, width: usize) -> Read<Accessor<'_>> {
        let accessor = self.accessor(index)?;
        if accessor.count < count || accessor.width < width {
            return Err(flaw(format!("its accessor {} holds less than it is used for", index.value()), EXPORT_AGAIN));
        }
        Ok(accessor)
    }
}

impl Accessor<'_> {
    /// The numbers of an element, and then zeros.
    #[inline]
    pub fn get<const N: usize>(&self, element: usize) -> [f64; N] {
        let replaced = if self.replaced.is_empty() { None } else { self.replaced.get(&element).copied() };
        let bytes = replaced.unwrap_or(&self.bytes[element * self.stride..]);
        let size = self.component.size();
        let of = |place: usize| {
            if place < self.width && !bytes.is_empty() { number(self.component, &bytes[place * size..]) } else { 0.0 }
        };
        let full = match self.component {
            ComponentType::I8 => f64::from(i8::MAX),
            ComponentType::U8 => f64::from(u8::MAX),
            ComponentType::I16 => f64::from(i16::MAX),
            ComponentType::U16 => f64::from(u16::MAX),
            ComponentType::U32 | ComponentType::F32 => return std::array::from_fn(of),
        };
        std::array::from_fn(|place| if self.is_normalized { (of(place) / full).max(-1.0) } else { of(place) })
    }

    /// Likewise, but what is not finite counts as 0.
    #[inline]
    pub fn four(&self, element: usize) -> Vec4 {
        self.get(element).map(|value| if value.is_finite() { value as f32 } else { 0.0 }).into()
    }

    #[inline]
    pub fn one(&self, element: usize) -> f64 {
        self.get::<1>(element)[0]
    }
}

#[inline]
fn number(component: ComponentType, bytes: &[u8]) -> f64 {
    match component {
        ComponentType::I8 => (bytes[0] as i8).into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}
