//! Attackers catch a victim that moves, and spread round a large one.

use std::collections::BTreeSet;

use throng::glam::Vec3;
use throng::{AttackKind, Command, GroupSettings, ProjectileSettings, Target, World, WorldSettings};
use throng_bench::scenes::{Site, lattice};
use throng_bench::trials::{self, Setup};

use crate::combat::{armed, dummy};
use crate::{Stage, v, walker};

fn chaser(kind: AttackKind) -> GroupSettings {
    GroupSettings { chases: true, ..armed(1, kind) }
}

#[test]
fn a_chaser_hurts_a_target_that_walks_away_or_across() {
    for kind in [AttackKind::Contact, AttackKind::Melee] {
        for (tick_rate, velocity) in [(60, v(1.5, 0.0, 0.0)), (20, v(3.0, 0.0, 0.0)), (30, v(0.0, 0.0, 2.5))] {
            let mut world = World::new();
            world.apply(Command::Configure(WorldSettings { tick_rate, ..WorldSettings::default() })).unwrap();
            let group = world.add_group(chaser(kind)).unwrap();
            world.spawn(group, [v(-4.0, 0.0, 0.0)]).unwrap();
            let target = world.add_target(Target::at(Vec3::ZERO)).unwrap();
            let mut hits = 0;
            for tick in 0..20 * tick_rate {
                world.apply(Command::SetTarget(target, Target::at(velocity * tick as f32 / tick_rate as f32))).unwrap();
                hits += world.step().attacks.len();
            }
            assert!(hits >= 8, "{kind:?} after {velocity} at {tick_rate} Hz: {hits}");
        }
    }
}

#[test]
fn a_fighter_lands_its_swings_on_an_agent_that_walks_away() {
    let mut stage = Stage::new(&Site::ground(100.0));
    let victim = stage.spawn(GroupSettings { speed: 2.5, max_health: 1e4, ..dummy(0) }, [v(-40.0, 0.0, 0.0)]);
    stage.spawn(armed(1, AttackKind::Melee), [v(-43.0, 0.0, 0.0)]);
    stage.apply(Command::MoveTo { ids: victim.clone(), position: v(45.0, 0.0, 0.0) });
    // It swings once a second, until its leash ends the chase.
    let ticks = stage.gather(20.0, |events| vec![[events.swings.len(), events.damage.len()]]);
    let [swings, hits] = [0, 1].map(|kind| ticks.iter().map(|tick| tick[kind]).sum::<usize>());
    assert!(hits == swings && hits >= 7, "{hits} of {swings}");
}

#[test]
fn attackers_soon_reach_every_side_of_a_large_target() {
    for setup in (1..=4).map(Setup::variant) {
        let metres = trials::surround(&setup) * setup.group.speed;
        assert!(metres < 22.0 * setup.width, "{metres}");
    }
}

#[test]
fn each_stays_on_its_own_side_of_a_roof_or_a_fort() {
    let roof = Site::ground(80.0).block([-7.0, 0.0, -6.0], [7.0, 4.0, 6.0]);
    let fort = Site::ground(80.0).walls([-7.0, 0.0, -6.0], [7.0, 4.0, 6.0], 1.0);
    for (site, height) in [(roof, 4.0), (fort, 0.0)] {
        let mut stage = Stage::new(&site);
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z];
        let parties =
            sides.map(|side| stage.spawn(walker(), lattice((side * 28.0 - v(2.0, 0.0, 2.0)).into(), 5, 25, 1.0)));
        stage.world.add_target(Target::at(v(0.5, height, 0.5))).unwrap();
        stage.run(25.0);
        for (side, ids) in sides.into_iter().zip(parties) {
            let own = stage.positions(&ids).iter().filter(|at| (6.0..13.0).contains(&at.dot(side))).count();
            assert!(own >= 23, "{own} on the side {side}");
        }
    }
}

#[test]
fn archers_fan_out_until_all_can_shoot() {
    let mut stage = Stage::new(&Site::ground(100.0));
    let mut settings = GroupSettings { attack_range: 10.0, ..chaser(AttackKind::Projectile) };
    settings.attack.projectile = Some(stage.world.add_projectiles(ProjectileSettings::default()).unwrap());
    let ids = stage.spawn(settings, lattice([-45.0, 0.0, -3.0], 25, 150, 1.0));
    stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    stage.run(22.0);
    let shooting = BTreeSet::from_iter(ids.iter().filter(|&&id| stage.agent(id).attacking));
    assert_eq!(shooting.len(), ids.len());
}
