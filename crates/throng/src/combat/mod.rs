//! Combat. Turns and flights are planned in parallel from one state, and carried out in order on one thread.
//!
//! | File | Job |
//! | --- | --- |
//! | `threat_grid`, `alerting` | Who is where by team, and who has an enemy near |
//! | `sight`, `awareness` | What an agent sees and hears, and going to look |
//! | `arena`, `choosing`, `engagement` | Planning an agent's turn, and carrying it out |
//! | `attacks`, `damage`, `impulses`, `props` | Blows landing, health and death, blasts, and pushes |
//! | `rushes` | Leaps, charges and backing away |
//! | `fighter`, `growth`, `effects`, `regrouping` | Each agent's columns; levels; slows, stuns and burns; changing its group |
//! | `projectile`, `shooting`, `predicted`, `tower` | Flight, hits, a client's own shots, and towers |
//! | `barrier`, `sieges` | Breakable obstacles, and going for them |

mod alerting;
mod arena;
mod attacks;
mod awareness;
mod barrier;
mod choosing;
mod damage;
mod effects;
mod engagement;
mod fighter;
mod growth;
mod impulses;
mod predicted;
mod projectile;
mod props;
mod regrouping;
mod rushes;
mod shooting;
mod sieges;
mod sight;
mod threat_grid;
mod tower;
mod validate;

use std::collections::BTreeMap;

pub(crate) use arena::{Arena, TargetIndex, body_of, is_prey};
use awareness::{Awareness, Cue};
use barrier::{Barriers, Breach, SiegeTarget};
use choosing::{Plan, Sighting};
use damage::Harm;
use fighter::{Effect, Fighter};
pub(crate) use fighter::{Enemy, Record};
pub use impulses::{Blast, Explosion};
pub(crate) use predicted::PredictedShots;
use projectile::Flight;
pub use projectile::{Launch, ProjectileSettings};
pub(crate) use projectile::{Pool, Shooter, Shot};
pub use props::Prop;
use rushes::Rush;
use serde::{Deserialize, Serialize};
pub(crate) use sight::Gaze;
use threat_grid::{Seen, ThreatGrid};
pub(crate) use tower::Tower;
pub use tower::TowerSettings;

use crate::agents::{Body, Column, GroupSettings, Groups, Roster};
use crate::behavior::{BehaviorContext, Behaviors, Trace};
use crate::event::Events;
use crate::id::{AgentId, TowerId};
use crate::intent::SteeringTarget;
use crate::level::Level;
use crate::names::Names;
use crate::nav::{Goals, Nav};
use crate::orders::{OrderContext, Orders};
use crate::settings::WorldSettings;
use crate::sites::Sites;
use crate::spatial::Store;
use crate::time::{Clock, Tick};
use crate::workers::Workers;

/// The saved state of combat. The columns lie at the agent's slot, and grow only as far as they are needed.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Combat {
    pub fighters: Column<Fighter>,
    pub records: Column<Record>,
    /// For `motion`: where the enemy of each engaged agent is.
    pub aims: Vec<SteeringTarget>,
    /// For `motion`: what the speed of each paced agent is multiplied by.
    pub paces: Vec<f32>,
    /// Those who have an enemy or are to look for one.
    pub turns: Vec<Turn>,
    /// Those who are slowed, stunned or burning.
    afflicted: Vec<AgentId>,
    threats: ThreatGrid,
    pub pools: Vec<Option<Pool>>,
    pub towers: BTreeMap<TowerId, Tower>,
    pub barriers: Barriers,
    breaches: Vec<Breach>,
    rushes: Roster<Rush>,
    awareness: Roster<Awareness>,
    /// The tick from which a weapon, by the hash of its name, can hit an agent again.
    rehits: BTreeMap<(u64, AgentId), Tick>,
    /// How many targets and towers there have been.
    pub sources: i64,
}

/// When an agent next makes sure of its enemy.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Turn {
    id: AgentId,
    due: Tick,
}

/// Buffers, whose contents mean nothing between phases.
#[derive(Default)]
pub(crate) struct CombatScratch {
    pub targets: TargetIndex,
    plans: Vec<Plan>,
    flights: Vec<Flight>,
    unsorted: Vec<(u32, Seen)>,
    slots: Vec<u32>,
    victims: Vec<Enemy>,
    towers: Vec<TowerId>,
    /// Each with the share of the blow that reaches it.
    splashed: Vec<(Enemy, f32)>,
}

impl Combat {
    pub fn record(&self, slot: u32) -> &Record {
        self.records.get(slot as usize).unwrap_or(&Record::NEW)
    }

    pub fn record_mut(&mut self, slot: u32) -> &mut Record {
        self.records.entry(slot)
    }

    /// Whom the agent with this `body` is fighting.
    #[inline]
    pub fn enemy_of(&self, slot: u32, body: &Body) -> Enemy {
        if body.is_engaged() { self.fighters[slot as usize].enemy } else { Enemy::None }
    }

    #[inline]
    pub fn is_stunned(&self, slot: u32, body: &Body, tick: Tick) -> bool {
        body.has_mark(Body::PACED) && self.record(slot).stun.at(tick) > 0.0
    }

    pub fn max_health(&self, slot: u32, group: &GroupSettings) -> f32 {
        self.record(slot).max_health(group)
    }

    /// Targets and towers are sources with negative numbers, each used once.
    pub fn new_source(&mut self) -> i64 {
        self.sources += 1;
        -self.sources
    }

    /// A snapshot has what scripts read, and what says whom a weapon may hit.
    pub fn update_snapshot(&mut self, copy: &mut Self) {
        self.fighters.update_copy(&mut copy.fighters, Fighter::clone_from);
        self.records.update_copy(&mut copy.records, Record::clone_from);
        copy.pools.clone_from(&self.pools);
        self.barriers.update_snapshot(&mut copy.barriers);
        copy.rehits.clone_from(&self.rehits);
    }

    /// A copy of its kinds of projectile, towers and obstacles, with no agents or shots.
    pub fn without_agents(&self) -> Self {
        let emptied = |pool: &Option<Pool>| pool.as_ref().map(|pool| Pool::new(pool.settings.clone()));
        Self {
            pools: self.pools.iter().map(emptied).collect(),
            towers: self.towers.clone(),
            barriers: self.barriers.clone(),
            sources: self.sources,
            ..Self::default()
        }
    }
}

/// What combat borrows of a world.
pub(crate) struct CombatContext<'a> {
    pub settings: &'a WorldSettings,
    pub tick: Tick,
    pub level: &'a Level,
    pub groups: &'a mut Groups,
    pub store: &'a mut Store,
    pub goals: &'a mut Goals,
    pub nav: &'a mut Nav,
    pub orders: &'a mut Orders,
    pub events: &'a mut Events,
    pub behaviors: &'a mut Behaviors,
    pub clock: &'a mut Clock,
    pub names: &'a mut Names,
    pub sites: &'a mut Sites,
    pub trace: &'a mut Trace,
    pub combat: &'a mut Combat,
    pub scratch: &'a mut CombatScratch,
    pub is_replica: bool,
}

impl CombatContext<'_> {
    /// The `fight` phase.
    pub fn fight(&mut self, workers: &Workers) {
        self.scratch.targets.refresh(self.goals);
        self.alert();
        self.lay_sieges();
        self.advance_rushes();
        self.take_turns(workers);
        self.review_searches();
        self.fire_towers();
        self.fly_projectiles(workers);
        self.wear_effects();
        self.end_lifetimes();
    }

    /// The layer below.
    #[inline]
    fn behavior(&mut self) -> BehaviorContext<'_> {
        BehaviorContext {
            settings: self.settings,
            tick: self.tick,
            level: self.level,
            groups: self.groups,
            store: self.store,
            goals: self.goals,
            nav: self.nav,
            orders: self.orders,
            events: self.events,
            behaviors: self.behaviors,
            clock: self.clock,
            names: self.names,
            sites: self.sites,
            trace: self.trace,
            combat: self.combat,
            is_replica: self.is_replica,
            effort: Default::default(),
        }
    }

    /// The layer below that.
    #[inline]
    fn orders(&mut self) -> OrderContext<'_> {
        OrderContext {
            settings: self.settings,
            tick: self.tick,
            level: self.level,
            groups: self.groups,
            store: self.store,
            goals: self.goals,
            nav: self.nav,
            orders: self.orders,
            events: self.events,
            listener: self.behaviors,
        }
    }

    #[inline]
    pub fn arena(&self) -> Arena<'_> {
        Arena {
            level: self.level,
            groups: self.groups,
            goals: self.goals,
            store: self.store,
            nav: self.nav,
            orders: self.orders,
            combat: self.combat,
            targets: &self.scratch.targets,
            tick: self.tick,
            tick_rate: self.settings.tick_rate,
        }
    }

    /// The tick that is `seconds` from now, and at least the next.
    fn after(&self, seconds: f32) -> Tick {
        self.tick + self.settings.ticks(seconds)
    }

    fn group_of(&self, slot: u32) -> &GroupSettings {
        &self.groups[self.store.slots.group(slot)].settings
    }

    /// Calls `action` with the slot of each of `ids` that is alive when its turn comes.
    pub fn for_living(&mut self, ids: &[AgentId], mut action: impl FnMut(&mut Self, u32)) {
        for (place, &id) in ids.iter().enumerate() {
            self.store.prefetch_after(ids, place);
            if let Some(slot) = self.store.slots.find(id) {
                action(self, slot);
            }
        }
    }
}
