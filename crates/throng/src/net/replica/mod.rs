//! A corrected client's world. Nothing thinks, steers or fights in it: agents go on as the host last said.

mod properties;
mod quantized;

use glam::{Vec3, Vec3Swizzles};
pub(super) use properties::{Property, SiteGoods};
pub(super) use quantized::QuantizedState;

use crate::agents::{Body, Flags, Gait, SteeringState, entry};
use crate::behavior::Stage;
use crate::id::{AgentId, GroupId, SiteId, TargetId};
use crate::level::Level;
use crate::math::Direction;
use crate::motion::{self, Placing};
use crate::orders::Target;
use crate::spatial::ROWS_PER_PIECE;
use crate::time::Tick;
use crate::world::{Command, Reported, World};

/// Agents in slots from this on are not sent.
pub(super) const MAX_REPLICATED: usize = 1 << 20;
/// The share of an error that is made up in a second, as a rate.
const EASING: f32 = 14.0;
/// The same for a turn.
const TURNING: f32 = 10.0;
/// An error of more metres than this is not eased.
const SNAP: f32 = 3.0;
/// An error of fewer metres than this is none.
const EXACT: f32 = 0.01;

/// How an agent moves, as the host last said.
#[derive(Clone, Default)]
struct Track {
    state: QuantizedState,
    since: Tick,
    facing: Vec3,
}

/// What a corrected client keeps beside its world.
#[derive(Default)]
pub(super) struct Replica {
    /// At each slot.
    tracks: Vec<Track>,
}

/// Where a body goes that is to be at `position`. A walker with no floor there is in the air.
fn placing(level: &Level, position: Vec3, gait: Gait) -> Placing {
    if gait != Gait::Walk || level.is_endless() {
        return Placing { position, gait, cell: 0 };
    }
    let floor = level.floor_at(position).map(|cell| (cell, level.on_floor(cell, position)));
    match floor.or_else(|| level.nearest_floor(position, 1.0, |_| true)) {
        Some((cell, position)) => Placing { position, gait, cell: cell.index },
        None => Placing::falling(position),
    }
}

/// Adds a target with the id that it has on the host.
pub(super) fn add_target(world: &mut World, id: TargetId, target: Target) -> Option<()> {
    world.state.goals.offer(id.0)?;
    world.add_target(target).ok().map(drop)
}

/// Carries out a command that adds sites, with the ids that they have on the host.
pub(super) fn add_sites(world: &mut World, ids: &[SiteId], command: Command) -> Option<()> {
    let Command::AddSites { settings, positions } = &command else { return None };
    if positions.len() != ids.len() {
        return None;
    }
    // A site that is added again by its key keeps its id.
    if world.state.sites.keyed(&settings.key).is_none() {
        world.state.sites.offer(ids)?;
    }
    world.apply(command).ok().map(drop)
}

/// Removes the `spent` sites and adds the `heaps`, unless a snapshot has had them already.
pub(super) fn change_heaps(world: &mut World, spent: Vec<SiteId>, heaps: &[(SiteId, Vec3)]) -> Option<()> {
    let reported = world.state.pending.removed_stocks.len();
    world.apply(Command::RemoveSites(spent.clone())).ok()?;
    world.state.pending.removed_stocks.truncate(reported);
    world.state.pending.spent.extend(spent);
    for &(id, position) in heaps {
        if !world.state.sites.has_slot(id.slot()) {
            let settings = Box::new(crate::sites::SiteSettings::of_a_heap());
            add_sites(world, &[id], Command::AddSites { settings, positions: vec![position] })?;
            world.state.pending.heaps.push(id);
        }
    }
    Some(())
}

/// Removes an agent with no event.
pub(super) fn remove_agent(world: &mut World, id: AgentId) {
    if let Some(slot) = world.state.store.slots.find(id) {
        world.orders().set_undrawn(slot, Body::HIDDEN, false);
        world.combat().remove_agent(slot);
    }
}

/// What the host has said of the agent in `slot`, if there is one.
fn reported(world: &mut World, slot: u32) -> Option<&mut Reported> {
    world.overlay.reported_mut(slot).filter(|_| world.state.store.slots.is_used(slot))
}

impl Replica {
    /// Makes a replica of a world that has just loaded a snapshot.
    pub fn start(&mut self, world: &mut World) {
        self.tracks.clear();
        world.overlay.reported = Some(Vec::new());
    }

    /// Adds the agent `id`, in place of any other in its slot.
    pub fn add_agent(
        &mut self,
        world: &mut World,
        id: AgentId,
        group: GroupId,
        state: &QuantizedState,
        since: Tick,
    ) -> Option<()> {
        let slot = id.slot();
        let health = world.state.groups.get(group).ok()?.settings.max_health;
        if slot as usize >= MAX_REPLICATED || id.0 as i64 <= 0 {
            return None;
        }
        *entry(world.overlay.reported.as_mut()?, slot) = Reported::default();
        *entry(&mut self.tracks, slot) = Track::default();
        let slots = &world.state.store.slots;
        if (slot as usize) < slots.len() {
            remove_agent(world, slots.id(slot));
        }
        let placing = placing(&world.level, state.place(0.0), state.gait());
        world.state.store.slots.adopt(id, group, health);
        world.orders().insert(slot, placing, state.facing_and_up()[0]);
        world.behavior().start_behavior(slot);
        // Until it is told otherwise, an agent is well into its first state.
        if world.state.behaviors.get(slot).is_some() {
            world.state.behaviors[slot].stage = Stage::Doing;
        }
        self.correct(world, slot, state, since);
        Some(())
    }

    /// Has the agent in `slot` go on from how it was at the tick `since`, unless there is later word of it.
    pub fn correct(&mut self, world: &mut World, slot: u32, state: &QuantizedState, since: Tick) {
        let Some(track) = self.tracks.get_mut(slot as usize).filter(|track| track.since <= since) else { return };
        let Some(reported) = reported(world, slot) else { return };
        let [facing, up] = state.facing_and_up();
        *track = Track { state: *state, since, facing };
        reported.status = state.status();
        reported.attacking = state.is_attacking();
        reported.pushed = state.is_pushed();

        let age = (world.state.tick as f64 - since as f64) as f32 / world.state.settings.tick_rate as f32;
        let store = &mut world.state.store;
        let (body, steering) = store.wake(slot);
        body.flags.set(Flags::ATTACKING, state.is_attacking());
        steering.up = Direction::new(up);
        let there = placing(&world.level, state.place(0.0), state.gait());
        // A walker is eased only to where it can walk straight, so that it never passes through a wall.
        let is_blocked = there.gait == Gait::Walk && !can_walk_to(&world.level, body, steering, there.position);
        if is_blocked || body.position.distance(state.place(age)) > SNAP {
            let (body, steering) = store.take(slot);
            let Placing { position, gait, cell } = there;
            store.insert(Body { position, ..body }, SteeringState { gait, cell, ..steering }, &world.state.groups);
        } else {
            steering.gait = there.gait;
        }
    }

    /// The tick of a replica.
    pub fn step(&self, world: &mut World) {
        world.behavior().pass_time_without_thinking();
        world.state.store.slots.forget_free();
        world.state.store.activate(|_| true);
        let workers = world.runtime.workers.clone();
        let level = &world.level;
        let tick = world.state.tick + 1;
        let dt = 1.0 / world.state.settings.tick_rate as f32;
        let store = &mut world.state.store;
        let bodies = store.movers.bodies.chunks_mut(ROWS_PER_PIECE);
        workers.for_each(bodies.zip(store.movers.steerings.chunks_mut(ROWS_PER_PIECE)), |(bodies, steerings)| {
            for (body, steering) in bodies.iter_mut().zip(steerings).filter(|(body, _)| !body.flags.has(Flags::GONE)) {
                if let Some(track) = self.tracks.get(steering.slot as usize) {
                    track.follow(level, body, steering, tick, dt);
                }
            }
        });
        for row in 0..store.movers.bodies.len() {
            let body = &store.movers.bodies[row];
            if body.quiet > 0 && !body.flags.has(Flags::GONE) {
                store.deactivate(store.movers.steerings[row].slot, false, &world.state.groups);
            }
        }
        world.sort_movers(&workers);
        world.scratch.combat.targets.refresh(&world.state.goals);
        world.fly_predicted_shots();
        world.lift_fog();
        world.end_tick();
    }
}

fn can_walk_to(level: &Level, body: &Body, steering: &SteeringState, goal: Vec3) -> bool {
    if steering.gait != Gait::Walk {
        return false;
    }
    let mut position = body.position;
    let mut cell = steering.cell;
    motion::glide(level, &mut position, &mut cell, (goal - body.position).xz());
    position.distance(goal) <= 0.2
}

impl Track {
    /// Moves an agent to where it is to be seen at `tick`, which is `dt` seconds after the last.
    #[inline]
    fn follow(&self, level: &Level, body: &mut Body, steering: &mut SteeringState, tick: Tick, dt: f32) {
        let from = body.position;
        let age = (tick as f64 - self.since as f64) as f32 * dt;
        let stride = self.state.speed(age) * dt;
        let step = stride + (self.state.place(age) - from - stride).clamp_length_max(SNAP) * (EASING * dt).min(1.0);
        let middle = from + step + Vec3::Y * 0.25;
        let is_in_a_wall = || level.has_height() && level.gap(level.frame.column(middle), middle.y).is_none();
        match steering.gait {
            Gait::Walk => motion::glide(level, &mut body.position, &mut steering.cell, step.xz()),
            // Just after a correction it knows better than the level does.
            Gait::Fly if age > 0.25 && is_in_a_wall() => {}
            _ => body.position += step,
        }
        let facing = steering.kinematics.facing;
        let turn = self.facing - facing;
        // An about-turn has no side to go round by.
        let aside = Vec3::Y.cross(self.facing) * f32::from(turn.length_squared() > 3.9);
        steering.last_facing = Direction::new(facing);
        steering.kinematics.facing = (facing + (turn + aside) * (TURNING * dt).min(1.0)).normalize_or(self.facing);
        body.velocity = (body.position - from) / dt;
        body.quiet = u8::from(stride == Vec3::ZERO && body.velocity.length() < EXACT && turn.length() < EXACT);
    }
}
