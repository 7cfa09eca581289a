//! A world on a grid map, which checks its agents against that map on every tick and keeps their events.

use throng::glam::Vec3;
use throng::{Agent, AgentId, Command, Destination, Events, GroupSettings, Order, Status, Trip, World, WorldSettings};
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
