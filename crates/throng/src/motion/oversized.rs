//! Bodies that reach farther than the grid's cell. A few giants must not coarsen the grid for everyone, so the pairs
//! that the grid cannot see are listed apart.

use glam::Vec3Swizzles;

use crate::agents::{Flags, Groups};
use crate::spatial::Movers;

/// A square metre costs about this many times as much to search for pairs as through the grid.
const PAIR_COST: f32 = 8.0;
/// The most pairs listed for one agent.
const MAX_PAIRS: usize = 2048;

/// The side of the grid's cells: the reach of the group that makes the search for neighbours cheapest in all.
pub(crate) fn cell_side(groups: &Groups) -> f32 {
    let cost = |side: f32| {
        let area = |reach: f32| side * side + if reach > side { PAIR_COST * reach * reach } else { 0.0 };
        groups.peopled().map(|group| group.count as f32 * area(group.settings.reach())).sum::<f32>()
    };
    let sides = groups.peopled().map(|group| group.settings.reach());
    sides.map(|side| (side, cost(side))).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(1.0, |(side, _)| side)
}

/// Fills `pairs` with (row, neighbour's row) for those that matter to each other from more than a cell apart, sorted.
pub(super) fn find_pairs(movers: &Movers, groups: &Groups, pairs: &mut Vec<(u32, u32)>) {
    pairs.clear();
    let side = movers.grid.reach;
    if groups.peopled().all(|group| group.settings.reach() <= side) {
        return;
    }
    let largest = groups.max_radius();
    for (row, body) in movers.bodies[..movers.grid.sorted()].iter().enumerate() {
        let own = &groups[body.group].settings;
        if own.reach() <= side || body.flags.has(Flags::INTANGIBLE) {
            continue;
        }
        let most = pairs.len() + MAX_PAIRS;
        movers.near(body.position.xz(), own.neighbor_radius.max(own.radius + largest), |other_row| {
            let other = &movers.bodies[other_row];
            let theirs = &groups[other.group].settings;
            let squared = other.position.xz().distance_squared(body.position.xz());
            let within = |reach: f32| squared < reach * reach;
            if within(side) || pairs.len() >= most || other.flags.has(Flags::INTANGIBLE) {
                return;
            }
            let touch = within(own.radius + theirs.radius);
            if touch || within(own.neighbor_radius) {
                pairs.push((row as u32, other_row as u32));
            }
            if touch && theirs.reach() <= side {
                pairs.push((other_row as u32, row as u32));
            }
        });
    }
    pairs.sort_unstable();
}
