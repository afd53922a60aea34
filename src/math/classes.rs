//! Puts like with like, so that a loop over them takes the same branches time after time.

pub const CLASSES: usize = 64;

/// Appends the items to `sorted`, by their classes and otherwise in their order.
#[inline(always)]
pub fn sort_into<T: Copy + Default>(items: &[T], class_of: impl Fn(&T) -> u8, sorted: &mut Vec<T>) {
    // Each quarter of the items has its own counts, so that a long run of one class does not wait for itself.
    let (mut starts, mut total, quarter) = ([[0u16; 4]; CLASSES], sorted.len() as u16, items.len().div_ceil(4));
    let mut used = 0u64;
    let in_turn = || {
        (0..quarter * 4)
            .map(|step| (step % 4, step % 4 * quarter + step / 4))
            .filter_map(|(lane, at)| Some((lane, items.get(at)?)))
    };
    in_turn().for_each(|(lane, item)| {
        let class = usize::from(class_of(item)) % CLASSES;
        starts[class][lane] += 1;
        used |= 1 << class;
    });
    if used.count_ones() <= 1 {
        return sorted.extend_from_slice(items);
    }
    while used != 0 {
        for start in &mut starts[used.trailing_zeros() as usize % CLASSES] {
            (*start, total) = (total, total + *start);
        }
        used &= used - 1;
    }
    sorted.resize(total.into(), T::default());
    in_turn().for_each(|(lane, item)| {
        let start = &mut starts[usize::from(class_of(item)) % CLASSES][lane];
        sorted[usize::from(*start)] = *item;
        *start += 1;
    });
}
