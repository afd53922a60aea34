//! Writes small glTF files.

use crate::support::Folder;
use serde_json::{Value, json};

pub const MODEL: &str = "mesh { file: \"a.glb\" }";

#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

pub trait Component: bytemuck::Pod {
    const CODE: u32;
}

macro_rules! components {
    ($($type:ty = $code:literal),*) => { $(impl Component for $type { const CODE: u32 = $code; })* };
}
components!(i8 = 5120, u8 = 5121, i16 = 5122, u16 = 5123, u32 = 5125, f32 = 5126);

impl Gltf {
    /// One node, which has a white square from -1 to 1 in the plane z = 0, with a picture's worth of uv.
    pub fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "materials": [{ "pbrMetallicRoughness": { "metallicFactor": 0 } }],
            "meshes": [{ "primitives": [{ "material": 0 }] }],
        });
        let mut own = Self { json, buffer: Vec::new() };
        own.attribute("POSITION", &[[-1f32, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]);
        own.attribute("TEXCOORD_0", &[[0f32, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        own.primitive()["indices"] = own.accessor(&[0u16, 1, 2, 0, 2, 3].map(|index| [index])).into();
        own
    }

    /// The square, with the names that the docs' scripts ask for.
    pub fn robot() -> Self {
        let mut own = Self::square();
        own.json["nodes"][0]["name"] = "Head".into();
        own.material()["name"] = "Steel".into();
        own.animate(0, "scale", "LINEAR", &[[1.0; 3]; 2]);
        own
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn material(&mut self) -> &mut Value {
        &mut self.json["materials"][0]
    }

    /// Gives its index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len() });
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: Component, const N: usize>(&mut self, elements: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let shape = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(N - 1).unwrap_or(&"MAT4");
        let accessor = json!({ "bufferView": view, "componentType": T::CODE, "count": elements.len(), "type": shape });
        self.add("accessors", accessor)
    }

    /// Gives the accessor.
    pub fn attribute<T: Component, const N: usize>(&mut self, name: &str, elements: &[[T; N]]) -> &mut Value {
        let index = self.accessor(elements);
        self.primitive()["attributes"][name] = index.into();
        &mut self.json["accessors"][index]
    }

    /// Gives what a material says to use it.
    pub fn texture(&mut self, picture: &[u8], sampler: Value) -> Value {
        let view = self.view(picture);
        let source = self.add("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = self.add("samplers", sampler);
        json!({ "index": self.add("textures", json!({ "source": source, "sampler": sampler })) })
    }

    /// Adds the animation `Walk`, with keys at 1 s and 3 s.
    pub fn animate<const N: usize>(&mut self, node: usize, path: &str, interpolation: &str, values: &[[f32; N]]) {
        let (input, output) = (self.accessor(&[[1f32], [3.0]]), self.accessor(values));
        self.json["animations"] = json!([{
            "name": "Walk",
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
        }]);
    }

    /// As a `.gltf` whose buffer is at `uri`.
    pub fn text(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{ "byteLength": self.buffer.len(), "uri": uri }]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let text = self.text(None);
        let text = format!("{text:0$}", text.len().next_multiple_of(4));
        let word = |number: usize| (number as u32).to_le_bytes();
        let header = [*b"glTF", word(2), word(28 + text.len() + self.buffer.len()), word(text.len()), *b"JSON"];
        [header.as_flattened(), text.as_bytes(), &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    /// With `a.glb`, and a scene that shows it.
    pub fn folder(&self) -> Folder {
        let folder = Folder::with(MODEL);
        folder.write("a.glb", self.glb());
        folder
    }
}
