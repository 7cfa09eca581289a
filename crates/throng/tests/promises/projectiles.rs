//! Projectiles meet what is on their way, in order, at any speed.

use throng::glam::Vec3;
use throng::{AttackKind, Command, Error, Events, GroupSettings, Launch, Outcome, ProjectileSettings, TowerSettings};
use throng_bench::scenes::Site;

use crate::combat::{armed, dummy};
use crate::{Stage, v, walker};

fn fire(stage: &mut Stage, settings: ProjectileSettings, rays: Vec<(Vec3, Vec3)>) -> Outcome {
    let kind = stage.world.add_projectiles(settings).unwrap();
    stage.apply(Command::Fire(kind, Launch { rays, team: 0, source: 0 }))
}

fn victims(events: &Events) -> Vec<i64> {
    events.impacts.iter().map(|impact| impact.victim).collect()
}

#[test]
fn a_volley_past_the_limit_reports_it_and_hits_in_order_up_to_the_wall() {
    for (wall, reached) in [(7.0, 3), (17.0, 4)] {
        let mut stage = Stage::new(&Site::ground(60.0).block([wall, 0.0, -5.0], [wall + 0.1, 3.0, 5.0]));
        let row = [10.0, 2.0, 8.0, 6.0, 4.0, 12.0].map(|x| v(x, 0.0, 0.0));
        let ids = stage.spawn(GroupSettings { max_health: 1e4, ..dummy(1) }, row);
        let speed = 20.0 * 2.0 * walker().radius * 60.0;
        let settings = ProjectileSettings { speed, pierce: 3, capacity: 100, ..ProjectileSettings::default() };
        assert_eq!(fire(&mut stage, settings, vec![(Vec3::Y, Vec3::X); 200]), Outcome::Fired(100));
        stage.world.step();
        assert_eq!(stage.world.events().overflows[0].1, 100);
        let order = [1, 4, 3, 2].map(|place| ids[place].0 as i64);
        let each = order[..reached].iter().copied().chain((reached < 4).then_some(0)).collect::<Vec<_>>();
        assert_eq!(victims(stage.world.events()), each.repeat(100));
        assert_eq!(stage.gather(1.0, victims), []);
        let left = |&id: &throng::AgentId| if each.contains(&(id.0 as i64)) { 9000.0 } else { 1e4 };
        assert_eq!(stage.healths(&ids), Vec::from_iter(ids.iter().map(left)));
        assert_eq!(stage.world.projectile_count(), 0);
    }
}

#[test]
fn a_slow_piercing_one_hits_a_body_once_and_spares_friends() {
    let mut stage = Stage::new(&Site::ground(20.0));
    let ids = [0, 1].map(|team| stage.spawn(dummy(team), [v(2.0 + f32::from(team), 0.0, 0.0)])[0]);
    let settings = ProjectileSettings { speed: 2.0, pierce: 9, ..ProjectileSettings::default() };
    fire(&mut stage, settings, vec![(Vec3::Y, Vec3::X)]);
    stage.run(3.1);
    assert_eq!((stage.healths(&ids), stage.world.projectile_count()), (vec![100.0, 90.0], 0));
}

#[test]
fn gravity_lands_one_where_the_textbook_says() {
    let mut stage = Stage::new(&Site::ground(100.0));
    let settings = ProjectileSettings { gravity: Vec3::Y * -10.0, lifetime: 9.0, ..ProjectileSettings::default() };
    fire(&mut stage, settings, vec![(v(-20.0, 0.01, 0.0), v(1.0, 1.0, 0.0))]);
    let ends = stage.gather(4.0, |events| events.impacts.iter().map(|impact| impact.position).collect());
    assert!(ends.len() == 1 && ends[0].distance(v(20.0, 0.0, 0.0)) < 0.5, "{ends:?}");
}

#[test]
fn only_a_homing_one_turns_to_its_victim() {
    for (homing, left) in [(0.0, 100.0), (720.0, 90.0)] {
        let mut stage = Stage::new(&Site::ground(60.0));
        let ids = stage.spawn(dummy(1), [v(6.0, 0.0, 6.0)]);
        fire(&mut stage, ProjectileSettings { homing, ..ProjectileSettings::default() }, vec![(Vec3::Y, Vec3::X)]);
        stage.run(2.0);
        assert_eq!(stage.healths(&ids), [left]);
    }
}

#[test]
fn a_burst_fades_outwards() {
    let mut stage = Stage::new(&Site::ground(60.0));
    let ids = stage.spawn(dummy(1), [v(5.0, 0.0, 0.0), v(4.5, 0.0, 2.4), v(4.5, 0.0, -4.5)]);
    let settings = ProjectileSettings { area: 4.0, falloff: 1.0, ..ProjectileSettings::default() };
    fire(&mut stage, settings, vec![(Vec3::Y, Vec3::X)]);
    stage.run(1.0);
    assert_eq!(Vec::from_iter(stage.healths(&ids).iter().map(|health| health.round())), [90.0, 95.0, 100.0]);
}

#[test]
fn archers_and_towers_lead_a_runner_and_allow_for_gravity() {
    for is_tower in [false, true] {
        let mut stage = Stage::new(&Site::ground(80.0));
        let arrows = ProjectileSettings { gravity: Vec3::Y * -10.0, ..ProjectileSettings::default() };
        let projectile = Some(stage.world.add_projectiles(arrows).unwrap());
        let source = if is_tower {
            let tower = TowerSettings { projectile, range: 20.0, ..TowerSettings::at(Vec3::Y * 4.0) };
            stage.world.add_tower(tower).unwrap().0
        } else {
            let mut archer = GroupSettings { attack_range: 20.0, ..armed(0, AttackKind::Projectile) };
            (archer.attack.projectile, archer.growth.automatic) = (projectile, false);
            stage.spawn(archer, [Vec3::ZERO])[0].0 as i64
        };
        let ids = stage.spawn(dummy(1), [v(-22.0, 0.0, 12.0)]);
        stage.apply(Command::MoveTo { ids, position: v(38.0, 0.0, 12.0) });
        let sources = stage.gather(9.0, |events| events.damage.iter().map(|hit| hit.source).collect());
        assert!(sources.len() >= 6 && sources.iter().all(|&own| own == source), "{sources:?}");
    }
}

#[test]
fn one_ray_with_no_direction_refuses_the_volley() {
    let mut stage = Stage::new(&Site::ground(20.0));
    let kind = stage.world.add_projectiles(ProjectileSettings::default()).unwrap();
    let launch = Launch { rays: vec![(Vec3::Y, Vec3::X), (Vec3::Y, Vec3::ZERO)], team: 0, source: 0 };
    assert_eq!(stage.world.apply(Command::Fire(kind, launch)), Err(Error::NoDirection));
    assert_eq!(stage.world.projectile_count(), 0);
}
