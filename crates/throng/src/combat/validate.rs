//! Checking that combat's columns and lists agree with the agents, and that its numbers are safe to fight with.

use super::growth::{MAX_EXPERIENCE, MAX_PACE};
use super::shooting::MAX_KINDS;
use super::{Awareness, Combat, Enemy, Fighter, Record, Rush, Shot, SiegeTarget};
use crate::agents::{Body, Flags, Groups, MAX_LEVEL, TEAMS};
use crate::error::{Invalid, require};
use crate::id::GoalId;
use crate::math::{MAX_COUNT, are_distinct, is_position, is_within};
use crate::names::Names;
use crate::nav::{Goals, Kind};
use crate::spatial::Store;

/// Above the speed of any projectile.
const MAX_SPEED: f32 = 1e5;

impl Combat {
    pub fn validate(&self, groups: &Groups, goals: &Goals, store: &Store, names: &Names) -> Result<(), Invalid> {
        self.validate_columns(goals, store)?;
        require(self.records.iter().all(|record| names.contains(record.burn_type)), "a burn's type has a name")?;
        self.rushes.validate(&store.slots, Rush::is_possible)?;
        self.awareness.validate(&store.slots, Awareness::is_possible)?;
        self.validate_lists(store)?;
        self.threats.validate(store.slots.len())?;
        require(self.pools.len() <= MAX_KINDS, "the kinds of projectile are within their limit")?;
        require(
            self.kinds().all(|(_, pool)| pool.settings.validate().is_ok()),
            "a projectile's settings are in range",
        )?;
        require(self.shots().all(|shot| shot.is_possible(goals)), "a projectile is in range")?;
        require(
            self.towers.values().all(|tower| tower.settings.validate().is_ok()),
            "a tower's settings are in range",
        )?;
        require((0..MAX_COUNT as i64).contains(&self.sources), "the count of sources is in range")?;
        self.validate_sieges(groups, goals)
    }

    fn validate_columns(&self, goals: &Goals, store: &Store) -> Result<(), Invalid> {
        let lengths = [self.fighters.len(), self.records.len(), self.aims.len(), self.paces.len()];
        require(lengths.iter().all(|&length| length <= store.slots.len()), "combat's columns lie at slots")?;
        require(self.fighters.iter().all(|fighter| fighter.is_possible(goals)), "a fighter's state is in range")?;
        require(self.records.iter().all(Record::is_possible), "an agent's level and effects are in range")?;
        require(self.aims.iter().all(|aim| aim.is_possible()), "an enemy's place is in range")?;
        require(self.paces.iter().all(|pace| (0.0..=MAX_PACE).contains(pace)), "an agent's pace is in range")?;
        // An empty row is stepped with the rest of its block.
        for (body, steering) in store.rows() {
            let slot = steering.slot as usize;
            if body.is_engaged() || steering.goal == GoalId::ENEMY {
                require(slot < self.aims.len() && slot < self.fighters.len(), "an engaged row has an enemy")?;
            }
            require(!body.has_mark(Body::PACED) || slot < self.paces.len(), "a paced row has a pace")?;
            if body.is_engaged() && !body.flags.has(Flags::GONE) {
                require(self.fighters[slot].listed, "an engaged agent has a turn coming")?;
            }
        }
        Ok(())
    }

    /// Both lists may also hold the dead.
    fn validate_lists(&self, store: &Store) -> Result<(), Invalid> {
        let turns = self.turns.iter().filter_map(|turn| store.slots.find(turn.id)).map(|slot| slot as usize);
        require(are_distinct(turns.clone(), self.fighters.len()), "a fighter has one turn")?;
        require(turns.clone().all(|slot| self.fighters[slot].listed), "a fighter with a turn is marked")?;
        let listed = self.fighters.iter().filter(|fighter| fighter.listed).count();
        require(turns.count() == listed, "every marked fighter has a turn")?;

        let afflicted = self.afflicted.iter().filter_map(|&id| store.slots.find(id)).map(|slot| slot as usize);
        require(are_distinct(afflicted.clone(), self.records.len()), "an agent with effects is listed once")?;
        let marked = self.records.iter().filter(|record| record.afflicted).count();
        require(afflicted.count() == marked, "every agent with effects is listed")
    }

    fn validate_sieges(&self, groups: &Groups, goals: &Goals) -> Result<(), Invalid> {
        self.barriers.validate()?;
        let spots = self.breaches.iter().map(|breach| breach.goal.index());
        require(are_distinct(spots, goals.len()), "a breach has a goal of its own")?;
        for breach in &self.breaches {
            require(goals[breach.goal].kind == Kind::Breach, "a breach's goal is a breach")?;
            require(breach.group.index() < groups.len() && is_position(breach.origin), "a breach's origin is known")?;
            let has_target = match breach.target {
                SiegeTarget::Target(id) => goals.contains(id),
                SiegeTarget::Point(point) => is_position(point),
            };
            require(has_target, "a breach leads to a target or a point")?;
        }
        let count = goals.all().iter().filter(|goal| goal.kind == Kind::Breach).count();
        require(count == self.breaches.len(), "every breach is listed")
    }
}

impl Enemy {
    /// It may be dead or gone, but can be looked for.
    fn is_possible(self, goals: &Goals) -> bool {
        if let Self::Target(id) = self { goals.contains(id) } else { true }
    }
}

impl Fighter {
    fn is_possible(&self, goals: &Goals) -> bool {
        let has_goals = self.enemy.is_possible(goals) && goals.contains(self.chased);
        has_goals
            && is_position(self.anchor)
            && self.watch.length() < 1.01
            && self.lands < MAX_COUNT
            && self.ready < MAX_COUNT
    }
}

impl Record {
    pub fn is_possible(&self) -> bool {
        self.level <= MAX_LEVEL
            && (0.0..=MAX_EXPERIENCE).contains(&self.experience)
            && self.multipliers.iter().all(|factor| (0.0..=1e6).contains(factor))
            && self.after_last_hit < MAX_COUNT
            && [self.slow, self.stun].iter().all(|effect| (0.0..=1.0).contains(&effect.strength))
            && self.burn.strength >= 0.0
            && self.embers >= 0.0
    }
}

impl Shot {
    fn is_possible(&self, goals: &Goals) -> bool {
        is_position(self.position)
            && is_within(self.velocity, MAX_SPEED)
            && self.victim.is_possible(goals)
            && self.power >= 0.0
            && self.team < TEAMS
            && self.age < u32::MAX
    }
}
