//! The engine: all the ways from a scene to finished pictures. It takes no arguments apart; the commands do that.
//!
//! A still is exposed between `checkpoint`s. A film and a shard go through a `sequence` of frames, each of which is
//! exposed in the same way. A farm runs shards on a cluster, and then their merge.

mod checkpoint;
pub mod farm;
pub mod film;
mod frame_in_hand;
pub mod merge;
mod sequence;
pub mod shard;
pub mod still;
