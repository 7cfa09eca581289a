//! Fighting: whom each agent attacks, and what projectiles meet. This part only reads and plans, on any number of
//! threads. The world carries the plans out in order.

mod barrier;
mod choosing;
mod fighter;
mod projectile;
mod survey;
mod tower;

use std::collections::BTreeMap;

pub(crate) use barrier::{Barrier, Breach, Quarry};
pub(crate) use choosing::{Plan, Sighting};
pub(crate) use fighter::{Fighter, Foe, Lasting, Record};
use glam::{Vec3, Vec3Swizzles};
pub(crate) use projectile::{Flight, Pool, Shot};
pub use projectile::{Launch, ProjectileSettings};
use serde::{Deserialize, Serialize};
pub(crate) use survey::Survey;
pub(crate) use tower::Tower;
pub use tower::TowerSettings;

use crate::agents::{Body, Groups};
use crate::id::{AgentId, GoalId, TowerId};
use crate::intent::Aim;
use crate::level::Level;
use crate::names::Name;
use crate::nav::{Goal, Goals};
use crate::spatial::{Cylinder, Store};
use crate::time::Tick;

/// All that fighting remembers. The columns lie at the agent's slot, and grow only as far as they are needed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Combat {
    pub fighters: Vec<Fighter>,
    pub records: Vec<Record>,
    /// What `motion` reads: where the enemy of each engaged agent is, and what each paced one's speed is multiplied by.
    pub aims: Vec<Aim<f32>>,
    pub paces: Vec<f32>,
    /// Those who have an enemy or are to look for one, each with the tick of its next turn.
    pub engaged: Vec<(AgentId, Tick)>,
    /// Those who are slowed, stunned or burning.
    pub afflicted: Vec<AgentId>,
    pub survey: Survey,
    pub pools: Vec<Option<Pool>>,
    pub towers: BTreeMap<TowerId, Tower>,
    /// The breakable obstacles, by their fixtures' keys.
    pub barriers: BTreeMap<u32, Barrier>,
    pub breaches: Vec<Breach>,
    /// The tick from which a weapon can hit an agent again.
    pub rehits: BTreeMap<(Name, AgentId), Tick>,
    /// How many targets and towers there have been.
    pub sources: i64,
    #[serde(skip)]
    pub plans: Vec<Plan>,
    #[serde(skip)]
    pub flights: Vec<Flight>,
    /// The enabled targets by their x, and the largest of their radii.
    #[serde(skip)]
    pub marks: (Vec<(f32, GoalId)>, f32),
    #[serde(skip)]
    pub slots: Vec<u32>,
    #[serde(skip)]
    pub victims: Vec<Foe>,
}

/// The entry of `slot` in a column that grows as it is needed.
pub(crate) fn entry<T: Clone + Default>(column: &mut Vec<T>, slot: u32) -> &mut T {
    column.resize(column.len().max(slot as usize + 1), T::default());
    &mut column[slot as usize]
}

impl Combat {
    pub fn record(&self, slot: u32) -> &Record {
        self.records.get(slot as usize).unwrap_or(&Record::NEW)
    }

    /// Forgets an agent that leaves the world.
    pub fn vacate(&mut self, slot: u32) {
        self.fighters.get_mut(slot as usize).map(std::mem::take);
        self.records.get_mut(slot as usize).map(std::mem::take);
    }
}

/// What fighting reads.
#[derive(Clone, Copy)]
pub(crate) struct Arena<'a> {
    pub level: &'a Level,
    pub groups: &'a Groups,
    pub goals: &'a Goals,
    pub store: &'a Store,
    pub combat: &'a Combat,
    pub tick: Tick,
    pub tick_rate: u32,
}

/// A target is at least this many metres tall.
const TARGET_HEIGHT: f32 = 1.8;

pub(crate) fn body_of(target: &Goal) -> Cylinder {
    let feet = target.position.with_y(target.ground.y.max(target.position.y - TARGET_HEIGHT));
    Cylinder {
        feet,
        radius: target.radius.max(target.girth),
        height: TARGET_HEIGHT.max(target.position.y - feet.y + target.radius),
    }
}

impl Arena<'_> {
    /// Whether one of the teams in `foes` can attack `body`.
    #[inline]
    pub fn is_prey(&self, body: &Body, foes: u32) -> bool {
        let group = &self.groups[body.group].settings;
        foes >> group.team & 1 != 0 && !group.pickup && body.marks & Body::HIDDEN == 0
    }

    /// The body and the velocity of `foe`, if it is still there and hostile to `team`. Of an obstacle it is the part
    /// nearest to `from`.
    #[inline]
    pub fn find(&self, foe: Foe, team: u8, from: Vec3) -> Option<(Cylinder, Vec3)> {
        match foe {
            Foe::None => None,
            Foe::Agent(id) => {
                let body = self.store.body(self.store.slots.find(id)?);
                let shape = Cylinder::of(body.position, &self.groups[body.group].settings);
                self.is_prey(body, self.goals.hostile_teams(team)).then_some((shape, body.velocity))
            }
            Foe::Target(id) => {
                let goal = Some(&self.goals[id]).filter(|goal| self.goals.is_hunted(goal, team))?;
                Some((body_of(goal), Vec3::ZERO))
            }
            Foe::Barrier(key) => {
                self.combat.breaches.iter().find(|breach| breach.key == key)?;
                Some((self.combat.barriers.get(&key)?.nearest(from, self.level), Vec3::ZERO))
            }
        }
    }

    /// Whether nothing solid is between `from` and the middle of `foe`.
    #[inline]
    pub fn is_exposed(&self, from: Vec3, foe: Foe, body: Cylinder) -> bool {
        self.level.can_hit(from, body.middle(), if matches!(foe, Foe::Agent(_)) { 0.0 } else { body.radius })
    }

    /// Visits each agent and target hostile to `team` that may be within `reach` of `center`.
    pub fn foes_near(&self, center: Vec3, reach: f32, team: u8, mut visit: impl FnMut(Foe, Cylinder)) {
        let foes = self.goals.hostile_teams(team);
        if self.groups.prey() & foes != 0 {
            self.store.near(center.xz(), reach + self.groups.max_radius(), |body, steering| {
                if self.is_prey(body, foes) {
                    let shape = Cylinder::of(body.position, &self.groups[body.group].settings);
                    if shape.distance(center) <= reach {
                        visit(Foe::Agent(self.store.slots.id(steering.slot)), shape);
                    }
                }
            });
        }
        self.targets_near(center, reach, team, visit);
    }

    /// The same for targets alone. With their walls, buildings count as up to half as wide again.
    #[inline]
    pub fn targets_near(&self, center: Vec3, reach: f32, team: u8, mut visit: impl FnMut(Foe, Cylinder)) {
        let (marks, widest) = &self.combat.marks;
        let wide = reach + 1.5 * (widest + self.level.frame.cell);
        let first = marks.partition_point(|mark| mark.0 < center.x - wide);
        for &(_, id) in marks[first..].iter().take_while(|mark| mark.0 <= center.x + wide) {
            let goal = &self.goals[id];
            if (goal.position.z - center.z).abs() <= wide && self.goals.is_hunted(goal, team) {
                visit(Foe::Target(id), body_of(goal));
            }
        }
    }
}
