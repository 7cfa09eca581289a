//! Moves that take over from steering for a moment: leaps, charges, backing away, and velocities that a script sets.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::impulses::{MAX_IMPULSE, TAKE_OFF};
use super::{CombatContext, Enemy, Sighting};
use crate::agents::{AttackKind, Body, Flags, Gait};
use crate::error::{Error, check, check_position, check_vector};
use crate::id::AgentId;
use crate::math::{is_position, is_within, lift, limit};
use crate::spatial::Cylinder;
use crate::time::Tick;

/// A leap rises above its higher end by this share of its width, unless it is told how far; and at least these metres.
const ARC: f32 = 0.25;
const LOWEST: f32 = 0.4;
/// A charge at an enemy goes on for this many metres past where that was.
const OVERSHOOT: f32 = 1.0;
/// A charge has met a wall if it makes less than this share of its speed, from this many seconds on.
const STOPPED: f32 = 0.25;
const RUN_UP: f32 = 0.2;
/// It meets an enemy within this many metres.
const TOUCH: f32 = 0.15;
/// One that backs away wants this many metres of room, and tries these turns from straight back, in radians.
const ROOM: f32 = 1.5;
const TURNS: [f32; 5] = [0.0, 0.8, -0.8, 1.6, -1.6];

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Rush {
    /// A velocity that lasts until `ends`.
    Steady {
        velocity: Vec3,
        ends: Tick,
    },
    /// Straight to a point. If it `attacks`, it ends at the first enemy.
    Charge {
        to: Vec3,
        speed: f32,
        began: Tick,
        ends: Tick,
        attacks: bool,
    },
    Leap {
        attacks: bool,
    },
}

impl Rush {
    pub fn is_possible(&self) -> bool {
        match *self {
            Self::Steady { velocity, .. } => is_within(velocity, MAX_IMPULSE),
            Self::Charge { to, speed, .. } => is_position(to) && (0.0..=MAX_IMPULSE).contains(&speed),
            Self::Leap { .. } => true,
        }
    }
}

fn one_or_each<T: Copy>(ids: &[AgentId], values: &[T]) -> Result<impl Iterator<Item = (AgentId, T)>, Error> {
    if values.len() != 1 && values.len() != ids.len() {
        return Err(Error::UnequalValues { ids: ids.len(), values: values.len() });
    }
    Ok(ids.iter().copied().zip(values.iter().copied().cycle()))
}

impl CombatContext<'_> {
    /// Calls `action` for each of `ids` that is alive and free to move, with its own of `values` or the one for all.
    fn for_movers(
        &mut self,
        ids: &[AgentId],
        values: &[Vec3],
        action: impl Fn(&mut Self, u32, Vec3),
    ) -> Result<(), Error> {
        for (place, (id, value)) in one_or_each(ids, values)?.enumerate() {
            self.store.prefetch_after(ids, place);
            let is_free = |body: &Body| !body.flags.has(Flags::CARRIED) && !body.has_mark(Body::SWAPPED);
            if let Some(slot) = self.store.slots.find(id).filter(|&slot| is_free(self.store.body(slot))) {
                action(self, slot, value);
            }
        }
        Ok(())
    }

    /// Gives agents a velocity for `seconds`, or for the next tick.
    pub fn set_velocities(&mut self, ids: &[AgentId], velocities: &[Vec3], seconds: f32) -> Result<(), Error> {
        check("seconds", seconds, 0.0, 1e6)?;
        velocities.iter().try_for_each(|&velocity| check_vector("a velocity", velocity, MAX_IMPULSE))?;
        let ends = self.after(seconds) - 1;
        self.for_movers(ids, velocities, |context, slot, velocity| {
            context.combat.rushes.remove(slot);
            let (body, steering) = context.store.get(slot);
            if steering.gait == Gait::Climb || (steering.gait != Gait::Fly && velocity.y >= TAKE_OFF) {
                context.launch(slot, velocity);
            } else if body.flags.has(Flags::ASLEEP) || context.behaviors.get(slot).is_some_and(|own| own.present) {
                context.behavior().disturb(slot, true);
            }
            context.keep_velocity(slot, velocity, ends);
        })
    }

    /// `ends` is the last tick that has it.
    fn keep_velocity(&mut self, slot: u32, velocity: Vec3, ends: Tick) {
        self.orders().drive(slot, velocity);
        if ends > self.tick {
            self.combat.rushes.insert(slot, Rush::Steady { velocity, ends });
        }
    }

    /// Replaces an agent's velocity as an impulse would add to it.
    fn launch(&mut self, slot: u32, velocity: Vec3) {
        self.store.get_mut(slot).1.kinematics.drive = Vec3::ZERO;
        self.knock(slot, velocity);
    }

    pub fn leap_all(&mut self, ids: &[AgentId], positions: &[Vec3], height: f32) -> Result<(), Error> {
        check("height", height, 0.0, 1000.0)?;
        positions.iter().try_for_each(|&position| check_position("position", position))?;
        self.for_movers(ids, positions, |context, slot, position| {
            if context.can_take_off(slot) && !context.is_rushing(slot) {
                context.leap(slot, position, height, false);
            }
        })
    }

    fn can_take_off(&self, slot: u32) -> bool {
        let (body, steering) = self.store.get(slot);
        steering.gait != Gait::Fall && !self.combat.is_stunned(slot, body, self.tick)
    }

    pub fn charge_all(&mut self, ids: &[AgentId], positions: &[Vec3], speed: f32) -> Result<(), Error> {
        check("speed", speed, 0.0, MAX_IMPULSE.into())?;
        positions.iter().try_for_each(|&position| check_position("position", position))?;
        self.for_movers(ids, positions, |context, slot, position| {
            let speed = if speed > 0.0 { speed } else { context.group_of(slot).attack.charge_speed };
            if context.can_take_off(slot) {
                context.charge(slot, position, speed, false);
            }
        })
    }

    /// The upward speed and the seconds of a leap between two points, which rises by `height` above the higher.
    fn arc(&self, slot: u32, [from, to]: [Vec3; 2], height: f32) -> (f32, f32) {
        let gravity = self.settings.gravity;
        let height = if height > 0.0 { height } else { LOWEST.max(ARC * from.xz().distance(to.xz())) };
        let [up, down] = [from, to].map(|end| (2.0 * gravity * (from.y.max(to.y) + height - end.y)).sqrt());
        let fastest = down.min(self.group_of(slot).fall_speed);
        let falling = (fastest + 0.5 * (down * down - fastest * fastest) / fastest) / gravity;
        // A fall loses half a tick's gravity to the steps that it is taken in.
        (up + 0.5 * gravity / self.settings.tick_rate as f32, up / gravity + falling)
    }

    /// With no height to leap into, it covers the ground in the same time.
    fn leap(&mut self, slot: u32, to: Vec3, height: f32, attacks: bool) {
        let (body, steering) = self.store.get(slot);
        let from = body.position;
        let (up, seconds) = self.arc(slot, [from, to], height);
        if self.level.is_flat() || steering.gait == Gait::Fly {
            return self.charge(slot, to, (from.distance(to) / seconds).clamp(0.1, MAX_IMPULSE), attacks);
        }
        self.launch(slot, limit(lift((to - from).xz() / seconds, up.max(TAKE_OFF)), MAX_IMPULSE));
        if let Some(way) = (to - from).xz().try_normalize() {
            self.orders().face(slot, way);
        }
        self.combat.rushes.insert(slot, Rush::Leap { attacks });
    }

    fn charge(&mut self, slot: u32, to: Vec3, speed: f32, attacks: bool) {
        if self.store.get(slot).1.gait == Gait::Climb {
            self.launch(slot, Vec3::ZERO);
        }
        self.behavior().disturb(slot, true);
        let seconds = self.store.body(slot).position.distance(to) / speed;
        let ends = self.after(1.5 * seconds + RUN_UP);
        self.combat.rushes.insert(slot, Rush::Charge { to, speed, began: self.tick, ends, attacks });
        self.run_towards(slot, to, speed);
    }

    /// Returns whether it has any way left to go.
    fn run_towards(&mut self, slot: u32, to: Vec3, speed: f32) -> bool {
        let (body, steering) = self.store.get(slot);
        let way = if steering.gait == Gait::Fly { to - body.position } else { (to - body.position).with_y(0.0) };
        let velocity = limit(way * self.settings.tick_rate as f32, speed);
        self.orders().drive(slot, velocity);
        way.length() > 0.05
    }

    /// An agent's leap or charge at its enemy begins.
    pub(super) fn rush_at(&mut self, slot: u32, Sighting { body: enemy, velocity, .. }: Sighting) {
        let body = self.store.body(slot);
        if body.flags.has(Flags::CARRIED | Flags::HELD) {
            return;
        }
        let (group, from) = (self.group_of(slot), body.position);
        let way = (enemy.feet - from).with_y(0.0).normalize_or_zero();
        if group.attack.kind == AttackKind::Charge {
            return self.charge(slot, enemy.feet + way * OVERSHOOT, group.attack.charge_speed, true);
        }
        let short = (group.radius + enemy.radius).min(from.xz().distance(enemy.feet.xz()));
        let lead = velocity.with_y(0.0) * self.arc(slot, [from, enemy.feet], 0.0).1;
        let before_it = enemy.feet + lead - way * short;
        // Before an enemy who stands at an edge there is nothing to land on.
        let has_floor = !self.level.has_height() || self.level.walk_to(enemy.feet, before_it.xz()).is_some();
        self.leap(slot, if has_floor { before_it } else { enemy.feet }, 0.0, true);
    }

    /// An agent steps back from `enemy` for `seconds`, or aside if there is no room behind it.
    pub(super) fn back_away(&mut self, slot: u32, enemy: Cylinder, seconds: f32) {
        let (body, steering) = self.store.get(slot);
        let group = &self.groups[body.group].settings;
        let back = (body.position - enemy.feet).xz().normalize_or(Vec2::X);
        let side = if slot.is_multiple_of(2) { 1.0 } else { -1.0 };
        let has_room = |way: &Vec2| {
            let to = body.position.xz() + *way * (group.radius + ROOM);
            steering.gait == Gait::Fly || self.level.is_endless() || self.level.walk_to(body.position, to).is_some()
        };
        let mut ways = TURNS.into_iter().map(|turn| Vec2::from_angle(turn * side).rotate(back));
        let is_free = !body.flags.has(Flags::KNOCKED | Flags::CARRIED | Flags::HELD);
        if is_free
            && matches!(steering.gait, Gait::Walk | Gait::Fly)
            && let Some(way) = ways.find(has_room)
        {
            let pace = if body.has_mark(Body::PACED) { self.combat.paces[slot as usize] } else { 1.0 };
            let speed = (group.strafe_speed * pace).min(MAX_IMPULSE);
            self.keep_velocity(slot, lift(way * speed, 0.0), self.after(seconds));
        }
    }

    /// Lets an agent's leap or charge end with no blow.
    pub(super) fn disarm_rush(&mut self, slot: u32) {
        let Some(mut rush) = self.combat.rushes.get(slot).copied() else { return };
        if let Rush::Leap { attacks } | Rush::Charge { attacks, .. } = &mut rush {
            *attacks = false;
        }
        self.combat.rushes.insert(slot, rush);
    }

    /// Whether an agent is in a leap or a charge.
    #[inline]
    pub(super) fn is_rushing(&self, slot: u32) -> bool {
        matches!(self.combat.rushes.get(slot), Some(Rush::Leap { .. } | Rush::Charge { .. }))
    }

    /// Sets the velocities of the next tick, and ends the leaps and charges that are over.
    pub(super) fn advance_rushes(&mut self) {
        for slot in self.combat.rushes.slots() {
            let Some(&rush) = self.combat.rushes.get(slot) else { continue };
            let (&body, steering) = self.store.get(slot);
            let is_stopped =
                body.flags.has(Flags::KNOCKED | Flags::CARRIED) || self.combat.is_stunned(slot, &body, self.tick);
            match rush {
                Rush::Steady { velocity, ends } if self.tick < ends && !is_stopped => {
                    self.orders().drive(slot, velocity)
                }
                Rush::Steady { .. } => drop(self.combat.rushes.remove(slot)),
                Rush::Leap { .. } if steering.gait == Gait::Fall && !body.flags.has(Flags::CARRIED) => {}
                Rush::Leap { attacks } => {
                    self.orders().drive(slot, Vec3::ZERO);
                    self.end_rush(slot, attacks);
                }
                Rush::Charge { .. } if is_stopped => self.end_rush(slot, false),
                Rush::Charge { to, speed, began, ends, attacks } => {
                    let is_under_way = self.tick >= began.saturating_add(self.settings.ticks(RUN_UP));
                    let is_blocked = is_under_way && body.velocity.length() < STOPPED * speed;
                    let has_met = attacks && self.touches_enemy(slot);
                    if self.tick >= ends || is_blocked || has_met || !self.run_towards(slot, to, speed) {
                        self.orders().drive(slot, Vec3::ZERO);
                        self.end_rush(slot, attacks);
                    }
                }
            }
        }
    }

    fn touches_enemy(&self, slot: u32) -> bool {
        let group = self.group_of(slot);
        let own = Cylinder::of(self.store.body(slot).position, group);
        let itself = Enemy::Agent(self.store.slots.id(slot));
        let mut touches = false;
        self.arena().enemies_near(own.middle(), own.radius + 0.5 * own.height + TOUCH, group.team, |enemy, body| {
            touches |= enemy != itself && own.gap(body) <= TOUCH;
        });
        touches
    }

    fn end_rush(&mut self, slot: u32, attacks: bool) {
        self.combat.rushes.remove(slot);
        self.events.landings.push((self.store.slots.id(slot), self.store.body(slot).position));
        if attacks {
            self.slam(slot, 0.0);
        }
    }
}
