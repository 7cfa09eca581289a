//! All that drawing remembers about agents. None of it is part of the world.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::pose::{MOMENTS, Moment, Pose, Shared};
use super::style::{Act, Style};
use crate::event::Remains;
use crate::id::{AgentId, GroupId};
use crate::world::World;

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
pub(super) struct InstanceData {
    pub generation: u32,
    /// When its flash ends.
    pub flash: Moment,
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

pub(super) struct Corpse {
    pub id: AgentId,
    pub group: GroupId,
    pub position: Vec3,
    pub facing: Vec3,
    /// The height that it falls to, from the moment that it `died`.
    pub floor: f32,
    pub died: Moment,
    pub instance: InstanceData,
    pub pose: Shared,
}

/// Each agent's clip, tint and flash, and the dead who are still to be seen.
#[derive(Default)]
pub struct Looks {
    pub(super) styles: Vec<Style>,
    /// The place of each group's style.
    pub(super) places: Vec<usize>,
    /// Both lie at the agent's slot, and grow only as far as they are needed.
    pub(super) poses: Vec<Shared>,
    pub(super) instance: Vec<InstanceData>,
    pub(super) corpses: Vec<Corpse>,
    /// The seconds of game time at the last tick, and the moment that was last drawn.
    seconds: f64,
    pub(super) now: Moment,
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
        self.styles = styles;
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

    /// Moves its clock to `blend` of the way between the last two ticks, and forgets the dead whose time is up.
    pub(super) fn set_time(&mut self, world: &World, blend: f32) {
        let seconds = self.seconds - f64::from(1.0 - blend) / f64::from(world.settings().tick_rate);
        self.now = (seconds * f64::from(MOMENTS)) as i64 as Moment;
        if self.styles.iter().any(|style| !style.clips.is_empty() || style.occludes) {
            self.reserve(world.state.store.slots.len());
        }
        let (styles, places, now) = (&self.styles, &self.places, self.now);
        self.corpses.retain(|corpse| {
            let style = places.get(corpse.group.index()).and_then(|&place| styles.get(place));
            let stay =
                |style: &Style| Some(style.clips[usize::from(style.clip_of(Act::Death)?)].seconds + style.corpse_time);
            style.and_then(stay).is_some_and(|stay| (now.wrapping_sub(corpse.died) as i32 as f32) < stay * MOMENTS)
        });
    }

    /// Brings what it has at `slots` into the cache. These reads do not wait for one another.
    #[inline]
    pub(super) fn warm(&self, world: &World, slots: impl Iterator<Item = u32>) {
        if !self.poses.is_empty() || !self.instance.is_empty() {
            let touch = |slot: u32| {
                let (pose, instance) = (self.poses.get(slot as usize), self.instance.get(slot as usize));
                world.state.store.slots.id(slot).generation()
                    ^ pose.map_or(0, Shared::touch)
                    ^ instance.map_or(0, |instance| instance.generation)
            };
            std::hint::black_box(slots.fold(0, |all, slot| all ^ touch(slot)));
        }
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
        for hit in &events.damage {
            self.flash(world, hit.id);
        }
        for &id in &events.swings {
            let Some((slot, style)) = self.style_of(world, id) else { continue };
            let Some(clip) = style.clip_of(Act::Attack) else { continue };
            let attack = &world.state.groups[style.group].settings.attack;
            let pace = (style.clips[usize::from(clip)].seconds / (attack.wind_up + attack.cooldown).max(0.05)).max(1.0);
            self.reserve(slot + 1);
            let mut pose = self.poses[slot].get(id.generation());
            if matches!(pose.mode, Pose::AUTOMATIC | Pose::SWING) {
                pose.start(clip, Pose::SWING, pace, self.last_tick());
                self.poses[slot].set(pose);
            }
        }
        mourned.sort_unstable();
        for remains in events.remains.iter().filter(|remains| mourned.binary_search(&remains.id).is_err()) {
            self.mourn(world, remains);
        }
        self.seconds += 1.0 / f64::from(world.settings().tick_rate);
        if world.tick().is_multiple_of(64) {
            // The dead must not pile up in a world that is never drawn.
            self.set_time(world, 0.0);
        }
    }

    fn mourn(&mut self, world: &World, remains: &Remains) {
        let Remains { id, group, position, facing, was_drawn, .. } = *remains;
        let style = self.styles.get(self.place_of(group)).filter(|_| was_drawn);
        let Some((style, clip)) = style.and_then(|style| Some((style, style.clip_of(Act::Death)?))) else { return };
        let (slot, died, shared) = (id.slot() as usize, self.last_tick(), Shared::default());
        let mut pose = self.poses.get(slot).unwrap_or(&shared).get(id.generation());
        pose.start(clip, Pose::HOLD, 1.0, died);
        shared.set(pose);
        let instance =
            InstanceData { flash: died.wrapping_add((style.flash_time * MOMENTS) as u32), ..self.instance_of(id) };
        let level = &world.level;
        let floor = level.floor_under(position).map(|cell| level.on_floor(cell, position).y);
        let floor = floor.unwrap_or(if level.is_endless() { 0.0 } else { position.y }).min(position.y);
        self.corpses.push(Corpse { id, group, position, facing, floor, died, instance, pose: shared });
    }

    #[inline(always)]
    pub(super) fn instance_of(&self, id: AgentId) -> InstanceData {
        let own = self.instance.get(id.slot() as usize).filter(|instance| instance.generation == id.generation());
        own.copied().unwrap_or(InstanceData { generation: id.generation(), flash: self.now, dress: Dress::default() })
    }

    fn wear(&mut self, id: AgentId) -> &mut InstanceData {
        let instance = self.instance_of(id);
        let own = crate::agents::entry(&mut self.instance, id.slot());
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
        (self.poses, self.instance, self.corpses, self.mourned) = Default::default();
    }

    /// The dress of a living agent, to change it.
    pub fn dress_mut(&mut self, world: &World, id: AgentId) -> Option<&mut Dress> {
        world.is_alive(id).then(|| &mut self.wear(id).dress)
    }

    /// Makes an agent flash, as a hit does.
    pub fn flash(&mut self, world: &World, id: AgentId) {
        if let Some(time) = self.style_of(world, id).map(|own| own.1.flash_time).filter(|&time| time > 0.0) {
            self.wear(id).flash = self.last_tick().wrapping_add((time * MOMENTS) as u32);
            self.flashes_until = self.flashes_until.max(self.seconds + f64::from(time) + 0.1);
        }
    }

    /// Has an agent play one of its style's clips from the start, at `pace` times its own speed.
    pub fn play(&mut self, world: &World, id: AgentId, clip: u16, ending: Ending, pace: f32) {
        let (mode, now) = ([Pose::ONCE, Pose::LOOP, Pose::HOLD][ending as usize], self.last_tick());
        self.change_pose(world, id, |pose| pose.start(clip, mode, pace, now));
    }

    /// Has an agent's clips follow what it does again.
    pub fn stop(&mut self, world: &World, id: AgentId) {
        self.change_pose(world, id, |pose| pose.mode = Pose::AUTOMATIC);
    }

    fn change_pose(&mut self, world: &World, id: AgentId, change: impl FnOnce(&mut Pose)) {
        if let Some(slot) = world.state.store.slots.find(id) {
            self.reserve(slot as usize + 1);
            let mut pose = self.poses[slot as usize].get(id.generation());
            change(&mut pose);
            self.poses[slot as usize].set(pose);
        }
    }

    /// The clip that an agent was last drawn in or given, and the share of it that had played.
    pub fn playing(&self, id: AgentId) -> Option<(u16, f32)> {
        let pose = self.poses.get(id.slot() as usize)?.get(id.generation());
        (pose.begun != 0).then_some((pose.clip, pose.phase))
    }
}
