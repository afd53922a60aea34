//! The materials of a world, as one flat table of their fields.

use super::pattern::{Function, Reads, WIDTHS};
use super::{AnyBsdf, Fields, Flags, Frame, MOST_FIELDS, Material, MaterialKind, Substance, glass, pbr};
use crate::tracer::lanes::{Color, Lanes, Mask, One, Table, Word, record};
use crate::tracer::math::Rgb;
use crate::tracer::tape::{Compiled, Texture};
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

/// A class and the row of the material's first field, in one word. Materials of one class are of one kind, and either all
/// have a pattern or none has.
///
/// The classes share the word's range evenly, so a new kind needs no new bit, which would halve the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaterialId(pub u32);

impl MaterialId {
    const CLASSES: u32 = 2 * MaterialKind::ALL.len() as u32;
    /// A class has a whole number of blocks of rows, so that lanes can divide by it within 32 bits.
    const BLOCK_BITS: u32 = 20;
    const BLOCKS: u32 = (1 << (32 - Self::BLOCK_BITS)) / Self::CLASSES;
    const ROWS: u32 = Self::BLOCKS << Self::BLOCK_BITS;
    /// A shape that has this takes its group's.
    pub const NONE: Self = Self(u32::MAX);
    /// That of [`Material::DEFAULT`].
    pub const DEFAULT: Self = Self::new(MaterialKind::Matte, false, 0);

    const fn new(kind: MaterialKind, is_patterned: bool, row: u32) -> Self {
        const { assert!(Self::CLASSES <= u64::BITS, "a set of classes is the bits of a `u64`") };
        debug_assert!(row < Self::ROWS);
        Self((2 * kind as u32 + is_patterned as u32) * Self::ROWS + row)
    }

    #[inline(always)]
    pub fn classes<L: Lanes>(ids: Word<L>) -> Word<L> {
        let inverse = const { (1u32 << Self::BLOCK_BITS).div_ceil(Self::BLOCKS) };
        ((ids >> Self::BLOCK_BITS) * inverse) >> Self::BLOCK_BITS
    }

    #[inline(always)]
    fn rows<L: Lanes>(ids: Word<L>) -> Word<L> {
        ids - Self::classes(ids) * Self::ROWS
    }

    /// Their places in [`MaterialKind::ALL`].
    #[inline(always)]
    pub fn kinds<L: Lanes>(ids: Word<L>) -> Word<L> {
        Self::classes(ids) >> 1
    }

    #[inline(always)]
    pub fn are_mixes<L: Lanes>(ids: Word<L>) -> Mask<L> {
        Self::kinds(ids).eq(MaterialKind::Mix as u32)
    }

    #[inline(always)]
    pub fn class(self) -> u32 {
        self.0 / Self::ROWS
    }

    #[inline(always)]
    pub fn kind_of(class: u32) -> MaterialKind {
        MaterialKind::ALL[class as usize / 2]
    }

    #[inline(always)]
    pub fn is_patterned(class: u32) -> bool {
        class % 2 == 1
    }
}

record! {
    /// One field of a material. One with a pattern has its bump and its normal map as two more. A mix has two more as
    /// well, which [`Materials::mixed`] reads.
    pub struct Field {
        pub value: Color<L>,
        /// Its place among the functions, or [`Field::FIXED`], or [`Field::MULTIPLE`].
        pub function: Word<L>,
    }
}

impl Field {
    pub const FIXED: u32 = u32::MAX;
    /// The field is its value times the last field before it that varies, which saves running a function twice.
    pub const MULTIPLE: u32 = u32::MAX - 1;
}

#[derive(Clone)]
pub struct Materials {
    /// A bit for each class that it has.
    classes: u64,
    /// The most materials that any is a mix of.
    pub most_layers: u32,
    /// Whether any has one of the [`pbr::DIRECTIONS`].
    pub has_directions: bool,
    /// Whether any glass bends each colour differently.
    pub has_dispersion: bool,
    /// Whether any field is a [`Field::MULTIPLE`].
    pub has_multiples: bool,
    /// A bit for each kind that it has a lamp of.
    lamps: u32,
    /// By kind: a bit for each field that any function gives.
    varying: [u32; MaterialKind::ALL.len()],
    fields: Table<Field>,
    pub functions: Vec<Function>,
    substances: FxHashMap<u32, Arc<Substance>>,
    /// By address, those that several shapes may have.
    known: FxHashMap<usize, MaterialId>,
}

impl Default for Materials {
    fn default() -> Self {
        let mut materials = Self {
            classes: 0,
            most_layers: 1,
            has_directions: false,
            has_dispersion: false,
            has_multiples: false,
            substances: FxHashMap::default(),
            lamps: 0,
            varying: [0; _],
            fields: Table::default(),
            functions: Vec::new(),
            known: FxHashMap::default(),
        };
        materials.add(&Material::DEFAULT);
        materials
    }
}

impl Materials {
    /// Makes room for so many more that are like this one.
    pub fn reserve(&mut self, like: &Material, more: usize) {
        if !matches!(like, Material::Other(recipe) if Arc::strong_count(recipe) > 1) {
            self.fields.reserve(more * like.fields().len());
        }
    }

    /// Whether one more might not fit in an id.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.fields.len() + (MOST_FIELDS + 5) * Material::MOST_LAYERS as usize >= MaterialId::ROWS as usize
    }

    /// The material must live until no more are added, since it is known by its address.
    #[inline]
    pub fn add(&mut self, material: &Material) -> MaterialId {
        let Material::Other(recipe) = material else { return self.append(material) };
        let address = Arc::as_ptr(recipe).addr();
        if let Some(id) = self.known.get(&address) {
            return *id;
        }
        let id = self.append(material);
        self.known.insert(address, id);
        self.substances.extend(material.substance().map(|substance| (id.0, substance.clone())));
        self.has_dispersion |= material.kind() == MaterialKind::Glass && material.fields()[glass::DISPERSION].x > 0.0;
        id
    }

    #[inline]
    fn append(&mut self, material: &Material) -> MaterialId {
        let pattern = material.pattern();
        let mixed = material.mixed().map(|both| both.each_ref().map(|own| (self.add(own), own.layers())));
        let is_directed =
            |field: usize| material.fields()[field] != Vec3::ZERO || pattern.is_some_and(|it| it.has(field));
        self.has_directions |= material.kind().has_directions() && pbr::DIRECTIONS.into_iter().any(is_directed);
        self.most_layers = self.most_layers.max(material.layers());
        let id = MaterialId::new(material.kind(), pattern.is_some(), self.fields.len() as u32);
        self.classes |= 1 << id.class();
        self.lamps |= u32::from(material.traits().is_lamp && mixed.is_none()) << material.kind() as u32;
        let mut last_varying = None;
        for (index, value) in material.fields().iter().enumerate() {
            let varying = pattern.and_then(|pattern| pattern.varying.iter().find(|varying| varying.field == index));
            let place = (material.kind(), index);
            match varying.and_then(|varying| varying.multiple_of(last_varying.replace(varying)?)) {
                Some(factors) => self.append_multiple(place, factors),
                None => self.append_field(place, (*value).into(), varying.map(|own| (&own.function, own.range))),
            }
        }
        if let Some(both) = mixed {
            for (own, layers) in both {
                self.fields.push(Field { value: Rgb::splat(layers as f32).into(), function: own.0.into() });
            }
        } else if let Some(pattern) = pattern {
            for (index, function) in (material.fields().len()..).zip([&pattern.bump, &pattern.normal_map]) {
                let varying = function.as_ref().map(|function| (function, [f32::MIN, f32::MAX]));
                self.append_field((material.kind(), index), Rgb::ZERO, varying);
            }
        }
        id
    }

    #[inline]
    fn append_field(&mut self, place: (MaterialKind, usize), value: Rgb, varying: Option<(&Arc<Compiled>, [f32; 2])>) {
        let function = varying.map_or(Field::FIXED, |(compiled, range)| {
            self.varying[place.0 as usize] |= 1 << place.1;
            self.functions.push(Function { place, reads: Reads::of(compiled), compiled: compiled.clone(), range });
            self.functions.len() as u32 - 1
        });
        self.fields.push(Field { value: value.into(), function: function.into() });
    }

    fn append_multiple(&mut self, (kind, field): (MaterialKind, usize), factors: Rgb) {
        self.varying[kind as usize] |= 1 << field;
        self.has_multiples = true;
        self.fields.push(Field { value: factors.into(), function: Field::MULTIPLE.into() });
    }

    /// What a material fills its shape with.
    pub fn substance(&self, id: MaterialId) -> Option<&Substance> {
        self.substances.get(&id.0).map(|substance| &**substance)
    }

    /// All the [`MaterialId::kinds`] that it has.
    #[inline(always)]
    pub fn kinds(&self) -> impl Iterator<Item = u32> {
        (0..MaterialKind::ALL.len() as u32).filter(|kind| self.classes >> (2 * kind) & 3 != 0)
    }

    /// Whether it has a material of a kind with some flag.
    #[inline(always)]
    pub fn has_any(&self, flag: impl Fn(Flags) -> bool) -> bool {
        self.kinds().any(|kind| flag(MaterialKind::ALL[kind as usize].flags()))
    }

    /// The class of a kind that has patterns, which serves for the other too; or that other, if no material is of it.
    #[inline(always)]
    pub fn widest_class(&self, kind: u32) -> u32 {
        2 * kind + (self.classes >> (2 * kind + 1) & 1) as u32
    }

    /// Whether any material of a kind is a lamp.
    #[inline(always)]
    pub fn may_emit(&self, kind: MaterialKind) -> bool {
        self.lamps >> kind as u32 & 1 == 1
    }

    /// Whether any function gives one field of a kind.
    #[inline(always)]
    pub fn may_vary(&self, (kind, field): (MaterialKind, usize)) -> bool {
        self.varying[kind as usize] >> field & 1 == 1
    }

    /// The functions that give one field of a kind.
    #[inline(always)]
    pub fn functions_for(&self, place: (MaterialKind, usize)) -> impl Iterator<Item = u32> {
        (0..).zip(&self.functions).filter(move |(_, function)| function.place == place).map(|(index, _)| index)
    }

    /// One field of the materials in the active lanes.
    #[inline(always)]
    pub fn field<L: Lanes>(&self, ids: Word<L>, index: usize, active: Mask<L>) -> Field<L> {
        ids.lanes().gather(&self.fields, MaterialId::rows(ids) + index as u32, active)
    }

    /// The two materials of each active lane's mix, and how many layers the first has.
    #[inline(always)]
    pub fn mixed<L: Lanes>(&self, ids: Word<L>, active: Mask<L>) -> ([Word<L>; 2], Word<L>) {
        let [first, second] = [self.field(ids, 1, active), self.field(ids, 2, active)];
        ([first.function, second.function], first.value.x.nearest_word())
    }

    /// A material, or all those that it is a mix of.
    pub fn layers_of(&self, id: MaterialId) -> SmallVec<[MaterialId; 2]> {
        if !MaterialId::kind_of(id.class()).flags().is_mix {
            return smallvec![id];
        }
        let (both, _) = self.mixed::<One>(id.0.into(), true.into());
        both.into_iter().flat_map(|own| self.layers_of(MaterialId(own.get()))).collect()
    }

    /// Whether its emission is the same everywhere.
    pub fn emits_evenly(&self, id: MaterialId) -> bool {
        let kind = MaterialId::kind_of(id.class());
        let is_fixed = |field: usize| self.field::<One>(id.0.into(), field, true.into()).function.get() == Field::FIXED;
        if kind.has_directions() {
            is_fixed(pbr::EMISSION)
        } else {
            !kind.flags().is_mix && (0..kind.fields()).all(is_fixed)
        }
    }

    /// Makes the mipmaps of all the textures.
    pub fn prepare_textures(&self) {
        let filters = |function: &&Function| function.reads.any(WIDTHS) && function.place.0 != MaterialKind::Mix;
        let filtering = self.functions.iter().filter(filters);
        let mut textures: Vec<&Texture> = filtering.flat_map(|function| function.compiled.tape.textures()).collect();
        textures.sort_by_key(|texture| Arc::as_ptr(&texture.bitmap));
        textures.dedup();
        textures.into_par_iter().with_max_len(1).for_each(Texture::prepare);
    }

    /// The fields of materials of one kind. One that varies has 1, or its factors if it is a [`Field::MULTIPLE`].
    #[inline(always)]
    pub fn fixed_fields<L: Lanes>(&self, kind: MaterialKind, ids: Word<L>, active: Mask<L>) -> Fields<L> {
        let mut fields = [Color::even(ids.lanes().float(0.0)); MOST_FIELDS];
        for (index, field) in fields[..kind.fields()].iter_mut().enumerate() {
            *field = self.field(ids, index, active).value;
        }
        fields
    }

    /// Whether it may have a delta lobe or be polished anywhere, or be passed through.
    pub fn may_be_specular(&self, id: MaterialId) -> bool {
        let kind = MaterialId::kind_of(id.class());
        if kind.flags().is_mix {
            return self.layers_of(id).into_iter().any(|layer| self.may_be_specular(layer));
        }
        if !kind.is_glossy() || kind.flags().transmits {
            return kind.flags().transmits;
        }
        let at = Frame::plain(glam::Vec3A::new(0.6, 0.0, 0.8).into());
        // What varies is tried at both ends, and the first and the last lobe are sampled.
        [0.0, 1.0].into_iter().any(|varying: f32| {
            let fields = std::array::from_fn(|index| match index < kind.fields() {
                true => self.field::<One>(id.0.into(), index, true.into()),
                false => self.fields.get(0),
            });
            let mut values = fields.map(|field| field.function.eq(Field::FIXED).select(field.value, varying));
            // A bright and smooth metal lies at both ends at once.
            for field in [pbr::COLOR, pbr::METALLIC].into_iter().filter(|_| kind.has_directions()) {
                values[field] = fields[field].value;
            }
            let bsdf = AnyBsdf::new(kind, &values);
            [0.0, 0.999_999].into_iter().any(|lobe: f32| {
                let sample = bsdf.sample(&at, &[0.5, 0.5, lobe].map(Into::into));
                ((sample.pdf.eq(0.0) | bsdf.is_polished(One)) & sample.weight.is_any()).get()
            })
        })
    }

    /// With 1 for each field that varies.
    pub fn typical(&self, id: MaterialId) -> AnyBsdf<One> {
        let kind = MaterialId::kind_of(id.class());
        let mut fields = self.fixed_fields::<One>(kind, id.0.into(), true.into());
        for (index, value) in fields[..kind.fields()].iter_mut().enumerate().filter(|_| self.has_multiples) {
            let is_multiple = self.field::<One>(id.0.into(), index, true.into()).function.eq(Field::MULTIPLE);
            *value = (!is_multiple).select(*value, 1.0);
        }
        AnyBsdf::new(kind, &fields)
    }
}
