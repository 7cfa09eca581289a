//! Each attacker breaks what is in its own way, unless going round costs less.

use std::collections::BTreeSet;

use throng::glam::Vec3;
use throng::{AttackKind, Command, Edit, GroupSettings, Target, Victim};
use throng_bench::scenes::{Site, lattice, obstacle};

use crate::combat::armed;
use crate::{Stage, v};

fn raider() -> GroupSettings {
    GroupSettings { chases: true, ..armed(1, AttackKind::Melee) }
}

/// A wall along z = 0 of pieces 2 m wide, whose keys count from the west.
fn build_wall(stage: &mut Stage, pieces: u32, cost: f32) {
    for key in 0..pieces {
        let x = 2.0 * key as f32 - pieces as f32;
        stage.apply(Command::Edit(Edit::Fixture { key, fixture: Some(obstacle([x, 0.0, -0.5], [x + 2.0, 3.0, 0.5])) }));
        stage.apply(Command::SetBreakable(key, true));
        stage.apply(Command::SetBreakCost(key, cost));
    }
}

fn pieces_hit(stage: &mut Stage, seconds: f32) -> BTreeSet<u32> {
    let piece = |attack: &throng::Attacked| if let Victim::Obstacle(key) = attack.victim { Some(key) } else { None };
    stage.gather(seconds, |events| events.attacks.iter().filter_map(piece).collect()).into_iter().collect()
}

#[test]
fn a_wide_front_attacks_all_along_a_wall_and_goes_through_the_first_gap() {
    let mut stage = Stage::new(&Site::ground(60.0));
    build_wall(&mut stage, 30, 0.0);
    stage.world.add_target(Target::at(v(0.0, 0.0, 25.0))).unwrap();
    let ids = stage.spawn(raider(), lattice([-24.0, 0.0, -8.0], 25, 50, 2.0));
    let hit = pieces_hit(&mut stage, 12.0);
    assert!(hit.len() >= 16, "{hit:?}");
    stage.apply(Command::Edit(Edit::Fixture { key: 20, fixture: None }));
    assert!(stage.run_until(45.0, |world| ids.iter().all(|&id| world.agent(id).unwrap().position.z > 1.0)));
}

#[test]
fn breaking_is_weighed_against_going_round() {
    // The way round is about 30 m longer.
    for (cost, breaks) in [(0.0, false), (10.0, true), (60.0, false)] {
        for is_sent in [false, true] {
            let mut stage = Stage::new(&Site::ground(80.0));
            build_wall(&mut stage, 24, cost);
            let ids = stage.spawn(raider(), lattice([-1.0, 0.0, -12.0], 3, 6, 1.0));
            if is_sent {
                let order = throng::Order { fights: true, ..Default::default() };
                stage.apply(Command::Send {
                    ids: ids.clone(),
                    destination: throng::Destination::Point(Vec3::Z * 12.0),
                    order,
                });
            } else {
                stage.world.add_target(Target::at(Vec3::Z * 12.0)).unwrap();
            }
            let hit = pieces_hit(&mut stage, 25.0);
            assert_eq!(!hit.is_empty(), breaks, "{cost} {is_sent}: {hit:?}");
            assert!(hit.iter().all(|key| (8..16).contains(key)), "{hit:?}");
            assert!(
                stage.positions(&ids).iter().all(|own| (own.z < 0.0) == breaks),
                "{cost} {is_sent}: {:?}",
                stage.positions(&ids)
            );
            if breaks {
                stage.apply(Command::Edit(Edit::Fixture { key: *hit.first().unwrap(), fixture: None }));
                stage.run(10.0);
                assert!(stage.positions(&ids).iter().all(|own| own.z > 5.0), "{is_sent}: {:?}", stage.positions(&ids));
            }
        }
    }
}

#[test]
fn a_siege_goes_on_for_an_order_that_moves_and_for_followers() {
    for follows in [false, true] {
        let mut stage = Stage::new(&Site::ground(60.0));
        build_wall(&mut stage, 30, 0.0);
        let ids = stage.spawn(armed(1, AttackKind::Melee), lattice([-2.0, 0.0, -12.0], 4, 12, 1.0));
        let leader = stage.spawn(crate::combat::dummy(1), [v(0.0, 0.0, 20.0)])[0].0 as i64;
        let mut hits = 0;
        for tick in 0..900 {
            let destination = throng::Destination::Point(v(0.005 * tick as f32, 0.0, 20.0));
            let order = throng::Order { fights: true, nearby: true, ..Default::default() };
            stage.apply(match follows {
                true => Command::Follow { ids: ids.clone(), leader, radius: 3.0, leash: 0.0 },
                false => Command::Send { ids: ids.clone(), destination, order },
            });
            hits += stage.world.step().attacks.len();
        }
        assert!(hits > 30, "{follows}: {hits}");
    }
}

#[test]
fn an_explosion_hits_the_pieces_in_its_reach_if_asked() {
    let mut stage = Stage::new(&Site::ground(60.0));
    build_wall(&mut stage, 30, 0.0);
    for (hits_obstacles, pieces) in [(false, vec![]), (true, vec![14, 15, 16])] {
        let blast = throng::Blast { center: v(1.0, 1.0, -1.5), radius: 2.5, falloff: 1.0, walls: true };
        let explosion = throng::Explosion { amount: 50.0, hits_obstacles, ..Default::default() };
        stage.apply(Command::FilteredExplosion {
            blast,
            explosion,
            source: 0,
            filter: Default::default(),
            targets: false,
        });
        assert_eq!(Vec::from_iter(pieces_hit(&mut stage, 0.1)), pieces);
    }
}
