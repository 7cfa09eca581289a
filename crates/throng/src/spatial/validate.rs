//! Checking that a store's slots, rows and lists agree, and that its rows are safe to step.

use super::Store;
use crate::agents::{Body, Flags, Gait, Groups, Place, SteeringState};
use crate::error::{Invalid, require};
use crate::level::{COLUMNS, Level};
use crate::math::{are_distinct, is_position, is_within, lift};

/// In metres a second. The end of a link can put an agent across the level in one tick.
const MAX_VELOCITY: f32 = 1e10;
/// In metres a second, and in metres a tick. A move is made a cell at a time, so these bound its work.
const MAX_DRIVE: f32 = 1e6;
const MAX_DRIFT: f32 = 1e7;
/// Above the length of any direction.
const MAX_DIRECTION: f32 = 2.0;

impl Store {
    /// `goals_len` is one more than the highest goal that can be indexed.
    pub fn validate(&self, level: &Level, groups: &Groups, goals_len: usize) -> Result<(), Invalid> {
        self.slots.validate()?;
        for (body, steering) in self.rows() {
            require((steering.slot as usize) < self.slots.len(), "a row has a slot")?;
            validate_row(body, steering, groups, goals_len)?;
        }
        self.features.validate(&self.slots)?;
        self.movers.validate()?;
        self.resting.validate()?;

        let mut living = 0;
        for (row, (body, steering)) in self.movers.bodies.iter().zip(&self.movers.steerings).enumerate() {
            if !body.flags.has(Flags::GONE) {
                require(!body.flags.has(Flags::WAKING), "a moving agent is not waking")?;
                self.validate_agent(body, steering, Place::Moving { row }, level, groups)?;
                living += 1;
            }
        }
        for (bucket, rows) in self.resting.buckets.iter().enumerate() {
            for (row, (body, steering)) in rows.bodies.iter().zip(&rows.steerings).enumerate() {
                require(!body.flags.has(Flags::GONE), "a bucket has no empty row")?;
                self.validate_agent(body, steering, Place::Resting { bucket, row }, level, groups)?;
                living += 1;
            }
        }
        require(living == self.slots.alive(), "every living agent has a row")?;
        self.validate_waking()?;
        self.validate_watchers()
    }

    /// Holds in every world but a corrected client's, whose climbers have no cells.
    pub fn validate_climbers(&self, level: &Level) -> Result<(), Invalid> {
        for (body, steering) in self.rows() {
            if steering.gait == Gait::Climb && !body.flags.has(Flags::GONE) {
                let cell = level.cell_at(body.position, steering.cell);
                let clings = cell.is_none_or(|cell| level.has_wall(cell) || level.has_floor(cell));
                require(clings, "a climber is on a cell of its column")?;
            }
        }
        Ok(())
    }

    fn validate_agent(
        &self,
        body: &Body,
        steering: &SteeringState,
        place: Place,
        level: &Level,
        groups: &Groups,
    ) -> Result<(), Invalid> {
        let slot = steering.slot;
        require(self.slots.is_used(slot) && self.slots.place(slot) == place, "an agent's slot leads to its row")?;
        require(self.slots.groups[slot as usize] == body.group, "an agent's slot and row have one group")?;
        require(groups[body.group].exists, "an agent's group exists")?;
        if steering.gait == Gait::Walk
            && let Some(cell) = level.cell_at(body.position, steering.cell)
        {
            // On a flat level any floor of the chunk leads on safely.
            let stands = if level.is_flat() { (cell.index as usize) < COLUMNS } else { level.has_floor(cell) };
            require(stands, "a walker is on a floor of its column")?;
        }
        Ok(())
    }

    /// The list may also hold agents that have since died or been put elsewhere, and some twice.
    fn validate_waking(&self) -> Result<(), Invalid> {
        require(self.waking.iter().all(|&slot| (slot as usize) < self.slots.len()), "a waking agent has a slot")?;
        let mut listed = self.waking.clone();
        listed.retain(|&slot| self.slots.is_used(slot) && self.body(slot).flags.has(Flags::WAKING));
        listed.sort_unstable();
        listed.dedup();
        require(listed.len() == self.resting.waking.iter().sum::<usize>(), "every waking agent is listed")
    }

    fn validate_watchers(&self) -> Result<(), Invalid> {
        let watching = &self.slots.watching;
        let mut listed = self.watchers.iter().map(|&slot| slot as usize);
        require(are_distinct(listed.clone(), watching.len()), "a watcher is listed once")?;
        require(listed.all(|slot| watching[slot]), "a listed watcher is marked")?;
        let marked = watching.iter().filter(|&&watches| watches).count();
        require(marked == self.watchers.len(), "every watcher is listed")
    }
}

/// What holds of an empty row too, which is stepped with the rest of its block.
fn validate_row(body: &Body, steering: &SteeringState, groups: &Groups, goals_len: usize) -> Result<(), Invalid> {
    let kinematics = &steering.kinematics;
    require(body.group.index() < groups.len(), "a row's group is known")?;
    require(body.order.index() < goals_len && steering.goal.index() < goals_len, "a row's goals are known")?;
    require(is_position(body.position), "a row's position is in range")?;
    require(is_within(body.velocity, MAX_VELOCITY), "a row's velocity is in range")?;
    require(is_within(kinematics.drive, MAX_DRIVE), "a row's drive is in range")?;
    require(is_within(lift(kinematics.drift(), 0.0), MAX_DRIFT), "a row's drift is in range")?;
    require(is_within(lift(kinematics.push(), 0.0), MAX_DRIFT), "a row's push is in range")?;
    require(is_within(lift(body.wish, 0.0), MAX_DIRECTION), "a row's wish is a direction")?;
    require(is_within(kinematics.facing, MAX_DIRECTION), "a row's facing is a direction")?;
    require(body.quiet < u8::MAX, "a row's quiet can be counted on")
}
