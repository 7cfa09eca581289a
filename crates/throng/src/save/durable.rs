//! The part of a save that every later release reads. Its types are the format: one in CBOR may gain a field with a
//! default, and any other change needs a new format version and a migration.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::terrain::FOOTPRINTS;
use super::{Handle, SIMULATION_VERSION, Target, World, WorldSettings};
use crate::agents::{Body, Flags, GroupSettings, SteeringState, TEAMS};
use crate::behavior::{Character, Hold, Stage};
use crate::combat::{ProjectileSettings, Record, TowerSettings};
use crate::event::{Death, Remains};
use crate::id::{AgentId, GroupId, PipeId, ProjectileId, SiteId, TargetId, TowerId};
use crate::level::{Changes, Fixture};
use crate::orders::Stop;

use crate::sites::{Pipe, SiteSettings, units};

/// In CBOR.
#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    pub simulation: u32,
    /// The hashes of what the level was made from and of its cells as they were given; both 0 for no level.
    pub level: [u64; 2],
    pub changes: Changes,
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
}

/// In postcard. Agents are named by their slots.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Lists {
    pub generations: Vec<u32>,
    pub sites: Vec<SavedSite>,
    pub chases: Vec<(u32, TargetId)>,
    /// The stops, and how many of the last of them are a patrol.
    pub errands: Vec<(u32, Vec<SavedStop>, u32)>,
    pub minds: Vec<SavedMind>,
    pub records: Vec<SavedRecord>,
    pub shots: Vec<SavedShot>,
    /// The game's own bytes.
    pub notes: Vec<u8>,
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
pub(super) struct SavedStop {
    pub position: Vec3,
    pub radius: f32,
    /// Its party, group order and formation.
    pub company: [u32; 3],
    pub priority: i8,
    /// Whether it may end nearby, whether it fights, and whether it is a post.
    pub flags: [bool; 3],
}

#[derive(Serialize, Deserialize)]
pub(super) struct SavedMind {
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
    pub sources: [i64; 2],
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

impl SavedAgent {
    pub const BYTES: usize = 24;
    /// Of its flags: a script has stopped it; put it to sleep; told it to hold its ground; taken it from its behaviour.
    pub const HELD: u8 = 1;
    pub const ASLEEP: u8 = 2;
    pub const STANDS: u8 = 4;
    pub const INTERRUPTED: u8 = 8;
    pub const PUPPET: u8 = 16;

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

impl World {
    pub(super) fn saved_agent(&self, body: &Body, steering: &SteeringState) -> SavedAgent {
        let (slot, facing, is_puppet) = (steering.slot, steering.kinematics.facing, body.marks & Body::SWAPPED != 0);
        let stage = self.minds.get(slot).map(|mind| mind.stage);
        // What a behaviour has told it to do, that behaviour tells it again.
        let is_ordered = stage.is_none_or(|stage| stage == Stage::Interrupted);
        let flags = [
            (SavedAgent::HELD, body.flags.has(Flags::HELD)),
            (SavedAgent::ASLEEP, body.flags.has(Flags::ASLEEP) && is_ordered && !is_puppet),
            (SavedAgent::STANDS, body.flags.has(Flags::ROUTED) && is_ordered && self.errands.get(slot).is_none()),
            (SavedAgent::INTERRUPTED, stage == Some(Stage::Interrupted)),
            (SavedAgent::PUPPET, is_puppet),
        ];
        SavedAgent {
            slot,
            position: body.position,
            health: self.store.slots.healths[slot as usize],
            group: body.group,
            heading: super::heading_of(facing),
            flags: flags.into_iter().map(|(flag, is_set)| flag * u8::from(is_set)).sum(),
        }
    }

    pub(super) fn durable(&self, notes: &[u8]) -> (Setup, Lists) {
        let (mut lists, mut site_settings, now) = (Lists::default(), Vec::<SiteSettings>::new(), self.clock.now);
        (lists.generations, lists.notes) = (self.store.slots.generations().to_vec(), notes.to_vec());
        for site in self.sites.iter() {
            if site_settings.last() != Some(&site.terms.settings) {
                site_settings.push(site.terms.settings.clone());
            }
            lists.sites.push(SavedSite {
                id: site.id,
                settings: site_settings.len() as u32 - 1,
                position: site.position,
                stocks: site.stocks.iter().map(|it| (self.names.text(it.good).into(), units(it.at(now)))).collect(),
                progress: site.progress(now),
                finished: site.work.finished,
                claims: site.holders.iter().filter(|&&holder| holder == AgentId::NONE).count() as u32,
            });
        }
        self.store.slots.used().for_each(|slot| self.list_agent(slot, &mut lists));
        let pools = (0..).map(ProjectileId).zip(&self.combat.pools).filter_map(|(id, pool)| Some((id, pool.as_ref()?)));
        for (kind, shot) in pools.clone().flat_map(|(id, pool)| pool.shots.iter().map(move |shot| (id, shot))) {
            let crate::combat::Shot { position, velocity, source, power, team, age, .. } = *shot;
            lists.shots.push(SavedShot { kind, position, velocity, source, power, team, age });
        }

        let groups = (0..self.groups.len() as u16).map(GroupId).filter_map(|id| {
            let character = self.minds.troupe(id).map(|troupe| troupe.program.source.clone()).unwrap_or_default();
            Some((id, self.groups.get(id).ok()?.settings.clone(), character))
        });
        let targets = self.targets().map(|(id, target)| (id, target, self.goals[id.0].source));
        let fixtures = self.fixtures.range(..FOOTPRINTS);
        let [sites, pipes] = self.sites.issued();
        let setup = Setup {
            simulation: SIMULATION_VERSION,
            level: [self.base.source(), self.base.hash()],
            changes: self.level.changes_since(self.base.level.as_ref().unwrap_or(&self.level)),
            fixtures: fixtures.map(|(&key, it)| (key, it.clone(), self.combat.barriers.contains_key(&key))).collect(),
            settings: self.settings.clone(),
            tick: self.tick,
            clock: [now, self.date().0],
            hostility: (0..TEAMS).map(|team| self.goals.hostile_teams(team)).collect(),
            groups: groups.collect(),
            targets: targets.collect(),
            projectiles: pools.map(|(id, pool)| (id, pool.settings.clone())).collect(),
            towers: self.combat.towers.iter().map(|(&id, tower)| (id, tower.settings.clone())).collect(),
            site_settings,
            pipes: self.sites.pipes_as_laid(&self.names),
            issued: [self.combat.sources as u64, sites, pipes],
            keys: self.keys().map(|(key, handle)| (key.into(), handle)).collect(),
            unreported: (self.pending.deaths.clone(), self.pending.remains.clone()),
        };
        (setup, lists)
    }

    fn list_agent(&self, slot: u32, lists: &mut Lists) {
        let (body, mind) = (self.store.body(slot), self.minds.all.get(slot as usize));
        if self.minds.get(slot).is_none_or(|mind| mind.stage == Stage::Interrupted) {
            if let Some(errand) = self.errands.get(slot) {
                let stops = [&errand.stop].into_iter().chain(errand.later.iter().flat_map(|later| &later.stops));
                let saved =
                    |&Stop { position, radius, party, order_id, formation, priority, nearby, fights, is_post }| {
                        SavedStop {
                            position,
                            radius,
                            company: [party, order_id, formation],
                            priority,
                            flags: [nearby, fights, is_post],
                        }
                    };
                lists.errands.push((
                    slot,
                    stops.map(saved).collect(),
                    errand.later.as_ref().map_or(0, |it| it.patrol as u32),
                ));
            } else if self.goals.target(TargetId(body.order)).is_ok() {
                lists.chases.push((slot, TargetId(body.order)));
            }
        }
        if let Some(mind) = mind {
            let saved = SavedMind {
                slot,
                state: mind.wanted.unwrap_or(mind.state),
                job: self.names.text(mind.job).into(),
                cargo: (self.names.text(mind.cargo.0).into(), units(mind.cargo.1)),
                claims: [Hold::Home, Hold::Workplace, Hold::Script].map(|hold| mind.claims[hold as usize]),
                adopted: mind.adopted,
                values: self.values_of(self.store.slots.id(slot)).into_iter().map(|value| value.1).collect(),
            };
            let usual = self.minds.troupe(body.group).map(|troupe| troupe.program.job).unwrap_or_default();
            let is_plain = (saved.state, mind.job, mind.cargo.1, saved.claims) == (0, usual, 0, [SiteId::NONE; 3]);
            lists.minds.extend((!is_plain || !saved.values.is_empty()).then_some(saved));
        }
        let record = self.combat.record(slot);
        if *record != Record::NEW {
            let left = |ends: u64| ends.saturating_sub(self.tick) as f32 / self.settings.tick_rate as f32;
            let Record { level, experience, multipliers, .. } = *record;
            let effects = [record.slow, record.stun, record.burn].map(|effect| [effect.0, left(effect.1)]);
            lists.records.push(SavedRecord {
                slot,
                level,
                experience,
                multipliers,
                effects,
                sources: [record.last_hit.0, record.burner],
            });
        }
    }
}
