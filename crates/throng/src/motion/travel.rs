//! The moves that need the level's links, one agent at a time: into another cell, along a wall or through the air.

use fearless_simd::Simd;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::batch::BLOCKS;
use super::block::{Block, State};
use super::{Report, Scene, air, climb, walk};
use crate::agents::{Body, Flags, Gait, Group, Movement, SteeringState};
use crate::level::{COLUMNS, Floor};
use crate::math::lanes::{LANES, each};
use crate::math::{Direction, lift, prefetch, vectorized};
use crate::nav::Flow;

/// One agent in mid-move.
pub(super) struct Mover<'a> {
    pub group: &'a Group,
    pub steering: &'a mut SteeringState,
    pub position: Vec3,
    pub drive: Vec3,
    /// Its [`Block::state`].
    pub state: u32,
}

impl Mover<'_> {
    #[inline(always)]
    pub fn has(&self, bits: impl Into<u32>) -> bool {
        self.state & bits.into() != 0
    }
}

impl Block {
    /// The common case of [`Self::travel`], with few branches: a short walk on a floor that can be stepped off every
    /// way. Does nothing where it returns nothing.
    #[inline(always)]
    pub fn hop(&mut self, scene: &Scene, lane: usize, body: &Body, steering: &mut SteeringState) -> Option<()> {
        let (chunks, hop) = (&scene.level.chunks, &self.hop);
        let from = chunks.get(self.chunk[lane] as usize).filter(|_| self.hops >> lane & 1 != 0)?;
        let floor = from.floor(steering.cell as usize).filter(Floor::steps_every_way)?;
        let (to, x, z) = (chunks.get(hop.chunk[lane] as usize)?, hop.moved[0][lane], hop.moved[1][lane]);
        let ways = [usize::from(x > 0), 2 + usize::from(z > 0)];
        let (floor, index) = if x & z != 0 {
            walk::round_corner(scene, &scene.groups[body.group], self.cell(lane, steering)?, ways)?
        } else {
            let layer = floor.links[ways[usize::from(x == 0)]].as_step()?;
            let beyond = (to.spans.range(hop.local[lane] as usize % COLUMNS).start + layer) as u32;
            (floor, if x | z == 0 { steering.cell } else { beyond })
        };
        let reached = to.floor(index as usize)?;
        (reached.headroom >= floor.headroom || walk::has_headroom(scene, &scene.groups[body.group], floor, reached))
            .then_some(())?;
        let height = reached.height_at(Vec2::new(hop.from_center[0][lane], hop.from_center[1][lane]));
        let flat = self.position.get(lane).xz() + Vec2::new(self.cleared[0][lane], self.cleared[1][lane]);
        self.next.set(lane, lift(flat, height));
        steering.nav_cache.forget();
        steering.cell = index;
        Some(())
    }

    #[inline(never)]
    pub fn travel(
        &mut self,
        scene: &Scene,
        lane: usize,
        group: &Group,
        steering: &mut SteeringState,
        report: &mut Report,
    ) {
        let cell = self.cell(lane, steering);
        let mut mover = Mover {
            group,
            steering,
            position: self.position.get(lane),
            drive: self.drive.get(lane),
            state: self.state[lane],
        };
        let starts_climbing = mover.has(State::flow(Flow::EDGE))
            && group.settings.movement == Movement::Climb
            && scene.level.has_height()
            && !mover.has(Flags::KNOCKED);
        let (mut lost, gait) = (false, mover.steering.gait);
        let index = mover.steering.cell;
        match (mover.steering.gait, cell) {
            (Gait::Walk, Some(cell)) if !starts_climbing => {
                walk::walk(scene, &mut mover, cell, Vec2::new(self.cleared[0][lane], self.cleared[1][lane]));
            }
            (_, Some(cell)) => climb::climb(scene, &mut mover, cell, self.delta.get(lane)),
            (Gait::Fly, _) => lost = air::fly(scene, &mut mover, self.delta.get(lane)),
            _ => lost = air::fall(scene, &mut mover, self.push.get(lane)),
        }
        let from = self.position.get(lane);
        let leaves_floors = gait != Gait::Fly && (gait, mover.steering.gait) != (Gait::Walk, Gait::Walk);
        if scene.level.has_surfaces()
            && leaves_floors
            && !scene.may_pass(scene.permit_of(group, mover.steering.slot), from, mover.position)
        {
            mover.position = from;
            mover.drive = Vec3::Y * mover.drive.y;
            mover.steering.gait = gait;
            mover.steering.cell = index;
        }
        self.next.set(lane, mover.position);
        self.drive.set(lane, mover.drive);
        self.unusual |= u8::from(steering.gait != gait) << lane;
        // A flyer forgets by itself, when it leaves its block.
        let now = scene.level.cell_at(self.next.get(lane), steering.cell);
        if steering.gait != gait || cell.is_some_and(|cell| Some(cell) != now) {
            steering.nav_cache.forget();
        }
        if lost {
            report.lost.push(steering.slot);
        }
    }
}

/// Tips a climber to match its wall, and anyone else back upright.
pub(super) fn tip(scene: &Scene, position: Vec3, steering: &mut SteeringState) {
    if steering.gait == Gait::Climb || steering.up != Direction::UP {
        let cell = scene.level.cell_at(position, steering.cell).filter(|_| steering.gait == Gait::Climb);
        steering.up = climb::tip(scene, steering.up, cell);
    }
}

/// Starts to fetch the floor that each of the `crossing` rows is on, and where to find the one that it heads for.
#[inline(never)]
pub(super) fn prefetch_departures(scene: &Scene, blocks: &[Block; BLOCKS], crossing: u64, steerings: &[SteeringState]) {
    for row in each(crossing) {
        let (block, lane, chunks) = (&blocks[row / LANES], row % LANES, &scene.level.chunks);
        if let (Some(from), Some(to)) =
            (chunks.get(block.chunk[lane] as usize), chunks.get(block.hop.chunk[lane] as usize))
        {
            prefetch(&from.floors, steerings[row].cell as usize);
            to.spans.prefetch(block.hop.local[lane] as usize);
        }
    }
}

/// Starts to fetch the floor that each heads for.
#[inline(never)]
pub(super) fn prefetch_destinations(scene: &Scene, blocks: &[Block; BLOCKS], crossing: u64) {
    for row in each(crossing) {
        let (hop, lane) = (&blocks[row / LANES].hop, row % LANES);
        if let Some(to) = scene.level.chunks.get(hop.chunk[lane] as usize) {
            prefetch(&to.floors, to.spans.range(hop.local[lane] as usize % COLUMNS).start);
        }
    }
}

/// Takes the `crossing` rows through the level, one at a time.
#[inline(never)]
pub(super) fn cross_cells<S: Simd>(
    simd: S,
    scene: &Scene,
    blocks: &mut [Block],
    crossing: u64,
    bodies: &[Body],
    steerings: &mut [SteeringState],
    report: &mut Report,
) {
    let has_surfaces = scene.level.has_surfaces();
    vectorized!(simd, {
        for row in each(crossing) {
            let block = &mut blocks[row / LANES];
            let body = &bodies[row];
            let steering = &mut steerings[row];
            let is_barred = has_surfaces && block.nears_barrier(scene, row % LANES, body, steering.slot);
            if is_barred || block.hop(scene, row % LANES, body, steering).is_none() {
                block.travel(scene, row % LANES, &scene.groups[body.group], steering, report);
            }
        }
    })
}
