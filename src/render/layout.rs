//! Where arcs go over a row of words, so that they cross only where the tree's arcs do.

use super::drawing::Arc;

/// Places each span, in the order given, one level above the highest span that it overlaps.
///
/// A span is the first and last of the `cells` that it covers. Levels count from 1.
pub fn stack(cells: usize, spans: impl Iterator<Item = (usize, usize)>) -> Vec<usize> {
    let mut skyline = vec![0; cells];
    let place = |(first, last): (usize, usize)| {
        let covered = &mut skyline[first..=last];
        let level = covered.iter().max().map_or(1, |highest| highest + 1);
        covered.fill(level);
        level
    };
    spans.map(place).collect()
}

/// An arc with its height and the places of its two ends.
pub struct Placed<'a> {
    pub arc: &'a Arc,
    /// From 1. A root's arrow comes down from above every other arc.
    pub level: usize,
    /// How far each end is from the middle of its word, in steps to the right.
    pub head_offset: f32,
    pub dependent_offset: f32,
}

/// Lays out the arcs on one side of `words` words, in O(n²) at worst.
pub fn place(arcs: &[Arc], words: usize) -> Vec<Placed<'_>> {
    let (roots, mut arcs): (Vec<&Arc>, Vec<&Arc>) = arcs.iter().partition(|arc| arc.head == 0);
    arcs.sort_by_key(|arc| arc.head.abs_diff(arc.dependent));
    // Word w is cell 2w. An arc leaves the cells of its own words free, so arcs can meet there.
    let span = |arc: &&Arc| match (arc.head.min(arc.dependent), arc.head.max(arc.dependent)) {
        (left, right) if left == right => (2 * left, 2 * left),
        (left, right) => (2 * left + 1, 2 * right - 1),
    };
    let levels = stack(2 * words + 1, arcs.iter().map(span));
    let top = levels.iter().max().map_or(1, |highest| highest + 1);
    let mut placed: Vec<Placed> = (arcs.into_iter().zip(levels))
        .chain(roots.into_iter().map(|arc| (arc, top)))
        .map(|(arc, level)| Placed { arc, level, head_offset: 0.0, dependent_offset: 0.0 })
        .collect();

    // At a word, higher arcs stand nearer the middle, so nested arcs never touch.
    let mut ends = vec![Vec::new(); words + 1];
    for (index, Placed { arc, level, .. }) in placed.iter().enumerate() {
        let (leftward, rightward) = (*level, 2 * top - level);
        let (at_head, at_dependent) =
            if arc.head <= arc.dependent { (rightward, leftward) } else { (leftward, rightward) };
        ends[arc.head].push((at_head, index, true));
        ends[arc.dependent].push((at_dependent, index, false));
    }
    for ends in &mut ends[1..] {
        ends.sort_unstable();
        for (position, &(_, index, is_head)) in ends.iter().enumerate() {
            let offset = position as f32 - (ends.len() - 1) as f32 / 2.0;
            match is_head {
                true => placed[index].head_offset = offset,
                false => placed[index].dependent_offset = offset,
            }
        }
    }
    placed
}

/// The highest level in use.
pub fn height(placed: &[Placed]) -> usize {
    placed.iter().map(|placed| placed.level).max().unwrap_or(0)
}
