//! What the editor's tools are told: where a group can go, where it can spawn, and what is wrong with a behaviour.

use proptest::prelude::*;
use throng::glam::{Affine3A, Quat, Vec3, Vec3Swizzles};
use throng::view::{self, Reach};
use throng::{Action, Behavior, Character, GroupSettings, Movement, Need, Part, SpawnBox, State, Transition};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::Site;

use crate::{cases, moving_by, v, walker};

/// A map of 30 by 30 with these walls, and floor in its first corner.
fn walled(walls: &[(i32, i32, bool)]) -> Map {
    let add = |map: Map, &(x, y, is_upright): &(i32, i32, bool)| {
        map.with([x, y], if is_upright { [x, (y + 25).min(29)] } else { [(x + 25).min(29), y] }, 0)
    };
    walls.iter().fold(Map::open(30, 30), add)
}

fn reach_at(strips: &[view::Strip], point: Vec3) -> Option<Reach> {
    let holds = |strip: &&view::Strip| {
        let off = point - strip.corner;
        (0.0..strip.length).contains(&off.x) && (0.0..strip.width).contains(&off.z) && off.y.abs() < 0.3
    };
    strips.iter().find(holds).map(|strip| strip.reach)
}

proptest! {
    #![proptest_config(cases(8))]

    #[test]
    fn reach_and_spawn_points_agree_with_a_search(
        walls in prop::collection::vec((3..27, 3..27, any::<bool>()), 3..9),
        turn in 0.0..6.0_f32,
    ) {
        let (map, start) = (walled(&walls), middle([1, 1]));
        let mut world = map.world();
        let group = world.add_group(walker()).unwrap();
        let strips = view::reach(&world, group, start).unwrap();
        let area: f32 = strips.iter().map(|strip| strip.length * strip.width).sum();
        prop_assert_eq!(area, map.floors().len() as f32);
        for floor in map.floors().into_iter().step_by(7) {
            let wanted = if map.cheapest(start, floor).is_some() { Reach::Reached } else { Reach::CutOff };
            prop_assert_eq!(reach_at(&strips, floor), Some(wanted));
        }
        let placed = Affine3A::from_scale_rotation_translation(v(50.0, 1.0, 30.0), Quat::from_rotation_y(turn), start);
        let points = world.spawn_points_in(group, SpawnBox { placed, clearing: 2.0, seed: 3 }, 40, &|_| true).unwrap();
        prop_assert!(points.len() > 3);
        for point in points {
            prop_assert!(placed.inverse().transform_point3(point).xz().abs().max_element() <= 0.501);
            prop_assert!(point.distance(start) >= 2.0 && map.cheapest(point, start).is_some());
        }
    }
}

#[test]
fn reach_follows_the_body_and_the_way_of_moving() {
    let site = Site::default().block([0.0, -1.0, 0.0], [40.0, 0.0, 20.0]);
    let site = site.block([20.0, 0.0, 0.0], [24.0, 4.0, 9.0]).block([20.0, 0.0, 11.0], [24.0, 4.0, 20.0]);
    let mut world = site.world();
    let (beyond, gap, roof) = (v(30.0, 0.0, 10.0), v(22.0, 0.0, 10.0), v(22.0, 4.0, 4.0));
    let mut reach_of = |settings: GroupSettings| {
        let group = world.add_group(settings).unwrap();
        let strips = view::reach(&world, group, v(5.0, 0.0, 10.0)).unwrap();
        [beyond, gap, roof].map(|point| reach_at(&strips, point).unwrap())
    };
    assert_eq!(reach_of(walker()), [Reach::Reached, Reach::Reached, Reach::CutOff]);
    assert_eq!(reach_of(GroupSettings { radius: 1.5, ..walker() }), [Reach::CutOff, Reach::Barred, Reach::CutOff]);
    assert_eq!(reach_of(moving_by(Movement::Climb)), [Reach::Reached; 3]);
    assert_eq!(reach_of(moving_by(Movement::Fly)), [Reach::Reached; 3]);
}

#[test]
fn each_fault_is_put_on_its_own_part() {
    let mut behavior = Behavior::farmer();
    assert_eq!(Character::from(behavior.clone()).faults(), []);
    behavior.needs.push(Need::new("food", 1.0));
    behavior.states[1].kind = "barn".into();
    behavior.states.push(State::new("idle", Action::Wait));
    behavior.transitions[2].when = "fod < 3".into();
    behavior.transitions.push(Transition::new("idle", "nowhere", "", 0));
    behavior.cooldown = -1.0;
    let faults = Character::from(behavior).faults();
    let wanted = [
        (Part::Need(1), "name of its own"),
        (Part::State(1), "barn"),
        (Part::State(8), "name of its own"),
        (Part::Transition(2), "fod"),
        (Part::Transition(13), "nowhere"),
        (Part::Whole, "cooldown"),
    ];
    assert_eq!(faults.len(), wanted.len(), "{faults:?}");
    for (fault, (part, words)) in faults.iter().zip(wanted) {
        assert!(fault.part == part && fault.reason.contains(words), "{fault:?}");
    }
}

#[test]
fn an_option_is_needless_only_while_it_is_unused_and_unset() {
    let wait = State::new("waiting", Action::Wait);
    let needless = wait.needless_options();
    assert!(needless.contains(&"kind") && needless.contains(&"range"));
    assert!(["duration", "jitter", "scores", "condition"].iter().all(|option| !needless.contains(option)));
    assert!(!State { range: 3.0, ..wait }.needless_options().contains(&"range"));
}
