//! What the agents of one kind share.

use std::ops::{Index, IndexMut};

use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Attack, AttackKind, Body, Defence, Flags, Growth, Rights, Roster, Senses};
use crate::error::{Error, Invalid, check, require};
use crate::id::GroupId;
use crate::math::is_length;
use crate::time::ticks;

const MAX_GROUPS: usize = 1024;

/// How the agents of a group get about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Movement {
    /// On floors, up steps and down drops.
    #[default]
    Walk,
    /// On floors, walls and ceilings.
    Climb,
    /// Through the air.
    Fly,
    /// Like `Walk`. Where that leaves them no route, they climb on each other to get over what is in their way.
    Pile,
}

/// The settings of a group, in metres and seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GroupSettings {
    /// How its agents get about.
    pub movement: Movement,
    /// The radius of the body, an upright cylinder.
    pub radius: f32,
    /// The height of the body.
    pub height: f32,
    /// Only ratios count: the lighter of two agents gives way more.
    pub mass: f32,
    /// Health at spawning.
    pub max_health: f32,
    /// Top speed straight ahead.
    pub speed: f32,
    /// Top speed sideways and backwards.
    pub strafe_speed: f32,
    /// Top speed while a heavier agent shoves it.
    pub pushed_speed: f32,
    /// Top speed on a wall.
    pub climb_speed: f32,
    /// Top speed of a fall.
    pub fall_speed: f32,
    /// How fast it gains speed, and how fast an impulse wears off.
    pub acceleration: f32,
    /// Degrees a second.
    pub turn_rate: f32,
    /// How far it notices other agents. Bodies that touch always notice each other.
    pub neighbor_radius: f32,
    /// How firmly it keeps out of other bodies, from 0 (walks through them) to 2.
    pub separation: f32,
    /// How far it turns towards its neighbours' direction, from 0 to 1.
    pub alignment: f32,
    /// How far it turns towards the middle of its neighbours, from 0 to 1.
    pub cohesion: f32,
    /// Whether it chases the nearest target when it has no order and no behaviour.
    pub chases: bool,
    /// Targets farther than this are ignored. 0 is no limit.
    pub target_range: f32,
    /// The time between choosing a target, and between checks of the line to it.
    pub target_interval: f32,
    /// Within this distance it steers at the goal's live position if the way is clear.
    pub direct_range: f32,
    /// Within this distance of a target's edge it faces the target and not its travel.
    pub face_range: f32,
    /// Within this distance from its own edge to a target's, it is attacking.
    pub attack_range: f32,
    /// The most that it aims to one side of a far goal.
    pub aim_spread: f32,
    /// The share by which its routes may be longer than they need be, from 0 to 1. Its agents then choose differently.
    pub imperfection: f32,
    /// Its team, from 0 to 31. Targets are in team 0 unless they say otherwise.
    pub team: u8,
    /// How it attacks.
    pub attack: Attack,
    /// How it gains levels.
    pub growth: Growth,
    /// Whether its agents are collected by the target that they reach. Nobody attacks them or makes way for them.
    pub pickup: bool,
    /// The group in which an agent is spawned wherever one of these dies. It is given that one's experience value.
    pub drops: Option<GroupId>,
    /// How far its walkers look ahead for others that cross their way, as a multiple of 15 radii. At 0 they notice
    /// only their neighbours.
    pub look_ahead: f32,
    /// The seconds that it keeps behind the one ahead, as people do. At 0 it follows as closely as it can.
    pub time_gap: f32,
    /// Whether its walkers take a longer way to get round a queue.
    pub avoids_congestion: bool,
    /// What it takes off a hit.
    pub defence: Defence,
    /// What it notices.
    pub senses: Senses,
    /// The seconds after which an agent is removed. At 0 it stays.
    pub lifetime: f32,
    /// Its agents may enter the zones, doors and links whose mask is 0 or shares a bit with this.
    pub access: u32,
    /// Kinds of terrain, each with the cost that it has for this group, in place of the floor's. At 0 it cannot be entered.
    pub terrain_costs: Vec<(u8, u8)>,
    /// Likewise, with what it multiplies the group's speed by.
    pub terrain_speeds: Vec<(u8, f32)>,
}

impl Default for GroupSettings {
    fn default() -> Self {
        Self {
            movement: Movement::Walk,
            radius: 0.4,
            height: 1.8,
            mass: 1.0,
            max_health: 100.0,
            speed: 4.0,
            strafe_speed: 2.5,
            pushed_speed: 1.5,
            climb_speed: 2.5,
            fall_speed: 40.0,
            acceleration: 20.0,
            turn_rate: 720.0,
            neighbor_radius: 1.0,
            separation: 1.0,
            alignment: 0.2,
            cohesion: 0.05,
            chases: true,
            target_range: 0.0,
            target_interval: 0.25,
            direct_range: 10.0,
            face_range: 2.0,
            attack_range: 0.5,
            aim_spread: 4.0,
            imperfection: 0.0,
            team: 1,
            attack: Attack::default(),
            growth: Growth::default(),
            pickup: false,
            drops: None,
            look_ahead: 1.0,
            time_gap: 0.0,
            avoids_congestion: true,
            defence: Defence::default(),
            senses: Senses::default(),
            lifetime: 0.0,
            access: 0,
            terrain_costs: Vec::new(),
            terrain_speeds: Vec::new(),
        }
    }
}

impl GroupSettings {
    /// Refuses a setting outside its range.
    pub fn validate(&self) -> Result<(), Error> {
        super::check_team(self.team).and(self.attack.validate()).and(self.growth.validate())?;
        self.defence.validate().and(self.senses.validate())?;
        self.validate_terrains()?;
        [
            ("radius", self.radius, 0.01, 16.0),
            ("height", self.height, 0.01, 100.0),
            ("mass", self.mass, 0.001, 1e6),
            ("max_health", self.max_health, 0.001, 1e30),
            ("speed", self.speed, 0.0, 1000.0),
            ("strafe_speed", self.strafe_speed, 0.0, 1000.0),
            ("pushed_speed", self.pushed_speed, 0.0, 1000.0),
            ("climb_speed", self.climb_speed, 0.0, 1000.0),
            ("fall_speed", self.fall_speed, 0.1, 1000.0),
            ("acceleration", self.acceleration, 0.01, 1e6),
            ("turn_rate", self.turn_rate, 1.0, 1e6),
            ("neighbor_radius", self.neighbor_radius, 0.0, 32.0),
            ("separation", self.separation, 0.0, 2.0),
            ("alignment", self.alignment, 0.0, 1.0),
            ("cohesion", self.cohesion, 0.0, 1.0),
            ("target_range", self.target_range, 0.0, 1e6),
            ("target_interval", self.target_interval, 0.0, 60.0),
            ("direct_range", self.direct_range, 0.0, 1000.0),
            ("face_range", self.face_range, 0.0, 1000.0),
            ("attack_range", self.attack_range, 0.0, 1000.0),
            ("aim_spread", self.aim_spread, 0.0, 1000.0),
            ("imperfection", self.imperfection, 0.0, 1.0),
            ("look_ahead", self.look_ahead, 0.0, 2.0),
            ("time_gap", self.time_gap, 0.0, 10.0),
            ("lifetime", self.lifetime, 0.0, 1e6),
        ]
        .into_iter()
        .try_for_each(|(name, value, min, max)| check(name, value, min, max))
    }

    /// Whether a change to `new` matters only where it is read anew: at a steering, or at a hit.
    pub(crate) fn differs_only_in_steering(&self, new: &Self) -> bool {
        let Self { strafe_speed, pushed_speed, fall_speed, acceleration, turn_rate, .. } = *self;
        let Self { alignment, cohesion, aim_spread, imperfection, look_ahead, time_gap, .. } = *self;
        // One that had no speed may be at rest with somewhere to go.
        let kept = |old: f32, new: f32| if old > 0.1 { old } else { new };
        *self
            == Self {
                speed: kept(self.speed, new.speed),
                climb_speed: kept(self.climb_speed, new.climb_speed),
                strafe_speed,
                pushed_speed,
                fall_speed,
                acceleration,
                turn_rate,
                alignment,
                cohesion,
                aim_spread,
                imperfection,
                look_ahead,
                time_gap,
                defence: self.defence.clone(),
                terrain_speeds: self.terrain_speeds.clone(),
                ..new.clone()
            }
    }

    /// The distance within which others matter to one of its agents.
    pub(crate) fn reach(&self) -> f32 {
        self.neighbor_radius.max(2.0 * self.radius)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Group {
    pub settings: GroupSettings,
    /// False once removed, until the id is used again.
    pub exists: bool,
    pub count: u32,
    /// How many of those are not drawn.
    pub hidden: u32,
    /// Whether its behaviour has any agent chase.
    pub chases: bool,
    /// The farthest that its behaviour looks for enemy agents.
    pub wary: f32,
    /// Whether its behaviour asks what an agent sees.
    pub looks_out: bool,
    /// Which of navigation's graphs fits its body.
    pub graph: usize,
    /// The other masks that some of its agents have, or have had.
    pub rights: Vec<Rights>,
    pub think_ticks: u16,
    /// The cosine and sine of the most that it turns in a tick.
    pub turn: Vec2,
}

impl Group {
    #[inline]
    pub fn is_armed(&self) -> bool {
        self.settings.attack.kind != AttackKind::None && !self.settings.pickup
    }

    /// How far from its feet an enemy's body may matter to one of its agents.
    #[inline]
    pub fn sight(&self) -> f32 {
        let GroupSettings { attack, attack_range, radius, .. } = &self.settings;
        self.wary.max(if self.is_armed() || self.looks_out {
            attack.aggro_range.max(*attack_range) + radius
        } else {
            0.0
        })
    }

    /// Works out what follows from the settings at `tick_rate`.
    pub fn tune(&mut self, tick_rate: u32) {
        self.think_ticks = ticks(self.settings.target_interval, tick_rate) as u16;
        self.turn = Vec2::from_angle((self.settings.turn_rate / tick_rate as f32).min(180.0).to_radians());
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Groups {
    list: Vec<Group>,
    /// For each agent whose access is not its group's, the place of that among the group's `rights`.
    pub(super) rights: Roster<u8>,
}

impl Groups {
    pub fn add(&mut self, settings: GroupSettings) -> Result<GroupId, Error> {
        let index = self.list.iter().position(|group| !group.exists).unwrap_or(self.list.len());
        if index == MAX_GROUPS {
            return Err(Error::TooMany { what: "groups", limit: MAX_GROUPS });
        }
        self.list.resize(self.list.len().max(index + 1), Group::default());
        self.list[index] = Group { settings, exists: true, ..Group::default() };
        Ok(GroupId(index as u16))
    }

    pub fn get(&self, id: GroupId) -> Result<&Group, Error> {
        self.list.get(id.index()).filter(|group| group.exists).ok_or(Error::Unknown { what: "group" })
    }

    /// One more than the highest id in use.
    pub fn len(&self) -> usize {
        self.list.len()
    }

    /// Every entry, removed groups too, in the order of their ids.
    pub fn all(&self) -> &[Group] {
        &self.list
    }

    pub fn iter(&self) -> impl Iterator<Item = &Group> + Clone {
        self.list.iter().filter(|group| group.exists)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Group> {
        self.list.iter_mut().filter(|group| group.exists)
    }

    /// The groups that have agents.
    pub fn peopled(&self) -> impl Iterator<Item = &Group> + Clone {
        self.list.iter().filter(|group| group.count > 0)
    }

    /// The teams that have agents to attack, a bit for each.
    pub fn prey(&self) -> u32 {
        self.peopled().filter(|group| !group.settings.pickup).fold(0, |teams, group| teams | 1 << group.settings.team)
    }

    /// Removed groups count too, since an empty row that was one's is still stepped.
    pub fn validate(&self) -> Result<(), Invalid> {
        require(self.len() <= MAX_GROUPS, "the groups are within their limit")?;
        for group in &self.list {
            require(group.settings.validate().is_ok(), "a group's settings are in range")?;
            let is_tuned = group.think_ticks > 0 && group.turn.is_normalized() && is_length(group.wary);
            require(is_tuned, "what follows from a group's settings is in range")?;
        }
        Ok(())
    }

    /// `bodies` are all the rows, each of a group that is known.
    pub fn validate_counts<'a>(&self, bodies: impl Iterator<Item = &'a Body>) -> Result<(), Invalid> {
        let mut counts = vec![0; self.len()];
        let mut hidden = vec![0; self.len()];
        for body in bodies.filter(|body| !body.flags.has(Flags::GONE)) {
            counts[body.group.index()] += 1;
            hidden[body.group.index()] += u32::from(!body.is_drawn());
        }
        require(self.list.iter().map(|group| group.count).eq(counts), "a group counts its agents")?;
        require(self.list.iter().map(|group| group.hidden).eq(hidden), "a group counts those that are not drawn")
    }

    pub fn min_radius(&self) -> f32 {
        self.peopled().fold(f32::MAX, |least, group| group.settings.radius.min(least))
    }

    /// The largest radius of any group that has agents.
    pub fn max_radius(&self) -> f32 {
        self.peopled().fold(0.0, |most, group| group.settings.radius.max(most))
    }
}

impl Index<GroupId> for Groups {
    type Output = Group;

    #[inline(always)]
    fn index(&self, id: GroupId) -> &Group {
        &self.list[id.index()]
    }
}

impl IndexMut<GroupId> for Groups {
    fn index_mut(&mut self, id: GroupId) -> &mut Group {
        &mut self.list[id.index()]
    }
}
