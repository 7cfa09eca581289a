//! Who controls an agent. Every change of an agent's intent is made here.
//!
//! [`Controller::of`] gives the order of precedence. The methods hand an agent from one controller to another, and
//! [`decide`] lets the present one choose again at the group's interval.

use glam::{Vec2, Vec3};

use super::{Guidance, OrderContext, chase};
use crate::agents::{Body, Flags, Gait, Groups, SteeringState};
use crate::id::GoalId;
use crate::intent::{Intent, Status};
use crate::level::Level;
use crate::nav::{Goals, Kind, Nav};
use crate::spatial::ROWS_PER_PIECE;
use crate::time::Tick;

/// What says where an agent heads. The first that applies has control.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Controller {
    /// It has an enemy.
    Fight,
    /// It makes for an obstacle that is in its way.
    Siege,
    /// A move order steers it, or it was told to stand. A behaviour acts through this one.
    MoveOrder,
    /// It follows a field, to the point or the target of its order, or else to the best target.
    Chase,
}

impl Controller {
    #[inline]
    fn of(body: &Body, steering: &SteeringState, goals: &Goals) -> Self {
        if body.is_engaged() {
            Self::Fight
        } else if goals[steering.goal].kind == Kind::Breach && !is_immobile(body) {
            Self::Siege
        } else if body.flags.has(Flags::ROUTED) {
            Self::MoveOrder
        } else {
            Self::Chase
        }
    }
}

#[inline]
fn is_immobile(body: &Body) -> bool {
    body.flags.has(Flags::HELD | Flags::ASLEEP | Flags::GONE)
}

/// What deciding reads.
pub(crate) struct Situation<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub nav: &'a Nav,
    pub tick: Tick,
}

/// The goal and the intent that an agent's controller wants now.
#[inline]
fn choose(situation: &Situation, body: &Body, steering: &SteeringState) -> (GoalId, Intent) {
    match Controller::of(body, steering, situation.goals) {
        Controller::Fight if steering.intent == Intent::Direct && !is_immobile(body) => (GoalId::ENEMY, Intent::Direct),
        Controller::Fight => (GoalId::ENEMY, Intent::Hold),
        Controller::Siege => (steering.goal, Intent::Field),
        Controller::MoveOrder if steering.goal == GoalId::OWN && !is_immobile(body) => (GoalId::OWN, Intent::Route),
        Controller::MoveOrder => (steering.goal, Intent::Hold),
        Controller::Chase => chase::choose(situation, body, steering),
    }
}

/// The `decide` phase, for up to a piece of rows that last decided `ticks` ago.
pub(crate) fn decide(situation: &Situation, ticks: u16, bodies: &[Body], steerings: &mut [SteeringState]) {
    // Listed first, without a branch, because which rows are due cannot be predicted.
    let mut due = [0_u16; ROWS_PER_PIECE];
    let mut count = 0;
    for (row, steering) in steerings.iter_mut().enumerate() {
        due[count % ROWS_PER_PIECE] = row as u16;
        count += usize::from(steering.think == 0);
        steering.think = steering.think.saturating_sub(ticks);
    }
    for &row in &due[..count] {
        let body = &bodies[usize::from(row)];
        let steering = &mut steerings[usize::from(row)];
        // Agents spawned together come to decide on different ticks.
        let interval = u32::from(situation.groups[body.group].think_ticks);
        steering.think = (interval - 1 - (situation.tick as u32).wrapping_add(steering.slot) % interval) as u16;
        let (goal, intent) = choose(situation, body, steering);
        if intent != steering.intent {
            steering.nav_cache.forget();
        }
        steering.goal = goal;
        steering.intent = intent;
    }
}

/// Whether an agent would still choose as it last did.
fn is_decided(situation: &Situation, body: &Body, steering: &SteeringState) -> bool {
    let (goal, intent) = choose(situation, body, steering);
    let holds_alike = (intent == Intent::Hold) == (steering.intent == Intent::Hold);
    let is_direct_no_more = steering.intent == Intent::Direct && intent != Intent::Direct;
    body.flags.has(Flags::ASLEEP) || (goal == steering.goal && holds_alike && !is_direct_no_more)
}

/// Makes an agent hold still until it decides, which is on the next tick.
fn await_decision(steering: &mut SteeringState, goal: GoalId) {
    steering.goal = goal;
    steering.intent = Intent::Hold;
    steering.think = 0;
}

fn set_status_unless_falling(steering: &mut SteeringState, status: Status) {
    if steering.status != Status::Falling {
        steering.status = status;
    }
}

impl OrderContext<'_> {
    /// Wakes an agent, to decide on the next tick.
    pub fn reconsider(&mut self, slot: u32) {
        self.store.wake(slot).1.think = 0;
    }

    /// Lets an agent that has stopped rest, unless it would now choose otherwise. That change came while it was awake,
    /// so nothing would wake it.
    pub fn rest(&mut self, slot: u32, watches: bool) {
        let situation =
            Situation { level: self.level, groups: self.groups, goals: self.goals, nav: self.nav, tick: self.tick };
        let (body, steering) = self.store.get(slot);
        if is_decided(&situation, body, steering) {
            self.store.deactivate(slot, watches, self.groups);
        } else {
            self.store.wake_quietly(slot).1.think = 0;
        }
    }

    /// Ends an agent's order and makes it stand, where it would otherwise chase.
    pub fn stand(&mut self, slot: u32) {
        self.cancel(slot);
        let (body, steering) = self.store.get_mut(slot);
        body.flags.set(Flags::ROUTED, true);
        body.flags.set(Flags::ATTACKING | Flags::RESIGNED, false);
        steering.goal = GoalId::ANY;
        steering.intent = Intent::Hold;
        set_status_unless_falling(steering, Status::Idle);
    }

    /// Lets an agent that stands chase the best target.
    pub fn stop_standing(&mut self, slot: u32) {
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::ROUTED, false);
        steering.think = 0;
    }

    /// Makes an agent chase a target, or with [`GoalId::ANY`] do as its group does.
    pub fn chase(&mut self, slot: u32, target: GoalId) {
        // Repeating an order changes nothing, so a script may give it every frame.
        let body = self.store.body(slot);
        if body.order == target && !body.flags.has(Flags::ROUTED) {
            return;
        }
        self.cancel(slot);
        let (body, steering) = self.store.wake(slot);
        body.order = target;
        body.flags.set(Flags::ASLEEP | Flags::RESIGNED, false);
        await_decision(steering, target);
        steering.nav_cache.forget();
        steering.status = if target == GoalId::ANY { Status::Idle } else { Status::Moving };
        self.goals.count(target, (target != GoalId::ANY).into(), 0);
    }

    /// Tells `motion` what an agent's move order now asks for. A fight or a siege keeps control until it ends.
    pub(super) fn steer(&mut self, slot: u32) {
        let (body, steering) = self.store.wake_quietly(slot);
        let order = &self.orders.moves[slot];
        let guidance = order.guidance;
        let party = order.waypoint.party.max(self.goals[body.order].users);
        self.orders.moves.steering_targets[slot as usize] =
            order.steering_target(self.level, &self.groups[body.group].settings, party);
        body.flags.set(Flags::ROUTED, guidance != Guidance::Field);
        if body.is_engaged() || self.goals[steering.goal].kind == Kind::Breach {
            return;
        }
        steering.intent = Intent::Hold;
        match guidance {
            Guidance::Route | Guidance::Straight | Guidance::March => {
                steering.goal = GoalId::OWN;
                if !body.flags.has(Flags::HELD | Flags::ASLEEP) {
                    steering.intent = Intent::Route;
                }
            }
            Guidance::Field => {
                await_decision(steering, body.order);
                // A climber that held still until then would let go of its wall.
                if !body.flags.has(Flags::HELD | Flags::ASLEEP) {
                    steering.intent = Intent::Field;
                }
            }
            Guidance::None | Guidance::Waiting | Guidance::Halted => steering.goal = GoalId::ANY,
        }
        if !body.flags.has(Flags::ARRIVED) {
            set_status_unless_falling(steering, Status::Moving);
        }
        steering.nav_cache.forget();
    }

    /// Hands an agent to its fight. It goes for its enemy if it `approaches`, and otherwise stands and faces it.
    pub fn engage(&mut self, slot: u32, approaches: bool, in_range: bool) {
        let (body, steering) = self.store.get_mut(slot);
        if steering.goal != GoalId::ENEMY {
            steering.nav_cache.forget();
        }
        steering.goal = GoalId::ENEMY;
        steering.intent = if approaches { Intent::Direct } else { Intent::Hold };
        body.set_mark(Body::ENGAGED, true);
        body.flags.set(Flags::RESIGNED, false);
        body.flags.set(Flags::ATTACKING, in_range);
    }

    /// Takes an agent from its fight or its siege, because its order is ending.
    pub(super) fn break_off(&mut self, slot: u32) {
        let (body, steering) = self.store.get_mut(slot);
        if body.is_engaged() || self.goals[steering.goal].kind == Kind::Breach {
            body.set_mark(Body::ENGAGED, false);
            await_decision(steering, GoalId::ANY);
        }
    }

    /// Hands an agent to a siege.
    pub fn besiege(&mut self, slot: u32, breach: GoalId) {
        let (body, steering) = self.store.wake(slot);
        body.flags.set(Flags::RESIGNED | Flags::STRANDED, false);
        steering.goal = breach;
        steering.intent = Intent::Field;
        steering.think = 0;
        steering.nav_cache.forget();
    }

    /// Gives an agent back to its order after a fight or a siege. It needs a new way if it has `strayed`.
    pub fn resume(&mut self, slot: u32, strayed: bool) {
        let (body, steering) = self.store.wake(slot);
        body.set_mark(Body::ENGAGED, false);
        body.flags.set(Flags::ATTACKING, false);
        await_decision(steering, GoalId::ANY);
        set_status_unless_falling(steering, Status::Idle);
        match self.orders.moves.get(slot) {
            Some(_) if strayed => self.set_out(slot),
            Some(_) => self.steer(slot),
            None => {}
        }
    }

    /// Stops the moving agents that head for `goal`, whose id may soon name something else.
    pub(super) fn turn_from(&mut self, goal: GoalId) {
        for steering in self.store.movers.steerings.iter_mut().filter(|steering| steering.goal == goal) {
            await_decision(steering, GoalId::ANY);
        }
    }

    /// Turns an agent at once to the unit direction `way`. One that has a place in a formation keeps facing so there.
    pub fn face(&mut self, slot: u32, way: Vec2) {
        let (body, steering) = self.store.get_mut(slot);
        steering.face(way);
        if body.flags.has(Flags::ARRIVED)
            && self.orders.moves.get(slot).is_some_and(|order| order.waypoint.rank.facing != Vec2::ZERO)
        {
            self.orders.moves[slot].waypoint.rank.facing = way;
            // A snapshot has no steering targets.
            if let Some(target) = self.orders.moves.steering_targets.get_mut(slot as usize) {
                target.facing = way;
            }
        }
    }

    /// Gives an agent its velocity for the next tick, whoever controls it. Walls and the crowd still have their say.
    pub fn drive(&mut self, slot: u32, velocity: Vec3) {
        let (body, steering) = self.store.wake(slot);
        if body.flags.has(Flags::KNOCKED) && steering.gait == Gait::Fall {
            return;
        }
        body.flags.set(Flags::STRUCK, true);
        body.flags.set(Flags::KNOCKED | Flags::RESIGNED, false);
        let drive = &mut steering.kinematics.drive;
        *drive = if steering.gait == Gait::Fly { velocity } else { velocity.with_y(drive.y) };
        steering.stall = 0;
    }

    /// Holds an agent where it is, whoever controls it; or lets it go.
    pub fn set_held(&mut self, slot: u32, held: bool) {
        self.set_immobile(slot, Flags::HELD, held);
    }

    /// Puts an agent to sleep, or wakes it. One that a scene stands in for stays asleep, since that is all that moves it.
    pub fn set_asleep(&mut self, slot: u32, asleep: bool) {
        if asleep || !self.store.body(slot).has_mark(Body::SWAPPED) {
            self.set_immobile(slot, Flags::ASLEEP, asleep);
        }
    }

    fn set_immobile(&mut self, slot: u32, flag: u16, on: bool) {
        let before = *self.store.body(slot);
        if before.flags.has(flag) == on {
            return;
        }
        self.wake_behind(&before);
        let (body, steering) = self.store.wake(slot);
        body.flags.set(flag, on);
        steering.think = 0;
        if on && !body.flags.has(Flags::KNOCKED) {
            // Only a fall goes on.
            let drive = &mut steering.kinematics.drive;
            *drive = Vec3::Y * drive.y.min(0.0) * f32::from(steering.gait == Gait::Fall);
        }
    }
}
