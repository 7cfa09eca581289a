//! Rays, sweeps, boxes, cones and views find what a scan of every agent does. The scan knows only each shape's
//! definition, and samples it densely; a body that is within a hair of the edge may go either way.

use proptest::prelude::*;
use throng::glam::{Quat, Vec3};
use throng::{AgentId, Command, Filter, Frustum, GroupSettings, Movement, Ring, Shape, World};
use throng_bench::scenes::Site;

use crate::combat::dummy;
use crate::{cases, v};

const HAIR: f32 = 0.03;

struct Body {
    id: AgentId,
    feet: Vec3,
    radius: f32,
    height: f32,
    team: u8,
}

impl Body {
    fn distance(&self, point: Vec3) -> f32 {
        let offset = point - self.feet;
        offset.with_y(0.0).clamp_length_max(self.radius).with_y(offset.y.clamp(0.0, self.height)).distance(offset)
    }

    /// How far `point` is outside, or with a negative number inside.
    fn depth(&self, point: Vec3) -> f32 {
        let offset = point - self.feet;
        let inside = (offset.with_y(0.0).length() - self.radius).max(-offset.y).max(offset.y - self.height);
        if inside < 0.0 { inside } else { self.distance(point) }
    }
}

fn crowd(points: &[Vec3]) -> (World, Vec<Body>) {
    let mut world = Site::ground(40.0).world();
    let big = GroupSettings { radius: 1.3, height: 4.0, ..dummy(2) };
    let kinds = [dummy(1), big, GroupSettings { movement: Movement::Fly, ..dummy(1) }];
    for (settings, points) in kinds.into_iter().zip(points.chunks(points.len().div_ceil(3))) {
        let group = world.add_group(settings).unwrap();
        world.spawn(group, points).unwrap();
    }
    world
        .apply(Command::SetSleeping { ids: world.agents(&[]).into_iter().step_by(4).collect(), sleeping: true })
        .unwrap();
    (0..5).for_each(|_| _ = world.step());
    let body = |id| {
        let agent = world.agent(id).unwrap();
        let &GroupSettings { radius, height, team, .. } = world.group(agent.group).unwrap();
        Body { id, feet: agent.position, radius, height, team }
    };
    let bodies = world.agents(&[]).into_iter().map(body).collect();
    (world, bodies)
}

/// `outside` says how far a body is from counting.
fn agree(found: &[AgentId], bodies: &[Body], filter: &Filter, outside: impl Fn(&Body) -> f32) {
    for body in bodies {
        let passes = filter.team.is_none_or(|team| team == body.team) && filter.hostile_to != Some(body.team);
        let (gap, times) = (outside(body), found.iter().filter(|&&id| id == body.id).count());
        let right = if passes && gap.abs() < HAIR { times <= 1 } else { times == usize::from(passes && gap < 0.0) };
        assert!(right, "found {times} times at a gap of {gap}");
    }
}

fn point() -> impl Strategy<Value = Vec3> {
    (-15.0..15.0_f32, 0.0..5.0_f32, -15.0..15.0_f32).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn every_shape_equals_a_scan(
        points in prop::collection::vec(point(), 150),
        (from, to, radius, turn, sieve) in (point(), point(), 0.0..3.0_f32, 0.0..6.2_f32, 0..3_u8),
    ) {
        let (world, bodies) = crowd(&points);
        let filter = Filter { team: (sieve == 1).then_some(2), hostile_to: (sieve == 2).then_some(2), ..Filter::default() };
        let line = || (0..=2000).map(|step| from.lerp(to, step as f32 / 2000.0));
        for radius in [0.0, radius] {
            let hits = world.sweep(from, to, radius, &filter).unwrap().hits;
            let gap = |body: &Body| line().map(|point| body.depth(point) - radius).fold(f32::MAX, f32::min);
            agree(&Vec::from_iter(hits.iter().map(|hit| hit.0)), &bodies, &filter, gap);
            prop_assert!(hits.is_sorted_by_key(|hit| hit.1));
            for (id, share) in hits.into_iter().filter(|hit| hit.1 > 0.0) {
                let body = bodies.iter().find(|body| body.id == id).unwrap();
                prop_assert!((body.depth(from.lerp(to, share)) - radius).abs() < HAIR);
                prop_assert!(body.depth(from.lerp(to, share * 0.9)) > radius - HAIR);
            }
        }

        let (size, back) = (to.abs() + 0.1, Quat::from_rotation_y(-turn));
        let found = world.query(&Shape::Box { center: from, size, rotation: turn }, &filter).unwrap();
        agree(&found, &bodies, &filter, |body| {
            let local = back * (body.feet - from);
            let beside = (local - local.clamp(-size / 2.0, size / 2.0)).with_y(0.0).length() - body.radius;
            beside.max(local.y - size.y / 2.0).max(-size.y / 2.0 - local.y - body.height)
        });

        let (axis, range) = ((to - from).with_y(0.0).normalize(), 4.0 * radius);
        let cone = Shape::Cone { apex: from, direction: axis * 3.0, range, degrees: turn.to_degrees() };
        agree(&world.query(&cone, &filter).unwrap(), &bodies, &filter, |body| {
            let offset = body.feet.with_y(from.y.clamp(body.feet.y, body.feet.y + body.height)) - from;
            let past = (offset.angle_between(axis) - turn / 2.0).min(std::f32::consts::FRAC_PI_2);
            let beside = if past < 0.0 { -1.0 } else { offset.length() * (Quat::from_rotation_z(past) * Vec3::X).y - body.radius };
            beside.max(body.distance(from) - range)
        });

        let corners = [0.1, 20.0].map(|depth| [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| v(0.5 * x, 0.2 * y, 1.0) * depth));
        let view = Frustum::new(std::array::from_fn(|index| from + back.inverse() * corners[index / 4][index % 4])).unwrap();
        agree(&world.query(&Shape::Frustum(view), &filter).unwrap(), &bodies, &filter, |body| {
            let seen = back * (body.feet + Vec3::Y * body.height / 2.0 - from);
            (seen.x.abs() - 0.5 * seen.z).max(seen.y.abs() - 0.2 * seen.z).max(seen.z - 20.0).max(0.1 - seen.z)
        });
    }

    #[test]
    fn walls_hide_exactly_those_beyond_them(points in prop::collection::vec(point(), 60), eye in point()) {
        let mut world = Site::ground(40.0).block([0.0, 0.0, -20.0], [0.5, 9.0, 20.0]).world();
        let group = world.add_group(dummy(1)).unwrap();
        let apart = |point: Vec3| point.with_x(point.x + 1.5 * point.x.signum());
        world.spawn(group, Vec::from_iter(points.iter().map(|&point| apart(point).with_y(0.0)))).unwrap();
        let (eye, filter) = (apart(eye), Filter { walls: true, ..Filter::default() });
        let mut near = world.agents(&[]);
        near.retain(|&id| world.agent(id).unwrap().position.x * eye.x > 0.0);
        prop_assert_eq!(&world.query(&Shape::Sphere { center: eye, radius: 99.0 }, &filter).unwrap(), &near);
        let sweep = world.sweep(eye.with_y(1.0), v(-eye.x, 1.0, eye.z), 40.0, &filter).unwrap();
        prop_assert!((eye.x * (1.0 - 2.0 * sweep.wall.unwrap()) - 0.25).abs() < 0.8);
        prop_assert!(sweep.hits.len() == near.len() && sweep.hits.iter().all(|hit| near.contains(&hit.0)));
    }
}

#[test]
fn spawn_points_lie_in_their_ring_on_floor_that_leads_to_its_middle() {
    let mut world = Site::ground(60.0).block([5.0, 0.0, -30.0], [6.0, 5.0, 30.0]).world();
    let group = world.add_group(dummy(1)).unwrap();
    let ring = Ring { center: Vec3::ZERO, radii: [10.0, 40.0], seed: 1 };
    let points = world.spawn_points(group, ring, 500, |point| point.z > -20.0).unwrap();
    assert_eq!(points.len(), 500);
    for point in &points {
        let on_ground = (-30.0..5.0).contains(&point.x) && (-20.0..30.0).contains(&point.z) && point.y.abs() < 0.1;
        assert!(on_ground && (9.99..40.01).contains(&point.length()), "{point}");
    }
    assert_eq!(world.spawn(group, points).unwrap().refused, 0);
}
