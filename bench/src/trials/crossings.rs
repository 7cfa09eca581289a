//! Agents with goals of their own, whose ways cross.

use std::f32::consts::TAU;

use throng::glam::{Quat, Vec3};
use throng::{Command, Destination, Order, Trip};

use super::crowd::{Crowd, block, gap, ground};
use super::{Outcome, Setup};
use crate::scenes::Site;

/// An agent is home within this many metres of its goal.
pub const HOME: f32 = 2.0;

fn send(crowd: &mut Crowd, goals: &[Vec3]) {
    crowd.set_goals(goals);
    let destination = Destination::Each(goals.to_vec());
    let command = Command::Send { ids: crowd.ids.clone(), destination, order: Order::default() };
    crowd.world.apply(command).expect("valid points");
}

fn travel(crowd: &mut Crowd, goals: &[Vec3], setup: &Setup) -> Outcome {
    let length = |(&start, &goal): (&Vec3, &Vec3)| {
        let route = crowd.world.find_route(&Trip::new(start, goal), false).expect("a valid trip");
        route.windows(2).map(|leg| leg[0].distance(leg[1])).sum::<f32>()
    };
    let longest = crowd.places().iter().zip(goals).map(length).fold(0.0, f32::max);
    send(crowd, goals);
    let outcome = crowd.run(1.0, |agent, place| place.distance(goals[agent]) < HOME);
    Outcome { delay: outcome.seconds * setup.group.speed / longest, ..outcome }
}

/// Each agent goes to the place of the one half the list away.
fn swap(site: Option<&Site>, starts: &[Vec3], setup: &Setup) -> Outcome {
    let mut goals = starts.to_vec();
    goals.rotate_left(starts.len() / 2);
    travel(&mut Crowd::new(site, starts, setup), &goals, setup)
}

/// Squares of agents round the origin change places with those opposite.
fn cross(site: Option<&Site>, squares: usize, distance: f32, side: usize, setup: &Setup) -> Outcome {
    let center = |number: usize| Quat::from_rotation_y(TAU * number as f32 / squares as f32) * Vec3::X * distance;
    let side = setup.count(side);
    swap(site, &Vec::from_iter((0..squares).flat_map(|number| block(center(number), side, side, 1.2))), setup)
}

pub fn two_blocks(setup: &Setup) -> Outcome {
    cross(None, 2, 20.0, 10, setup)
}

pub fn four_blocks(setup: &Setup) -> Outcome {
    cross(None, 4, 25.0, 10, setup)
}

/// Two crowds meet in a corridor of 5 by 30 m.
pub fn corridor(setup: &Setup) -> Outcome {
    cross(Some(&gap(30.0, 5.0 * setup.width)), 2, 28.0, 10, setup)
}

/// Two crowds meet at a door of 2 m.
pub fn door(setup: &Setup) -> Outcome {
    cross(Some(&gap(0.5, 2.0 * (2.0 * setup.width - 1.0))), 2, 15.0, 10, setup)
}

/// Four crowds meet where two lanes of 3 m cross.
pub fn crossroads(setup: &Setup) -> Outcome {
    let mut site = ground(34.0, 34.0);
    for (x, z) in [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)] {
        for (near, far) in [(1.5 + 2.0 * (setup.width - 1.0), 12.0), (11.0, 34.0)] {
            let ends = [Vec3::new(x * near, 0.0, z * near), Vec3::new(x * far, 4.0, z * far)];
            site = site.block(ends[0].min(ends[1]).into(), ends[0].max(ends[1]).into());
        }
    }
    cross(Some(&site), 4, 24.0, 8, setup)
}

/// Agents on a circle go to the opposite side.
pub fn ring(setup: &Setup) -> Outcome {
    let count = 2 * setup.count(125);
    let start = |number: usize| Quat::from_rotation_y(TAU * number as f32 / count as f32) * Vec3::X * 45.0 * setup.size;
    swap(None, &Vec::from_iter((0..count).map(start)), setup)
}

/// A block marches past friends who hold a line 20 m wide. Also returns the farthest that one of those was shoved.
pub fn held_line(setup: &Setup) -> (Outcome, f32) {
    let side = setup.count(10);
    let mut crowd = Crowd::new(None, &block(Vec3::X * -20.0, side, side, 1.2), setup);
    let posts = block(Vec3::ZERO, 4, setup.count(25), 0.82);
    let group = crowd.world.agent(crowd.ids[0]).expect("it lives").group;
    let line = crowd.world.spawn(group, posts.clone()).expect("valid points").ids;
    crowd.world.apply(Command::Hold(line.clone())).expect("it cannot be refused");
    let outcome = travel(&mut crowd, &block(Vec3::X * 20.0, side, side, 1.2), setup);
    let shoved = |(&id, post)| crowd.world.agent(id).expect("it lives").position.distance(post);
    (outcome, line.iter().zip(posts).map(shoved).fold(0.0, f32::max))
}

/// How two pass who walk straight at each other.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The least distance between them, in body widths.
    pub nearest: f32,
    /// How far apart they are when they begin to step aside, in metres.
    pub sidestep: f32,
    /// The least share of their speed at which they go on.
    pub least_speed: f32,
}

pub fn pair(setup: &Setup) -> Pair {
    let start = Vec3::X * 10.0 * setup.size;
    let mut crowd = Crowd::new(None, &[-start, start], setup);
    send(&mut crowd, &[4.0 * start, -4.0 * start]);
    let mut found = Pair { nearest: f32::INFINITY, sidestep: 0.0, least_speed: f32::INFINITY };
    while crowd.seconds() < 20.0 / setup.group.speed {
        crowd.world.step();
        crowd.record();
        let [one, other] = [0, 1].map(|place| crowd.world.agent(crowd.ids[place]).expect("it lives"));
        let apart = other.position - one.position;
        found.nearest = found.nearest.min(apart.length() / (2.0 * setup.group.radius));
        if found.sidestep == 0.0 && apart.z.abs() > 0.1 {
            found.sidestep = apart.x;
        }
        if crowd.seconds() > 0.7 {
            found.least_speed = found.least_speed.min(one.velocity.x.min(-other.velocity.x) / setup.group.speed);
        }
    }
    found
}
