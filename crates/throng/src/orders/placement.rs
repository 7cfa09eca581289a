//! Putting an agent into the level, elsewhere in it, or out of it. Its move order starts again from where it is put.

use bytemuck::Zeroable;
use glam::{Vec3, Vec3Swizzles};

use super::OrderContext;
use crate::agents::{Body, Flags, Gait, Kinematics, NavCache, SteeringState};
use crate::error::Error;
use crate::id::{AgentId, GroupId};
use crate::intent::Status;
use crate::level::{Area, Change};
use crate::math::{Purpose, Random, lift};
use crate::motion::{self, Exits, Placing};

/// The result of a spawn or a teleport, which may be refused for some positions and not others.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Placed {
    /// For each position, its agent, or [`AgentId::NONE`] if it was refused.
    pub ids: Vec<AgentId>,
    /// How many were refused.
    pub refused: usize,
    /// Why the first of those was.
    pub reason: Option<Error>,
}

impl FromIterator<Result<AgentId, Error>> for Placed {
    fn from_iter<I: IntoIterator<Item = Result<AgentId, Error>>>(results: I) -> Self {
        let (mut refused, mut reason) = (0, None);
        let mut note = |error| {
            refused += 1;
            reason.get_or_insert(error);
            AgentId::NONE
        };
        let ids = results.into_iter().map(|result| result.unwrap_or_else(&mut note)).collect();
        Self { ids, refused, reason }
    }
}

impl OrderContext<'_> {
    /// Adds an agent where [`motion::place_each`] has `found` it a place for `position`, or says why it cannot be there.
    /// After one with a `chosen` id, [`Slots::unlist_taken`](crate::agents::Slots) must follow.
    pub fn spawn(
        &mut self,
        group: GroupId,
        (position, found): (Vec3, Option<Placing>),
        chosen: Option<AgentId>,
    ) -> Result<AgentId, Error> {
        let limit = self.settings.max_agents;
        if self.store.slots.alive() >= limit as usize {
            return Err(Error::TooManyAgents { limit });
        }
        let settings = &self.groups[group].settings;
        let placing = found.map_or_else(|| motion::place(self.level, settings, position), Ok)?;
        let slots = &mut self.store.slots;
        let id = match chosen {
            None => slots.allocate(group, settings.max_health),
            Some(id) => slots.take(id, group, settings.max_health).ok_or(Error::Unknown { what: "free id" })?,
        };
        let facing = lift(Random::new(self.settings.seed, Purpose::Facing, id.0, 0).heading(), 0.0);
        self.insert(id.slot(), placing, facing);
        Ok(id)
    }

    /// Gives a body to the agent whose slot has just been allocated.
    pub fn insert(&mut self, slot: u32, Placing { position, gait, cell }: Placing, facing: Vec3) {
        let group = self.store.slots.group(slot);
        self.store.insert(Body::new(position, group), SteeringState::new(slot, gait, cell, facing), self.groups);
        self.groups[group].count += 1;
        self.begin_lifetime(slot);
    }

    /// Starts the clock of an agent whose group has a lifetime, unless that runs.
    #[inline]
    pub fn begin_lifetime(&mut self, slot: u32) {
        if self.groups[self.store.slots.group(slot)].settings.lifetime > 0.0 && !self.orders.births.has(slot) {
            self.orders.births.insert(slot, self.tick);
        }
    }

    /// Gives an agent's body to another `group`. It keeps its order, and its place as far as the new body fits there.
    pub fn regroup(&mut self, slot: u32, group: GroupId) {
        let before = (self.groups[self.store.slots.group(slot)].settings.movement, self.network_of(slot));
        self.groups.revoke(self.store.slots.group(slot), slot);
        let (mut body, steering) = self.store.take(slot);
        let old = std::mem::replace(&mut body.group, group);
        let undrawn = u32::from(!body.is_drawn());
        self.groups[old].count -= 1;
        self.groups[old].hidden -= undrawn;
        self.groups[group].count += 1;
        self.groups[group].hidden += undrawn;
        self.store.slots.groups[slot as usize] = group;
        self.store.insert(body, steering, self.groups);
        self.orders.births.remove(slot);
        self.begin_lifetime(slot);
        let now = (self.groups[group].settings.movement, self.groups[group].graph);
        if before != now && !body.flags.has(Flags::CARRIED) && !body.has_mark(Body::SWAPPED) {
            self.place_again(slot);
        } else if before != now {
            self.renew_way(slot);
        }
        self.reconsider(slot);
    }

    /// Ends an agent's order, and frees its body and its slot.
    pub fn remove_agent(&mut self, slot: u32) {
        self.cancel(slot);
        self.set_undrawn(slot, Body::SWAPPED, false);
        self.orders.backlog.withdraw(slot);
        self.end_carriage(slot);
        self.orders.births.remove(slot);
        self.store.features.forget(slot);
        self.groups.revoke(self.store.slots.group(slot), slot);
        let body = self.store.take(slot).0;
        self.wake_behind(&body);
        self.store.slots.release(slot);
        self.groups[body.group].count -= 1;
    }

    /// Sets or clears one of the marks that keep an agent from being drawn.
    pub fn set_undrawn(&mut self, slot: u32, mark: u8, on: bool) {
        let body = self.store.get_mut(slot).0;
        let was_drawn = body.is_drawn();
        body.set_mark(mark, on);
        match (was_drawn, body.is_drawn()) {
            (true, false) => self.groups[body.group].hidden += 1,
            (false, true) => self.groups[body.group].hidden -= 1,
            _ => {}
        }
    }

    /// Puts an agent elsewhere.
    pub fn put(&mut self, slot: u32, Placing { position, gait, cell }: Placing) {
        self.end_carriage(slot);
        let (&(mut body), &steering) = self.store.get(slot);
        self.wake_behind(&body);
        body.flags.set(Flags::KNOCKED | Flags::STRUCK | Flags::ATTACKING | Flags::RESIGNED | Flags::CARRIED, false);
        let steering = SteeringState {
            gait,
            cell,
            status: match (gait, steering.status) {
                (Gait::Fall, _) => Status::Falling,
                (_, Status::Falling) => Status::Idle,
                (_, status) => status,
            },
            kinematics: Kinematics { facing: steering.kinematics.facing, ..Kinematics::zeroed() },
            nav_cache: NavCache::default(),
            think: 0,
            stall: 0,
            ..steering
        };
        self.store.replace(Body { position, velocity: Vec3::ZERO, ..body }, steering, self.groups);
        self.renew_way(slot);
    }

    /// Finds an agent a place where it is or as near as can be, after the level or its body has changed.
    pub fn place_again(&mut self, slot: u32) {
        let (&before, steering) = self.store.get(slot);
        let kinematics = steering.kinematics;
        let settings = &self.groups[before.group].settings;
        let kept = motion::keep_place(self.level, settings, before.position, steering.gait);
        let placing = kept.or_else(|| motion::place_anywhere(self.level, settings, before.position));
        self.put(slot, placing.unwrap_or(Placing::falling(before.position)));
        if kept.is_some() {
            let (body, steering) = self.store.wake(slot);
            body.flags.0 |= before.flags.0 & (Flags::KNOCKED | Flags::STRUCK | Flags::ATTACKING);
            body.velocity = before.velocity;
            steering.kinematics = kinematics;
        }
    }

    /// Frees an agent that has fallen out of the level, landed where it cannot stand, or is wedged where it does not
    /// fit.
    pub fn rescue(&mut self, slot: u32) {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group];
        let placing = match steering.gait {
            Gait::Walk => {
                let graph = &self.nav.networks[self.groups.graph_for(group, slot)].graph;
                let cell = self.level.cell_at(body.position, steering.cell).filter(|_| !graph.is_stale());
                cell.and_then(|cell| motion::way_out(self.level, graph, cell))
            }
            Gait::Climb => Some(Placing::falling(body.position)),
            Gait::Fall | Gait::Fly => motion::nearest_floor(self.level, &group.settings, body.position),
        };
        if let Some(placing) = placing {
            self.put(slot, placing);
        }
    }

    /// Brings goals and agents up to date with the cells of `area`, which is one of those in `change`.
    pub fn follow_edit(&mut self, area: Area, change: &Change) {
        let frame = self.level.frame;
        // Where cells are stacked they are numbered by chunk, so every agent in a changed chunk must find its own
        // again.
        let touched = area.grown((self.groups.max_radius() * frame.scale) as i32 + 1);
        let concerned = if self.level.is_flat() { touched } else { touched.union(area.whole_chunks()) };
        self.goals.relocate(self.level, Some(concerned));
        self.fell_piles(touched);
        let space = frame.space_over(concerned);
        let mut inside = Vec::new();
        self.store.near(space.center().xz(), (space.max - space.min).xz().max_element() * 0.5, |body, steering| {
            if concerned.contains(frame.column(body.position)) && !body.flags.has(Flags::CARRIED) {
                inside.push(steering.slot);
            }
        });
        let mut exits = Exits::new(inside.len());
        for slot in inside {
            self.fit_to_edit(slot, touched, change, &mut exits);
        }
    }

    fn fit_to_edit(&mut self, slot: u32, touched: Area, change: &Change, exits: &mut Exits) {
        let (body, steering) = self.store.get_mut(slot);
        let group = &self.groups[body.group].settings;
        let position = body.position;
        let column = self.level.frame.column(position);
        match motion::keep_place(self.level, group, position, steering.gait) {
            Some(kept) if kept.gait == steering.gait && kept.position.abs_diff_eq(position, 1e-3) => {
                steering.cell = kept.cell;
                steering.nav_cache.forget();
                if touched.contains(column) && !body.flags.has(Flags::ASLEEP) {
                    self.store.wake(slot);
                }
            }
            Some(kept) => self.put(slot, kept),
            None => {
                let is_covered = steering.gait == Gait::Fly
                    || self.level.gap(column, position.y + 1e-3).is_none_or(|gap| gap.ground.is_some());
                let aside = if is_covered { exits.step_aside(self.level, change, group, position) } else { None };
                match aside {
                    Some(placing) => self.put(slot, placing),
                    None => self.place_again(slot),
                }
            }
        }
    }

    /// Wakes the resting agents that `body` may have been holding up.
    pub(super) fn wake_behind(&mut self, body: &Body) {
        self.store.wake_held_up(body.position, 1.5 * self.groups[body.group].settings.radius);
    }
}
