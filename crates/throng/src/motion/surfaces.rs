//! What surfaces do to a step: terrain changes a walker's pace, and a floor that does not admit it is a wall to it.

use glam::{Vec3, Vec3Swizzles};

use super::Scene;
use super::block::Block;
use crate::agents::{Body, Gait, Group, SteeringState};
use crate::level::Cell;
use crate::math::lanes::LANES;
use crate::nav::{Network, Permit};

impl<'a> Scene<'a> {
    #[inline(always)]
    pub fn network_of(&self, group: &Group, slot: u32) -> &'a Network {
        &self.nav.networks[self.groups.graph_for(group, slot)]
    }

    #[inline]
    pub fn permit_of(&self, group: &Group, slot: u32) -> &'a Permit {
        &self.network_of(group, slot).graph.class.permit
    }

    /// What the floor of an agent in `chunk` multiplies its speed by.
    #[inline]
    pub fn terrain_speed(&self, body: &Body, steering: &SteeringState, chunk: u32) -> f32 {
        let surface = self.level.surface(chunk, steering.cell).filter(|_| steering.gait == Gait::Walk);
        surface.map_or(1.0, |surface| {
            let own = self.groups[body.group].settings.terrain_speeds.iter();
            own.copied().find(|own| own.0 == surface.terrain.kind).map_or(surface.terrain.speed, |own| own.1)
        })
    }

    #[inline]
    pub fn may_step(&self, permit: &Permit, from: Cell, to: Cell) -> bool {
        permit.may_enter(self.level.surface(from.chunk, from.index), self.level.surface(to.chunk, to.index))
    }

    /// Whether a move in the air or on a wall passes over no floor that it may not enter.
    pub fn may_pass(&self, permit: &Permit, from: Vec3, to: Vec3) -> bool {
        let steps = (2.0 * from.xz().distance(to.xz()) * self.level.frame.scale) as u32 + 1;
        let start = self.level.surface_under(from);
        (1..=steps)
            .all(|step| permit.may_enter(start, self.level.surface_under(from.lerp(to, step as f32 / steps as f32))))
    }
}

impl Block {
    /// Whether a lane's step starts or ends in a chunk where some floor does not admit its agent.
    #[inline(never)]
    pub fn nears_barrier(&self, scene: &Scene, lane: usize, body: &Body, slot: u32) -> bool {
        let group = &scene.groups[body.group];
        let is_barred_in = |chunk: i32| {
            let Some(surfaces) = scene.level.surfaces_of(chunk as u32) else { return false };
            // An agent's own access lies far off in memory, and only locks ask for it.
            let graph = if surfaces.has_locks { scene.groups.graph_for(group, slot) } else { group.graph };
            scene.nav.networks[graph].graph.class.permit.is_barred_in(Some(surfaces))
        };
        let (from, to) = (self.chunk[lane], self.hop.chunk[lane]);
        is_barred_in(from) || (to != from && is_barred_in(to))
    }
}

/// Starts to fetch what [`heed_terrain`] reads.
#[inline(never)]
pub(super) fn prefetch_terrain(scene: &Scene, blocks: &[Block], steerings: &[SteeringState]) {
    for (&chunk, steering) in blocks.iter().flat_map(|block| &block.chunk).zip(steerings) {
        scene.level.prefetch_surface(chunk as u32, steering.cell);
    }
}

/// Multiplies the pace of each row by the speed of its floor.
#[inline(never)]
pub(super) fn heed_terrain(scene: &Scene, blocks: &mut [Block], bodies: &[Body], steerings: &[SteeringState]) {
    for (number, block) in blocks.iter_mut().enumerate() {
        for lane in 0..LANES {
            // Spare lanes repeat the last row.
            let row = (number * LANES + lane).min(bodies.len() - 1);
            block.pace[lane] *= scene.terrain_speed(&bodies[row], &steerings[row], block.chunk[lane] as u32);
        }
    }
}
