//! Which vector instructions to use.

use fearless_simd::Level;
use std::sync::LazyLock;

/// The levels that this processor has, by name, the best first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let better = [
        best.as_avx512().map(|token| ("avx512", Level::Avx512(token))),
        best.as_avx2().map(|token| ("avx2", Level::Avx2(token))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let better = [Some(("native", best))];
    better.into_iter().flatten().chain([("baseline", Level::baseline())]).collect()
}

static CHOSEN: LazyLock<(&str, Level)> = LazyLock::new(|| {
    let (levels, wanted) = (levels(), std::env::var("RTS_SIMD").unwrap_or_default());
    *levels.iter().find(|(name, _)| *name == wanted).unwrap_or(&levels[0])
});

/// The level that `RTS_SIMD` names if the processor has it, else the best.
#[inline]
pub fn level() -> Level {
    CHOSEN.1
}

pub fn level_name() -> &'static str {
    CHOSEN.0
}
