//! Walkers with no route go for the breakable obstacle in their way.

use glam::Vec3;

use super::World;
use crate::agents::{Body, Flags, Gait, Movement, SteeringState};
use crate::combat::{Barrier, Breach, Quarry};
use crate::error::Error;
use crate::event::Failure;
use crate::id::{GoalId, GroupId};
use crate::intent::{Intent, Stance};
use crate::level::{Cell, Fixture};
use crate::nav::Kind;

const MAX_BREACHES: usize = 256;
/// The most breaches that are looked for at a time.
const SEARCHES: usize = 4;
/// Walkers this many metres from the one that found a breach share it, if their goals are the second apart at most.
const SHARED: [f32; 2] = [32.0, 8.0];

impl World {
    pub(super) fn set_breakable(&mut self, key: u32, breakable: bool) -> Result<(), Error> {
        let Some(Fixture::Obstacle(geometry)) = self.fixtures.get(&key) else {
            return Err(Error::Unknown { what: "obstacle" });
        };
        self.combat.barriers.remove(&key);
        self.combat.barriers.extend(breakable.then(|| (key, Barrier::new(geometry))));
        Ok(())
    }

    /// Ends the sieges that are over, and finds those who should join one.
    pub(super) fn lay_sieges(&mut self) {
        let besieges = |group: &crate::agents::Group| {
            group.is_armed() && group.settings.attack.obstacles && group.settings.movement == Movement::Walk
        };
        let wanted = !self.combat.barriers.is_empty() && self.groups.peopled().any(besieges);
        if !wanted && self.combat.breaches.is_empty() {
            return;
        }
        let (mut stranded, mut members) = (Vec::new(), Vec::new());
        for (body, steering) in self.store.runs(usize::MAX).flat_map(|run| run.0.iter().zip(run.1)) {
            if body.flags.has(Flags::GONE) || !besieges(&self.groups[body.group]) {
                continue;
            }
            let engaged = body.marks & Body::ENGAGED != 0;
            match if engaged { self.combat.fighters[steering.slot as usize].chased } else { steering.goal } {
                goal if self.goals[goal].kind == Kind::Breach => members.push((goal, steering.slot, engaged)),
                _ if wanted && !engaged => {
                    stranded.extend(self.quarry_of(body, steering).map(|own| (steering.slot, own)))
                }
                _ => {}
            }
        }
        let mut breaches = std::mem::take(&mut self.combat.breaches);
        let over = Vec::from_iter(breaches.extract_if(.., |breach| {
            let ends = self.ends_of(breach.group, self.goals[breach.goal].position, breach.quarry);
            let stands = ends.is_some() && self.combat.barriers.contains_key(&breach.key);
            !stands || !members.iter().any(|member| member.0 == breach.goal)
        }));
        self.combat.breaches = breaches;
        for (goal, slot, engaged) in members {
            let (feet, group) = (self.store.body(slot).position, &self.groups[self.store.slots.groups[slot as usize]]);
            match over.iter().any(|breach| breach.goal == goal) {
                true if engaged => self.combat.fighters[slot as usize].chased = GoalId::ANY,
                true => self.resume(slot, true),
                false if feet.distance(self.goals[goal].position) < group.sight() + SHARED[1] => self.enlist(slot),
                false => {}
            }
        }
        over.into_iter().for_each(|breach| self.forget(breach.goal));

        let mut searches = SEARCHES;
        // Those who are looked after first take turns, so that some with no breach to find keep nobody waiting.
        let first = (self.tick / self.survey_period()) as usize * 7919 % stranded.len().max(1);
        for &(slot, quarry) in stranded[first..].iter().chain(&stranded[..first]) {
            if let Some(goal) = self.breach_for(slot, quarry, &mut searches) {
                let (body, steering) = self.store.wake(slot);
                body.flags.set(Flags::RESIGNED | Flags::STRANDED, false);
                (steering.goal, steering.intent, steering.think) = (goal, Intent::Field, 0);
                steering.nav_cache.forget();
            }
        }
    }

    fn quarry_of(&self, body: &Body, steering: &SteeringState) -> Option<Quarry> {
        let errand = self.errands.get(steering.slot).filter(|_| body.order != GoalId::ANY);
        let quarry = match errand {
            Some(errand) => (errand.failure == Some(Failure::NoRoute)).then_some(Quarry::Point(errand.stop.position)),
            None => (body.flags.has(Flags::STRANDED) && self.goals[steering.goal].kind == Kind::Target)
                .then_some(Quarry::Target(steering.goal)),
        };
        let is_free =
            || steering.gait == Gait::Walk && matches!(self.stance(steering.slot), Stance::Free | Stance::Only(_));
        quarry.filter(|_| !body.flags.has(Flags::ATTACKING) && is_free())
    }

    /// The floors at `from` and by `quarry` that a body of `group` fits on, if no way joins them.
    fn ends_of(&self, group: GroupId, from: Vec3, quarry: Quarry) -> Option<[Cell; 2]> {
        let graph =
            Some(&self.nav.networks[self.groups.get(group).ok()?.graph].graph).filter(|graph| graph.is_ready())?;
        let (to, radius) = match quarry {
            Quarry::Point(point) => (point, 0.0),
            Quarry::Target(id) => {
                let goal = Some(&self.goals[id])
                    .filter(|goal| self.goals.is_hunted(goal, self.groups[group].settings.team))?;
                (goal.ground, goal.radius)
            }
        };
        let floor = |point: Vec3, reach: f32| {
            let fits = |cell: Cell| graph.has(cell.into());
            let under = self.level.floor_under(point).filter(|&cell| fits(cell));
            under.or_else(|| Some(self.level.nearest_floor(point, reach + 2.0 * self.level.frame.cell, fits)?.0))
        };
        let ends = [floor(from, 0.5)?, floor(to, radius.min(16.0) + 1.0)?];
        (graph.joins(ends[0].into(), ends[1].into()) == Some(false)).then_some(ends)
    }

    fn breach_for(&mut self, slot: u32, quarry: Quarry, searches: &mut usize) -> Option<GoalId> {
        let (body, steering) = self.store.get(slot);
        let (group, origin, number) = (body.group, body.position, self.groups[body.group].graph);
        let (graph, own) = (&self.nav.networks[number].graph, self.level.cell_at(origin, steering.cell)?);
        let suits = |breach: &&Breach| {
            let alike = match (breach.quarry, quarry) {
                (Quarry::Point(theirs), Quarry::Point(ours)) => theirs.distance(ours) <= SHARED[1],
                (theirs, ours) => theirs == ours,
            };
            let reached = |floor: Cell| graph.joins(own.into(), floor.into()) == Some(true);
            alike && self.groups[breach.group].graph == number && self.goals[breach.goal].floor.is_some_and(reached)
        };
        let mut known = self.combat.breaches.iter().filter(suits);
        let near = known.clone().find(|breach| breach.origin.distance(origin) <= SHARED[0]);
        if near.is_some() || *searches == 0 || self.combat.breaches.len() == MAX_BREACHES {
            return near.or_else(|| known.next()).map(|breach| breach.goal);
        }
        *searches -= 1;
        let (key, spot) =
            Barrier::choose(&self.combat.barriers, &self.level, graph, self.ends_of(group, origin, quarry)?)?;
        if let Some(breach) = known.find(|breach| breach.key == key) {
            return Some(breach.goal);
        }
        let goal = self.goals.add(Kind::Breach, spot, 0.0, &self.level).ok()?;
        self.combat.breaches.push(Breach { goal, key, quarry, group, origin });
        Some(goal)
    }
}
