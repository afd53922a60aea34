//! How frames and tiles are dealt out to shards.

use super::{Film, TILE};
use crate::tracer::math::random::stir;
use std::ops::{Range, RangeInclusive};

/// One of several shares of the work, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub which: u32,
    pub of: u32,
}

impl Shard {
    pub const MOST: u32 = 100_000;

    /// The shards, among `of`, that work on one of the frames.
    ///
    /// Whole frames go round while there is one for every shard. Each frame that is left is cut into `of` hands of
    /// tiles, and every shard takes a run of those hands, so it loads at most two of these frames.
    pub fn sharing(of: u32, frames: &Range<u32>, frame: u32) -> RangeInclusive<u32> {
        Self::holder(of, frames, frame, 0)..=Self::holder(of, frames, frame, of - 1)
    }

    fn holder(of: u32, frames: &Range<u32>, frame: u32, hand: u32) -> u32 {
        let (count, index) = (frames.end - frames.start, frame - frames.start);
        let left = count % of;
        1 + match index.checked_sub(count - left) {
            None => index % of,
            Some(late) => ((u64::from(late) * u64::from(of) + u64::from(hand)) / u64::from(left)) as u32,
        }
    }

    /// The frames that it works on. There is at least one.
    pub fn frames(self, frames: &Range<u32>) -> impl Iterator<Item = u32> {
        frames.clone().filter(move |frame| Self::sharing(self.of, frames, *frame).contains(&self.which))
    }

    /// Takes the other shards' tiles out of a frame's film. Neighbours along a Z curve go to different hands, in an
    /// order that keeps changing, so each hand has its part of every region and of no regular pattern.
    pub fn cut(self, frames: &Range<u32>, frame: u32, film: &mut Film) {
        let spread = |side: u32| (0..12).map(|bit| ((side / TILE) >> bit & 1) << (2 * bit)).sum::<u32>();
        film.tiles.sort_by_cached_key(|tile| spread(tile.left) | spread(tile.top) << 1);
        let of = u64::from(self.of);
        let mut hands = (0..).map(|rank: u64| ((rank + stir(rank / of) % of) % of) as u32);
        film.tiles
            .retain(|_| hands.next().is_some_and(|hand| Self::holder(self.of, frames, frame, hand) == self.which));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeSet;

    #[test]
    fn every_tile_has_one_shard_and_the_shares_are_even() {
        for (frames, of) in [(0..1, 1), (0..1, 8), (5..8, 8), (0..9, 8), (2..25, 7), (0..16, 4), (0..2, 300)] {
            let (mut seen, mut loads) = (BTreeSet::new(), Vec::new());
            for shard in (1..=of).map(|which| Shard { which, of }) {
                let before = seen.len();
                assert!((1..=frames.len() / of as usize + 2).contains(&shard.frames(&frames).count()));
                for frame in shard.frames(&frames) {
                    let mut film = Film::new(500, 300);
                    shard.cut(&frames, frame, &mut film);
                    assert!(film.tiles.iter().all(|tile| seen.insert((frame, tile.left, tile.top))));
                }
                loads.push(seen.len() - before);
            }
            assert_eq!(seen.len(), frames.len() * 160);
            assert!(
                loads.iter().max().unwrap() - loads.iter().min().unwrap() <= frames.len() % of as usize,
                "{loads:?}"
            );
        }
    }
}
