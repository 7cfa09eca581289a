//! Carrying out a state's action: setting out for it, doing it round by round, and stopping.

use glam::{Vec3, Vec3Swizzles};

use super::World;
use crate::agents::{Body, Flags};
use crate::behavior::{Action, Hold, Place, Span, Stage, Step};
use crate::event::Failure;
use crate::id::{GoalId, SiteId};
use crate::intent::{Intent, Status};
use crate::math::{Purpose, Random, lift};
use crate::names::Name;
use crate::orders::Stop;
use crate::sites::{Offer, Site};
use crate::time::{millis, ticks};

/// A failed state waits 1 s before it is tried again, and twice as long each time up to this many doublings.
const DOUBLINGS: u8 = 5;
/// Beginning an action counts as this many more thoughts.
const START: usize = 7;
/// How many points a wanderer or a fugitive tries.
const TRIES: u64 = 8;
/// An agent is still at its site within this many metres of where it would go to.
const STILL_THERE: f32 = 2.0;

type Acted = Result<(), Failure>;

impl World {
    fn set_stage(&mut self, slot: u32, stage: Stage) {
        let (mind, group) = (&mut self.minds.all[slot as usize], self.store.slots.groups[slot as usize]);
        self.minds.troupes[group.index()].iter_mut().for_each(|troupe| troupe.settle(mind, self.clock.now));
        mind.stage = stage;
    }

    /// Makes an agent stand, and not chase.
    pub(super) fn stand(&mut self, slot: u32) {
        self.dismiss(slot);
        let (body, steering) = self.store.get_mut(slot);
        body.flags.set(Flags::ROUTED, true);
        body.flags.set(Flags::ATTACKING | Flags::RESIGNED, false);
        (steering.goal, steering.intent) = (GoalId::ANY, Intent::Hold);
        steering.status = if steering.status == Status::Falling { steering.status } else { Status::Idle };
    }

    /// Takes an agent out of steering, and perhaps out of sight; or brings it back.
    fn withdraw(&mut self, slot: u32, asleep: bool, hidden: bool) {
        self.set_flag(slot, Flags::ASLEEP, asleep);
        self.mark(slot, Body::HIDDEN, hidden);
    }

    /// Sets or clears one of the marks that keep an agent from being drawn.
    pub(super) fn mark(&mut self, slot: u32, mark: u8, on: bool) {
        let body = self.store.get_mut(slot).0;
        let (count, was_drawn) = (&mut self.groups[body.group].hidden, body.is_drawn());
        body.marks = body.marks & !mark | (mark * u8::from(on));
        *count = *count + u32::from(was_drawn) - u32::from(body.is_drawn());
    }

    /// Undoes all that an action has set going, and ends its claims. It remembers its site.
    pub(super) fn stop_acting(&mut self, slot: u32, stage: Stage) {
        let withdrawn = matches!(self.minds[slot].stage, Stage::Doing | Stage::Over);
        self.set_stage(slot, stage);
        self.stand(slot);
        if withdrawn {
            self.withdraw(slot, false, false);
        }
        self.down_tools(slot);
        let mind = &mut self.minds[slot];
        let (good, site, outgoing) = (mind.reserved, mind.site, std::mem::take(&mut mind.outgoing));
        let (destination, incoming) = std::mem::take(&mut mind.incoming);
        (mind.until, mind.news) = (0, None);
        for (site, outgoing, incoming) in [(site, outgoing, 0), (destination, 0, incoming)] {
            if outgoing + incoming > 0 {
                self.sites.reserve(site, good, -outgoing, -incoming);
            }
        }
        [Hold::Visit, Hold::Destination].into_iter().for_each(|hold| self.hold(slot, hold, SiteId::NONE));
    }

    fn down_tools(&mut self, slot: u32) {
        let (site, hands) = (self.minds[slot].site, std::mem::take(&mut self.minds[slot].hands));
        if hands > 0 {
            self.sites.staff(site, -i64::from(hands), self.clock.now);
        }
    }

    /// Makes an agent begin its action again with its next thought.
    pub(super) fn restart(&mut self, slot: u32) {
        if self.minds.get(slot).is_some_and(|mind| mind.stage != Stage::Interrupted) {
            self.stop_acting(slot, Stage::Fresh);
            let mind = &mut self.minds[slot];
            (mind.arrived, mind.done, mind.failure) = (false, false, None);
            self.prod(slot);
        }
    }

    /// Ends an agent's action in failure. Its state is not entered or tried again for a while.
    pub(super) fn upset(&mut self, slot: u32, failure: Failure) {
        if self.minds.get(slot).is_none_or(|mind| matches!(mind.stage, Stage::Interrupted)) {
            return;
        }
        let walked = self.minds[slot].stage == Stage::Walking;
        self.stop_acting(slot, Stage::Failed);
        let (mind, rate) = (&mut self.minds.all[slot as usize], self.settings.tick_rate);
        mind.avoids = if walked && failure == Failure::NoRoute { mind.site } else { SiteId::NONE };
        (mind.site, mind.present, mind.failure) = (SiteId::NONE, false, Some(failure));
        (mind.shunned, mind.retry) =
            (mind.shunned | 1 << mind.state, self.tick + (u64::from(ticks(1.0, rate)) << mind.strikes));
        (mind.strikes, mind.last_failure) = ((mind.strikes + 1).min(DOUBLINGS), Some(failure));
        self.prod(slot);
    }

    /// Ends an agent's action for good. It keeps its claims.
    pub(super) fn finish(&mut self, slot: u32) {
        self.down_tools(slot);
        self.set_stage(slot, Stage::Over);
        (self.minds[slot].done, self.minds[slot].until) = (true, 0);
        self.prod(slot);
    }

    /// Begins an action, in place of whatever the agent was doing.
    pub(super) fn start(&mut self, slot: u32, step: &Step, destination: SiteId) -> Acted {
        self.minds.thoughts += START;
        let mind = &mut self.minds[slot];
        let (before, was_there) = (std::mem::take(&mut mind.site), std::mem::take(&mut mind.present));
        (mind.arrived, mind.done, mind.failure) = (false, false, None);
        let cargo = mind.cargo;
        match step.state.action {
            Action::Deliver if cargo.1 == 0 => {
                self.finish(slot);
                return Ok(());
            }
            Action::Take if cargo.1 > 0 && cargo.0 != step.good => return Err(Failure::Full),
            Action::Take if cargo.1 >= step.amount => {
                self.finish(slot);
                return Ok(());
            }
            Action::Wander | Action::Flee => return self.roam(slot, step),
            _ if !step.needs_a_site() => {
                (mind.site, mind.present) = (SiteId::NONE, false);
                return self.begin_doing(slot, step);
            }
            _ => {}
        }
        // Goods go where they were meant for, and not back where they came from.
        let known = match step.state.action {
            Action::Deliver if step.kind != Name::NONE && destination != SiteId::NONE => destination,
            _ => before,
        };
        let id = self.choose_site(slot, step, known)?;
        let (site, position) = (self.sites.get(id).ok_or(Failure::NoSite)?, self.store.get(slot).0.position);
        let (spot, near) = self.approach(slot, site).ok_or(Failure::NoRoute)?;
        self.minds[slot].site = id;
        self.reserve(slot, step, id)?;
        if was_there
            && before == id
            && position.xz().distance(spot.xz()) <= near + STILL_THERE + self.crowd_at(id, slot)
        {
            return self.begin_doing(slot, step);
        }
        self.walk_to(slot, spot, near);
        Ok(())
    }

    /// How far the other users of a site may keep an agent from its spot.
    fn crowd_at(&self, id: SiteId, slot: u32) -> f32 {
        let users = self.sites.get(id).map_or(0, |site| site.holders.len());
        crate::intent::crowd(users as u32) * self.groups[self.store.slots.groups[slot as usize]].settings.radius
    }

    /// Claims the goods that an agent comes for, and the room for them.
    fn reserve(&mut self, slot: u32, step: &Step, id: SiteId) -> Acted {
        let (now, (carried, load)) = (self.clock.now, self.minds[slot].cargo);
        let site = self.sites.get(id).ok_or(Failure::NoSite)?;
        let (good, mut outgoing, mut incoming) = match step.state.action {
            Action::Take => (step.good, site.spare(step.good, now).min(step.amount - load), (SiteId::NONE, 0)),
            Action::Deliver => (carried, 0, (id, site.room(carried, now).min(load))),
            _ => return Ok(()),
        };
        if step.state.action == Action::Take && step.other_kind != Name::NONE {
            let has_room = |_: &Self, other: &Site| other.id != id && other.room(good, now) > load;
            let other = self.discover(slot, step.other_kind, (site.position, 0), has_room)?;
            outgoing = outgoing.min(self.sites.get(other).map_or(0, |other| other.room(good, now)) - load);
            incoming = (other, outgoing + load);
            self.hold(slot, Hold::Destination, other);
        }
        self.sites.reserve(id, good, outgoing, 0);
        self.sites.reserve(incoming.0, good, 0, incoming.1);
        let mind = &mut self.minds[slot];
        (mind.reserved, mind.outgoing, mind.incoming) = (good, outgoing, incoming);
        Ok(())
    }

    fn walk_to(&mut self, slot: u32, position: Vec3, radius: f32) {
        self.set_stage(slot, Stage::Walking);
        self.errands.reserve(self.store.slots.len());
        self.begin(slot, Stop { position, radius, party: 1, ..Stop::default() });
    }

    /// Sets out for a random point, or for one away from the nearest enemy.
    fn roam(&mut self, slot: u32, step: &Step) -> Acted {
        let (position, range) = (self.store.get(slot).0.position, step.state.range);
        let flees = step.state.action == Action::Flee;
        let threat = flees.then(|| self.threat(slot, range)).flatten();
        if flees && threat.is_none() {
            self.finish(slot);
            return Ok(());
        }
        let own =
            self.sites.get(self.minds[slot].site_at(step.state.place)).filter(|_| step.state.place != Place::Nearest);
        let point = |attempt: u64| {
            let dice = Random::new(
                self.settings.seed,
                Purpose::Spot,
                self.store.slots.id(slot).0,
                self.tick * TRIES + attempt,
            );
            match threat {
                // Each try turns farther aside, and goes less far.
                Some(threat) => {
                    let way =
                        (position - threat).xz().normalize_or_zero() + dice.heading() * (0.2 + 0.2 * attempt as f32);
                    position + lift(way.normalize_or(dice.heading()) * range / (1.0 + 0.3 * attempt as f32), 0.0)
                }
                None => {
                    own.map_or(position, |site| site.position)
                        + lift(dice.heading() * range * dice.next().share().sqrt(), 0.0)
                }
            }
        };
        let spots = (0..TRIES).map(point).filter(|point| point.abs().max_element() < crate::MAX_COORDINATE);
        let spot = spots.filter_map(|point| self.footing_near(slot, point)).next().ok_or(Failure::NoRoute)?;
        self.walk_to(slot, spot, 0.5);
        Ok(())
    }

    /// The floor at `point`, if the agent can get there.
    fn footing_near(&self, slot: u32, point: Vec3) -> Option<Vec3> {
        let (body, steering) = self.store.get(slot);
        if self.level.is_endless() || steering.gait == crate::agents::Gait::Fly {
            return Some(point);
        }
        let (cell, spot) = self.level.nearest_floor(point, 2.0, |_| true)?;
        let graph = Some(&self.nav.networks[self.groups[body.group].graph].graph).filter(|graph| graph.is_ready())?;
        let own = self
            .level
            .cell_at(body.position, steering.cell)
            .filter(|&own| steering.gait != crate::agents::Gait::Fall && graph.has(own.into()));
        own.is_none_or(|own| graph.joins(own.into(), cell.into()) == Some(true)).then_some(spot)
    }

    /// An agent is at the place of its action.
    pub(super) fn begin_doing(&mut self, slot: u32, step: &Step) -> Acted {
        self.stand(slot);
        self.set_stage(slot, Stage::Doing);
        let mind = &mut self.minds.all[slot as usize];
        let (site, action) = (self.sites.get(mind.site), step.state.action);
        (mind.arrived, mind.present) = (site.is_some() || step.is_a_walk(), site.is_some());
        let hidden = site.is_some_and(|site| site.terms.settings.hides) && action != Action::Go;
        match action {
            Action::Go => self.finish(slot),
            Action::Chase => {
                let (body, steering) = self.store.wake(slot);
                body.flags.set(Flags::ROUTED, false);
                steering.think = 0;
            }
            Action::Work => {
                site.and_then(|site| self.sites.obstacle_to_work(site, self.clock.now)).map_or(Ok(()), Err)?;
                mind.hands = (step.state.amount * 1000.0).round() as u32;
                self.sites.staff(mind.site, mind.hands.into(), self.clock.now);
            }
            _ => {}
        }
        if action != Action::Go {
            self.begin_round(slot, step)?;
        }
        if hidden || action == Action::Sleep {
            self.withdraw(slot, true, hidden);
        }
        let mind = &mut self.minds[slot];
        mind.shunned &= !(1 << mind.state);
        mind.strikes *= u8::from(mind.shunned != 0);
        Ok(())
    }

    fn begin_round(&mut self, slot: u32, step: &Step) -> Acted {
        let dice = Random::new(self.settings.seed, Purpose::Duration, self.store.slots.id(slot).0, self.tick);
        let duration = millis(step.state.duration * (1.0 + step.state.jitter * f64::from(dice.signed())));
        let ends = step.state.duration > 0.0
            || matches!(
                step.state.action,
                Action::Wander | Action::Flee | Action::Eat | Action::Take | Action::Deliver
            );
        // A round of no length ends with the next thought, even while the clock stands.
        self.minds[slot].until = if ends { self.clock.now + duration + 1 } else { 0 };
        if step.state.action == Action::Eat { self.eat(slot, step) } else { Ok(()) }
    }

    fn eat(&mut self, slot: u32, step: &Step) -> Acted {
        let (now, group, mut share) = (self.clock.now, self.store.slots.groups[slot as usize], 1.0);
        if step.good != Name::NONE {
            let has_some = |site: &Site| site.spare(step.good, now) > 0;
            let larder = match step.other_kind {
                Name::NONE => self.sites.get(self.minds[slot].site).filter(|site| has_some(site)),
                kind => self
                    .sites
                    .find(kind, self.store.get(slot).0.position, Offer::good(step.good), has_some)
                    .0
                    .and_then(|id| self.sites.get(id)),
            };
            let bite = larder.map(|larder| (larder.id, larder.spare(step.good, now).min(step.amount)));
            let eaten = bite.map_or(0, |(larder, bite)| -self.sites.stock(larder, step.good, -bite, now));
            if eaten == 0 {
                self.await_site(slot, step.other_kind);
                return Err(Failure::Empty);
            }
            share = eaten as f64 / step.amount as f64;
        }
        let (mind, troupe) = (&mut self.minds.all[slot as usize], &mut self.minds.troupes[group.index()]);
        troupe.iter_mut().for_each(|troupe| {
            troupe.set(mind, step.need, troupe.value(mind, step.need, now) + share * step.state.gain, now)
        });
        Ok(())
    }

    /// The time of a round is up.
    pub(super) fn end_round(&mut self, slot: u32, step: &Step) -> Acted {
        let (now, mind) = (self.clock.now, &mut self.minds.all[slot as usize]);
        (mind.done, mind.until) = (true, 0);
        match step.state.action {
            Action::Take => {
                let wanted = std::mem::take(&mut mind.outgoing);
                self.sites.reserve(mind.site, step.good, -wanted, 0);
                let taken = -self.sites.stock(mind.site, step.good, -wanted, now);
                (mind.cargo, mind.done) = ((step.good, mind.cargo.1 + taken), taken > 0);
                (taken > 0).then(|| self.finish(slot)).ok_or(Failure::Empty)
            }
            Action::Deliver => {
                let (site, reserved) = std::mem::take(&mut mind.incoming);
                self.sites.reserve(site, mind.cargo.0, 0, -reserved);
                let room = self.sites.get(site).map_or(0, |site| site.room(mind.cargo.0, now));
                mind.cargo.1 -= self.sites.stock(site, mind.cargo.0, mind.cargo.1.min(room), now);
                mind.done = mind.cargo.1 == 0;
                mind.done.then(|| self.finish(slot)).ok_or(Failure::Full)
            }
            Action::Flee => {
                mind.done = false;
                self.roam(slot, step)
            }
            Action::Wait | Action::Sleep | Action::Chase | Action::Script | Action::Attack => {
                self.finish(slot);
                Ok(())
            }
            Action::Wander | Action::Go | Action::Work | Action::Eat => Ok(()),
        }
    }

    /// No transition has taken an agent away after a round, so it does another.
    pub(super) fn repeat(&mut self, slot: u32, step: &Step) -> Acted {
        let (now, mind) = (self.clock.now, &mut self.minds.all[slot as usize]);
        let troupe = self.minds.troupes[self.store.slots.groups[slot as usize].index()].as_ref();
        if let Some(troupe) = troupe.filter(|_| step.state.action == Action::Eat) {
            // One that is full stays done, and takes its next bite when there is room for a quarter of it.
            let max = troupe.program.needs[step.need].max;
            let room = Span(f64::MIN, (max - 0.25 * step.state.gain).max(0.5 * max));
            let is_full = !room.holds(troupe.value(mind, step.need, now));
            mind.until =
                troupe.crosses(mind, step.need, room, now).filter(|_| is_full).map_or(0, |at| at.saturating_add(2));
            if is_full {
                return Ok(());
            }
        }
        mind.done = false;
        self.prod(slot);
        match step.state.action {
            Action::Wander => self.roam(slot, step),
            _ if self.minds[slot].until == 0 => self.begin_round(slot, step),
            _ => Ok(()),
        }
    }
}
