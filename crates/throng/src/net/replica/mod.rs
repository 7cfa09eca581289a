//! A corrected client's world. Nothing thinks, steers or fights in it: agents go on as the host last said.

use glam::{Vec3, Vec3Swizzles};

use super::facts::Purpose;
use super::{Agent, Command, Loaded, Sight, Target, World};
use crate::agents::{Body, Flags, Gait, SteeringState};
use crate::combat::entry;
use crate::event::{Events, Failure};
use crate::id::{AgentId, GroupId, SiteId, TargetId};
use crate::level::Level;
use crate::math::Direction;
use crate::motion::{self, Placing};
use crate::spatial::ROWS_PER_PIECE;
use crate::time::Tick;

/// Agents in slots from this on are not sent.
pub(crate) const MAX_MIRRORED: usize = 1 << 20;
/// The shares of an error, and of a turn, that are made up in a second, as rates.
const EASING: f32 = 14.0;
const TURNING: f32 = 10.0;
/// An error of more metres than this is not eased; and one of fewer than this is none.
const SNAP: f32 = 3.0;
const EXACT: f32 = 0.01;

/// What the host last said of an agent, as far as the columns do not hold that.
#[derive(Clone, Default)]
pub(super) struct Shadow {
    sight: Sight,
    since: Tick,
    facing: Vec3,
    pub purpose: Purpose,
    pub failure: Option<Failure>,
    pub effects: [bool; 3],
}

/// Where a body goes that is to be at `position`. A walker with no floor there is in the air.
fn placing(level: &Level, position: Vec3, gait: Gait) -> Placing {
    match gait {
        Gait::Walk if !level.is_endless() => {
            let floor = level.floor_at(position).map(|cell| (cell, level.on_floor(cell, position)));
            let floor = floor.or_else(|| level.nearest_floor(position, 1.0, |_| true));
            floor.map_or(Placing { position, gait: Gait::Fall, cell: 0 }, |(cell, position)| Placing {
                position,
                gait,
                cell: cell.index,
            })
        }
        _ => Placing { position, gait, cell: 0 },
    }
}

impl World {
    pub(crate) fn start_mirroring(&mut self) {
        self.shadows = Some(Vec::new());
    }

    /// Makes it a world that runs by itself. If it had to be rebuilt for that, it says so.
    pub(crate) fn stop_following(&mut self) -> Option<Loaded> {
        self.echoes = Default::default();
        self.shadows.as_ref()?;
        Some(self.load(&self.save(&[])).unwrap_or_else(|_| self.clear()))
    }

    pub(crate) fn pending(&mut self) -> &mut Events {
        &mut self.pending
    }

    pub(super) fn shadow(&mut self, slot: u32) -> Option<&mut Shadow> {
        self.shadows.as_mut()?.get_mut(slot as usize).filter(|_| self.store.slots.is_used(slot))
    }

    pub(super) fn shadow_of(&self, slot: u32) -> Option<&Shadow> {
        self.shadows.as_ref()?.get(slot as usize)
    }

    /// `agent` with what only the host knows of it.
    #[cold]
    pub(super) fn as_told(&self, agent: Agent, Shadow { sight, purpose, failure, .. }: &Shadow) -> Agent {
        let chased = purpose.target.and_then(|id| self.target(id).ok());
        let (target, goal) =
            (purpose.target.filter(|_| chased.is_some()), purpose.point.or(chased.map(|it| it.position)));
        Agent {
            target,
            goal,
            failure: *failure,
            status: sight.status(),
            attacking: sight.is_attacking(),
            pushed: sight.is_pushed(),
            ..agent
        }
    }

    pub(crate) fn mirror_target(&mut self, id: TargetId, target: Target) -> Option<()> {
        self.goals.offer(id.0)?;
        self.create_target(target).ok().map(drop)
    }

    pub(crate) fn mirror_sites(&mut self, ids: &[SiteId], command: Command) -> Option<()> {
        let Command::AddSites { settings, positions } = &command else { return None };
        // A site that is added again by its key keeps its id.
        (positions.len() == ids.len())
            .then(|| self.sites.keyed(&settings.key).map(drop).or_else(|| self.sites.offer(ids)))??;
        self.apply(command).ok().map(drop)
    }

    /// Adds the agent `id`, in place of any other in its slot.
    pub(crate) fn bear(&mut self, id: AgentId, group: GroupId, sight: &Sight, since: Tick) -> Option<()> {
        let (slot, health) = (id.slot(), self.groups.get(group).ok()?.settings.max_health);
        ((slot as usize) < MAX_MIRRORED && id.0 as i64 > 0).then_some(())?;
        if self.shadow(slot).is_some() {
            self.banish(self.store.slots.id(slot));
        }
        let (Placing { position, gait, cell }, [facing, _]) =
            (placing(&self.level, sight.place(0.0), sight.gait()), sight.bearings());
        self.store.slots.adopt(id, group, health);
        self.store.insert(Body::new(position, group), SteeringState::new(slot, gait, cell, facing), &self.groups);
        self.groups[group].count += 1;
        self.give_mind(slot);
        // Until it is told otherwise, an agent is well into its first state.
        if self.minds.get(slot).is_some() {
            self.minds[slot].stage = crate::behavior::Stage::Doing;
        }
        *entry(self.shadows.as_mut()?, slot) = Shadow::default();
        self.correct(slot, sight, since);
        Some(())
    }

    /// Removes an agent with no event.
    pub(crate) fn banish(&mut self, id: AgentId) {
        self.for_living(&[id], |world, slot| {
            world.mark(slot, Body::HIDDEN, false);
            world.despawn(slot);
        });
    }

    /// Has the agent in `slot` go on from how it was at the tick `since`, unless it has later word.
    pub(crate) fn correct(&mut self, slot: u32, sight: &Sight, since: Tick) {
        let Some(shadow) = self.shadow(slot).filter(|shadow| shadow.since <= since) else { return };
        let [facing, up] = sight.bearings();
        (shadow.sight, shadow.since, shadow.facing) = (*sight, since, facing);
        let age = (self.tick as f64 - since as f64) as f32 / self.settings.tick_rate as f32;
        let (level, (body, steering)) = (&self.level, self.store.wake(slot));
        body.flags.set(Flags::ATTACKING, sight.is_attacking());
        steering.up = Direction::new(up);
        let (there, from) = (placing(level, sight.place(0.0), sight.gait()), body.position);
        let (mut position, mut cell) = (from, steering.cell);
        if there.gait == Gait::Walk && steering.gait == Gait::Walk {
            motion::glide(level, &mut position, &mut cell, (there.position - from).xz());
        }
        // A walker is eased only to where it can walk straight, so that it never passes through a wall.
        let is_blocked =
            there.gait == Gait::Walk && (steering.gait != Gait::Walk || position.distance(there.position) > 0.2);
        if is_blocked || from.distance(sight.place(age)) > SNAP {
            let (body, steering) = self.store.take(slot);
            let Placing { position, gait, cell } = there;
            self.store.insert(Body { position, ..body }, SteeringState { gait, cell, ..steering }, &self.groups);
        } else {
            steering.gait = there.gait;
        }
    }

    /// Its tick.
    pub(crate) fn glide(&mut self) {
        self.pass_time_unheard();
        self.store.slots.forget_free();
        self.combat.engaged.clear();
        self.store.activate();
        let (level, tick, dt) = (&self.level, self.tick + 1, 1.0 / self.settings.tick_rate as f32);
        let (shadows, movers) = (self.shadows.as_deref().unwrap_or_default(), &mut self.store.movers);
        let [easing, turning] = [EASING, TURNING].map(|rate| (rate * dt).min(1.0));
        let pieces = movers.bodies.chunks_mut(ROWS_PER_PIECE).zip(movers.steerings.chunks_mut(ROWS_PER_PIECE));
        self.workers.for_each(pieces, |(bodies, steerings)| {
            for (body, steering) in bodies.iter_mut().zip(steerings).filter(|row| !row.0.flags.has(Flags::GONE)) {
                let (Shadow { sight, since, facing, .. }, from) = (&shadows[steering.slot as usize], body.position);
                let age = (tick as f64 - *since as f64) as f32 * dt;
                let stride = sight.speed(age) * dt;
                let step = stride + (sight.place(age) - from - stride).clamp_length_max(SNAP) * easing;
                let middle = from + step + Vec3::Y * 0.25;
                match steering.gait {
                    Gait::Walk => motion::glide(level, &mut body.position, &mut steering.cell, step.xz()),
                    // Just after a correction it knows better than the level does.
                    Gait::Fly
                        if age > 0.25
                            && level.has_height()
                            && level.gap(level.frame.column(middle), middle.y).is_none() => {}
                    _ => body.position += step,
                }
                let turn = *facing - steering.kinematics.facing;
                steering.last_facing = Direction::new(steering.kinematics.facing);
                // An about-turn has no side to go round by.
                let aside = Vec3::Y.cross(*facing) * f32::from(turn.length_squared() > 3.9);
                steering.kinematics.facing =
                    (steering.kinematics.facing + (turn + aside) * turning).normalize_or(*facing);
                body.velocity = (body.position - from) / dt;
                body.quiet = u8::from(stride == Vec3::ZERO && body.velocity.length() < EXACT && turn.length() < EXACT);
            }
        });
        for row in 0..self.store.movers.bodies.len() {
            let (body, slot) = (&self.store.movers.bodies[row], self.store.movers.steerings[row].slot);
            if body.quiet > 0 && !body.flags.has(Flags::GONE) {
                self.store.deactivate(slot, false, &self.groups);
            }
        }
        self.store.movers.sort(motion::cell_side(&self.groups), &self.store.slots, self.simd, &self.workers);
        self.mark_targets();
        self.fly_echoes();
        self.report();
    }
}
