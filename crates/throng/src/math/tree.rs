//! Finding the nearest of many points. A slice is its own k-d tree: its middle item splits the rest, along x and z in
//! turn.

use glam::Vec3;

use super::{Bounds, max};

/// A slice of up to this many items is searched from end to end.
const LEAF: usize = 6;

/// An item of a tree.
pub(crate) trait Point {
    fn position(&self) -> Vec3;
    /// Of two that are equally near, the lower comes first. No two items have the same.
    fn rank(&self) -> u32;
}

/// Puts `items` in the order that [`search`] needs.
pub(crate) fn arrange<T: Point>(items: &mut [T]) {
    arrange_along(items, 0);
}

fn arrange_along<T: Point>(items: &mut [T], axis: usize) {
    if items.len() <= LEAF {
        return items.sort_unstable_by_key(T::rank);
    }
    let order = |a: &T, b: &T| a.position()[axis].total_cmp(&b.position()[axis]).then(a.rank().cmp(&b.rank()));
    let (low, _, high) = items.select_nth_unstable_by(items.len() / 2, order);
    arrange_along(low, axis ^ 2);
    arrange_along(high, axis ^ 2);
}

/// Visits the `items` within the root of `squared` of a box, roughly from the nearest on. `visit` is given the square
/// of each one's distance, and returns the square of the distance that still matters.
#[inline]
pub(crate) fn search<'a, T: Point>(items: &'a [T], to: Bounds, squared: f32, visit: impl FnMut(&'a T, f32) -> f32) {
    Search { to, squared, visit }.enter(items, 0);
}

struct Search<F> {
    to: Bounds,
    squared: f32,
    visit: F,
}

impl<F> Search<F> {
    #[inline(always)]
    fn enter<'a, T: Point>(&mut self, items: &'a [T], axis: usize)
    where
        F: FnMut(&'a T, f32) -> f32,
    {
        if items.len() > LEAF {
            return self.split(items, axis);
        }
        for item in items {
            let squared = self.to.nearest(item.position()).distance_squared(item.position());
            if squared <= self.squared {
                self.squared = (self.visit)(item, squared);
            }
        }
    }

    fn split<'a, T: Point>(&mut self, items: &'a [T], axis: usize)
    where
        F: FnMut(&'a T, f32) -> f32,
    {
        let (low, high) = items.split_at(items.len() / 2);
        let middle = high[0].position()[axis];
        let (above, below) = (self.to.min[axis] - middle, middle - self.to.max[axis]);
        let (near, far, gap) = if above > below { (&high[1..], low, above) } else { (low, &high[1..], below) };
        self.enter(near, axis ^ 2);
        if max(gap, 0.0) * gap <= self.squared {
            self.enter(&high[..1], axis);
            self.enter(far, axis ^ 2);
        }
    }
}

/// A search for the item nearest to a box, which may go through several trees.
pub(crate) struct Nearest<'a, T> {
    to: Bounds,
    pub found: Option<&'a T>,
    /// The square of its distance.
    pub squared: f32,
}

impl<'a, T: Point> Nearest<'a, T> {
    /// It passes over what is farther than `range`.
    #[inline]
    pub fn new(to: Bounds, range: f32) -> Self {
        Self { to, found: None, squared: range * range }
    }

    #[inline]
    pub fn search(&mut self, items: &'a [T]) {
        search(items, self.to, self.squared, |item, squared| {
            if squared < self.squared || self.found.is_none_or(|best| item.rank() < best.rank()) {
                (self.found, self.squared) = (Some(item), squared);
            }
            self.squared
        });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    impl Point for (Vec3, u32) {
        fn position(&self) -> Vec3 {
            self.0
        }

        fn rank(&self) -> u32 {
            self.1
        }
    }

    /// On a coarse lattice, so that many are equally near.
    fn point() -> impl Strategy<Value = Vec3> {
        (-9..9_i8, -1..2_i8, -9..9_i8).prop_map(|(x, y, z)| Vec3::new(x.into(), y.into(), z.into()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_tree_finds_what_a_scan_does(points in prop::collection::vec(point(), 0..120), corner in point(), size in 0..3_u8, range in 0..30_u8) {
            let to = Bounds { min: corner, max: corner + f32::from(size) };
            let mut items = Vec::from_iter(points.into_iter().zip(0..));
            let squared = |item: &(Vec3, u32)| item.0.clamp(to.min, to.max).distance_squared(item.0) as u32;
            let wanted = items.iter().copied().filter(|item| squared(item) <= u32::from(range).pow(2)).min_by_key(squared);
            arrange(&mut items);
            let mut nearest = Nearest::new(to, range.into());
            nearest.search(&items);
            prop_assert_eq!(nearest.found.copied(), wanted);
        }
    }
}
