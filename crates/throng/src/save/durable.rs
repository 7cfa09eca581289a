//! The part of a save that every later release reads. Its types are the format.
//!
//! The setup, and the settings in it, can gain a field anywhere. The lists can gain a list at their end, which is where
//! more data for each agent goes. Either takes `#[serde(default)]`. Any other change needs a [`migration`](super::migration).

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::agents::GroupSettings;
use crate::behavior::Character;
use crate::combat::{ProjectileSettings, TowerSettings};
use crate::event::{Death, Remains};
use crate::id::{AgentId, GroupId, PipeId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::{Changes, Fixture};
use crate::math::bit_flags;
use crate::orders::Target;
use crate::settings::WorldSettings;
use crate::sites::{Pipe, SiteSettings};
use crate::world::Handle;

/// Its three sections.
pub(super) struct Durable {
    pub setup: Setup,
    pub lists: Lists,
    pub agents: Vec<SavedAgent>,
}

/// In CBOR.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub simulation: u32,
    /// The version of the resume part. The first is not written.
    #[serde(default = "first_version", skip_serializing_if = "is_first_version")]
    pub resume: u32,
    /// The hashes of what the level was made from and of its cells as they were given; both 0 for no level.
    pub level: [u64; 2],
    pub changes: Changes,
    /// The hash of the cells that `changes` leave as they are. By it a save loads on to a map that the game has restored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unchanged: Option<u64>,
    /// Each with whether it is breakable.
    pub fixtures: Vec<(u32, Fixture, bool)>,
    pub settings: WorldSettings,
    pub tick: u64,
    /// The milliseconds that have passed on the game's clock, and those that it shows.
    pub clock: [u64; 2],
    pub hostility: Vec<u32>,
    pub groups: Vec<(GroupId, GroupSettings, Character)>,
    /// Each with its source.
    pub targets: Vec<(TargetId, Target, i64)>,
    pub projectiles: Vec<(ProjectileId, ProjectileSettings)>,
    pub towers: Vec<(TowerId, TowerSettings)>,
    pub site_settings: Vec<SiteSettings>,
    pub pipes: Vec<(PipeId, Pipe)>,
    /// How many sources, sites and pipes there have been.
    pub issued: [u64; 3],
    pub keys: Vec<(String, Handle)>,
    /// Those who have died since the last tick.
    #[serde(default)]
    pub unreported: (Vec<Death>, Vec<Remains>),
    /// The obstacles that have a cost of breaking, by their keys.
    #[serde(default)]
    pub break_costs: Vec<(u32, f32)>,
}

pub(super) fn first_version() -> u32 {
    1
}

pub(super) fn is_first_version(version: &u32) -> bool {
    *version == first_version()
}

/// In postcard. Agents are named by their slots.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Lists {
    pub generations: Vec<u32>,
    pub sites: Vec<SavedSite>,
    pub chases: Vec<(u32, TargetId)>,
    /// The waypoints, and how many of the last of them are a patrol.
    pub move_orders: Vec<(u32, Vec<SavedWaypoint>, u32)>,
    pub behaviors: Vec<SavedBehavior>,
    pub records: Vec<SavedRecord>,
    pub shots: Vec<SavedShot>,
    /// The game's own bytes.
    pub notes: Vec<u8>,
    #[serde(default)]
    pub ranks: Vec<SavedRank>,
    /// The points of each patrol, by its number.
    #[serde(default)]
    pub rounds: Vec<(u32, Vec<SavedWaypoint>)>,
    #[serde(default)]
    pub stretches: Vec<SavedStretch>,
    /// Each with its leader, radius and leash.
    #[serde(default)]
    pub followers: Vec<(u32, i64, f32, f32)>,
    /// Each with its carrier and its offset.
    #[serde(default)]
    pub riders: Vec<(u32, AgentId, Vec3)>,
    /// Each with the key of its platform.
    #[serde(default)]
    pub passengers: Vec<(u32, u32)>,
    #[serde(default)]
    pub features: Vec<SavedFeatures>,
    /// The tick at which each lifetime began.
    #[serde(default)]
    pub births: Vec<(u32, u64)>,
    #[serde(default)]
    pub burn_types: Vec<(u32, String)>,
    /// For each team, a bit for each cell of the fog that it has explored. Each row begins a word.
    #[serde(default)]
    pub explored: Vec<(u8, Vec<u64>)>,
    /// What agents carry besides the good in their hands.
    #[serde(default)]
    pub baggage: Vec<(u32, crate::behavior::Baggage)>,
    /// Each with the slots of a run of agents that have them.
    #[serde(default)]
    pub habits: Vec<(crate::world::Habits, Vec<u32>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedFeatures {
    pub slot: u32,
    pub scale: f32,
    pub is_hidden: bool,
    /// The parts that were decided about, and those of them that it wears.
    pub outfit: [u32; 2],
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedSite {
    pub id: SiteId,
    /// Its place among the setup's `site_settings`.
    pub settings: u32,
    pub position: Vec3,
    pub stocks: Vec<(String, f64)>,
    pub progress: f64,
    pub finished: bool,
    /// Those that no agent holds.
    pub claims: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedWaypoint {
    pub position: Vec3,
    pub radius: f32,
    pub party: u32,
    pub order_id: u32,
    pub formation: u32,
    pub priority: i8,
    pub nearby: bool,
    pub fights: bool,
    pub is_post: bool,
}

/// Points in a row of a round, which are among an agent's waypoints.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedStretch {
    pub slot: u32,
    /// How many of the agent's own waypoints come before them. At 0 it is the one point that the first of those is.
    pub after: u32,
    pub round: u32,
    pub start: u32,
    pub end: u32,
}

/// A waypoint that is a place in a formation.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedRank {
    pub slot: u32,
    /// Which of its agent's waypoints it is.
    pub stop: u32,
    pub facing: Vec2,
    pub keeps_facing: bool,
    pub marchers: u32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedBehavior {
    pub slot: u32,
    pub state: u8,
    pub job: String,
    pub cargo: (String, f64),
    /// Its home, its workplace, and what a script has claimed for it; and whether it chose the first two itself.
    pub claims: [SiteId; 3],
    pub adopted: [bool; 2],
    /// Its needs and then its fields.
    pub values: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedRecord {
    pub slot: u32,
    pub level: u32,
    pub experience: f64,
    pub multipliers: [f32; 4],
    /// The strength and the seconds left of its slow, stun and burn.
    pub effects: [[f32; 2]; 3],
    /// The sources of its last hit and of its burn.
    pub last_hit: i64,
    pub burner: i64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedShot {
    pub kind: ProjectileId,
    pub position: Vec3,
    pub velocity: Vec3,
    pub source: i64,
    pub power: f32,
    pub team: u8,
    pub age: u32,
}

/// One agent, which is stored as [`Self::BYTES`] bytes, in planes.
pub(super) struct SavedAgent {
    pub slot: u32,
    pub position: Vec3,
    pub health: f32,
    pub group: GroupId,
    /// The way that it faces, in 256ths of a turn from x towards z.
    pub heading: u8,
    pub flags: u8,
}

// Its flags.
bit_flags!(SavedAgent: u8 {
    /// A script has stopped it.
    HELD,
    /// A script has put it to sleep.
    ASLEEP,
    /// A script has told it to hold its position.
    STANDS,
    /// A script has taken it from its behaviour.
    INTERRUPTED,
    /// A scene stands in for it.
    SWAPPED,
});

impl SavedAgent {
    pub const BYTES: usize = 24;

    pub fn to_bytes(&self) -> [[u8; 4]; 6] {
        let ([x, y, z], [low, high]) = (self.position.to_array().map(f32::to_le_bytes), self.group.0.to_le_bytes());
        [self.slot.to_le_bytes(), x, y, z, self.health.to_le_bytes(), [low, high, self.heading, self.flags]]
    }

    pub fn from_bytes(&[slot, x, y, z, health, [low, high, heading, flags]]: &[[u8; 4]; 6]) -> Self {
        let (position, group) =
            (Vec3::from_array([x, y, z].map(f32::from_le_bytes)), GroupId(u16::from_le_bytes([low, high])));
        Self { slot: u32::from_le_bytes(slot), position, health: f32::from_le_bytes(health), group, heading, flags }
    }
}

#[cfg(test)]
#[test]
fn the_layout_is_that_of_its_version() {
    let mut schema = crate::schema::Schema::default();
    schema.trace::<(Setup, Lists)>();
    schema.note("the bytes of an agent", SavedAgent::BYTES);
    schema.note("an agent's flags", SavedAgent::BIT_NAMES);
    schema.check("SAVE", crate::versions::SAVE);
}
