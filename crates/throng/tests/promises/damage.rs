//! Damage after defences equals a reference, and every hit is reported.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::{
    AttackKind, Blast, Command, Critical, DamageType, Defence, Effects, Explosion, Filter, GroupSettings, Launch,
    ProjectileSettings, Target, World,
};
use throng_bench::scenes::lattice;

use crate::combat::{armed, dummy, field, with};
use crate::{cases, v};

const TYPES: [&str; 4] = ["", "fire", "frost", "poison"];

fn kind(name: &str) -> DamageType {
    DamageType::new(name).unwrap()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn damage_after_defences_equals_a_reference(
        armor in 0.0_f32..20.0,
        shares in prop::collection::vec(-2.0_f32..=1.0, 0..4),
        chance in prop::sample::select(vec![0.0_f32, 0.5, 1.0]),
        factor in 1.0_f32..4.0,
        blows in prop::collection::vec((0.1_f32..60.0, 0_usize..4), 1..12),
    ) {
        let mut world = World::new();
        let resistances = TYPES.iter().zip(&shares).map(|(name, &share)| (kind(name), share)).collect();
        let group = world.add_group(GroupSettings { defence: Defence { armor, resistances }, ..dummy(1) }).unwrap();
        let id = world.spawn(group, [v(3.0, 0.0, 4.0)]).unwrap().ids[0];
        let player = world.add_target(Target { critical: Critical { chance, factor }, ..Target::at(Vec3::X * 50.0) }).unwrap();
        let source = world.target_source(player).unwrap();
        for &(amount, number) in &blows {
            world.apply(Command::DamageEach { ids: vec![id], amounts: vec![amount], source, damage_type: kind(TYPES[number]) }).unwrap();
        }
        let hits = world.step().hits.clone();
        let mut health = 100.0_f64;
        for (hit, &(amount, number)) in hits.iter().zip(&blows) {
            prop_assert!(chance == 0.5 || hit.is_critical == (chance == 1.0));
            let raw = f64::from(amount) * if hit.is_critical { f64::from(factor) } else { 1.0 };
            let wanted = (raw - f64::from(armor)).max(0.0) * (1.0 - shares.get(number).map_or(0.0, |&share| f64::from(share)));
            prop_assert!((f64::from(hit.amount) - wanted).abs() < 1e-3, "{hit:?} against {wanted}");
            health -= wanted;
            prop_assert_eq!((hit.victim, hit.source, world.type_of(hit), hit.is_fatal), (id.0 as i64, source, TYPES[number], health <= 0.0));
            prop_assert!(hit.position.distance(v(3.0, 0.0, 4.0)) < 1e-3);
        }
        prop_assert!(hits.len() == blows.len() || health <= 0.0);
        prop_assert!((world.agent(id).map_or(0.0, |agent| f64::from(agent.health)) - health.max(0.0)).abs() < 1e-2);
    }
}

#[test]
fn critical_hits_come_at_their_chance_and_follow_the_seed() {
    let criticals = |seed| {
        let mut world = World::new();
        world.apply(Command::Configure(throng::WorldSettings { seed, ..Default::default() })).unwrap();
        let group = world.add_group(dummy(1)).unwrap();
        let ids = world.spawn(group, lattice([0.0; 3], 100, 4000, 1.0)).unwrap().ids;
        let player = Target { critical: Critical { chance: 0.25, factor: 2.0 }, ..Target::at(Vec3::ZERO) };
        let source = world.add_target(player).and_then(|id| world.target_source(id)).unwrap();
        world.apply(Command::Damage { ids, amount: 1.0, source }).unwrap();
        Vec::from_iter(world.step().hits.iter().map(|hit| hit.is_critical))
    };
    let count = criticals(1).iter().filter(|&&is| is).count();
    assert!((900..1100).contains(&count), "{count}");
    assert_eq!(criticals(1), criticals(1));
    assert_ne!(criticals(1), criticals(2));
}

#[test]
fn a_burn_passes_armour_and_meets_its_resistance() {
    let mut stage = field();
    let defence = Defence { armor: 50.0, resistances: vec![(kind("fire"), 0.75)] };
    let ids = stage.spawn(GroupSettings { defence, ..dummy(1) }, [Vec3::ZERO]);
    let effects = Effects { burn: 20.0, burn_time: 2.0, burn_type: kind("fire"), ..Effects::default() };
    stage.apply(Command::Afflict { ids: ids.clone(), effects, source: 0 });
    stage.run(3.0);
    assert!((stage.healths(&ids)[0] - 90.0).abs() < 0.1, "{:?}", stage.healths(&ids));
}

#[test]
fn splash_victims_and_targets_come_among_the_hits() {
    let mut stage = field();
    let ids = stage.spawn(dummy(1), [v(6.0, 0.0, 0.0), v(6.0, 0.0, 1.5)]);
    let target = stage.world.add_target(Target { team: 1, ..Target::at(v(6.0, 0.0, -1.5)) }).unwrap();
    let mut bomb = ProjectileSettings { area: 3.0, ..ProjectileSettings::default() };
    bomb.blow.damage_type = kind("frost");
    let bomb = stage.world.add_projectiles(bomb).unwrap();
    stage.apply(Command::Fire(bomb, Launch { rays: vec![(Vec3::Y, Vec3::X)], team: 0, source: 0 }));
    let hits = stage.gather(1.0, |events| events.hits.clone());
    let victims = Vec::from_iter(hits.iter().map(|hit| hit.victim));
    assert_eq!(victims, [ids[0].0 as i64, ids[1].0 as i64, stage.world.target_source(target).unwrap()]);
    assert!(hits.iter().all(|hit| stage.world.type_of(hit) == "frost"));
}

#[test]
fn an_explosion_keeps_to_its_filter_and_throws_the_killed() {
    let mut stage = field();
    let friend = stage.spawn(dummy(0), [v(1.0, 0.0, 0.0)]);
    stage.spawn(dummy(1), [v(-1.0, 0.0, 0.0)]);
    stage.world.add_target(Target::at(v(0.0, 0.0, 1.0))).unwrap();
    let blast = Blast { center: Vec3::ZERO, radius: 5.0, falloff: 0.0, walls: true };
    let explosion = Explosion { amount: 500.0, speed: 10.0, lift: 5.0, ..Explosion::default() };
    let filter = Filter { hostile_to: Some(0), ..Filter::default() };
    stage.apply(Command::FilteredExplosion { blast, explosion, source: 0, filter, targets: true });
    let events = stage.world.step();
    assert!(events.attacks.is_empty(), "the player is no enemy of its own team");
    assert!(events.remains[0].velocity.distance(v(-10.0, 5.0, 0.0)) < 0.1, "{:?}", events.remains);
    assert_eq!(stage.healths(&friend), [100.0]);
    stage.apply(Command::FilteredExplosion { blast, explosion, source: 0, filter: Filter::default(), targets: true });
    assert_eq!(stage.world.step().attacks[0].amount, 500.0);
}

#[test]
fn rays_meet_a_scaled_body_where_it_is_drawn() {
    let mut stage = field();
    let ids = stage.spawn(dummy(1), [Vec3::ZERO]);
    let met =
        |world: &World| world.sweep(v(-9.0, 4.0, 1.0), v(9.0, 4.0, 1.0), 0.0, &Filter::default()).unwrap().hits.len();
    assert_eq!(met(&stage.world), 0);
    stage.apply(Command::SetBodyScales { ids: ids.clone(), scales: vec![3.0] });
    assert_eq!(met(&stage.world), 1);
    assert_eq!(stage.world.query_radius(v(1.5, 5.0, 0.0), 0.5, &[]).unwrap(), ids);
    assert!(stage.world.apply(Command::SetBodyScales { ids, scales: vec![f32::NAN] }).is_err());
}

#[test]
fn an_exploder_dies_of_its_own_blast_and_hurts_only_enemies() {
    let mut stage = field();
    let bomber = stage.spawn(with(armed(1, AttackKind::Explode), |own| own.attack.blow.damage = 60.0), [Vec3::ZERO]);
    let victims = stage.spawn(dummy(2), [v(5.0, 0.0, 0.0), v(5.0, 0.0, 1.0), v(5.0, 0.0, 6.0)]);
    let friend = stage.spawn(dummy(1), [v(4.0, 0.0, -1.0)]);
    stage.run(5.0);
    assert_eq!([stage.healths(&bomber), stage.healths(&friend)], [[0.0], [100.0]]);
    let healths = stage.healths(&victims);
    assert!(healths[0] < 60.0 && healths[1] < 70.0 && healths[2] == 100.0, "{healths:?}");
}
