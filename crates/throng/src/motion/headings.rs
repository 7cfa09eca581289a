//! Weighing sixteen headings at once, one in each lane. They are turns from an agent's desired direction.

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::Vec2;

use crate::agents::Manner;
use crate::math::lanes::{LANES, Row, load};
use crate::math::{max, min};

/// The headings that are tried, as values of [`Manner::swerve`]. They are closest round straight ahead.
const SWERVES: [i8; 16] = [-104, -64, -44, -30, -19, -10, -4, 0, 4, 9, 16, 24, 34, 47, 64, 104];
const HALVES: usize = SWERVES.len() / LANES;

/// For each heading, its cosine and sine.
const HEADINGS: [[Row; 2]; HALVES] = {
    let mut headings = [[[0.0; LANES]; 2]; HALVES];
    let mut place = 0;
    while place < SWERVES.len() {
        let turn = Manner::turn_of(SWERVES[place]);
        headings[place / LANES][0][place % LANES] = turn.x;
        headings[place / LANES][1][place % LANES] = turn.y;
        place += 1;
    }
    headings
};

/// A body that an agent may meet, in that agent's frame and with its speed as 1.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub offset: Vec2,
    pub velocity: Vec2,
    /// The distance at which it wants to pass.
    pub berth: f32,
    pub weight: f32,
}

/// What each heading costs.
pub(super) struct Costs<S: Simd>([f32x8<S>; HALVES]);

impl<S: Simd> Costs<S> {
    /// A heading costs less the farther it leads along `pull`.
    #[inline(always)]
    pub fn new(simd: S, pull: Vec2) -> Self {
        let mut costs = [f32x8::splat(simd, 0.0); HALVES];
        for (cost, [cosine, sine]) in costs.iter_mut().zip(&HEADINGS) {
            *cost -= load(simd, cosine) * pull.x + load(simd, sine) * pull.y;
        }
        Self(costs)
    }

    /// A body counts by how squarely it would be hit, and how soon within `range`.
    #[inline(always)]
    pub fn add_body(&mut self, simd: S, &Meeting { offset, velocity, berth, weight }: &Meeting, range: f32) {
        let squared = offset.length_squared();
        let (squareness, nearness) = (1.0 / (berth * berth), weight / range);
        for (cost, [cosine, sine]) in self.0.iter_mut().zip(&HEADINGS) {
            let (ahead, aside) = (load(simd, cosine) - velocity.x, load(simd, sine) - velocity.y);
            let closing = ahead * offset.x + aside * offset.y;
            let time = closing / (ahead * ahead + aside * aside + 1e-6);
            let hit = (closing * time - squared) * squareness + 1.0;
            let soon = -time * nearness + weight;
            *cost += closing.simd_gt(0.0).select(hit.max(0.0) * soon.max(0.0), f32x8::splat(simd, 0.0));
        }
    }

    /// Adds `weight` times how much more than straight ahead each heading leads `towards` a wall.
    #[inline(always)]
    pub fn add_wall(&mut self, simd: S, towards: Vec2, weight: f32) {
        for (cost, [cosine, sine]) in self.0.iter_mut().zip(&HEADINGS) {
            let into = (load(simd, cosine) * towards.x + load(simd, sine) * towards.y - max(towards.x, 0.0)).max(0.0);
            *cost += into * into * weight;
        }
    }

    /// Its [`Manner::swerve`].
    #[inline(always)]
    pub fn cheapest(&self) -> i8 {
        let least = self.0[0].min(self.0[1]).to_array().into_iter().fold(f32::INFINITY, min);
        let cheapest = self.0[0].simd_le(least).to_bitmask() | self.0[1].simd_le(least).to_bitmask() << LANES;
        cheapest.checked_ilog2().map_or(0, |last| SWERVES[last as usize])
    }
}
