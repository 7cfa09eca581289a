//! A world on a grid map, which checks its agents against that map on every tick and keeps their events.

use throng::glam::Vec3;
use throng::{
    Agent, AgentId, Behavior, Character, Command, Destination, Events, GroupSettings, Life, Order, Outcome, SiteId,
    SiteSettings, State, Status, Transition, Trip, World, WorldSettings,
};
use throng_bench::map::Map;

pub struct Yard {
    pub map: Map,
    pub world: World,
    pub events: Events,
}

/// A trip for the default body.
pub fn trip(from: Vec3, to: Vec3) -> Trip {
    Trip { from, to, radius: 0.4, height: 1.8 }
}

/// Each transition is its states, where it leads, and when; the first has the highest priority.
pub fn behavior(states: Vec<State>, transitions: &[(&str, &str, &str)]) -> Behavior {
    let transitions = transitions.iter().map(|&(from, to, when)| Transition::new(from, to, when, 0)).collect();
    Behavior { states, transitions, ..Behavior::default() }
}

/// A behaviour with no transitions, whose states may name any of these kinds of site.
pub fn chooser(states: Vec<State>, kinds: &str) -> Behavior {
    Behavior { states, site_kinds: kinds.split(", ").map(String::from).collect(), ..Behavior::default() }
}

pub fn pairs(pairs: &[(&str, f64)]) -> Vec<(String, f64)> {
    pairs.iter().map(|&(name, number)| (name.into(), number)).collect()
}

impl Yard {
    pub fn new(map: Map) -> Self {
        Self { world: map.world(), map, events: Events::default() }
    }

    pub fn configure(&mut self, settings: WorldSettings) {
        self.world.apply(Command::Configure(settings)).unwrap();
    }

    pub fn spawn(&mut self, settings: GroupSettings, positions: impl Into<Vec<Vec3>>) -> Vec<AgentId> {
        let group = self.world.add_group(settings).unwrap();
        self.world.apply(Command::Prepare).unwrap();
        let placed = self.world.spawn(group, positions).unwrap();
        assert_eq!(placed.reason, None);
        placed.ids
    }

    /// An open or walled map at 20 ticks a second, on which an hour takes ten seconds.
    pub fn colony(map: Map) -> Self {
        let mut yard = Self::new(map);
        yard.configure(WorldSettings { tick_rate: 20, day_length: 240.0, ..WorldSettings::default() });
        yard
    }

    pub fn settle(&mut self, character: impl Into<Character>, positions: impl Into<Vec<Vec3>>) -> Vec<AgentId> {
        let group = self.world.add_group(GroupSettings::default()).unwrap();
        self.apply(Command::SetCharacter(group, Box::new(character.into())));
        self.world.spawn(group, positions).unwrap().ids
    }

    pub fn apply(&mut self, command: Command) -> Outcome {
        self.world.apply(command).unwrap()
    }

    pub fn site(&mut self, settings: SiteSettings, cell: [i32; 2]) -> SiteId {
        self.world.add_sites(settings, [throng_bench::map::middle(cell)]).unwrap()[0]
    }

    pub fn stock(&self, site: SiteId, good: &str) -> f64 {
        self.world.site(site).unwrap().stock(good)
    }

    pub fn life(&self, id: AgentId) -> Life<'_> {
        self.world.life(id).unwrap()
    }

    pub fn value(&self, id: AgentId, name: &str) -> f64 {
        self.world.values(&[id], name).unwrap()[0]
    }

    pub fn set_value(&mut self, ids: &[AgentId], name: &str, value: f64) {
        self.apply(Command::SetValues { ids: ids.to_vec(), name: name.into(), values: vec![value], add: false });
    }

    pub fn send(&mut self, ids: &[AgentId], destination: Destination, order: Order) {
        self.world.apply(Command::Send { ids: ids.to_vec(), destination, order }).unwrap();
    }

    pub fn move_to(&mut self, ids: &[AgentId], point: Vec3) {
        self.send(ids, Destination::Point(point), Order::default());
    }

    pub fn paint(&mut self, min: [i32; 2], max: [i32; 2], cost: u8) {
        self.world.apply(self.map.paint(min, max, cost)).unwrap();
    }

    pub fn agent(&self, id: AgentId) -> Agent {
        self.world.agent(id).unwrap()
    }

    pub fn step(&mut self) {
        let events = self.world.step();
        self.events.arrivals.extend(&events.arrivals);
        self.events.waypoints.extend(&events.waypoints);
        self.events.failures.extend(&events.failures);
        self.events.entered.extend_from_slice(&events.entered);
        self.events.dropped.extend_from_slice(&events.dropped);
        self.events.completed.extend(&events.completed);
        self.events.completed_by.extend(&events.completed_by);
        self.events.removed_stocks.extend_from_slice(&events.removed_stocks);
        self.events.depleted.extend(&events.depleted);
        self.events.stocks.extend(&events.stocks);
        for agent in self.world.agents(&[]).into_iter().map(|id| self.agent(id)) {
            let walled = self.map.cost_at(agent.position) == 0;
            assert!(!walled || agent.status == Status::OnLink, "tick {}: in a wall: {agent:?}", self.world.tick());
        }
    }

    pub fn run(&mut self, seconds: f32) {
        self.run_until(seconds, |_| false);
    }

    /// Returns whether `done` came true within `seconds`.
    pub fn run_until(&mut self, seconds: f32, mut done: impl FnMut(&Self) -> bool) -> bool {
        (0..(seconds * self.world.settings().tick_rate as f32).round() as u32).any(|_| {
            self.step();
            done(self)
        })
    }

    /// Runs until each of `ids` has arrived, which must be once and within `seconds`.
    #[track_caller]
    pub fn expect_arrivals(&mut self, ids: &[AgentId], seconds: f32) {
        self.run_until(seconds, |yard| yard.events.arrivals.len() >= ids.len());
        let mut arrivals = std::mem::take(&mut self.events.arrivals);
        let late = Vec::from_iter(ids.iter().filter(|id| !arrivals.contains(id)).map(|&id| self.agent(id)));
        let some = Vec::from_iter(late.iter().take(8).map(|agent| (agent.position, agent.goal, agent.status)));
        assert!(late.is_empty(), "{} are late: {some:?}", late.len());
        arrivals.sort();
        assert_eq!(arrivals, ids);
    }
}
