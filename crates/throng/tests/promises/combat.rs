//! Agents fight by their rules, and the books of damage, deaths and experience balance.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use throng::glam::{Affine3A, Vec3};
use throng::{
    Action, AgentId, Attack, AttackKind, Behavior, Blast, Blow, Choice, Command, Destination, Edit, Effects, Events,
    Fixture, Geometry, GroupSettings, Growth, Order, Outcome, ProjectileSettings, Prop, Role, Stat, State, Status,
    Target, TowerSettings, Transition, Victim, World,
};
use throng_bench::scenes::{Site, lattice};

use crate::{Stage, cases, v, walker};

pub fn dummy(team: u8) -> GroupSettings {
    GroupSettings { team, chases: false, max_health: 100.0, ..walker() }
}

pub fn armed(team: u8, kind: AttackKind) -> GroupSettings {
    GroupSettings { attack: Attack { kind, ..Attack::default() }, ..dummy(team) }
}

pub fn with(mut settings: GroupSettings, change: impl FnOnce(&mut GroupSettings)) -> GroupSettings {
    change(&mut settings);
    settings
}

pub fn field() -> Stage {
    Stage::new(&Site::ground(80.0))
}

impl Stage {
    pub fn apply(&mut self, command: Command) -> Outcome {
        self.world.apply(command).unwrap()
    }

    /// Runs, and returns all that `pick` takes from the ticks' events.
    pub fn gather<T>(&mut self, seconds: f32, pick: impl Fn(&Events) -> Vec<T>) -> Vec<T> {
        let mut all = Vec::new();
        self.run_until(seconds, |world| {
            all.extend(pick(world.events()));
            false
        });
        all
    }

    pub fn healths(&self, ids: &[AgentId]) -> Vec<f32> {
        ids.iter().map(|&id| self.world.agent(id).map_or(0.0, |agent| agent.health)).collect()
    }

    fn hurt(&mut self, id: AgentId, amount: f32, source: i64) {
        self.apply(Command::Damage { ids: vec![id], amount, source });
    }
}

#[test]
fn blows_keep_to_their_wind_up_and_cooldown_and_a_kill_is_credited() {
    let mut stage = field();
    let knight = stage.spawn(armed(1, AttackKind::Melee), [v(0.0, 0.0, 0.0)])[0];
    let worth = Growth { value: 25.0, ..Growth::default() };
    let victim = stage.spawn(GroupSettings { growth: worth, ..dummy(2) }, [v(5.0, 0.0, 0.0)])[0];
    let (mut swings, mut hits, mut deaths) = (Vec::new(), Vec::new(), Vec::new());
    stage.run_until(20.0, |world| {
        swings.extend(world.events().swings.iter().map(|_| world.tick()));
        hits.extend(world.events().damage.iter().map(|_| world.tick()));
        deaths.extend(world.events().deaths.iter().map(|death| (death.id, death.source)));
        false
    });
    assert_eq!(deaths, [(victim, knight.0 as i64)]);
    assert_eq!(hits.len(), 10);
    assert!(swings.iter().zip(&hits).all(|(swing, hit)| hit - swing == 18), "{swings:?} {hits:?}");
    assert!(hits.windows(2).all(|pair| pair[1] - pair[0] == 60), "{hits:?}");
    let standing = stage.world.standing(knight).unwrap();
    assert_eq!((standing.level, standing.experience), (2, 5.0));
    assert!((standing.max_health - 100.0 * 3_f32.sqrt()).abs() < 1e-3);
    assert!(stage.agent(knight).position.length() < 1.0, "it goes back to its post");
}

#[test]
fn upgrades_cost_the_published_amounts() {
    let costs = [0, 95, 96, 1000].map(|level| Growth::default().cost_at(level));
    assert_eq!(costs, [10.0, 10.0, 11.0, 27.0]);
}

#[test]
fn melee_hits_in_front_and_contact_all_round() {
    for (kind, hurt) in [(AttackKind::Melee, [true, false]), (AttackKind::Contact, [true, true])] {
        let mut stage = field();
        let ring = stage.spawn(dummy(2), [v(0.9, 0.0, 0.0), v(-1.0, 0.0, 0.0)]);
        let friend = stage.spawn(dummy(1), [v(0.0, 0.0, 0.9)]);
        stage.spawn(armed(1, kind), [Vec3::ZERO]);
        stage.apply(Command::SetMoving { ids: stage.world.agents(&[]), moving: false });
        stage.run(3.0);
        assert_eq!(Vec::from_iter(stage.healths(&ring).iter().map(|&health| health < 100.0)), hurt, "{kind:?}");
        assert_eq!(stage.healths(&friend), [100.0]);
    }
}

#[test]
fn the_nearest_the_weakest_or_the_strongest_is_chosen_and_then_the_next() {
    for (choice, first) in [(Choice::Nearest, 0), (Choice::Weakest, 1), (Choice::Strongest, 2)] {
        let mut stage = field();
        let ids = stage.spawn(dummy(2), [v(2.0, 0.0, 0.0), v(0.0, 0.0, 4.0), v(-5.0, 0.0, 0.0)]);
        stage.hurt(ids[0], 30.0, 0);
        stage.hurt(ids[1], 60.0, 0);
        let hunter = with(armed(1, AttackKind::Melee), |own| {
            (own.attack.choice, own.attack.blow.damage, own.attack.aggro_range) = (choice, 100.0, 12.0);
        });
        stage.spawn(hunter, [Vec3::ZERO]);
        let dead = stage.gather(15.0, |events| events.deaths.iter().map(|death| death.id).collect());
        assert_eq!((dead.len(), dead.first()), (3, Some(&ids[first])), "{choice:?}");
    }
}

#[test]
fn friends_do_not_fight_until_they_are_made_enemies() {
    let mut stage = field();
    let ids = [1, 2].map(|team| stage.spawn(armed(team, AttackKind::Melee), [v(team.into(), 0.0, 0.0)])[0]);
    stage.apply(Command::SetHostile { teams: [2, 1], hostile: false });
    stage.run(3.0);
    assert_eq!(stage.healths(&ids), [100.0; 2]);
    stage.apply(Command::SetHostile { teams: [1, 2], hostile: true });
    stage.run(3.0);
    assert!(stage.healths(&ids).iter().all(|&health| health < 100.0));
}

#[test]
fn no_attack_lands_through_a_wall_or_a_floor() {
    let site = Site::ground(20.0).block([0.0, 0.0, -10.0], [0.2, 4.0, 10.0]).block([-9.0, 2.3, -9.0], [-0.5, 2.5, 9.0]);
    for kind in [AttackKind::Melee, AttackKind::Contact, AttackKind::Projectile, AttackKind::Cast] {
        let mut stage = Stage::new(&site);
        let bombs = ProjectileSettings { area: 6.0, ..ProjectileSettings::default() };
        let projectile = Some(stage.world.add_projectiles(bombs).unwrap());
        let long = with(armed(1, kind), |own| (own.attack_range, own.attack.projectile) = (4.0, projectile));
        let attacker = stage.spawn(long, [v(-1.5, 0.0, 0.0)]);
        let safe = stage.spawn(dummy(2), [v(1.2, 0.0, 0.0), v(-2.0, 2.5, 0.0)]);
        stage.world.add_target(Target::at(v(1.2, 0.0, 1.0))).unwrap();
        stage.apply(Command::SetMoving { ids: attacker, moving: false });
        let attacks = |events: &Events| vec![(); events.damage.len() + events.casts.len() + events.attacks.len()];
        assert_eq!(stage.gather(3.0, attacks).len(), 0, "{kind:?}");
        stage.spawn(dummy(2), [v(-1.5, 0.0, 2.0)]);
        assert_ne!(stage.gather(3.0, attacks).len(), 0, "{kind:?}");
        assert_eq!(stage.healths(&safe), [100.0; 2], "{kind:?}");
    }
}

#[test]
fn only_an_agent_draws_anger_and_the_leash_ends_it() {
    let mut stage = field();
    let guard = with(armed(1, AttackKind::Melee), |own| (own.attack.aggro_range, own.attack.leash) = (2.0, 10.0));
    let guard = stage.spawn(guard, [Vec3::ZERO])[0];
    let sniper = stage.spawn(dummy(2), [v(8.0, 0.0, 0.0)])[0];
    let tower = stage.world.add_tower(TowerSettings { enabled: false, ..TowerSettings::at(v(9.0, 1.0, 0.0)) }).unwrap();
    stage.hurt(guard, 1.0, tower.0);
    stage.run(2.0);
    assert!(stage.agent(guard).position.length() < 0.1);
    assert_eq!(stage.world.standing(guard).unwrap().last_hit, tower.0);
    stage.hurt(guard, 1.0, sniper.0 as i64);
    stage.apply(Command::MoveTo { ids: vec![sniper], position: v(35.0, 0.0, 0.0) });
    stage.apply(Command::SetMultiplier { ids: vec![sniper], stat: Stat::Speed, factor: 0.3 });
    let mut farthest = 0.0_f32;
    stage.run_until(25.0, |world| {
        farthest = farthest.max(world.agent(guard).unwrap().position.x);
        false
    });
    assert!((8.0..11.5).contains(&farthest), "{farthest}");
    assert!(stage.agent(guard).position.length() < 1.0);
}

#[test]
fn a_move_passes_enemies_an_attack_move_fights_them_and_a_hold_stays() {
    for (fights, left) in [(false, 100.0), (true, 0.0)] {
        let mut stage = field();
        let ids = stage.spawn(with(armed(1, AttackKind::Melee), |own| own.attack.blow.damage = 50.0), [Vec3::ZERO]);
        let enemy = stage.spawn(dummy(2), [v(12.0, 0.0, 4.0)]);
        let (destination, order) = (Destination::Point(v(30.0, 0.0, 0.0)), Order { fights, ..Order::default() });
        stage.apply(Command::Send { ids: ids.clone(), destination, order });
        assert_eq!(stage.gather(20.0, |events| events.arrivals.clone()), ids);
        assert_eq!(stage.healths(&enemy), [left]);
    }
    let mut stage = field();
    let ids = stage.spawn(armed(1, AttackKind::Melee), [Vec3::ZERO]);
    let enemies = stage.spawn(dummy(2), [v(1.0, 0.0, 0.0), v(-4.0, 0.0, 0.0)]);
    stage.apply(Command::Hold(ids.clone()));
    stage.run(15.0);
    assert_eq!(stage.healths(&enemies), [0.0, 100.0]);
    assert!(stage.agent(ids[0]).position.length() < 0.2);
}

#[test]
fn a_target_of_higher_priority_comes_first_and_a_removed_one_is_given_up() {
    let mut stage = field();
    let near = stage.world.add_target(Target::at(v(3.0, 0.0, 0.0))).unwrap();
    let prized = stage.world.add_target(Target { priority: 2, ..Target::at(v(-6.0, 0.0, 0.0)) }).unwrap();
    stage.world.add_target(Target { team: 1, priority: 7, ..Target::at(v(0.0, 0.0, 2.0)) }).unwrap();
    let raider = stage.spawn(GroupSettings { chases: true, ..armed(1, AttackKind::Melee) }, [Vec3::ZERO])[0];
    for target in [prized, near] {
        let attacks = stage.gather(6.0, |events| events.attacks.iter().map(|it| (it.victim, it.source)).collect());
        assert!(
            attacks.len() >= 2 && attacks.iter().all(|it| *it == (Victim::Target(target), raider.0 as i64)),
            "{attacks:?}"
        );
        stage.apply(Command::RemoveTarget(target));
    }
}

#[test]
fn a_horde_with_no_route_attacks_the_gate_and_goes_through_once_it_falls() {
    let site = Site::ground(40.0).block([0.0, 0.0, -20.0], [1.0, 4.0, 6.0]).block([0.0, 0.0, 10.0], [1.0, 4.0, 20.0]);
    let mut stage = Stage::new(&site);
    for (key, at) in [(0, v(0.5, 2.0, 8.0)), (1, v(-6.0, 2.0, -6.0))] {
        let (mut gate, place) = (Geometry::default(), Affine3A::from_translation(at));
        gate.add(&throng::shapes::cuboid(v(1.0, 4.0, 4.0)), place, Role::Solid).unwrap();
        stage.apply(Command::Edit(Edit::Fixture { key, fixture: Some(Fixture::Obstacle(gate)) }));
        stage.apply(Command::SetBreakable(key, true));
    }
    let keep = stage.world.add_target(Target::at(v(10.0, 0.0, -8.0))).unwrap();
    let horde = GroupSettings { chases: true, ..armed(1, AttackKind::Melee) };
    stage.spawn(horde, lattice([-15.0, 0.0, -8.0], 4, 12, 1.0));
    let victims = |events: &Events| events.attacks.iter().map(|attack| attack.victim).collect();
    let hit = stage.gather(20.0, victims);
    assert!(hit.len() > 20 && hit.iter().all(|&victim| victim == Victim::Obstacle(0)), "{hit:?}");
    stage.apply(Command::Edit(Edit::Fixture { key: 0, fixture: None }));
    let hit = stage.gather(15.0, victims);
    assert!(hit.len() > 10 && hit.iter().all(|&victim| victim == Victim::Target(keep)), "{hit:?}");
}

#[test]
fn a_guard_fights_in_its_attacking_state_and_then_leaves_it() {
    let mut stage = field();
    let group = stage.group(with(armed(1, AttackKind::Melee), |own| own.attack.blow.damage = 50.0));
    let states = vec![State::new("idle", Action::Wait), State::new("fighting", Action::Attack)];
    let transitions = vec![
        Transition::new("idle", "fighting", "enemy within 7", 0),
        Transition::new("fighting", "idle", "not fighting and not enemy within 7", 0),
    ];
    stage.apply(Command::SetCharacter(group, Box::new(Behavior { states, transitions, ..Behavior::default() }.into())));
    let guard = stage.world.spawn(group, [Vec3::ZERO]).unwrap().ids[0];
    stage.run(0.5);
    let state = |world: &World| world.life(guard).unwrap().state.to_owned();
    let calm = state(&stage.world);
    let thief = stage.spawn(dummy(2), [stage.agent(guard).position + Vec3::X * 5.0])[0];
    assert!(stage.run_until(2.0, |world| state(world) != calm));
    assert!(stage.run_until(8.0, |world| !world.is_alive(thief)));
    assert!(stage.run_until(8.0, |world| state(world) == calm));
}

#[test]
fn slow_stun_and_burn_last_their_time() {
    let mut stage = field();
    let ids = stage.spawn(dummy(1), [-9.0, -3.0, 3.0, 9.0].map(|z| v(-30.0, 0.0, z)));
    let none = Effects::default();
    let ends = Destination::Each([-9.0, -3.0, 3.0, 9.0].map(|z| v(38.0, 0.0, z)).into());
    stage.apply(Command::Send { ids: ids.clone(), destination: ends, order: Order::default() });
    stage.run(1.0);
    let all = [
        Effects { slow: 0.5, slow_time: 4.0, ..none },
        Effects { stun_time: 4.0, ..none },
        Effects { burn: 5.0, burn_time: 4.0, ..none },
    ];
    for (&id, effects) in ids[1..].iter().zip(all) {
        stage.apply(Command::Afflict { ids: vec![id], effects, source: 0 });
    }
    let speeds = |stage: &Stage| {
        ids.iter().map(|&id| (stage.agent(id).velocity.x / walker().speed * 10.0).round()).collect::<Vec<_>>()
    };
    stage.run(2.0);
    assert_eq!(speeds(&stage), [10.0, 5.0, 0.0, 10.0]);
    assert_eq!(stage.agent(ids[2]).status, Status::Stunned);
    stage.run(4.0);
    assert_eq!(speeds(&stage), [10.0; 4]);
    assert!((stage.healths(&ids)[3] - 80.0).abs() < 0.01, "{:?}", stage.healths(&ids));
    stage.apply(Command::Heal { ids: ids.clone(), amount: 500.0 });
    assert_eq!(stage.healths(&ids), [100.0; 4]);
    stage.apply(Command::SetMultiplier { ids: ids[..1].into(), stat: Stat::Speed, factor: 1.5 });
    stage.run(1.0);
    assert_eq!(speeds(&stage), [15.0, 10.0, 10.0, 10.0]);
}

#[test]
fn a_weapon_waits_its_delay_for_each_agent() {
    let mut stage = field();
    let ids = stage.spawn(dummy(1), [Vec3::ZERO, Vec3::X]);
    for tick in 0..90 {
        for (weapon, ids) in [("aura", &ids[..]), ("whip", &ids[1..])] {
            let hit = stage.apply(Command::Hit {
                ids: ids.into(),
                amount: 1.0,
                source: 0,
                weapon: weapon.into(),
                delay: 0.5,
            });
            assert_eq!(hit, Outcome::Hit(if tick % 30 == 0 { ids.into() } else { Vec::new() }), "{tick}");
        }
        stage.world.step();
    }
    assert_eq!(stage.healths(&ids), [97.0, 94.0]);
}

#[test]
fn the_dead_drop_pickups_which_a_near_target_collects() {
    let mut stage = field();
    let growth = Growth { value: 3.0, ..Growth::default() };
    let gems = stage.group(GroupSettings { pickup: true, target_range: 6.0, ..walker() });
    let ids =
        stage.spawn(GroupSettings { drops: Some(gems), growth, ..dummy(1) }, [v(4.0, 0.0, 0.0), v(20.0, 0.0, 0.0)]);
    let player = stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    stage.apply(Command::Damage { ids, amount: 1e3, source: 0 });
    stage.apply(Command::Damage { ids: stage.world.agents(&[gems]), amount: 1e3, source: 0 });
    let taken = stage.gather(4.0, |events| events.collected.iter().map(|gem| (gem.target, gem.experience)).collect());
    assert_eq!(taken, [(player, 3.0)]);
    assert_eq!(stage.positions(&stage.world.agents(&[gems])), [v(20.0, 0.0, 0.0)]);
}

#[test]
fn props_and_explosions_move_the_light_farther_than_the_heavy() {
    for explodes in [false, true] {
        let moved = [1.0, 20.0].map(|mass| {
            let mut stage = field();
            let id = stage.spawn(GroupSettings { mass, ..dummy(1) }, [v(1.2, 0.0, 0.0)])[0];
            let blast = Blast { center: Vec3::ZERO, radius: 5.0, falloff: 0.0, walls: true };
            let ball = Prop { center: Vec3::Y, radius: 1.0, height: 2.0, velocity: Vec3::X * 12.0, mass: 5.0 };
            let explosion = Command::Explode { blast, amount: 0.0, speed: 10.0, lift: 3.0, source: 0 };
            stage.apply(if explodes { explosion } else { Command::Shove(vec![ball]) });
            stage.run(3.0);
            stage.agent(id).position.x - 1.2
        });
        assert!(moved[0] > 1.5 && moved[0] > 3.0 * moved[1] && moved[1] > 0.0, "{moved:?}");
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn damage_dealt_equals_health_lost_and_each_death_comes_once(
        armies in prop::collection::vec((0..3_usize, 1.0..60.0_f32, 0.0..9.0_f32, 5..40_usize), 3..6),
        blasts in prop::collection::vec((-9.0..9.0_f32, 0.0..80.0_f32), 8),
    ) {
        let mut stage = Stage::new(&Site::ground(90.0).block([-1.0, 0.0, -3.0], [0.0, 3.0, 3.0]));
        for (number, &(kind, damage, burn, count)) in armies.iter().enumerate() {
            let blow = Blow { damage, knockback: burn, effects: Effects { burn, burn_time: 1.0, ..Effects::default() }, ..Blow::default() };
            let arrows = ProjectileSettings { blow, pierce: kind as u32, area: burn / 4.0, ..ProjectileSettings::default() };
            let projectile = Some(stage.world.add_projectiles(arrows).unwrap());
            let kind = [AttackKind::Melee, AttackKind::Contact, AttackKind::Projectile][kind];
            let army = with(armed(number as u8 % 3, kind), |own| {
                (own.attack.blow, own.attack.projectile, own.growth.automatic) = (blow, projectile, false);
                own.attack_range = if kind == AttackKind::Projectile { 6.0 } else { 0.5 };
            });
            stage.spawn(army, lattice([2.0, 0.0, number as f32 * 5.0 - 12.0], 10, count, 1.0));
            stage.world.add_tower(TowerSettings { blow, ..TowerSettings::at(v(-5.0, 2.0, damage / 4.0)) }).unwrap();
        }
        let ids = stage.world.agents(&[]);
        let (mut lost, mut dead, mut kills) = (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
        for (z, amount) in blasts {
            let blast = Blast { center: v(5.0, 0.0, z), radius: 3.0, falloff: 1.0, walls: true };
            stage.apply(Command::Explode { blast, amount, speed: 4.0, lift: 2.0, source: 0 });
            for events in stage.gather(0.7, |events| vec![(events.damage.clone(), events.deaths.clone())]) {
                events.0.iter().for_each(|hit| *lost.entry(hit.id).or_insert(0.0) += hit.amount);
                for death in events.1 {
                    prop_assert!(dead.insert(death.id));
                    prop_assert_eq!(events.0.iter().rfind(|hit| hit.id == death.id).unwrap().source, death.source);
                    *kills.entry(death.source).or_insert(0.0) += 1.0;
                }
            }
        }
        prop_assert!(!dead.is_empty());
        for (&id, health) in ids.iter().zip(stage.healths(&ids)) {
            prop_assert!((100.0 - health - lost.get(&id).unwrap_or(&0.0)).abs() < 0.01);
            prop_assert_eq!(dead.contains(&id), !stage.world.is_alive(id));
            let earned = stage.world.standing(id).map(|own| own.experience);
            prop_assert!(earned.is_none_or(|earned| earned == *kills.get(&(id.0 as i64)).unwrap_or(&0.0)));
        }
    }
}

#[test]
fn a_swing_into_a_heap_hits_no_more_than_would_have_room() {
    let mut stage = field();
    let heap = stage.spawn(GroupSettings { separation: 0.0, ..dummy(2) }, lattice([1.0, 0.0, 1.0], 40, 1600, 0.01));
    stage.spawn(GroupSettings { separation: 0.0, ..armed(1, AttackKind::Melee) }, [v(0.2, 0.0, 1.2)]);
    assert!(stage.run_until(3.0, |world| !world.events().damage.is_empty()));
    let hit = stage.healths(&heap).into_iter().filter(|&health| health < 100.0).count();
    assert!((10..60).contains(&hit), "{hit}");
}
