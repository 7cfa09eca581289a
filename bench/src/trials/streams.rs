//! Crowds that chase one target.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use throng::glam::Vec3;
use throng::{AttackKind, GroupSettings, Target};

use super::crowd::{Crowd, PATIENCE, block, gap, ground, idler};
use super::{Outcome, Setup};
use crate::scenes::{Site, lattice};

/// 900 go through a door of 3 m, until nine in ten are 10 m past it.
pub fn funnel(setup: &Setup) -> Outcome {
    let mut crowd = Crowd::new(Some(&gap(1.0, 3.0)), &block(Vec3::X * -30.0, 30, 30, 1.0), setup);
    crowd.chase(Vec3::X * 45.0);
    crowd.run(0.9, |_, place| place.x > 10.0)
}

/// Agents a second that go down a street 16 m wide, which is straight or turns by a right angle.
pub fn street_flow(setup: &Setup, bends: bool) -> f32 {
    let half = 8.0 * setup.width;
    let wall = |site: Site, min: [f32; 2], max: [f32; 2]| site.block([min[0], 0.0, min[1]], [max[0], 4.0, max[1]]);
    let end = if bends { half } else { 135.0 };
    let mut site = Site::default().block([-135.0, -1.0, -half], [end, 0.0, half]);
    site = wall(site, [-135.0, -half - 1.0], [end, -half]);
    site = wall(site, [-135.0, half], [if bends { -half } else { end }, half + 1.0]);
    if bends {
        site = site.block([-half, -1.0, half], [half, 0.0, 135.0]);
        site = wall(site, [-half - 1.0, half], [-half, 135.0]);
        site = wall(site, [half, -half], [half + 1.0, 135.0]);
    }
    let starts = block(Vec3::X * -80.0, 100, (2.0 * half) as usize - 1, 1.0);
    let mut crowd = Crowd::new(Some(&site), &starts, setup);
    let onward = if bends { Vec3::Z } else { Vec3::X };
    crowd.chase(onward * 130.0);
    crowd.flow(|place| place.dot(onward) > 20.0)
}

/// How a crowd shares out two ways through a wall.
#[derive(Clone, Copy, Debug)]
pub struct Doors {
    /// Until all but one in twenty are through.
    pub seconds: f32,
    pub gate_share: f32,
}

/// 1,000 have a door of 2 m ahead and a gate of 8 m, 20 m aside.
pub fn two_doors(setup: &Setup) -> Doors {
    let wall = |site: Site, [from, to]: [f32; 2]| site.block([-0.5, 0.0, from], [0.5, 4.0, to]);
    let gate = 16.0 * setup.size;
    let site = [[-32.0, -1.0], [1.0, gate], [gate + 8.0, 32.0]].into_iter().fold(ground(60.0, 32.0), wall);
    let side = setup.count(32);
    let mut crowd = Crowd::new(Some(&site), &block(Vec3::X * -30.0, side, side, 1.0), setup);
    crowd.chase(Vec3::X * 50.0);
    let mut through = BTreeSet::new();
    let mut by_gate = 0;
    while (through.len() as f32) < 0.95 * crowd.ids.len() as f32 && crowd.seconds() < PATIENCE {
        for (agent, place) in crowd.advance().into_iter().enumerate() {
            if place.x > 0.0 && through.insert(agent) {
                by_gate += usize::from(place.z > 8.0);
            }
        }
    }
    Doors { seconds: crowd.seconds(), gate_share: by_gate as f32 / through.len() as f32 }
}

/// 300 come at a target of 3 m radius from one side. Returns the seconds from the first touch until each of its twelve
/// sides has an attacker.
pub fn surround(setup: &Setup) -> f32 {
    let mut armed = setup.clone();
    armed.group.attack.kind = AttackKind::Melee;
    let mut crowd = Crowd::new(None, &block(Vec3::X * -30.0, 20, setup.count(15), 1.2), &armed);
    let radius = 3.0 * setup.width;
    crowd.world.add_target(Target { radius, ..Target::at(Vec3::ZERO) }).expect("a valid target");
    let reach = radius + setup.group.radius + setup.group.attack_range;
    let mut first = None;
    loop {
        let attackers = crowd.advance().into_iter().filter(|place| place.length() < reach);
        let sides = BTreeSet::from_iter(attackers.map(|place| (place.z.atan2(place.x) / TAU * 12.0).floor() as i32));
        if !sides.is_empty() {
            let seconds = crowd.seconds() - *first.get_or_insert(crowd.seconds());
            if sides.len() >= 12 || seconds > 30.0 {
                return seconds;
            }
        }
    }
}

/// 100 chase a target through a door that idlers stand in.
pub fn blocked_door(setup: &Setup) -> Outcome {
    let mut crowd = Crowd::new(Some(&gap(0.5, 2.0)), &block(Vec3::X * -12.0, 10, 10, 1.0), setup);
    let idlers = crowd.world.add_group(idler()).expect("valid settings");
    crowd.world.spawn(idlers, lattice([-1.8, 0.0, -0.4], 5, 10, 0.8)).expect("valid points");
    crowd.chase(Vec3::X * 25.0);
    crowd.run(1.0, |_, place| place.x > 0.0)
}

/// A heavy body 6 m wide wades through 324 idlers.
pub fn giant(setup: &Setup) -> Outcome {
    let idling = Setup { group: idler(), ..setup.clone() };
    let mut crowd = Crowd::new(Some(&ground(40.0, 20.0)), &block(Vec3::ZERO, 18, 18, 0.9), &idling);
    let giants = crowd.world.add_group(GroupSettings { mass: 200.0, radius: 3.0, ..GroupSettings::default() });
    let giant = crowd.world.spawn(giants.expect("valid settings"), [Vec3::X * -20.0]).expect("a valid point").ids[0];
    crowd.chase(Vec3::X * 35.0);
    while crowd.world.agent(giant).expect("it lives").position.x < 15.0 && crowd.seconds() < PATIENCE {
        crowd.advance();
    }
    crowd.outcome_now()
}

/// 900 close in on a target, until all are at rest.
pub fn pile(setup: &Setup) -> Outcome {
    let mut crowd = Crowd::new(Some(&ground(48.0, 24.0)), &block(Vec3::X * -25.0, 30, 30, 1.2), setup);
    crowd.chase(Vec3::ZERO);
    crowd.advance();
    while crowd.world.stats().active > 0 && crowd.seconds() < PATIENCE {
        crowd.advance();
    }
    crowd.outcome_now()
}
