//! What the durable part of a save of the hamlet promises, as lines of text.

use std::fmt::Debug;

use throng::{AgentId, Fixture, GroupId, Handle, SiteId, Status, World};

use crate::map::middle;

/// The number in an id or a handle, without the names of the types that hold it.
fn number(id: impl Debug) -> String {
    format!("{id:?}").chars().filter(|letter| letter.is_ascii_digit() || *letter == '-').collect()
}

fn group(world: &World, key: &str) -> GroupId {
    let Some(Handle::Group(id)) = world.keyed(key) else { panic!("no group is called {key}") };
    id
}

/// All that must come back exactly.
pub fn values(world: &World) -> Vec<String> {
    let mut lines = vec![format!("tick {}, hour {:.6}", world.tick(), world.date().hours())];
    for team in 0..4 {
        let hostile = [0, 1, 2, 3].map(|other| world.is_hostile([team, other]).expect("these are teams"));
        lines.push(format!("team {team}: hostile {hostile:?}"));
    }
    for (key, handle) in world.keys() {
        lines.push(format!("key {key}: {}", number(handle)));
        match handle {
            Handle::Target(id) => lines.push(format!("{key}: source {:?}", world.target_source(id).ok())),
            Handle::Projectiles(id) => {
                for (position, velocity) in world.projectiles(id) {
                    lines.push(format!("{key}: at {position}, velocity {velocity}"));
                }
            }
            _ => {}
        }
    }
    describe_level(world, &mut lines);
    for id in world.sites("") {
        describe_site(world, id, &mut lines);
    }
    for id in world.agents(&[]) {
        describe_agent(world, id, &mut lines);
    }
    // They neither fight nor have a behaviour, so their orders show in their goals.
    for id in world.agents(&[group(world, "scouts")]) {
        let agent = world.agent(id).expect("it is alive");
        let goal = agent.goal.map(|goal| goal.to_array());
        let is_asleep = agent.status == Status::Asleep;
        let is_swapped = agent.status == Status::Swapped;
        lines.push(format!("scout {}: goal {goal:?}, asleep {is_asleep}, swapped {is_swapped}", id.0));
    }
    lines
}

fn describe_level(world: &World, lines: &mut Vec<String>) {
    let level = world.level().expect("the hamlet has a level");
    lines.push(format!("door: open {}", level.is_door_open(0)));
    for y in 0..32 {
        let costs: String = (0..32).map(|x| level.cost_at(middle([x, y])).to_string()).collect();
        lines.push(format!("costs {y:02}: {costs}"));
    }
}

fn describe_site(world: &World, id: SiteId, lines: &mut Vec<String>) {
    let site = world.site(id).expect("it exists");
    let name = format!("site {}", id.0);
    lines.push(format!("{name}: at {}, progress {:.4}, {:?}", site.position(), site.progress(), site.obstacle()));
    let mut stocks = Vec::from_iter(site.stocks().filter(|stock| stock.1 > 0.0));
    stocks.sort_by_key(|stock| stock.0);
    for (good, amount) in stocks {
        lines.push(format!("{name}: {good} {amount:.4}"));
    }
    // Only scripts claim it. A behaviour's claims for a visit are made anew.
    if site.settings().kind == "shrine" {
        let mut holders = Vec::from_iter(site.holders().iter().map(|holder| holder.0));
        holders.sort_unstable();
        lines.push(format!("{name}: holders {holders:?}"));
    }
}

fn describe_agent(world: &World, id: AgentId, lines: &mut Vec<String>) {
    let agent = world.agent(id).expect("it is alive");
    let life = world.life(id).expect("it is alive");
    let standing = world.standing(id).expect("it is alive");
    let facts = [
        format!("group {}", number(agent.group)),
        format!("health {} of {}", agent.health, standing.max_health),
        format!("moving {}", agent.moving),
        format!("interrupted {}", life.interrupted),
        format!("level {}", standing.level),
        format!("experience {}", standing.experience),
        format!("factors {:?}", standing.factors),
        format!("effects {:?}", standing.effects),
        format!("last hit {}", standing.last_hit),
        format!("job {:?}", life.job),
        format!("home {}", life.home.0),
        format!("workplace {}", life.workplace.0),
        format!("cargo {:?} {:.4}", life.cargo.0, life.cargo.1),
    ];
    lines.push(format!("agent {}: {}", id.0, facts.join(", ")));
    for (name, value, band) in world.values_of(id) {
        lines.push(format!("agent {}: {name} {value:.4} {band:?}", id.0));
    }
}

/// Every set of settings in its `Debug` form, to which a later release may add fields.
pub fn settings(world: &World) -> Vec<String> {
    let mut lines = vec![format!("world: {:?}", world.settings())];
    for (key, handle) in world.keys() {
        match handle {
            Handle::Group(id) => lines.push(format!("{key}: {:?}", world.group(id).expect("it exists"))),
            Handle::Target(id) => lines.push(format!("{key}: {:?}", world.target(id).expect("it exists"))),
            _ => {}
        }
    }
    for id in world.sites("") {
        lines.push(format!("site {}: {:?}", id.0, world.site(id).expect("it exists").settings()));
    }
    for key in 0..world.next_fixture_key() {
        match world.fixture(key) {
            Some((Fixture::Obstacle(geometry), breakable)) => {
                lines.push(format!("fixture {key}: {:?}, breakable {breakable}", geometry.bounds()));
            }
            Some((fixture, _)) => lines.push(format!("fixture {key}: {fixture:?}")),
            None => {}
        }
    }
    lines
}

/// Each agent's id, x and z. A rebuilt world may move it a little, to where its body fits.
pub fn positions(world: &World) -> Vec<String> {
    let line = |id: AgentId| {
        let position = world.agent(id).expect("it is alive").position;
        format!("{} {} {}", id.0, position.x, position.z)
    };
    world.agents(&[]).into_iter().map(line).collect()
}

/// The id and the state of each of the folk that follows its behaviour. A rebuilt one enters it with its first thought.
pub fn states(world: &World) -> Vec<String> {
    let line = |id: AgentId| {
        let life = world.life(id).filter(|life| !life.interrupted)?;
        Some(format!("{} {}", id.0, life.state))
    };
    world.agents(&[group(world, "folk")]).into_iter().filter_map(line).collect()
}
