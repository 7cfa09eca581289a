//! Finding the agents that have an enemy near. The rest cost nothing beyond the scan of the threat grid.

use glam::{Vec3, Vec3Swizzles};

use super::{Combat, CombatContext, Enemy, Gaze, Turn, is_prey};
use crate::agents::{Flags, Group, Groups};
use crate::behavior::{CombatReads, Inputs};
use crate::id::GoalId;
use crate::level::Level;
use crate::nav::Goals;
use crate::settings::WorldSettings;
use crate::spatial::Store;
use crate::time::Tick;

/// The seconds between scans, and so the longest that an enemy goes unnoticed.
const SCAN: f32 = 0.2;
/// The seconds for which an agent follows an attacker at any distance.
const PROVOKED: f32 = 5.0;

impl CombatReads for Combat {
    fn nearest_enemy(&self, groups: &Groups, goals: &Goals, store: &Store, slot: u32, range: f32) -> Option<Vec3> {
        let body = store.body(slot);
        let team = groups[body.group].settings.team;
        let target = goals.nearest_hunted(team, body.position).filter(|&(_, distance)| distance <= range);
        let mut nearest = target.map(|(id, _)| goals[id].position);
        let hostile = goals.hostile_teams(team);
        self.threats.each(body.position, target.map_or(range, |(_, distance)| distance), hostile, |seen, distance| {
            if seen.slot == slot || !store.slots.is_used(seen.slot) || !is_prey(groups, store.body(seen.slot), hostile)
            {
                return range;
            }
            nearest = Some(seen.position);
            distance
        });
        nearest
    }

    fn sees_enemy(&self, level: &Level, groups: &Groups, goals: &Goals, store: &Store, slot: u32) -> bool {
        Gaze { level, groups, store, slot }.sees_enemy(self, goals)
    }

    fn hears_until(&self, slot: u32) -> Tick {
        self.awareness.get(slot).map_or(0, |own| own.hears_until)
    }

    fn after_last_hit(&self, slot: u32) -> Option<Tick> {
        Some(self.record(slot).after_last_hit).filter(|&tick| tick > 0)
    }

    fn scan_period(&self, settings: &WorldSettings) -> Tick {
        settings.ticks(SCAN)
    }
}

/// The groups whose agents look out for enemies.
fn watchful(groups: &Groups) -> impl Iterator<Item = &Group> {
    groups.peopled().filter(|group| group.sight() > 0.0)
}

impl CombatContext<'_> {
    /// Alerts this tick's share of the agents that have an enemy near.
    pub(super) fn alert(&mut self) {
        let period = self.combat.scan_period(self.settings);
        if self.tick.is_multiple_of(period) {
            let teams = self.teams_at_war();
            self.combat.threats.scan(self.store, self.groups, teams, &mut self.scratch.unsorted);
        }
        let mut alerted = std::mem::take(&mut self.scratch.slots);
        let turn = (self.tick % period) as usize;
        self.find_near_enemies(turn, period as usize, &mut alerted);
        self.find_near_targets(turn, period as usize, &mut alerted);
        for slot in alerted.drain(..) {
            if self.store.slots.is_used(slot) {
                self.enlist(slot);
                self.behaviors.notify(slot, self.store.slots.group(slot), Inputs::ENEMIES);
            }
        }
        self.scratch.slots = alerted;
    }

    /// A bit for each team that looks out for another's agents, or is looked out for.
    fn teams_at_war(&self) -> u32 {
        let prey = self.groups.prey();
        let mut teams = 0;
        for group in watchful(self.groups) {
            let hunted = self.goals.hostile_teams(group.settings.team) & prey;
            if hunted != 0 {
                teams |= hunted | 1 << group.settings.team;
            }
        }
        teams
    }

    fn find_near_enemies(&self, turn: usize, period: usize, alerted: &mut Vec<u32>) {
        let threats = &self.combat.threats;
        let widest = self.store.widest(self.groups);
        for square in threats.squares.iter().skip(turn).step_by(period).filter(|square| square.sight > 0.0) {
            if threats.is_near(square, square.sight + widest, self.goals.hostile_teams(square.team)) {
                alerted.extend(threats.members(square).iter().map(|seen| seen.slot));
            }
        }
    }

    fn find_near_targets(&self, turn: usize, period: usize, alerted: &mut Vec<u32>) {
        for (id, target) in self.goals.of(GoalId::ANY).filter(|(id, _)| id.index() % period == turn) {
            let hunts = |group: &&Group| {
                (group.is_armed() || group.looks_out) && self.goals.is_hunted(target, group.settings.team)
            };
            let Some(sight) = watchful(self.groups).filter(hunts).map(Group::sight).reduce(f32::max) else { continue };
            self.store.near(target.position.xz(), sight + target.radius.max(target.girth), |body, steering| {
                let notices = steering.goal != id || target.girth > 0.0 || body.flags.has(Flags::ATTACKING);
                if (notices && !body.is_engaged()) || self.groups[body.group].looks_out {
                    alerted.push(steering.slot);
                }
            });
        }
    }

    /// Gives an armed agent a turn in this tick, unless it has one coming.
    #[inline]
    pub(super) fn enlist(&mut self, slot: u32) {
        self.enlist_at(slot, self.tick);
    }

    /// The same for the tick `due`.
    #[inline]
    pub(super) fn enlist_at(&mut self, slot: u32, due: Tick) {
        if !self.groups[self.store.slots.group(slot)].is_armed() {
            return;
        }
        let fighter = self.combat.fighters.entry(slot);
        if !fighter.listed {
            fighter.listed = true;
            self.combat.turns.push(Turn { id: self.store.slots.id(slot), due });
        }
    }

    /// An agent turns on the one that hit it, unless it is at blows with another.
    pub(super) fn provoke(&mut self, slot: u32, attacker: Enemy) {
        let body = self.store.body(slot);
        let is_itself = matches!(attacker, Enemy::Agent(id) if id.slot() == slot);
        if !self.groups[body.group].is_armed() || body.flags.has(Flags::ATTACKING) || is_itself {
            return;
        }
        let until = self.after(PROVOKED);
        let fighter = self.combat.fighters.entry(slot);
        if fighter.lands == 0 {
            fighter.enemy = attacker;
            fighter.provoked = until;
            fighter.checks = 0;
            self.enlist(slot);
        }
    }
}
