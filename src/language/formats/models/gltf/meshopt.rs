//! Buffer views that meshoptimizer has compressed.

use super::{Asset, EXPORT_AGAIN, whole};
use crate::language::formats::models::words::{Read, flaw};
use crate::language::value::Limits;
use bytemuck::Pod;
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

/// No codec makes more elements than this of one byte.
const BEST_RATIO: usize = 1024;

impl Asset {
    /// `packed` is the extension's JSON.
    pub(super) fn unpack(&self, packed: &Value) -> Read<Vec<u8>> {
        let damaged = || flaw("some of its compressed data is damaged", EXPORT_AGAIN);
        let number = |name: &str| whole(&packed[name]).ok_or_else(damaged);
        let (count, stride) = (number("count")?, number("byteStride")?);
        let bytes =
            self.bytes(number("buffer")?, number("byteOffset").unwrap_or(0) as u64, number("byteLength")? as u64)?;
        if count / BEST_RATIO > bytes.len() || count.saturating_mul(stride) as u64 > Limits::FILE_BYTES {
            return Err(damaged());
        }
        let unpacked = match (packed["mode"].as_str(), stride) {
            (Some("ATTRIBUTES"), 4..=256) if stride % 4 == 0 => {
                let mut values = vec![0; count * stride];
                let decoded = vertexcodec::decode_vertex_buffer(&mut values, count, stride, bytes).ok();
                decoded.and_then(|()| filtered(values, packed["filter"].as_str().unwrap_or("NONE"), stride))
            }
            (Some(mode @ ("TRIANGLES" | "INDICES")), 2 | 4) if mode == "INDICES" || count % 3 == 0 => {
                let mut indices = vec![0u32; count];
                let decode =
                    if mode == "INDICES" { indexcodec::decode_index_sequence } else { indexcodec::decode_index_buffer };
                let decoded = decode(&mut indices, bytes).ok();
                decoded
                    .map(|()| indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
            }
            _ => None,
        };
        unpacked.ok_or_else(damaged)
    }
}

fn filtered(bytes: Vec<u8>, filter: &str, stride: usize) -> Option<Vec<u8>> {
    fn apply<T: Pod>(bytes: &[u8], filter: fn(&mut [T])) -> Vec<u8> {
        let mut values: Vec<T> = bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect();
        filter(&mut values);
        bytemuck::cast_slice(&values).to_vec()
    }
    Some(match (filter, stride) {
        ("NONE", _) => bytes,
        ("OCTAHEDRAL", 4) => apply(&bytes, vertexfilter::decode_filter_oct8),
        ("OCTAHEDRAL", 8) => apply(&bytes, vertexfilter::decode_filter_oct16),
        ("QUATERNION", 8) => apply(&bytes, vertexfilter::decode_filter_quat),
        ("EXPONENTIAL", _) => apply(&bytes, vertexfilter::decode_filter_exp),
        ("COLOR", 4) => apply(&bytes, vertexfilter::decode_filter_color8),
        ("COLOR", 8) => apply(&bytes, vertexfilter::decode_filter_color16),
        _ => return None,
    })
}
