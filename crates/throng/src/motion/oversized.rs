//! Bodies that reach farther than the grid's cell. A few giants must not coarsen the grid for everyone, so the pairs
//! that the grid cannot see are listed apart.

use glam::Vec3Swizzles;

use crate::agents::{Flags, Groups};
use crate::spatial::Movers;

/// Up to one agent in this many may reach beyond a cell, and always this many.
const RARE: u32 = 64;
const FEW: u32 = 16;
/// The most pairs listed for one agent.
const MAX_PAIRS: usize = 2048;

/// The side of the grid's cells: the longest reach among all but a few agents.
pub(crate) fn cell_side(groups: &Groups) -> f32 {
    let total: u32 = groups.peopled().map(|group| group.count).sum();
    let beyond = |side: f32| {
        groups.peopled().filter(|group| group.settings.reach() > side).map(|group| group.count).sum::<u32>()
    };
    let sides = groups.peopled().map(|group| group.settings.reach());
    sides.filter(|&side| beyond(side) <= (total / RARE).max(FEW).min(total / 2)).reduce(f32::min).unwrap_or(1.0)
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
        if own.reach() <= side || body.flags.has(Flags::GONE | Flags::ASLEEP) {
            continue;
        }
        let most = pairs.len() + MAX_PAIRS;
        movers.near(body.position.xz(), own.neighbor_radius.max(own.radius + largest), |other_row| {
            let other = &movers.bodies[other_row];
            let theirs = &groups[other.group].settings;
            let squared = other.position.xz().distance_squared(body.position.xz());
            let within = |reach: f32| squared < reach * reach;
            if within(side) || pairs.len() >= most || other.flags.has(Flags::ASLEEP) {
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
