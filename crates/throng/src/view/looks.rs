//! All that drawing remembers about agents. None of it is part of the world.

use std::num::NonZeroU32;

use glam::Vec3Swizzles;
use serde::{Deserialize, Serialize};

use super::corpse::{Corpse, Flight};
use super::playback::{MOMENTS, Moment};
use super::pose::{Pose, Shared};
use super::reels::ReelTable;
use super::style::{Act, Style};
use crate::agents::{Body, entry};
use crate::event::Remains;
use crate::id::{AgentId, GroupId};
use crate::world::World;

/// The ticks between sweeps for the dead whose time is up.
const SWEEP_TICKS: u64 = 32;
/// The seconds after which [`DrawTime`]'s clocks start over.
const CLOCK_PERIOD: f64 = 4.0;

/// What a game has given one agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dress {
    /// What its colours are multiplied by.
    pub tint: [f32; 4],
    /// What its size is multiplied by.
    pub scale: f32,
    /// A number for the game's own shader.
    pub value: f32,
}

impl Default for Dress {
    fn default() -> Self {
        Self { tint: [1.0; 4], scale: 1.0, value: 0.0 }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct InstanceData {
    pub generation: u32,
    /// The moment at which its flash ends.
    pub flash: Option<NonZeroU32>,
    pub dress: Dress,
}

/// What a clip that a script plays does at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The agent's clips follow what it does again.
    Return,
    /// It starts over.
    Loop,
    /// Its last frame stays.
    Hold,
}

/// The time that is drawn, as the vertex shader takes it.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DrawTime {
    /// The last tick, in 4,096ths of a second.
    pub last_tick: u32,
    pub tick_rate: f32,
    /// The seconds by which the frame is behind the last tick.
    pub lag: f32,
    /// The last tick and the frame, on a clock that runs from 0 to 1 in four seconds.
    pub tick_clock: f32,
    pub frame_clock: f32,
}

/// Each agent's clip, tint and flash, and the dead who are still to be seen.
#[derive(Default)]
pub struct Looks {
    pub(super) styles: Vec<Style>,
    /// For each style: its reels, the clips of each of its group's states, and its layers.
    pub(super) reels: Vec<ReelTable>,
    pub(super) state_clips: Vec<Vec<[Option<u16>; 2]>>,
    layers: Vec<u32>,
    /// For each group: the place of its style, and the most that any of its agents has been scaled by.
    pub(super) places: Vec<usize>,
    largest_scales: Vec<f32>,
    /// The most that any body is scaled by.
    largest_body: f32,
    /// Both lie at the agent's slot, and grow only as far as they are needed.
    pub(super) poses: Vec<Shared>,
    pub(super) instance: Vec<InstanceData>,
    is_any_dressed: bool,
    /// Whether styles or outfits tell agents apart.
    has_variety: bool,
    /// The team from which the fog hides enemies.
    pub(super) viewer: Option<u8>,
    /// Those that a scene is drawn for, ascending.
    pub(super) replaced: Vec<AgentId>,
    /// Those whose dress may have changed since the last frame.
    redressed: Vec<AgentId>,
    /// The dead, and where each died.
    pub(super) corpses: Vec<Corpse>,
    pub(super) corpse_bodies: Vec<Body>,
    /// The seconds of game time at the last tick, and the moment that was last drawn.
    seconds: f64,
    pub(super) now: Moment,
    time: DrawTime,
    /// The seconds at which the last flash ends.
    flashes_until: f64,
    /// Those who have died since the last tick.
    mourned: Vec<AgentId>,
}

impl Looks {
    /// Replaces the styles. A group with none is not drawn. Their clips must exist.
    pub fn set_styles(&mut self, styles: Vec<Style>) {
        self.places.clear();
        for (place, style) in styles.iter().enumerate() {
            self.places.resize(self.places.len().max(style.group.index() + 1), usize::MAX);
            self.places[style.group.index()] = place;
        }
        if styles.len() != self.styles.len() || !styles.iter().zip(&self.styles).all(|(new, old)| new.animates_as(old))
        {
            self.poses.iter().for_each(Shared::outdate);
        }
        self.reels = styles.iter().map(ReelTable::new).collect();
        self.styles = styles;
    }

    /// Gives each style the layers on which cameras see it. At first it is on all.
    #[doc(hidden)]
    pub fn set_layers(&mut self, layers: Vec<u32>) {
        self.layers = layers;
    }

    /// Leaves out the enemies that the fog of war hides from `team`.
    pub fn set_viewer(&mut self, team: Option<u8>) {
        self.viewer = team;
    }

    /// See [`Self::set_viewer`].
    pub fn viewer(&self) -> Option<u8> {
        self.viewer
    }

    /// Says whether the game draws an agent itself. Its clips and its health bar go on, but its model is not seen.
    pub fn set_replaced(&mut self, id: AgentId, replaced: bool) {
        match (self.replaced.binary_search(&id), replaced) {
            (Err(place), true) => self.replaced.insert(place, id),
            (Ok(place), false) => drop(self.replaced.remove(place)),
            _ => {}
        }
        self.is_any_dressed |= replaced;
    }

    /// See [`Self::set_replaced`].
    pub fn is_replaced(&self, id: AgentId) -> bool {
        self.replaced.binary_search(&id).is_ok()
    }

    /// The tint and the scale that a living agent is drawn with, and a bit for each part that it does not wear.
    pub fn appearance(&self, world: &World, id: AgentId) -> Option<(Dress, u32)> {
        let (slot, style) = self.style_of(world, id)?;
        let (features, mut dress) = (&world.state.store.features, style.tinted(id, self.dress(id)));
        dress.scale = super::gather::scale_of(style, slot as u32, &dress) * features.scale(slot as u32);
        Some((dress, style.parts_left_off(id, features.outfit(slot as u32))))
    }

    pub(super) fn layers_of(&self, place: usize) -> u32 {
        self.layers.get(place).copied().unwrap_or(u32::MAX)
    }

    pub(super) fn largest_scale(&self, group: GroupId) -> f32 {
        self.largest_scales.get(group.index()).map_or(1.0, |scale| scale.max(1.0)) * self.largest_body.max(1.0)
    }

    /// The size of an instance, which has a fourth texel once any agent is dressed.
    #[doc(hidden)]
    pub fn instance_bytes(&self) -> usize {
        if self.is_any_dressed || self.has_variety { 64 } else { 48 }
    }

    /// Whether any agent may be dressed or flashing. A frame lies up to a second before the last tick.
    pub(super) fn is_any_marked(&self) -> bool {
        self.is_any_dressed || (self.flashes_until > 0.0 && self.seconds < self.flashes_until + 1.0)
    }

    /// The table in which the vertex shader finds the pictures of the style at `place`.
    #[doc(hidden)]
    pub fn reel_table(&self, place: usize) -> &[[f32; 4]] {
        &self.reels[place].entries
    }

    /// Whether anything changes with time alone.
    pub fn is_lively(&self) -> bool {
        self.seconds < self.flashes_until || self.styles.iter().any(|style| !style.clips.is_empty())
    }

    /// The styles that it was given.
    pub fn styles(&self) -> &[Style] {
        &self.styles
    }

    #[inline(always)]
    pub(super) fn place_of(&self, group: GroupId) -> usize {
        self.places.get(group.index()).copied().unwrap_or(usize::MAX)
    }

    fn style_of(&self, world: &World, id: AgentId) -> Option<(usize, &Style)> {
        let slot = world.state.store.slots.find(id)? as usize;
        Some((slot, self.styles.get(self.place_of(world.state.store.slots.groups[slot]))?))
    }

    /// Moves its clock to `blend` of the way between the last two ticks.
    #[doc(hidden)]
    pub fn set_time(&mut self, world: &World, blend: f32) {
        let tick_rate = world.settings().tick_rate as f32;
        let lag = (1.0 - blend) / tick_rate;
        let seconds = self.seconds - f64::from(1.0 - blend) / f64::from(tick_rate);
        let [tick_clock, frame_clock] =
            [self.seconds, seconds].map(|time| (time / CLOCK_PERIOD).rem_euclid(1.0) as f32);
        self.now = (seconds * f64::from(MOMENTS)) as i64 as Moment;
        self.time = DrawTime { last_tick: self.last_tick(), tick_rate, lag, tick_clock, frame_clock };
    }

    /// What [`Self::set_time`] came to.
    #[doc(hidden)]
    pub fn time(&self) -> DrawTime {
        self.time
    }

    /// Follows what has changed since the last frame.
    pub(super) fn prepare(&mut self, world: &World) {
        if self.styles.iter().any(|style| !style.clips.is_empty()) {
            self.reserve(world.state.store.slots.len());
        }
        self.follow_dresses(world);
        self.largest_body = world.state.store.features.largest_scale();
        self.has_variety |=
            self.styles.iter().any(Style::has_variety) || !world.state.store.features.outfits.is_empty();
        let clips = |style: &Style| {
            let behavior = world.state.behaviors.group(style.group).filter(|_| !style.states.is_empty());
            let own = |name: &str| style.states.iter().find(|state| state.0 == name).map_or([None; 2], |state| state.1);
            behavior.iter().flat_map(|behavior| &behavior.program.states).map(|state| own(&state.source.name)).collect()
        };
        let state_clips = Vec::from_iter(self.styles.iter().map(clips));
        if state_clips != self.state_clips {
            self.state_clips = state_clips;
            self.poses.iter().for_each(Shared::outdate);
        }
    }

    /// A scale decides how far an agent reaches, and how fast it walks.
    fn follow_dresses(&mut self, world: &World) {
        let slots = &world.state.store.slots;
        for id in self.redressed.drain(..) {
            let Some(slot) = slots.find(id) else { continue };
            let largest = entry(&mut self.largest_scales, slots.group(slot).0.into());
            *largest = largest.max(self.instance[slot as usize].dress.scale);
            if let Some(pose) = self.poses.get(slot as usize) {
                pose.outdate();
            }
        }
    }

    fn forget_corpses(&mut self) {
        // A frame may lie up to a second before the last tick.
        let now = self.last_tick().wrapping_sub(MOMENTS as u32);
        let mut stays = self.corpses.iter().map(|corpse| corpse.stays(now));
        self.corpse_bodies.retain(|_| stays.next() == Some(true));
        self.corpses.retain(|corpse| corpse.stays(now));
    }

    fn reserve(&mut self, slots: usize) {
        self.poses.resize_with(self.poses.len().max(slots), Shared::default);
    }

    fn last_tick(&self) -> Moment {
        (self.seconds * f64::from(MOMENTS)) as i64 as Moment
    }

    /// Call this after each command, so that the dead do not vanish until the next tick reports them.
    pub fn notice(&mut self, world: &World) {
        for remains in world.state.pending.remains.iter().skip(self.mourned.len()) {
            self.mourned.push(remains.id);
            self.mourn(world, remains);
        }
    }

    /// Call this after each tick. It starts attacks, flashes and deaths.
    pub fn observe(&mut self, world: &World) {
        let (events, mut mourned) = (world.events(), std::mem::take(&mut self.mourned));
        for &id in &events.regrouped {
            self.redressed.extend((self.dress(id) != Dress::default()).then_some(id));
            if let Some(pose) = self.poses.get(id.slot() as usize) {
                pose.set(Pose::default());
            }
        }
        for hit in &events.damage {
            self.flash(world, hit.id);
            self.react(world, hit.id, Act::Hit);
        }
        for &(id, _) in &events.landings {
            self.react(world, id, Act::Land);
        }
        for &id in &events.swings {
            self.swing(world, id);
        }
        mourned.sort_unstable();
        for remains in events.remains.iter().filter(|remains| mourned.binary_search(&remains.id).is_err()) {
            self.mourn(world, remains);
        }
        self.seconds += 1.0 / f64::from(world.settings().tick_rate);
        if world.tick().is_multiple_of(SWEEP_TICKS) {
            // These must not pile up in a world that is never drawn.
            self.forget_corpses();
            self.follow_dresses(world);
        }
    }

    /// Starts the clip of an attack, quickened to fit it, unless a script's clip is playing.
    fn swing(&mut self, world: &World, id: AgentId) {
        let Some((_, style)) = self.style_of(world, id) else { return };
        let Some(clip) = style.clip_of(Act::Attack) else { return };
        let attack = &world.state.groups[style.group].settings.attack;
        let pace = (style.clips[usize::from(clip)].seconds / (attack.wind_up + attack.cooldown).max(0.05)).max(1.0);
        let now = self.last_tick();
        self.change_pose(world, id, |pose, style, reels| {
            if matches!(pose.mode, Pose::NEW | Pose::AUTOMATIC | Pose::SWING) || pose.has_ended(style, now) {
                pose.start(style, reels, (clip, Pose::SWING, pace), now);
            }
        });
    }

    /// Plays the clip of `act` once, unless an attack's or a script's is playing.
    fn react(&mut self, world: &World, id: AgentId, act: Act) {
        let Some(clip) = self.style_of(world, id).and_then(|(_, style)| style.clip_of(act)) else { return };
        let now = self.last_tick();
        self.change_pose(world, id, |pose, style, reels| {
            if pose.mode <= Pose::AUTOMATIC || pose.has_ended(style, now) {
                pose.start(style, reels, (clip, Pose::SWING, 1.0), now);
            }
        });
    }

    fn mourn(&mut self, world: &World, remains: &Remains) {
        let Remains { id, group, position, facing, was_drawn, velocity, scale, outfit, .. } = *remains;
        let place = self.place_of(group);
        let style = self.styles.get(place).filter(|_| was_drawn);
        let Some((style, clip)) = style.and_then(|style| Some((style, style.clip_of(Act::Death)?))) else { return };
        let died = self.last_tick();
        let after = |seconds: f32| died.wrapping_add((seconds * MOMENTS) as u32);
        let mut pose = self.poses.get(id.slot() as usize).map_or(Pose::default(), |pose| pose.get(id.generation()));
        pose.start(style, &self.reels[place], (clip, Pose::HOLD, 1.0), died);
        pose.turn(style, &self.reels[place], facing.xz());
        let flight = Flight::trace(&world.level, position, velocity, world.settings().gravity);
        let mut dress = style.tinted(id, self.dress(id));
        dress.scale *= scale.unwrap_or(1.0);
        self.corpses.push(Corpse {
            id,
            facing: facing.reject_from_normalized(flight.up).normalize_or(facing),
            flight,
            died,
            leaves: after(style.clips[usize::from(clip)].seconds + style.corpse_time + style.corpse_fade),
            instance: InstanceData {
                generation: id.generation(),
                flash: NonZeroU32::new(after(style.flash_time)).filter(|_| style.flash_time > 0.0),
                dress,
            },
            parts_left_off: style.parts_left_off(id, outfit)
                | style.variants_shown(&self.reels[place].fields, id, outfit, ""),
            playback: pose.words,
        });
        self.corpse_bodies.push(Body::new(flight.resting_place(), group));
    }

    #[inline(always)]
    pub(super) fn instance_of(&self, id: AgentId) -> InstanceData {
        let own = self.instance.get(id.slot() as usize).filter(|instance| instance.generation == id.generation());
        own.copied().unwrap_or(InstanceData { generation: id.generation(), flash: None, dress: Dress::default() })
    }

    fn wear(&mut self, id: AgentId) -> &mut InstanceData {
        let instance = self.instance_of(id);
        let own = entry(&mut self.instance, id.slot());
        *own = instance;
        own
    }

    /// The dress of a living agent.
    pub fn dress(&self, id: AgentId) -> Dress {
        self.instance_of(id).dress
    }

    /// Each living agent whose dress is not the usual one.
    pub fn dressed(&self, world: &World) -> Vec<(AgentId, Dress)> {
        let instance =
            (0..).zip(&self.instance).map(|(slot, instance)| (AgentId::new(slot, instance.generation), instance.dress));
        instance.filter(|&(id, dress)| dress != Dress::default() && world.is_alive(id)).collect()
    }

    /// Forgets every agent, as it must when its world is loaded.
    pub fn clear(&mut self) {
        self.poses = Vec::new();
        self.instance = Vec::new();
        self.is_any_dressed = false;
        self.redressed.clear();
        self.replaced.clear();
        self.largest_scales.clear();
        self.corpses.clear();
        self.corpse_bodies.clear();
        self.mourned.clear();
    }

    /// The dress of a living agent, to change it.
    pub fn dress_mut(&mut self, world: &World, id: AgentId) -> Option<&mut Dress> {
        if !world.is_alive(id) {
            return None;
        }
        self.is_any_dressed = true;
        self.redressed.push(id);
        Some(&mut self.wear(id).dress)
    }

    /// Makes an agent flash, as a hit does.
    pub fn flash(&mut self, world: &World, id: AgentId) {
        if let Some(time) = self.style_of(world, id).map(|own| own.1.flash_time).filter(|&time| time > 0.0) {
            self.wear(id).flash = NonZeroU32::new(self.last_tick().wrapping_add((time * MOMENTS) as u32));
            self.flashes_until = self.flashes_until.max(self.seconds + f64::from(time) + 0.1);
        }
    }

    /// Has an agent play one of its style's clips from the start, at `pace` times its own speed.
    pub fn play(&mut self, world: &World, id: AgentId, clip: u16, ending: Ending, pace: f32) {
        let (mode, now) = ([Pose::ONCE, Pose::LOOP, Pose::HOLD][ending as usize], self.last_tick());
        self.change_pose(world, id, |pose, style, reels| pose.start(style, reels, (clip, mode, pace), now));
    }

    /// Has an agent's clips follow what it does again.
    pub fn stop(&mut self, world: &World, id: AgentId) {
        self.change_pose(world, id, |pose, _, _| pose.stop());
    }

    fn change_pose(&mut self, world: &World, id: AgentId, change: impl FnOnce(&mut Pose, &Style, &ReelTable)) {
        let Some((slot, place)) = self.style_of(world, id).map(|(slot, style)| (slot, self.place_of(style.group)))
        else {
            return;
        };
        self.reserve(slot + 1);
        let mut pose = self.poses[slot].get(id.generation());
        change(&mut pose, &self.styles[place], &self.reels[place]);
        self.poses[slot].set(pose);
    }

    /// The clip that an agent was last drawn in or given, and the share of it that had played.
    pub fn playing(&self, id: AgentId) -> Option<(u16, f32)> {
        let pose = self.poses.get(id.slot() as usize)?.get(id.generation());
        (pose.mode != Pose::NEW).then(|| (pose.clip, pose.playback().phase(self.now)))
    }
}
