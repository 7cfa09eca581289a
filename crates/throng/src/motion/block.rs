//! One step for eight neighbouring rows: wish one by one, steer all together, then move one by one.

use std::ops::Range;

use fearless_simd::{Simd, f32x8, prelude::*};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::crowd::{Crowd, SHOVE, Subjects};
use super::outcome::{conclude, quiet_speed};
use super::steer::{CARRY, Controls, Steering, steer};
use super::wish::{Wish, flatten, wish};
use super::{Mover, Report, Scene, air, climb, walk};
use crate::agents::{Body, Flags, Gait, Movement, Pilot};
use crate::intent::Status;
use crate::math::lanes::LANES;
use crate::math::{Direction, Purpose, Random, lift, max, min};
use crate::nav::{Flow, Kind};

/// The share of an overlap that is undone in a tick at the default separation. Above a third, packed crowds shiver.
const STIFFNESS: f32 = 0.3;
/// A stuck agent is pushed as little as if it were this many times as heavy.
const ESCAPE_MASS: f32 = 10.0;
/// An agent with no resting agent near looks for one again after this many ticks.
const RESTING_INTERVAL: u32 = 8;
/// A resting agent that is content wakes if another comes within this share of the distance at which they touch.
const NUDGED: f32 = 0.95;

/// The working memory of one thread.
pub(super) struct Block {
    subjects: Subjects,
    controls: Controls,
    wishes: [Wish; LANES],
    runs: Vec<Range<usize>>,
}

impl Default for Block {
    fn default() -> Self {
        Self {
            subjects: Subjects::default(),
            controls: Controls::default(),
            wishes: [Wish::NONE; LANES],
            runs: Vec::new(),
        }
    }
}

/// Up to eight rows from `first` on: their bodies for the next tick, their pilots, and their outsized pairs.
pub(super) struct Rows<'a> {
    pub first: usize,
    pub next: &'a mut [Body],
    pub pilots: &'a mut [Pilot],
    pub pairs: &'a [(u32, u32)],
}

impl Block {
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, scene: &Scene, rows: Rows, report: &mut Report) {
        let Rows { first, next, pilots, pairs } = rows;
        let bodies = &scene.bodies[first..first + next.len()];
        next.copy_from_slice(bodies);
        for (lane, (body, pilot)) in bodies.iter().zip(&*pilots).enumerate().take(LANES) {
            self.prepare(scene, lane, body, pilot, report);
        }

        let mut crowd = Crowd::new(simd);
        self.meet_movers(simd, scene, first, bodies, &mut crowd);
        for &(row, other) in pairs {
            let other = &scene.bodies[other as usize];
            crowd.add(
                simd,
                &self.subjects,
                other,
                &scene.groups[other.group].settings,
                only(simd, row as usize - first),
            );
        }
        if scene.resting.awake() > 0 {
            for (lane, (body, pilot)) in next.iter_mut().zip(&*pilots).enumerate() {
                self.meet_resting(simd, scene, lane, body, pilot, &mut crowd, report);
            }
        }
        let steering = steer(simd, &self.subjects, &self.controls, &crowd, scene.dt);

        for (lane, (body, pilot)) in next.iter_mut().zip(pilots).enumerate().take(LANES) {
            if !body.flags.has(Flags::GONE) {
                let escaping = pilot.stall >= scene.timing.stall[0];
                let mover = Mover { group: &scene.groups[body.group], body, pilot, escaping };
                self.finish(scene, lane, mover, &steering, report);
            }
        }
    }

    /// Works out one agent's wish and fills its lane.
    #[inline(always)]
    fn prepare(&mut self, scene: &Scene, lane: usize, body: &Body, pilot: &Pilot, report: &mut Report) {
        let group = &scene.groups[body.group];
        let settings = &group.settings;
        let mut wish = if body.flags.has(Flags::GONE) { Wish::NONE } else { wish(scene, group, body, pilot, report) };
        let escaping = pilot.stall >= scene.timing.stall[0];
        if escaping {
            let when = scene.tick.wrapping_sub(pilot.stall.into());
            wish.direction +=
                lift(Random::new(scene.seed, Purpose::Escape, pilot.slot.into(), when).heading() * 0.9, 0.0);
        }
        let on_floor = pilot.gait == Gait::Walk;
        let flat = if pilot.gait == Gait::Climb { Vec2::ZERO } else { flatten(wish.direction) };
        let heeds = f32::from(u8::from((settings.separation > 0.0) & !escaping));

        let us = &mut self.subjects;
        us.middle.set(lane, body.position + Vec3::Y * (settings.height * 0.5));
        us.radius[lane] = settings.radius;
        us.half_height[lane] = settings.height * 0.5;
        us.mass[lane] = settings.mass * if escaping { ESCAPE_MASS } else { 1.0 };
        us.range[lane] = settings.neighbor_radius * settings.neighbor_radius;
        us.squash[lane] = if on_floor { 0.0 } else { group.squash };
        (us.wish[0][lane], us.wish[1][lane]) = (flat * heeds).into();
        us.speed[lane] = wish.speed;
        us.shove[lane] = 1.0 / (SHOVE * wish.speed + 1e-6);
        us.shove_stranded[lane] = if wish.status == Status::NoRoute { f32::MAX } else { us.shove[lane] };

        let goal = &scene.goals[pilot.goal];
        let faces_goal = (wish.distance < settings.face_range + settings.radius + goal.radius)
            & (goal.kind == Kind::Target)
            & (pilot.gait != Gait::Climb);
        let kept = pilot.facing.with_y(0.0) * 1e-3 + Vec3::X * 1e-8;
        let controls = &mut self.controls;
        controls.direction.set(lane, wish.direction);
        controls.drive.set(lane, pilot.drive);
        (controls.drift[0][lane], controls.drift[1][lane]) = pilot.drift.into();
        controls.facing.set(lane, pilot.facing);
        controls
            .look
            .set(lane, kept + if faces_goal { wish.to_goal.with_y(0.0) } else { wish.direction * (0.25 * wish.speed) });
        controls.travel[lane] = f32::from(u8::from(!faces_goal & (wish.speed > 0.0)));
        (controls.turn[0][lane], controls.turn[1][lane]) = group.turn.into();
        controls.acceleration[lane] = settings.acceleration * scene.dt;
        controls.grip[lane] = f32::from(u8::from(!body.flags.has(Flags::KNOCKED)));
        controls.strafe_speed[lane] = if pilot.gait == Gait::Climb { wish.speed } else { settings.strafe_speed };
        controls.pushed_speed[lane] = settings.pushed_speed;
        let flocks = f32::from(u8::from((wish.bits & Flow::EDGE == 0) & (pilot.gait != Gait::Climb)));
        controls.alignment[lane] = group.alignment * flocks;
        controls.cohesion[lane] = group.cohesion * flocks;
        controls.stiffness[lane] =
            if body.flags.has(Flags::HELD | Flags::ASLEEP) { 0.0 } else { STIFFNESS * settings.separation };
        controls.max_push[lane] = (settings.speed + 5.0 * settings.radius) * scene.dt;
        self.wishes[lane] = wish;
    }

    /// Shows the block every moving agent in the cells round it.
    #[inline(always)]
    fn meet_movers<S: Simd>(&mut self, simd: S, scene: &Scene, first: usize, bodies: &[Body], crowd: &mut Crowd<S>) {
        // Rows that woke since the last sort are in no cell yet, and meet their neighbours from the next tick on.
        let sorted = scene.grid.sorted().saturating_sub(first).min(bodies.len());
        let [low, .., high] = match &bodies[..sorted] {
            [] => return,
            [only] => [only, only],
            [low, .., high] => [low, high],
        };
        let turn = first / LANES + scene.tick as usize;
        scene.grid.neighbors(scene.grid.key(low.position), scene.grid.key(high.position), turn, &mut self.runs);
        let cutoff = f32x8::from_fn(simd, |lane| if lane < sorted { scene.grid.cell * scene.grid.cell } else { -1.0 });
        for run in &self.runs {
            for other in &scene.bodies[run.clone()] {
                if !other.flags.has(Flags::GONE | Flags::ASLEEP) {
                    crowd.add(simd, &self.subjects, other, &scene.groups[other.group].settings, cutoff);
                }
            }
        }
    }

    /// Shows one lane the resting agents near it, and wakes those that it disturbs.
    #[inline(always)]
    #[expect(clippy::too_many_arguments, reason = "one part of `step`")]
    fn meet_resting<S: Simd>(
        &self,
        simd: S,
        scene: &Scene,
        lane: usize,
        body: &mut Body,
        pilot: &Pilot,
        crowd: &mut Crowd<S>,
        report: &mut Report,
    ) {
        let settings = &scene.groups[body.group].settings;
        let (speed, quiet) = (body.velocity.length(), quiet_speed(settings.speed));
        let due = (scene.tick as u32).wrapping_add(pilot.slot).is_multiple_of(RESTING_INTERVAL);
        // Beside a slow agent, a neighbour may come to rest at any tick.
        if !(due || speed < 0.5 * settings.speed || body.flags.has(Flags::NEAR_RESTING | Flags::KNOCKED))
            || body.flags.has(Flags::GONE | Flags::ASLEEP)
        {
            return;
        }
        let travel = max(speed, settings.speed) * scene.dt * RESTING_INTERVAL as f32;
        let (mut near, center) = (false, body.position.xz());
        // Round the middle of the stretch that it covers before the next look.
        let (middle, margin) = (center + body.velocity.xz() * (0.5 * scene.dt * RESTING_INTERVAL as f32), 0.6 * travel);
        let reach = max(settings.radius, settings.neighbor_radius - settings.radius);
        scene.resting.near(
            middle,
            reach + margin,
            false,
            #[inline(always)]
            |bucket, largest| {
                let widest = reach + margin + largest;
                for (row, other) in bucket.bodies.iter().enumerate() {
                    if other.position.xz().distance_squared(middle) > widest * widest {
                        continue;
                    }
                    let theirs = &scene.groups[other.group].settings;
                    let rise = other.position.y - body.position.y;
                    if rise > settings.height || -rise > theirs.height {
                        continue;
                    }
                    near = true;
                    let distance = other.position.xz().distance(center);
                    if distance < reach + theirs.radius {
                        crowd.add(simd, &self.subjects, other, theirs, only(simd, lane));
                        let closeness =
                            max(distance, rise.abs() * self.subjects.squash[lane]) / (settings.radius + theirs.radius);
                        // One that wants to go on wakes when a neighbour leaves or word of a stir reaches it; one that is
                    // content, when it is pushed.
                    let stirred = body.quiet.saturating_add(2) < scene.timing.rest;
                    let wakes = if other.wish == Vec2::ZERO { closeness < NUDGED } else { closeness < 1.0 || speed > 2.0 * quiet };
                    if stirred && wakes && !other.flags.has(Flags::HELD) {
                        report.woken.push(bucket.pilots[row].slot);
                        }
                    }
                }
            },
        );
        body.flags.set(Flags::NEAR_RESTING, near);
    }

    /// Moves one agent as it has been steered.
    #[inline(always)]
    fn finish(&self, scene: &Scene, lane: usize, mut mover: Mover, steering: &Steering, report: &mut Report) {
        let (wish, settings, start) = (&self.wishes[lane], &mover.group.settings, mover.body.position);
        let has = |lanes: u8| lanes >> lane & 1 != 0;
        let mut push = steering.push.get(lane);
        if has(steering.stacked) && self.controls.stiffness[lane] > 0.0 {
            let away = Random::new(scene.seed, Purpose::Part, mover.pilot.slot.into(), scene.tick).heading();
            push += lift(away * self.controls.max_push[lane], 0.0);
        }
        let goal = &scene.goals[mover.pilot.goal];
        let mut resistance = Vec2::ZERO;
        let inside_target = settings.radius + goal.radius - wish.distance;
        if inside_target > 0.0 && goal.kind == Kind::Target && self.controls.stiffness[lane] > 0.0 {
            let away = (-wish.to_goal.xz()).normalize_or(-mover.pilot.facing.xz());
            resistance = away * min(inside_target * STIFFNESS, self.controls.max_push[lane]);
            push += lift(resistance, 0.0);
        }
        mover.pilot.last_facing = Direction::new(mover.pilot.facing);
        if mover.pilot.gait != Gait::Fall {
            (mover.pilot.drive, mover.pilot.facing) = (steering.drive.get(lane), steering.facing.get(lane));
        }

        let drift = Vec2::new(steering.drift[0][lane], steering.drift[1][lane]);
        let drifts = matches!(mover.pilot.gait, Gait::Walk | Gait::Fly) & (self.controls.stiffness[lane] > 0.0);
        let drift = drift * f32::from(u8::from(drifts));
        let delta = mover.pilot.drive * scene.dt + push + lift(drift, 0.0);
        let starts_climbing = (wish.bits & Flow::EDGE != 0)
            & (settings.movement == Movement::Climb)
            & !mover.body.flags.has(Flags::KNOCKED);
        let lost = match (mover.pilot.gait, wish.cell) {
            (Gait::Walk, Some(cell)) if !starts_climbing => {
                walk::walk(scene, &mut mover, wish, cell, delta.xz());
                false
            }
            (Gait::Walk | Gait::Climb, Some(cell)) => {
                climb::climb(scene, &mut mover, wish, cell, delta);
                false
            }
            (Gait::Fly, _) => air::fly(scene, &mut mover, delta),
            _ => air::fall(scene, &mut mover, push),
        };
        if lost {
            report.lost.push(mover.pilot.slot);
        }
        if mover.pilot.gait == Gait::Climb || mover.pilot.up != Direction::UP {
            let cell =
                scene.level.cell_at(mover.body.position, mover.pilot.cell).filter(|_| mover.pilot.gait == Gait::Climb);
            mover.pilot.up = climb::tip(scene, mover.pilot.up, cell);
        }

        let body = &mut *mover.body;
        body.velocity = (body.position - start) * scene.rate;
        // In a crowd, a wall's resistance is a push like any other.
        let resisted = ((body.position - start - delta).xz() + resistance) * (CARRY * f32::from(u8::from(has(steering.touching) & drifts)));
        mover.pilot.drift = drift + resisted;
        body.quiet = body.quiet.min(steering.quiet[lane] as u8);
        body.wish = Vec2::new(self.subjects.wish[0][lane], self.subjects.wish[1][lane]);
        body.flags.set(Flags::STRANDED, wish.status == Status::NoRoute);
        body.flags.set(Flags::PUSHED, has(steering.pushed));
        if body.flags.has(Flags::KNOCKED) {
            body.flags.set(Flags::STRUCK, false);
            let carried =
                mover.pilot.drive.length() > wish.speed + quiet_speed(settings.speed) || mover.pilot.gait == Gait::Fall;
            body.flags.set(Flags::KNOCKED, carried);
        }
        conclude(scene, &mut mover, wish, steering.allowed[lane], has(steering.turning), report);
    }
}

/// A cutoff that lets a neighbour reach `lane` from any distance, and no other lane.
#[inline(always)]
fn only<S: Simd>(simd: S, lane: usize) -> f32x8<S> {
    f32x8::from_fn(simd, |other| if other == lane { f32::MAX } else { -1.0 })
}
