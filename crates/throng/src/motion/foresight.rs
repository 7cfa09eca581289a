//! Looking ahead: a few times a second, each walker glances at the [traffic](super::traffic) in its way. One whose way
//! others cross then takes a closer [look](super::look), and chooses how far to swerve.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, mask32x8, prelude::*, u32x8};
use glam::Vec2;

use super::Scene;
use super::block::{Block, Lanes, State};
use super::look::{Glance, look};
use super::traffic::{Readers, Stream};
use crate::agents::{Body, Flags, Manner};
use crate::math::lanes::{LANES, Wide3, byte, each, gather, load, map_lanes};
use crate::math::vectorized;
use crate::nav::Flow;

/// How far an agent sees at a `look_ahead` of 1, in its radii.
const SIGHT: f32 = 15.0;
/// The shares of its sight at which an agent reads the traffic, and looks for those who stand.
const TRAFFIC_AHEAD: f32 = 0.65;
const STANDERS_AHEAD: f32 = 0.7;
/// The opposition ahead at which it looks at single bodies: this much, and as much again for each walker there.
const CONCERN: f32 = 0.1;
/// How many must come against it far ahead before it heeds them, and how many more make it do so fully.
const FEWEST_ONCOMING: f32 = 4.2;
const FULL_ONCOMING: f32 = 3.4;
/// Its caution falls by this share at each look, so that a lane outlasts a gap in the stream beside it.
const FORGETTING: f32 = 0.12;
/// A target is large, so that attackers go round it, if they stop this many of their radii from its middle. They begin
/// to this many radii before that.
const LARGE: f32 = 4.5;
const CLOSING_IN: f32 = 13.0;

impl Block {
    /// The lanes that walk up to a large target or are to shoot at one, and are nearly there.
    #[inline(always)]
    fn closing_in<S: Simd>(&self, simd: S) -> Lanes {
        let (radius, stop) = (load(simd, self.traits.radius()), load(simd, &self.stop));
        let is_near = load(simd, &self.distance).simd_lt(stop + radius * CLOSING_IN);
        let is_large = stop.simd_gt(radius * LARGE) & load(simd, self.goal.kind()).simd_gt(0.0);
        (is_near & is_large & self.is(simd, State::DIRECT)).to_bitmask() as Lanes
    }

    /// The lanes whose turn it is to glance at the traffic, and those that are closing in.
    #[inline(always)]
    fn due_to_glance<S: Simd>(&mut self, simd: S, scene: &Scene, rows: usize) -> [Lanes; 2] {
        let swerves = u32x8::load_array_ref(simd, &self.manner) & Manner::OF_A_LOOK;
        let has_looked = swerves.simd_ne(0).to_bitmask() as Lanes;
        let closing_in = self.closing_in(simd);
        if !scene.has_traffic && has_looked | closing_in == 0 {
            return [0; 2];
        }
        let is_buried = (u32x8::load_array_ref(simd, &self.tags) & u32::from(Body::BURIED) << 24).simd_ne(0);
        let slots = u32x8::load_array_ref(simd, &self.slot);
        // Those in a stream or on a detour look twice as often. Deep in a crowd, one that found nothing does not look.
        let is_busy = (swerves >> 8).simd_ne(0).to_bitmask() as Lanes | closing_in;
        let is_heedless = is_buried.to_bitmask() as Lanes & !has_looked;
        let due = scene.cadence.looks(slots).to_bitmask() as Lanes & is_busy
            | scene.cadence.looks_seldom(slots).to_bitmask() as Lanes & !is_heedless;
        let heeds = (load(simd, &self.wish[0]).abs() + load(simd, &self.wish[1]).abs()).simd_gt(0.0)
            & load(simd, &self.speed).simd_gt(load(simd, self.traits.still_speed()))
            & self.is(simd, State::WALKS)
            & !self.is(simd, State::flow(Flow::EDGE) | u32::from(Flags::GONE | Flags::KNOCKED));
        let heeds = heeds.to_bitmask() as Lanes & !self.there & Lanes::MAX >> (LANES - rows);
        for lane in each(has_looked & !heeds) {
            self.manner[lane % LANES] &= !Manner::OF_A_LOOK;
        }
        let concerned = if scene.has_traffic { Lanes::MAX } else { has_looked | closing_in };
        [due & heeds & concerned, closing_in]
    }

    /// Turns every lane's direction by its swerve.
    #[inline(always)]
    fn swerve<S: Simd>(&mut self, simd: S) {
        let manner = u32x8::load_array_ref(simd, &self.manner);
        if (manner & Manner::OF_A_LOOK).simd_eq(0).all_true() {
            return;
        }
        let half = byte(manner, 0) * (1.0 / Manner::RIGHT_ANGLE);
        let scale = (half * half + 1.0).recip();
        let (cosine, sine) = ((-half * half + 1.0) * scale, (half + half) * scale);
        let [x, _, z] = &mut self.direction.0;
        let [wish_x, wish_z] = &mut self.wish;
        for (x, z) in [(x, z), (wish_x, wish_z)] {
            let (ahead, aside) = (load(simd, x), load(simd, z));
            *x = (ahead * cosine - aside * sine).to_array();
            *z = (aside * cosine + ahead * sine).to_array();
        }
    }

    /// [`Manner::caution`], from 0 to 1.
    #[inline(always)]
    pub fn caution<S: Simd>(&self, simd: S) -> f32x8<S> {
        caution_of(u32x8::load_array_ref(simd, &self.manner))
    }

    /// [`Manner::impatience`], from 0 to 1.
    #[inline(always)]
    pub fn impatience<S: Simd>(&self, simd: S) -> f32x8<S> {
        byte(u32x8::load_array_ref(simd, &self.manner), 3) * (1.0 / f32::from(Manner::MOST))
    }
}

#[inline(always)]
fn caution_of<S: Simd>(manners: u32x8<S>) -> f32x8<S> {
    byte(manners, 1) * (1.0 / f32::from(Manner::MOST))
}

/// The rows of a batch whose turn it is to look ahead, and those that are closing in. Each has a bit for each row.
#[derive(Clone, Copy)]
pub(super) struct Glances {
    due: u64,
    closing_in: u64,
}

/// Finds the rows that are due, and starts to fetch the traffic that they will read.
#[inline(never)]
pub(super) fn prepare_glances<S: Simd>(simd: S, scene: &Scene, blocks: &mut [Block], bodies: &[Body]) -> Glances {
    vectorized!(simd, {
        let mut glances = Glances { due: 0, closing_in: 0 };
        for (number, (block, bodies)) in blocks.iter_mut().zip(bodies.chunks(LANES)).enumerate() {
            let [due, closing_in] = block.due_to_glance(simd, scene, bodies.len());
            glances.due |= u64::from(due) << (number * LANES);
            glances.closing_in |= u64::from(closing_in) << (number * LANES);
        }
        if scene.traffic.is_large() {
            for row in each(glances.due) {
                let (block, body) = (&blocks[row / LANES], &bodies[row]);
                let wish = Vec2::new(block.wish[0][row % LANES], block.wish[1][row % LANES]);
                scene.traffic.prefetch(body.position, wish * (sight_of(scene, body) * TRAFFIC_AHEAD));
            }
        }
        glances
    })
}

/// Lets those rows look ahead, and turns every row by its swerve. Few are due at once, so they are gathered to fill the
/// lanes.
#[inline(never)]
pub(super) fn foresee<S: Simd>(simd: S, scene: &Scene, blocks: &mut [Block], bodies: &[Body], glances: Glances) {
    vectorized!(simd, {
        let Glances { mut due, closing_in } = glances;
        while due != 0 {
            let count = LANES.min(due.count_ones() as usize);
            let mut rows = [due.trailing_zeros() as usize; LANES];
            for row in &mut rows[..count] {
                *row = due.trailing_zeros() as usize;
                due &= due - 1;
            }
            glance(simd, scene, (blocks, bodies), (rows, Lanes::MAX >> (LANES - count)), closing_in);
        }
        for block in blocks {
            block.swerve(simd);
        }
    })
}

#[inline(always)]
fn sight_of(scene: &Scene, body: &Body) -> f32 {
    let settings = &scene.groups[body.group].settings;
    settings.radius * settings.look_ahead * SIGHT
}

/// Has the `rows` in `lanes` read the traffic, and those that it concerns take a closer look.
#[inline(always)]
fn glance<S: Simd>(
    simd: S,
    scene: &Scene,
    (blocks, bodies): (&mut [Block], &[Body]),
    (rows, lanes): ([usize; LANES], Lanes),
    closing_in: u64,
) {
    let mut streams = [0; LANES];
    let mut manners = [0; LANES];
    let mut sights = [0.0; LANES];
    let mut wishes = [[0.0; LANES]; 2];
    let mut near_resting: Lanes = 0;
    let mut is_closing_in: Lanes = 0;
    for (lane, row) in rows.into_iter().enumerate() {
        let (block, body) = (&blocks[row / LANES], &bodies[row]);
        let settings = &scene.groups[body.group].settings;
        streams[lane] = Stream::of(body, settings.team).0.into();
        manners[lane] = block.manner[row % LANES];
        sights[lane] = sight_of(scene, body);
        wishes[0][lane] = block.wish[0][row % LANES];
        wishes[1][lane] = block.wish[1][row % LANES];
        near_resting |= u8::from(body.flags.has(Flags::NEAR_RESTING)) << lane;
        is_closing_in |= (closing_in >> row & 1) as Lanes * (1 << lane);
    }
    let [x, y, z, _] = gather(simd, map_lanes(rows, |row| &bodies[row]), offset_of!(Body, position));
    let readers = Readers {
        position: Wide3 { x, y, z },
        wish: [load(simd, &wishes[0]), load(simd, &wishes[1])],
        streams: u32x8::load_array(simd, streams),
        are_reading: mask32x8::from_bitmask(simd, lanes.into()),
    };
    let (sight, manners) = (load(simd, &sights), u32x8::load_array(simd, manners));
    let outlook = scene.traffic.outlook(simd, &readers, sight * TRAFFIC_AHEAD);
    let far = scene.traffic.oncoming(simd, &readers, sight);
    let oncoming = ((far - FEWEST_ONCOMING) / FULL_ONCOMING).max(caution_of(manners) - FORGETTING).max(0.0).min(1.0);
    let swerves = (manners & 0xff).simd_ne(0);
    let meets_traffic = outlook.opposition.simd_gt((outlook.count + 1.0) * CONCERN) | oncoming.simd_gt(0.0) | swerves;
    let meets_traffic = meets_traffic.to_bitmask() as Lanes;

    let mut meets_standers = 0;
    if scene.resting_enabled && scene.resting.awake() > 0 {
        let ahead = sight * STANDERS_AHEAD;
        let spot = [x + readers.wish[0] * ahead, z + readers.wish[1] * ahead];
        meets_standers = near_resting;
        let possible = scene.resting.may_be_near(simd, spot, f32x8::splat(simd, 0.0)).to_bitmask() as Lanes;
        for lane in each(lanes & possible & !meets_standers) {
            meets_standers |= u8::from(scene.resting.is_occupied(Vec2::new(spot[0][lane], spot[1][lane]))) << lane;
        }
    }

    let concerned = lanes & (meets_traffic | meets_standers | is_closing_in) & sight.simd_gt(0.0).to_bitmask() as Lanes;
    for row in each(lanes & !concerned).map(|lane| rows[lane % LANES]) {
        blocks[row / LANES].manner[row % LANES] &= !Manner::OF_A_LOOK;
    }
    for lane in each(concerned).map(|lane| lane % LANES) {
        let glance = Glance {
            opposition: outlook.opposition[lane],
            teams: outlook.teams[lane],
            oncoming: oncoming[lane],
            sight: sights[lane],
            meets_traffic: meets_traffic >> lane & 1 != 0,
            meets_standers: meets_standers >> lane & 1 != 0,
            is_closing_in: is_closing_in >> lane & 1 != 0,
        };
        let row = rows[lane];
        look(simd, scene, &mut blocks[row / LANES], row % LANES, &bodies[row], &glance);
    }
}
