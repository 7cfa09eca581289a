//! Turning the agents that are drawn into instances.

use std::mem::offset_of;

use fearless_simd::{Simd, f32x8, i32x8, prelude::*, u32x8};
use glam::{Vec3, Vec3Swizzles};

use super::corpse::Corpse;
use super::culling::{Pick, Picks};
use super::instance::{Bar, Instance, Motion, Motions, Texel, pack_direction, pack_dress};
use super::looks::{Dress, InstanceData, Looks};
use super::playback::{Effect, FULL_BOB, MOMENTS, Moment, Playback};
use super::pose::{Doing, Manner, Pose, Shared, speed_class};
use super::style::Style;
use crate::agents::{AttackKind, Body, Flags, Gait, SteeringState};
use crate::intent::Status;
use crate::math::lanes::{self, LANES, Row, Wide3, bits, each, gather, load, map_lanes, pack_directions};
use crate::math::{Direction, max, prefetch, scramble, share_of};
use crate::orders::Carriage;
use crate::world::World;

/// A corpse sinks by this share of its model's height.
const SINKING: f32 = 0.5;
/// An agent strafes if the cosine of the angle between its facing and its velocity is less than this.
const STRAFING: f32 = 0.6;
/// What [`luck`] is for.
const SCALE_LUCK: u32 = 1;
const PHASE_LUCK: u32 = 2;

/// What gathering reads.
pub(super) struct Gatherer<'a> {
    pub world: &'a World,
    pub looks: &'a Looks,
    is_flat: bool,
    groups: Vec<GroupLook>,
    /// That of every style, if they agree.
    scale_variation: Option<f32>,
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
    /// Whether its clips depend on states or on a [`Manner`].
    has_nuances: bool,
    has_states: bool,
    has_manners: bool,
}

/// What lanes work out of eight agents: the first two texels, a [`Situation`], and the square of the speed.
pub(super) struct Packed {
    motions: [[Texel; 2]; LANES],
    situations: [u32; LANES],
    speeds: Row,
}

/// The sixteen bits of all that an agent's clip depends on, other than its speed. The lowest two are its gait.
struct Situation;

impl Situation {
    const ATTACKS: u32 = 1 << 2;
    const CARRIED: u32 = 1 << 3;
    const FROZEN: u32 = 1 << 4;
    const BURIED: u32 = 1 << 5;
    /// Always set, so that none is [`Pose::OUTDATED`].
    const KNOWN: u32 = 1 << 6;
    const HAS_STATE: u32 = 1 << 7;
    const STATE_SHIFT: u32 = 8;
    const MANNER_SHIFT: u32 = 14;
}

/// Random bits of a slot's own, for each `purpose`.
#[inline(always)]
fn luck(slot: u32, purpose: u32) -> u32 {
    scramble(slot ^ purpose << 24)
}

pub(super) fn scale_of(style: &Style, slot: u32, dress: &Dress) -> f32 {
    dress.scale * (1.0 + style.scale_variation * (2.0 * share_of(luck(slot, SCALE_LUCK)) - 1.0))
}

pub(super) fn health_of(world: &World, body: &Body, slot: u32) -> f32 {
    let state = &world.state;
    let group = &state.groups[body.group].settings;
    state.store.slots.healths[slot as usize] / state.combat.max_health(slot, group)
}

impl<'a> Gatherer<'a> {
    pub fn new(world: &'a World, looks: &'a Looks, is_flat: bool) -> Self {
        let look = |&place: &usize| {
            looks.styles.get(place).map_or(GroupLook::default(), |style| {
                let has_states = looks.state_clips.get(place).is_some_and(|clips| !clips.is_empty());
                let has_manners = style.more_acts.iter().any(Option::is_some);
                GroupLook {
                    place,
                    scale_variation: style.scale_variation,
                    has_clips: !style.clips.is_empty(),
                    has_nuances: has_states || has_manners,
                    has_states,
                    has_manners,
                }
            })
        };
        let mut variations = looks.styles.iter().map(|style| style.scale_variation);
        Self {
            scale_variation: variations.next().filter(|&first| variations.all(|own| own == first)),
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

    /// Works out what lanes can of eight agents.
    #[inline(always)]
    pub fn pack<S: Simd>(
        &self,
        simd: S,
        bodies: [&Body; LANES],
        steerings: [&SteeringState; LANES],
        block: &Picks,
    ) -> Packed {
        let picks = u32x8::load_array(simd, block.picks);
        let none = u32x8::splat(simd, 0);
        let [x, y, z, _] = gather(simd, bodies, offset_of!(Body, position));
        let position = Wide3 { x, y, z };
        let [x, y, z, _] = gather(simd, bodies, offset_of!(Body, velocity));
        let velocity = Wide3 { x, y, z };
        let [.., tags] = gather(simd, bodies, offset_of!(Body, wish));
        let [x, y, z, _] = gather(simd, steerings, offset_of!(SteeringState, kinematics.facing));
        let [will, slots, ..] = gather(simd, steerings, offset_of!(SteeringState, gait));
        let [_, up, _, last_facing] = gather(simd, steerings, offset_of!(SteeringState, cell));

        let luck = lanes::scramble(bits(slots) ^ SCALE_LUCK << 24);
        let share = (luck >> 8).bitcast::<i32x8<S>>().to_float::<f32x8<S>>() * (1.0 / (1 << 24) as f32);
        let most = match self.scale_variation {
            Some(most) => f32x8::splat(simd, most),
            None => load(
                simd,
                &map_lanes(bodies, |body| self.groups.get(body.group.index()).map_or(0.0, |look| look.scale_variation)),
            ),
        };
        let mut scale = most * (share * 2.0 - 1.0) + 1.0;
        let mut flash = none;
        if !self.instances.is_empty() {
            let (scales, flashes) = self.scales_and_flashes(bodies, steerings, block.kept);
            scale *= load(simd, &scales);
            flash = u32x8::load_array(simd, flashes);
        }
        let features = &self.world.state.store.features;
        if features.has_scales() {
            scale *= load(simd, &map_lanes(steerings, |steering| features.scale(steering.slot)));
        }
        let motions = Motions {
            position,
            velocity,
            facing: pack_directions(Wide3 { x, y, z }),
            last_facing: bits(last_facing),
            up_or_slot: if self.is_flat { bits(slots) } else { bits(up) & 0xff_ffff },
            flash,
            scale,
            bob_offset: luck >> 4 & 1023,
        };

        let (tags, is_frozen) = (bits(tags), (picks & Pick::FROZEN).simd_ne(0));
        let is_buried = is_frozen & (tags & u32::from(Body::BURIED) << 24).simd_ne(0);
        let situations = bits(will) & 0xff
            | (tags & u32::from(Flags::ATTACKING)).simd_ne(0).select(none + Situation::ATTACKS, none)
            | (tags & u32::from(Flags::CARRIED)).simd_ne(0).select(none + Situation::CARRIED, none)
            | is_frozen.select(none + Situation::FROZEN, none)
            | is_buried.select(none + Situation::BURIED, none)
            | Situation::KNOWN;
        Packed {
            motions: motions.pack(simd),
            situations: situations.to_array(),
            speeds: velocity.dot(velocity).to_array(),
        }
    }

    #[inline(always)]
    fn instance_at(&self, slot: u32) -> Option<&InstanceData> {
        self.instances.get(slot as usize).filter(|own| own.generation == self.generations[slot as usize])
    }

    #[inline(always)]
    fn scales_and_flashes(
        &self,
        bodies: [&Body; LANES],
        steerings: [&SteeringState; LANES],
        kept: u8,
    ) -> (Row, [u32; LANES]) {
        let mut scales = [1.0; LANES];
        let mut flashes = [0; LANES];
        for lane in each(kept).map(|lane| lane % LANES) {
            if let Some(own) = self.instance_at(steerings[lane].slot) {
                scales[lane] = own.dress.scale;
                if own.flash.is_some() {
                    flashes[lane] =
                        self.flash_of(&self.looks.styles[self.groups[bodies[lane].group.index()].place], own);
                }
            }
        }
        (scales, flashes)
    }

    /// Writes as many texels as `out` has, for one lane of `packed`.
    #[inline(always)]
    pub fn living(&self, body: &Body, steering: &SteeringState, packed: &Packed, lane: usize, out: &mut [[u8; 16]]) {
        let (look, slot) = (&self.groups[body.group.index()], steering.slot);
        out[..2].copy_from_slice(bytemuck::cast_slice(&packed.motions[lane]));
        if out.len() > 3 {
            self.dress(look, slot, out);
        }
        if !look.has_clips {
            out[2] = bytemuck::cast(self.bobbing(body));
            return;
        }
        let mut situation = packed.situations[lane];
        if look.has_nuances {
            if let Some(state) = self.state_of(slot).filter(|_| look.has_states) {
                situation |= Situation::HAS_STATE | u32::from(state) << Situation::STATE_SHIFT;
            }
            if look.has_manners {
                situation |= (self.manner_of(body, steering) as u32) << Situation::MANNER_SHIFT;
            }
        }
        let shared = &self.poses[slot as usize];
        let generation = self.generations[slot as usize];
        if !shared.load().holds(generation, situation as u16, speed_class(packed.speeds[lane]), self.now) {
            self.update_pose(look.place, body, steering, situation);
        }
        if self.is_flat {
            self.turn(look.place, steering);
        }
        out[2] = bytemuck::cast(shared.playback());
    }

    /// Writes the fourth texel. An agent that a scene is drawn for shrinks to nothing.
    #[inline(always)]
    fn dress(&self, look: &GroupLook, slot: u32, out: &mut [[u8; 16]]) {
        let (style, store) = (&self.looks.styles[look.place], &self.world.state.store);
        let id = crate::id::AgentId::new(slot, self.generations[slot as usize]);
        let dress = style.tinted(id, self.instance_at(slot).map_or(Dress::default(), |own| own.dress));
        let outfit = store.features.outfit(slot);
        let parts = if style.overlays.is_empty() {
            style.parts_left_off(id, outfit)
        } else {
            let good =
                self.world.state.behaviors.goods(slot).next().map_or("", |own| self.world.state.names.text(own.good));
            style.variants_shown(&self.looks.reels[look.place].fields, id, outfit, good)
        };
        out[3] = bytemuck::cast(pack_dress(&dress, parts));
        if self.looks.replaced.binary_search(&id).is_ok() {
            out[0][12..].copy_from_slice(&1e-12_f32.to_ne_bytes());
        }
    }

    #[inline(always)]
    fn manner_of(&self, body: &Body, steering: &SteeringState) -> Manner {
        let (velocity, facing) = (body.velocity.xz(), steering.kinematics.facing.xz());
        let reported = self.world.overlay.reported(steering.slot);
        let status = reported.map_or(steering.status, |reported| reported.status);
        if status == Status::Stunned || self.world.state.combat.is_stunned(steering.slot, body, self.world.state.tick) {
            Manner::Stunned
        } else if status == Status::Blocked {
            Manner::Presses
        } else if steering.gait == Gait::Walk && velocity.dot(facing) < STRAFING * velocity.length() {
            Manner::Strafes
        } else {
            Manner::Plain
        }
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
    fn update_pose(&self, place: usize, body: &Body, steering: &SteeringState, situation: u32) {
        let (looks, id) = (self.looks, self.world.state.store.slots.id(steering.slot));
        let group = &self.world.state.groups[body.group].settings;
        let state_clips = &looks.state_clips[place];
        let state = if state_clips.is_empty() { None } else { self.state_of(steering.slot) };
        let is_carried = body.flags.has(Flags::CARRIED);
        let (speed, climbs) = match self.world.state.orders.carried.get(steering.slot) {
            Some(Carriage::Piled(_)) => (max(body.velocity.length(), 0.5 * group.climb_speed), true),
            Some(_) => (0.0, false),
            None => {
                let speed = body.velocity.length();
                (speed, steering.gait == Gait::Climb || (is_carried && body.velocity.y.abs() > 0.9 * speed))
            }
        };
        let has_manners = self.groups[body.group.index()].has_manners;
        let scale = looks.instance_of(id).dress.scale * self.world.state.store.features.scale(steering.slot);
        let doing = Doing {
            // A link may turn upwards at any tick.
            situation: if is_carried { Pose::OUTDATED } else { situation as u16 },
            speed,
            top_speed: if climbs { group.climb_speed } else { group.speed },
            scale: max(scale, 0.01),
            manner: if has_manners { self.manner_of(body, steering) } else { Manner::Plain },
            falls: steering.gait == Gait::Fall && !is_carried,
            climbs,
            flies: steering.gait == Gait::Fly,
            attacks: body.flags.has(Flags::ATTACKING) && group.attack.kind == AttackKind::None,
            state: state.and_then(|state| state_clips.get(usize::from(state))).copied().unwrap_or_default(),
            frozen: situation & Situation::FROZEN != 0,
            is_buried: body.has_mark(Body::BURIED),
            offset: share_of(luck(steering.slot, PHASE_LUCK)),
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
        let (slot, mut dress) = (corpse.id.slot(), corpse.instance.dress);
        let scale = scale_of(style, slot, &dress);
        let left = since(looks.time().last_tick, corpse.leaves);
        let faded = |earlier: f32| max(1.0 - (left + earlier) / max(style.corpse_fade, 1e-6), 0.0).min(1.0);
        let depth = if self.is_flat || style.corpse_fade == 0.0 { 0.0 } else { SINKING * style.top * scale };
        let [before, position] =
            [1.0 / rate, 0.0].map(|ago| corpse.flight.at(max(seconds - ago, 0.0)) - Vec3::Y * depth * faded(ago));
        if self.is_flat && style.corpse_fade > 0.0 {
            dress.tint[3] *= 1.0 - faded(0.0);
        }
        let facing = Direction::new(corpse.facing);
        let [position, motion] = Motion {
            position,
            velocity: (position - before) * rate,
            facing,
            last_facing: facing,
            up_or_slot: if self.is_flat { slot } else { pack_direction(Direction::new(corpse.flight.up)) },
            flash: self.flash_of(style, &corpse.instance),
            scale,
            bob_offset: 0,
        }
        .pack();
        let mut playback = corpse.playback;
        if since(corpse.died, looks.now) > style.fade_time {
            playback[3] = Effect::None.to_word();
        }
        [position, motion, playback, pack_dress(&dress, corpse.parts_left_off)]
    }

    pub fn bar(&self, body: &Body, slot: u32) -> Instance {
        let style = &self.looks.styles[self.looks.place_of(body.group)];
        let (offset, size) = style.bar_place;
        let dress = self.looks.dress(self.world.state.store.slots.id(slot));
        Bar {
            middle: body.position
                + offset * scale_of(style, slot, &dress) * self.world.state.store.features.scale(slot),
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
