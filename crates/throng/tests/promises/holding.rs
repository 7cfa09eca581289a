//! Agents that hold their ground stop enemies, are gone round by friends, and return to their posts.

use throng::glam::Vec3;
use throng::{AgentId, AttackKind, Command, Destination, GroupSettings, Order, WorldSettings};
use throng_bench::scenes::{Site, lattice};
use throng_bench::trials::{self, Setup};

use crate::combat::armed;
use crate::{Stage, v};

/// Guards who stand shoulder to shoulder across a corridor, and their posts.
fn guarded_corridor(count: usize, tick_rate: u32) -> (Stage, Vec<AgentId>, Vec<Vec3>) {
    let half = 0.4 * count as f32;
    let site =
        Site::ground(60.0).block([-5.0, 0.0, half], [5.0, 4.0, 30.0]).block([-5.0, 0.0, -30.0], [5.0, 4.0, -half]);
    let mut stage = Stage::new(&site);
    stage.apply(Command::Configure(WorldSettings { tick_rate, ..WorldSettings::default() }));
    let posts = lattice([0.0, 0.0, 0.4 - half], 1, count, 0.8);
    let mut settings = GroupSettings { max_health: 1e9, ..armed(0, AttackKind::Melee) };
    settings.attack.blow.damage = 0.0;
    let guards = stage.spawn(settings, posts.clone());
    (stage, guards, posts)
}

fn farthest_shove(stage: &Stage, guards: &[AgentId], posts: &[Vec3]) -> f32 {
    stage.positions(guards).iter().zip(posts).map(|(now, &post)| now.distance(post)).fold(0.0, f32::max)
}

#[test]
fn no_enemy_gets_past_a_line_that_is_held() {
    for (count, tick_rate, speed, fights, is_still) in
        [(3, 60, 4.0, false, false), (5, 20, 4.0, true, false), (8, 30, 9.0, false, false), (5, 60, 6.0, false, true)]
    {
        let (mut stage, guards, posts) = guarded_corridor(count, tick_rate);
        let ids = guards.clone();
        stage.apply(if is_still { Command::SetMoving { ids, moving: false } } else { Command::Hold(ids) });
        let enemies = stage
            .spawn(GroupSettings { speed, ..armed(1, AttackKind::Melee) }, lattice([-25.0, 0.0, -7.0], 15, 225, 1.0));
        let order = Order { fights, ..Order::default() };
        stage.apply(Command::Send { ids: enemies.clone(), destination: Destination::Point(v(25.0, 0.0, 0.0)), order });
        stage.run(30.0);
        let foremost = stage.positions(&enemies).iter().map(|at| at.x).fold(f32::MIN, f32::max);
        assert!((-1.5..0.0).contains(&foremost), "{count} guards: one is at {foremost}");
        assert!(farthest_shove(&stage, &guards, &posts) < 0.3);
    }
}

#[test]
fn friends_go_round_a_line_and_leave_it_standing() {
    for setup in (1..=4).map(Setup::variant) {
        let (outcome, shoved) = trials::held_line(&setup);
        assert!(outcome.delay < 2.1 && shoved <= 0.5, "{outcome:?}, {shoved}");
    }
}

#[test]
fn a_friend_with_no_way_round_squeezes_through() {
    let (mut stage, guards, posts) = guarded_corridor(5, 60);
    stage.apply(Command::Hold(guards.clone()));
    let friends = stage.spawn(armed(0, AttackKind::None), lattice([-12.0, 0.0, -1.0], 2, 6, 1.0));
    stage.apply(Command::MoveTo { ids: friends.clone(), position: v(20.0, 0.0, 0.0) });
    assert!(stage.run_until(40.0, |world| friends.iter().all(|&id| world.agent(id).unwrap().position.x > 6.0)));
    assert!(farthest_shove(&stage, &guards, &posts) < 0.3);
}

#[test]
fn a_heavy_enemy_parts_a_line_which_then_forms_again() {
    let (mut stage, guards, posts) = guarded_corridor(5, 60);
    stage.apply(Command::Hold(guards.clone()));
    let brute =
        stage.spawn(GroupSettings { mass: 20.0, radius: 0.8, ..armed(1, AttackKind::None) }, [v(-12.0, 0.0, 0.0)]);
    stage.apply(Command::MoveTo { ids: brute.clone(), position: v(25.0, 0.0, 0.0) });
    assert!(stage.run_until(15.0, |world| world.agent(brute[0]).unwrap().position.x > 15.0));
    let arrivals = stage.gather(10.0, |events| events.arrivals.clone());
    assert!(farthest_shove(&stage, &guards, &posts) < 0.5, "{:?}", stage.positions(&guards));
    assert_eq!(arrivals, brute, "a return to a post is not reported");
}

#[test]
fn a_guard_that_is_thrown_returns_and_one_that_is_teleported_stays() {
    let (mut stage, guards, posts) = guarded_corridor(3, 60);
    stage.apply(Command::Hold(guards.clone()));
    stage.run(2.0);
    stage.apply(Command::Impulse { ids: vec![guards[0]], velocity: v(12.0, 4.0, 0.0) });
    stage.apply(Command::Teleport(vec![(guards[2], v(-20.0, 0.0, 0.0))]));
    stage.run(0.7);
    assert!(stage.agent(guards[0]).position.x > 2.0);
    stage.run(6.0);
    assert!(farthest_shove(&stage, &guards, &[posts[0], posts[1], v(-20.0, 0.0, 0.0)]) < 0.3);
    assert_eq!(stage.world.stats().active, 0);
}

#[test]
fn a_guard_with_no_way_back_holds_where_it_has_landed() {
    let mut stage = Stage::new(&Site::ground(40.0).block([-2.0, 0.0, -2.0], [2.0, 3.0, 2.0]));
    let guard = stage.spawn(armed(0, AttackKind::None), [v(1.0, 3.0, 0.0)]);
    stage.apply(Command::Hold(guard.clone()));
    stage.apply(Command::Impulse { ids: guard.clone(), velocity: v(9.0, 4.0, 0.0) });
    stage.run(5.0);
    let landed = stage.agent(guard[0]).position;
    stage.apply(Command::Impulse { ids: guard.clone(), velocity: v(0.0, 0.0, 10.0) });
    stage.run(6.0);
    assert!(landed.y == 0.0 && stage.agent(guard[0]).position.distance(landed) < 0.3, "{landed}");
}

#[test]
fn walkers_take_another_door_while_guards_plug_theirs_and_come_back_to_it_afterwards() {
    // The larger party shares a field, and the smaller has routes.
    for count in [80, 12] {
        let wall = |site: Site, [from, to]: [f32; 2]| site.block([-0.5, 0.0, from], [0.5, 4.0, to]);
        let mut stage =
            Stage::new(&[[-40.0, -1.2], [1.2, 14.0], [17.0, 40.0]].into_iter().fold(Site::ground(80.0), wall));
        let guards = stage.spawn(armed(0, AttackKind::None), lattice([0.0, 0.0, -0.8], 1, 3, 0.8));
        stage.apply(Command::Hold(guards.clone()));
        let send_party = |stage: &mut Stage, position| {
            let ids = stage.spawn(armed(1, AttackKind::None), lattice([-30.0, 0.0, -3.0], 12, count, 1.0));
            stage.apply(Command::MoveTo { ids: ids.clone(), position });
            ids
        };
        let first = send_party(&mut stage, v(25.0, 0.0, 0.0));
        stage.run(28.0);
        let left = stage.positions(&first).iter().filter(|at| at.x < 0.0).count();
        assert!(left <= 2, "{left} of {count}");

        stage.apply(Command::Despawn([guards, first].concat()));
        stage.run(12.0);
        let second = send_party(&mut stage, v(25.0, 0.0, -2.0));
        // Soon afterwards its own queue at the door may spill to the other.
        stage.run(5.0);
        let places = stage.positions(&second);
        assert!(places.iter().all(|at| at.x > -15.0 && at.z < 6.0), "{places:?}");
    }
}
