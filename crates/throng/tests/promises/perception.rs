//! What agents see equals a trace against the level's triangles; and what they do about what they hear and lose.

use proptest::prelude::*;
use throng::glam::{Vec2, Vec3, Vec3Swizzles};
use throng::{Action, AgentId, AttackKind, Command, GroupSettings, Senses, State, Status, Target};
use throng_bench::oracle::Triangles;
use throng_bench::scenes::{Site, lattice};

use crate::combat::{armed, dummy, field};
use crate::yard::behavior;
use crate::{Stage, cases, v};

/// A box on whole metres: its corner, its sides, and its height in halves of a metre.
type Block = (i32, i32, i32, i32, i32);

pub fn boxes() -> impl Strategy<Value = Vec<Block>> {
    prop::collection::vec((-14..12, -14..12, 1..5, 1..5, 1..8), 3..10)
}

pub fn site_of(boxes: Vec<Block>) -> Site {
    boxes.into_iter().fold(Site::ground(40.0), |site, (x, z, width, depth, height)| {
        site.block([x as f32, 0.0, z as f32], [(x + width) as f32, 0.5 * height as f32, (z + depth) as f32])
    })
}

/// Whether the line is clear of `triangles`, unless it passes so near to one that cells may say otherwise.
pub fn clear_line(triangles: &Triangles, from: Vec3, to: Vec3, margin: f32) -> Option<bool> {
    let shifts = (0..27).map(|n| v((n % 3) as f32 - 1.0, (n / 3 % 3) as f32 - 1.0, (n / 9) as f32 - 1.0) * margin);
    let crossed = shifts.filter(|&shift| triangles.cross(from + shift, to + shift)).count();
    (crossed % 27 == 0).then_some(crossed == 0)
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn sight_equals_a_trace(boxes in boxes(), sight_angle in 30.0_f32..360.0, turn in 0.0_f32..6.0) {
        let site = site_of(boxes);
        let (mut stage, triangles) = (Stage::new(&site), Triangles::new(&site.triangles));
        let mut settings = GroupSettings { senses: Senses { sight_angle, ..Senses::default() }, ..dummy(1) };
        settings.attack.aggro_range = 14.0;
        let group = stage.group(settings);
        let ids = stage.world.spawn(group, lattice([-12.3, 0.0, -12.6], 5, 25, 6.0)).unwrap().ids;
        let facing = Vec2::from_angle(turn);
        stage.apply(Command::SetFacings(ids.iter().map(|&id| (id, v(facing.x, 0.0, facing.y))).collect()));
        let mut counts = [0; 2];
        for (id, feet) in ids.iter().filter_map(|&id| Some((id, stage.world.agent(id)?.position))) {
            for point in lattice([-15.4, 1.3, -15.7], 10, 100, 3.3) {
                let way = (point - feet).xz();
                let (angle, gap) = (facing.angle_to(way).abs().to_degrees() - 0.5 * sight_angle, way.length() - 14.4);
                let lines = [0.9, 1.62].map(|height| clear_line(&triangles, feet + Vec3::Y * height, point, 0.3));
                let ([Some(low), Some(high)], true) = (lines, angle.abs() > 1.0 && gap.abs() > 0.3) else { continue };
                let wanted = angle < 0.0 && gap < 0.0 && (low || high);
                prop_assert_eq!(stage.world.can_see(id, point), Ok(wanted), "from {} to {}", feet, point);
                counts[usize::from(wanted)] += 1;
            }
        }
        prop_assert!(counts[0] > 100 && counts[1] > 5, "{counts:?}");
    }
}

fn guard(senses: Senses) -> GroupSettings {
    GroupSettings { senses, ..armed(1, AttackKind::Melee) }
}

fn narrow() -> Senses {
    Senses { sight_angle: 90.0, ..Senses::default() }
}

fn face_east(stage: &mut Stage, ids: &[AgentId]) {
    stage.apply(Command::SetFacings(ids.iter().map(|&id| (id, Vec3::X)).collect()));
}

#[test]
fn a_guard_misses_what_is_behind_it_until_that_makes_a_noise() {
    let mut stage = field();
    let ids = stage.spawn(guard(narrow()), [Vec3::ZERO]);
    face_east(&mut stage, &ids);
    let thief = stage.spawn(dummy(2), [v(-5.0, 0.0, 0.0)]);
    stage.run(3.0);
    stage.apply(Command::MakeNoise { position: v(-5.0, 0.0, 0.0), radius: 3.0, source: 0 });
    stage.apply(Command::MakeNoise { position: v(-5.0, 0.0, 0.0), radius: 9.0, source: ids[0].0 as i64 });
    stage.run(3.0);
    assert_eq!(stage.positions(&ids), [Vec3::ZERO]);
    stage.apply(Command::MakeNoise { position: v(-5.0, 0.0, 0.0), radius: 9.0, source: thief[0].0 as i64 });
    stage.run(4.0);
    assert!(stage.healths(&thief)[0] < 100.0);
}

#[test]
fn an_alarm_brings_the_neighbours_within_its_radius() {
    for (alarm_radius, roused) in [(0.0, 1), (7.0, 2), (30.0, 5)] {
        let mut stage = field();
        let mut settings = guard(Senses { alarm_radius, ..Senses::default() });
        settings.attack.aggro_range = 5.0;
        settings.attack.leash = 0.0;
        let ids = stage.spawn(settings, lattice([0.0; 3], 5, 5, 6.0));
        stage.spawn(GroupSettings { max_health: 1e6, ..dummy(2) }, [v(-4.0, 0.0, 0.0)]);
        stage.run(25.0);
        assert_eq!(ids.iter().filter(|&&id| stage.agent(id).status == Status::Fighting).count(), roused);
    }
}

#[test]
fn a_guard_goes_to_where_it_lost_an_enemy_and_then_gives_up() {
    let mut stage = field();
    let ids = stage.spawn(guard(Senses { search_time: 2.0, ..Senses::default() }), [Vec3::ZERO]);
    let player = stage.world.add_target(Target::at(v(7.5, 0.0, 0.0))).unwrap();
    assert!(stage.run_until(1.0, |world| world.agent(ids[0]).unwrap().status == Status::Fighting));
    stage.apply(Command::SetTarget(player, Target::at(v(-35.0, 0.0, 35.0))));
    let mut ticks_there = 0;
    stage.run_until(12.0, |world| {
        ticks_there += u32::from(world.agent(ids[0]).unwrap().position.distance(v(7.5, 0.0, 0.0)) < 1.6);
        false
    });
    assert!((110..240).contains(&ticks_there), "{ticks_there}");
    assert!(stage.agent(ids[0]).position.length() < 1.0, "{:?}", stage.agent(ids[0]));
}

#[test]
fn only_a_guard_that_retaliates_turns_on_a_player_who_shoots_it() {
    for retaliates in [false, true] {
        let mut stage = field();
        let ids = stage.spawn(guard(Senses { retaliates, ..narrow() }), [Vec3::ZERO]);
        face_east(&mut stage, &ids);
        let player = stage.world.add_target(Target::at(v(-15.0, 0.0, 0.0))).unwrap();
        stage.apply(Command::Damage { ids, amount: 1.0, source: stage.world.target_source(player).unwrap() });
        assert_eq!(stage.run_until(8.0, |world| !world.events().attacks.is_empty()), retaliates);
    }
}

#[test]
fn conditions_ask_what_an_agent_sees_and_hears() {
    let mut stage = Stage::new(&Site::ground(40.0).block([2.0, 0.0, 1.0], [2.5, 3.0, 9.0]));
    let group = stage.group(GroupSettings { senses: narrow(), ..dummy(1) });
    let states = ["calm", "wary", "scared"].map(|name| State::new(name, Action::Wait)).into();
    let transitions = [
        ("calm", "scared", "sees enemy"),
        ("scared", "calm", "not sees enemy"),
        ("calm", "wary", "heard"),
        ("wary", "calm", "not heard"),
    ];
    stage.apply(Command::SetCharacter(
        group,
        Box::new(throng::Behavior { cooldown: 0.0, ..behavior(states, &transitions) }.into()),
    ));
    let ids = stage.world.spawn(group, [Vec3::ZERO]).unwrap().ids;
    face_east(&mut stage, &ids);
    let player = stage.world.add_target(Target::at(v(-4.0, 0.0, 0.0))).unwrap();
    let mut state_after = |command, seconds| {
        stage.apply(command);
        stage.run(seconds);
        stage.world.life(ids[0]).unwrap().state.to_owned()
    };
    let moved = |position| Command::SetTarget(player, Target::at(position));
    assert_eq!(state_after(moved(v(-3.0, 0.0, 0.0)), 1.0), "calm");
    assert_eq!(state_after(moved(v(5.0, 0.0, -1.0)), 0.5), "scared");
    assert_eq!(state_after(moved(v(5.0, 0.0, 4.0)), 0.5), "calm");
    assert_eq!(state_after(Command::MakeNoise { position: Vec3::Z, radius: 3.0, source: 0 }, 0.5), "wary");
    assert_eq!(state_after(moved(v(5.0, 0.0, 4.0)), 3.0), "calm");
}

#[test]
fn a_guard_faces_as_it_did_after_a_search_and_after_a_fight() {
    let mut stage = field();
    let ids = stage.spawn(guard(narrow()), [Vec3::ZERO]);
    face_east(&mut stage, &ids);
    let is_on_watch =
        |stage: &Stage| stage.agent(ids[0]).position.length() < 1.0 && stage.agent(ids[0]).facing.x > 0.95;
    let mut fresh = field();
    fresh.spawn(guard(narrow()), [Vec3::ZERO]);
    face_east(&mut fresh, &ids);
    stage.apply(Command::MakeNoise { position: v(10.0, 0.0, 0.0), radius: 20.0, source: 0 });
    fresh.spawn(GroupSettings { max_health: 5.0, ..dummy(2) }, [v(6.0, 0.0, 0.0)]);
    for stage in [&mut stage, &mut fresh] {
        assert!(stage.run_until(5.0, |world| world.agent(ids[0]).unwrap().position.x > 4.0));
        stage.run(15.0);
        assert!(is_on_watch(stage), "{:?}", stage.agent(ids[0]));
    }
}
