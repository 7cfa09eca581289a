//! Turning the agents that are drawn into instances.

use glam::{Vec3, Vec3Swizzles};

use super::culling::Pick;
use super::instance::{Bar, Instance, Motion, Texel, pack_direction, pack_dress};
use super::looks::{Corpse, Dress, InstanceData, Looks};
use super::playback::{Effect, FULL_BOB, MOMENTS, Moment, Playback};
use super::pose::{Doing, Pose, Shared, speed_class};
use super::style::Style;
use crate::agents::{AttackKind, Body, Flags, Gait, SteeringState};
use crate::math::{Direction, max, prefetch};
use crate::world::World;

const GRAVITY: f32 = 9.8;

/// What gathering reads.
pub(super) struct Gatherer<'a> {
    pub world: &'a World,
    pub looks: &'a Looks,
    is_flat: bool,
    groups: Vec<GroupLook>,
    /// These lie at each agent's slot. There are no instances while nobody is dressed or flashes.
    generations: &'a [u32],
    poses: &'a [Shared],
    instances: &'a [InstanceData],
    now: Moment,
}

/// What each agent needs of its group's style.
#[derive(Default)]
struct GroupLook {
    place: usize,
    scale_variation: f32,
    has_clips: bool,
    has_states: bool,
}

/// Random bits of a slot's own, for each `purpose`.
#[inline(always)]
fn luck(slot: u32, purpose: u32) -> u32 {
    let mixed = (slot ^ purpose << 24).wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}

#[inline(always)]
fn share(luck: u32) -> f32 {
    (luck >> 8) as i32 as f32 / (1 << 24) as f32
}

#[inline(always)]
fn variation(most: f32, slot: u32) -> f32 {
    1.0 + most * (2.0 * share(luck(slot, 1)) - 1.0)
}

fn scale_of(style: &Style, slot: u32, dress: &Dress) -> f32 {
    dress.scale * variation(style.scale_variation, slot)
}

pub(super) fn health_of(world: &World, body: &Body, slot: u32) -> f32 {
    let state = &world.state;
    let group = &state.groups[body.group].settings;
    state.store.slots.healths[slot as usize] / state.combat.max_health(slot, group)
}

impl<'a> Gatherer<'a> {
    pub fn new(world: &'a World, looks: &'a Looks, is_flat: bool) -> Self {
        let look = |&place: &usize| {
            looks.styles.get(place).map_or(GroupLook::default(), |style| GroupLook {
                place,
                scale_variation: style.scale_variation,
                has_clips: !style.clips.is_empty(),
                has_states: looks.state_clips.get(place).is_some_and(|clips| !clips.is_empty()),
            })
        };
        Self {
            world,
            looks,
            is_flat,
            groups: looks.places.iter().map(look).collect(),
            generations: world.state.store.slots.generations(),
            poses: &looks.poses,
            instances: if looks.is_any_marked() { &looks.instance } else { &[] },
            now: looks.now,
        }
    }

    /// Starts to bring what lies at `slot` into the cache.
    #[inline(always)]
    pub fn prefetch(&self, slot: u32) {
        let slot = slot as usize;
        prefetch(self.generations, slot);
        prefetch(self.poses, slot);
        if !self.instances.is_empty() {
            prefetch(self.instances, slot);
        }
    }

    /// Writes as many texels as `out` has. Each goes straight there, since a copy would wait for its words' stores.
    #[inline(always)]
    pub fn living(&self, body: &Body, steering: &SteeringState, pick: Pick, out: &mut [[u8; 16]]) {
        let (look, slot) = (&self.groups[body.group.index()], steering.slot);
        let generation = self.generations[slot as usize];
        let own = self.instances.get(slot as usize).filter(|own| own.generation == generation);
        let [position, motion] = Motion {
            position: body.position,
            velocity: body.velocity,
            facing: Direction::new(steering.kinematics.facing),
            last_facing: steering.last_facing,
            up_or_slot: if self.is_flat { slot } else { pack_direction(steering.up) },
            flash: own.map_or(0, |own| self.flash_of(&self.looks.styles[look.place], own)),
            scale: own.map_or(1.0, |own| own.dress.scale) * variation(look.scale_variation, slot),
            bob_offset: luck(slot, 1) >> 4 & 1023,
        }
        .pack();
        (out[0], out[1]) = (bytemuck::cast(position), bytemuck::cast(motion));
        if let Some(dress) = out.get_mut(3) {
            *dress = bytemuck::cast(pack_dress(&own.map_or(Dress::default(), |own| own.dress)));
        }
        if !look.has_clips {
            out[2] = bytemuck::cast(self.bobbing(body));
            return;
        }
        let (state, frozen) = (if look.has_states { self.state_of(slot) } else { None }, pick.has(Pick::FROZEN));
        let (situation, speed) = (situation_of(body, steering, state, frozen), body.velocity.length_squared());
        let shared = &self.poses[slot as usize];
        if !shared.load().holds(generation, situation, speed_class(speed), self.now) {
            self.update_pose(look.place, body, steering, frozen);
        }
        if self.is_flat {
            self.turn(look.place, steering);
        }
        out[2] = bytemuck::cast(shared.playback());
    }

    #[inline(always)]
    fn flash_of(&self, style: &Style, own: &InstanceData) -> u32 {
        let Some(end) = own.flash.map(Moment::from).filter(|end| end.wrapping_sub(self.looks.now) as i32 > 0) else {
            return 0;
        };
        let left = end.wrapping_sub(self.looks.time().last_tick) as i32 as f32 / max(style.flash_time * MOMENTS, 1.0);
        // After days the moments wrap round, and an old flash seems to lie far ahead.
        if left < 2.0 { (31.5 + 31.0 * left).clamp(1.0, 62.0) as u32 } else { 0 }
    }

    /// With no clips, it bobs by its speed.
    #[inline(always)]
    fn bobbing(&self, body: &Body) -> Texel {
        let top_speed = self.world.state.groups[body.group].settings.speed;
        let height = (body.velocity.length() * 2.0 / max(top_speed, 0.01)).min(1.0) * FULL_BOB as f32;
        let mut words = Playback::default().to_words();
        words[3] = Effect::Bob { height: height as u8 as u32 }.to_word();
        words
    }

    #[inline(always)]
    fn turn(&self, place: usize, steering: &SteeringState) {
        let shared = &self.poses[steering.slot as usize];
        let mut pose = shared.load();
        if pose.turn(&self.looks.styles[place], &self.looks.reels[place], steering.kinematics.facing.xz()) {
            shared.set(pose);
        }
    }

    fn state_of(&self, slot: u32) -> Option<u8> {
        self.world.state.behaviors.get(slot).map(|agent| agent.state)
    }

    #[inline(never)]
    fn update_pose(&self, place: usize, body: &Body, steering: &SteeringState, frozen: bool) {
        let (looks, id) = (self.looks, self.world.state.store.slots.id(steering.slot));
        let group = &self.world.state.groups[body.group].settings;
        let state_clips = &looks.state_clips[place];
        let state = if state_clips.is_empty() { None } else { self.state_of(steering.slot) };
        let speed = body.velocity.length();
        let is_carried = body.flags.has(Flags::CARRIED);
        let climbs = steering.gait == Gait::Climb || (is_carried && body.velocity.y.abs() > 0.9 * speed);
        let doing = Doing {
            // A link may turn upwards at any tick.
            situation: if is_carried { Pose::OUTDATED } else { situation_of(body, steering, state, frozen) },
            speed,
            top_speed: if climbs { group.climb_speed } else { group.speed },
            scale: max(looks.instance_of(id).dress.scale, 0.01),
            climbs,
            flies: steering.gait == Gait::Fly,
            attacks: body.flags.has(Flags::ATTACKING) && group.attack.kind == AttackKind::None,
            state: state.and_then(|state| state_clips.get(usize::from(state))).copied().unwrap_or_default(),
            frozen,
            is_buried: body.has_mark(Body::BURIED),
            offset: share(luck(steering.slot, 2)),
        };
        let shared = &looks.poses[steering.slot as usize];
        let mut pose = shared.get(id.generation());
        pose.update(&looks.styles[place], &looks.reels[place], &doing, looks.now);
        shared.set(pose);
    }

    pub fn dead(&self, body: &Body, corpse: &Corpse) -> Instance {
        let looks = self.looks;
        let place = looks.place_of(body.group);
        let style = &looks.styles[place];
        let rate = self.world.settings().tick_rate as f32;
        let seconds = since(corpse.died, looks.time().last_tick);
        let height_after = |seconds: f32| max(body.position.y - 0.5 * GRAVITY * seconds * seconds, corpse.floor);
        let [before, height] = [max(seconds - 1.0 / rate, 0.0), seconds].map(height_after);
        let slot = corpse.id.slot();
        let [position, motion] = Motion {
            position: body.position.with_y(height),
            velocity: Vec3::Y * (height - before) * rate,
            facing: corpse.facing,
            last_facing: corpse.facing,
            up_or_slot: if self.is_flat { slot } else { pack_direction(Direction::UP) },
            flash: self.flash_of(style, &corpse.instance),
            scale: scale_of(style, slot, &corpse.instance.dress),
            bob_offset: 0,
        }
        .pack();
        let mut playback = corpse.playback;
        if since(corpse.died, looks.now) > style.fade_time {
            playback[3] = Effect::None.to_word();
        }
        [position, motion, playback, pack_dress(&corpse.instance.dress)]
    }

    pub fn bar(&self, body: &Body, slot: u32) -> Instance {
        let style = &self.looks.styles[self.looks.place_of(body.group)];
        let (offset, size) = style.bar_place;
        let dress = self.looks.dress(self.world.state.store.slots.id(slot));
        Bar {
            middle: body.position + offset * scale_of(style, slot, &dress),
            velocity: body.velocity,
            share: health_of(self.world, body, slot),
            color: style.bar_color,
            size,
        }
        .pack()
    }
}

/// In seconds, and never below 0.
fn since(then: Moment, now: Moment) -> f32 {
    (now.wrapping_sub(then) as i32).max(0) as f32 / MOMENTS
}

/// All that an agent's clip depends on, other than its speed, in one number.
#[inline(always)]
fn situation_of(body: &Body, steering: &SteeringState, state: Option<u8>, frozen: bool) -> u16 {
    steering.gait as u16
        | u16::from(body.flags.has(Flags::ATTACKING)) << 2
        | u16::from(body.flags.has(Flags::CARRIED)) << 3
        | u16::from(frozen) << 4
        | u16::from(frozen & body.has_mark(Body::BURIED)) << 5
        | 1 << 6
        | state.map_or(0, |state| u16::from(state) << 8 | 1 << 7)
}
