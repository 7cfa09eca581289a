//! Scenes that are a script of commands by tick. A script keeps nothing between ticks and finds its things by their
//! keys, so it goes on in a world that has been loaded.

use throng::glam::{Affine3A, Vec3};
use throng::{
    AgentId, Character, Command, Destination, Edit, Error, Fixture, FloorPoints, GroupId, GroupSettings, Handle, Level,
    Link, LinkKind, Order, Outcome, ProjectileId, ProjectileSettings, SiteId, SiteSettings, Status, Target, TargetId,
    TowerId, TowerSettings, World, WorldSettings, Zone,
};

use super::Site;

/// A level, and what is done on it before each tick.
pub struct Scene {
    pub name: &'static str,
    pub ticks: u64,
    pub level: fn() -> Level,
    pub script: fn(&mut Script, u64),
}

/// A command, and what the world answered.
pub type Applied = (Command, Result<Outcome, Error>);

impl Scene {
    /// Its world before the first tick.
    pub fn world(&self) -> World {
        let mut world = World::new();
        world.set_level((self.level)());
        world
    }

    /// Applies the commands that come before the world's next tick.
    pub fn direct(&self, world: &mut World) -> Vec<Applied> {
        let tick = world.tick();
        let mut script = Script { world, applied: Vec::new() };
        (self.script)(&mut script, tick);
        script.applied
    }

    /// Like [`Self::direct`], and panics if a command is refused.
    pub fn direct_strictly(&self, world: &mut World) -> Vec<(Command, Outcome)> {
        let mut accepted = Vec::new();
        for (command, result) in self.direct(world) {
            match result {
                Ok(outcome) => accepted.push((command, outcome)),
                Err(error) => panic!("{}, tick {}: {error}", self.name, world.tick()),
            }
        }
        accepted
    }

    /// Runs `world` up to `tick`.
    pub fn run_to(&self, world: &mut World, tick: u64) {
        while world.tick() < tick {
            self.direct_strictly(world);
            world.step();
        }
    }
}

/// What a script reads its world and gives its commands through.
pub struct Script<'a> {
    world: &'a mut World,
    applied: Vec<Applied>,
}

impl Script<'_> {
    pub fn world(&self) -> &World {
        self.world
    }

    pub fn apply(&mut self, command: Command) {
        let result = self.world.apply(command.clone());
        self.applied.push((command, result));
    }

    pub fn configure(&mut self, change: impl FnOnce(&mut WorldSettings)) {
        let mut settings = self.world.settings().clone();
        change(&mut settings);
        self.apply(Command::Configure(settings));
    }

    /// Applies a command that adds something, and gives that a key.
    fn add(&mut self, key: &str, command: Command) {
        self.apply(command);
        let handle = match self.applied.last().map(|applied| &applied.1) {
            Some(Ok(Outcome::Group(id))) => Handle::Group(*id),
            Some(Ok(Outcome::Target(id))) => Handle::Target(*id),
            Some(Ok(Outcome::Projectiles(id))) => Handle::Projectiles(*id),
            Some(Ok(Outcome::Tower(id))) => Handle::Tower(*id),
            other => panic!("{key} was not added: {other:?}"),
        };
        self.apply(Command::SetKey(key.into(), Some(handle)));
    }

    pub fn add_group(&mut self, key: &str, settings: GroupSettings) {
        self.add(key, Command::AddGroup(settings));
    }

    pub fn add_target(&mut self, key: &str, target: Target) {
        self.add(key, Command::AddTarget(target));
    }

    pub fn add_projectiles(&mut self, key: &str, settings: ProjectileSettings) {
        self.add(key, Command::AddProjectiles(settings));
    }

    pub fn add_tower(&mut self, key: &str, settings: TowerSettings) {
        self.add(key, Command::AddTower(settings));
    }

    pub fn add_sites(&mut self, settings: SiteSettings, positions: Vec<Vec3>) {
        self.apply(Command::AddSites { settings: Box::new(settings), positions });
    }

    pub fn group(&self, key: &str) -> GroupId {
        let Some(Handle::Group(id)) = self.world.keyed(key) else { panic!("no group is called {key}") };
        id
    }

    pub fn target(&self, key: &str) -> TargetId {
        let Some(Handle::Target(id)) = self.world.keyed(key) else { panic!("no target is called {key}") };
        id
    }

    pub fn projectiles(&self, key: &str) -> ProjectileId {
        let Some(Handle::Projectiles(id)) = self.world.keyed(key) else { panic!("no projectiles are called {key}") };
        id
    }

    pub fn tower(&self, key: &str) -> TowerId {
        let Some(Handle::Tower(id)) = self.world.keyed(key) else { panic!("no tower is called {key}") };
        id
    }

    /// One of the sites of `kind`, by the order that they were added in.
    pub fn site(&self, kind: &str, number: usize) -> SiteId {
        self.world.sites(kind)[number]
    }

    pub fn change_group(&mut self, key: &str, change: impl FnOnce(&mut GroupSettings)) {
        let id = self.group(key);
        let mut settings = self.world.group(id).expect("a key names what exists").clone();
        change(&mut settings);
        self.apply(Command::SetGroup(id, settings));
    }

    pub fn change_target(&mut self, key: &str, change: impl FnOnce(&mut Target)) {
        let id = self.target(key);
        let mut target = self.world.target(id).expect("a key names what exists");
        change(&mut target);
        self.apply(Command::SetTarget(id, target));
    }

    pub fn change_site(&mut self, id: SiteId, change: impl FnOnce(&mut SiteSettings)) {
        let site = self.world.site(id).expect("the site exists");
        let position = site.position();
        let mut settings = site.settings().clone();
        change(&mut settings);
        self.apply(Command::SetSites(vec![(id, position, Some(settings))]));
    }

    pub fn set_character(&mut self, key: &str, character: Character) {
        self.apply(Command::SetCharacter(self.group(key), Box::new(character)));
    }

    pub fn spawn(&mut self, key: &str, positions: Vec<Vec3>) {
        self.apply(Command::Spawn { group: self.group(key), positions });
    }

    /// Spawns with the ids that a copy of the world gives out, as a call during a background tick does.
    pub fn spawn_as(&mut self, scene: &Scene, key: &str, positions: Vec<Vec3>) {
        let group = self.group(key);
        let mut copy = scene.world();
        copy.load(&self.world().save(&[])).expect("it is of the same level");
        let ids = copy.spawn(group, positions.clone()).expect("valid points").ids;
        self.apply(Command::SpawnAs { group, agents: ids.into_iter().zip(positions).collect() });
    }

    pub fn send(&mut self, ids: Vec<AgentId>, destination: Destination, order: Order) {
        self.apply(Command::Send { ids, destination, order });
    }

    /// Sends each agent to a random floor of its own.
    pub fn scatter(&mut self, ids: Vec<AgentId>, order: Order) {
        let points = self.floors(ids.len());
        self.send(ids, Destination::Each(points), order);
    }

    pub fn place(&mut self, key: u32, fixture: Fixture) {
        self.apply(Command::Edit(Edit::Fixture { key, fixture: Some(fixture) }));
    }

    pub fn take_away(&mut self, key: u32) {
        self.apply(Command::Edit(Edit::Fixture { key, fixture: None }));
    }

    pub fn set_door(&mut self, open: bool) {
        self.apply(Command::Edit(Edit::Door { door: 0, open }));
    }

    /// The agents of a group.
    pub fn all(&self, key: &str) -> Vec<AgentId> {
        self.world.agents(&[self.group(key)])
    }

    /// One in `step` of them. Which ones depends on the tick.
    pub fn every(&self, key: &str, step: usize) -> Vec<AgentId> {
        let first = self.world.tick() as usize / 10 % step;
        self.all(key).into_iter().skip(first).step_by(step).collect()
    }

    /// Up to `count` of those that are in `state`.
    pub fn in_state(&self, key: &str, state: &str, count: usize) -> Vec<AgentId> {
        let is_in_it = |&id: &AgentId| self.world.life(id).is_some_and(|life| life.state == state);
        self.all(key).into_iter().filter(is_in_it).take(count).collect()
    }

    /// Up to `count` of all agents that have `status`.
    pub fn with_status(&self, status: Status, count: usize) -> Vec<AgentId> {
        let has_it = |&id: &AgentId| self.world.agent(id).is_some_and(|agent| agent.status == status);
        self.world.agents(&[]).into_iter().filter(has_it).take(count).collect()
    }

    /// Random points on the level's floors. Which ones depends on the tick.
    pub fn floors(&self, count: usize) -> Vec<Vec3> {
        let floors = FloorPoints::new(self.world.level().expect("there is a level")).expect("it has a floor");
        floors.sample(count, self.world.tick()).expect("the count is within the limit")
    }
}

/// A point at height 0.
pub fn at(x: f32, z: f32) -> Vec3 {
    Vec3::new(x, 0.0, z)
}

/// A group that stands until it is ordered.
pub fn idler() -> GroupSettings {
    GroupSettings { chases: false, ..GroupSettings::default() }
}

/// A solid box between two corners.
pub fn obstacle(min: [f32; 3], max: [f32; 3]) -> Fixture {
    Fixture::Obstacle(Site::default().block(min, max).geometry)
}

/// A square zone. A `cost` of 0 leaves its floors their own.
pub fn zone(center: Vec3, side: f32, cost: u8, room: bool) -> Fixture {
    let transform = Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::new(side, 2.0, side));
    Fixture::Zone(Zone { transform, cost: std::num::NonZeroU8::new(cost), room })
}

pub fn link(kind: LinkKind, start: Vec3, end: Vec3) -> Fixture {
    Fixture::Link(Link { start, end, kind, both_ways: true, cost: 0.5 })
}
