//! Changing groups, following, riding, leaps, charges, kiting and falls.

use throng::glam::{Vec3, Vec3Swizzles};
use throng::{
    AgentId, AttackKind, Character, Command, Edit, Error, Failure, GroupSettings, LinkKind, Status, Target,
    WorldSettings,
};
use throng_bench::scenes::{Site, lattice};

use crate::combat::{armed, dummy, field, with};
use crate::{Stage, v};

fn follow(ids: &[AgentId], leader: i64, leash: f32) -> Command {
    Command::Follow { ids: ids.to_vec(), leader, radius: 4.0, leash }
}

#[test]
fn an_agent_keeps_what_it_is_in_another_group() {
    let mut stage = field();
    let [young, grown] =
        [dummy(1), GroupSettings { max_health: 400.0, ..armed(0, AttackKind::Melee) }].map(|own| stage.group(own));
    for (group, other) in [(young, "toys"), (grown, "debts")] {
        let character = Character { fields: vec![(other.into(), 1.0), ("gold".into(), 0.0)], ..Character::default() };
        stage.apply(Command::SetCharacter(group, Box::new(character)));
    }
    let ids = stage.world.spawn(young, [v(2.0, 0.0, 3.0), v(6.0, 0.0, 3.0)]).unwrap().ids;
    stage.apply(Command::SetValues { ids: vec![ids[0]], name: "gold".into(), values: vec![7.0], add: false });
    stage.apply(Command::Damage { ids: vec![ids[0]], amount: 25.0, source: 0 });
    let before = stage.agent(ids[0]);
    stage.apply(Command::Regroup { ids: vec![ids[0], AgentId::NONE], group: grown });
    let after = stage.agent(ids[0]);
    assert_eq!(
        (after.group, after.position, after.facing, after.health),
        (grown, before.position, before.facing, 300.0)
    );
    assert_eq!(["gold", "debts"].map(|name| stage.world.values(&ids[..1], name).unwrap()[0]), [7.0, 1.0]);
    assert_eq!([young, grown].map(|group| stage.world.group_count(group)), [1, 1]);
    assert!(stage.run_until(20.0, |world| !world.is_alive(ids[1])), "it turns on its old side");
}

#[test]
fn followers_keep_near_round_a_wall_and_fight_within_their_leash() {
    let mut stage = Stage::new(&Site::ground(80.0).block([-1.0, 0.0, -10.0], [1.0, 3.0, 10.0]));
    let leader = stage.spawn(GroupSettings { speed: 3.0, ..dummy(0) }, [v(-20.0, 0.0, 0.0)]);
    let ids = stage.spawn(armed(0, AttackKind::Melee), lattice([-30.0, 0.0, 0.0], 4, 12, 1.0));
    let enemies = stage.spawn(dummy(1), [v(24.0, 0.0, 4.0), v(20.0, 0.0, -14.0)]);
    stage.apply(follow(&ids, leader[0].0 as i64, 8.0));
    stage.apply(Command::MoveTo { ids: leader.clone(), position: v(20.0, 0.0, 0.0) });
    stage.run(32.0);
    assert_eq!(stage.healths(&enemies), [0.0, 100.0]);
    let farthest =
        stage.positions(&ids).iter().map(|own| own.distance(stage.agent(leader[0]).position)).fold(0.0, f32::max);
    assert!(farthest <= 4.5, "{farthest}");
    assert!(stage.run_until(10.0, |world| world.stats().active == 0), "they come to rest");
    stage.apply(Command::Despawn(leader));
    let failures = stage.gather(0.5, |events| events.failures.iter().map(|failed| failed.reason).collect());
    assert_eq!(failures, [Failure::LeaderGone; 12]);
    assert_eq!(stage.world.leader_of(ids[0]), None);
}

#[test]
fn followers_keep_up_with_a_target() {
    let mut stage = field();
    let player = stage.world.add_target(Target::at(Vec3::ZERO)).unwrap();
    let ids = stage.spawn(dummy(0), lattice([-8.0, 0.0, 0.0], 3, 6, 1.0));
    stage.apply(follow(&ids, stage.world.target_source(player).unwrap(), 0.0));
    for tick in 0..600 {
        let position = Vec3::X * tick as f32 / 20.0;
        stage.apply(Command::SetTarget(player, Target::at(position)));
        stage.world.step();
        assert!(
            tick < 480 || stage.positions(&ids).iter().all(|own| own.distance(position) < 6.0),
            "{:?}",
            stage.positions(&ids)
        );
    }
}

#[test]
fn rings_dead_leaders_and_nan_are_refused() {
    let mut stage = field();
    let ids = stage.spawn(dummy(0), lattice([0.0; 3], 4, 4, 2.0));
    let number = |place: usize| ids[place].0 as i64;
    stage.apply(follow(&ids[..1], number(1), 0.0));
    stage.apply(follow(&ids[1..2], number(2), 0.0));
    stage.apply(Command::Attach { ids: vec![ids[0]], carrier: ids[1], offset: Vec3::Y });
    stage.apply(Command::Despawn(vec![ids[3]]));
    let before = stage.world.checksum();
    let mut refusal = |command| stage.world.apply(command).unwrap_err();
    assert_eq!(refusal(follow(&ids[2..3], number(2), 0.0)), Error::Ring { verb: "follow" });
    assert_eq!(refusal(follow(&ids[2..3], number(0), 0.0)), Error::Ring { verb: "follow" });
    assert_eq!(refusal(follow(&ids[2..3], number(3), 0.0)), Error::Unknown { what: "leader" });
    assert_eq!(
        refusal(Command::Attach { ids: vec![ids[1]], carrier: ids[0], offset: Vec3::Y }),
        Error::Ring { verb: "carry" }
    );
    refusal(follow(&ids[..1], number(2), f32::NAN));
    refusal(Command::Attach { ids: vec![ids[2]], carrier: ids[1], offset: Vec3::NAN });
    refusal(Command::SetVelocities { ids: ids.clone(), velocities: vec![Vec3::NAN], seconds: 0.0 });
    refusal(Command::Leap { ids: ids.clone(), positions: vec![Vec3::ZERO; 2], height: 0.0 });
    refusal(Command::Charge { ids: ids.clone(), positions: vec![Vec3::ZERO], speed: f32::NAN });
    refusal(Command::MakeNoise { position: Vec3::NAN, radius: 1.0, source: 0 });
    refusal(Command::DamageEach {
        ids: ids.clone(),
        amounts: vec![1.0, f32::NAN, 1.0, 1.0],
        source: 0,
        damage_type: Default::default(),
    });
    assert_eq!(stage.world.checksum(), before);
}

#[test]
fn a_rider_stays_on_fights_from_there_and_falls_with_its_carrier() {
    let mut stage = field();
    let horse = stage.spawn(dummy(0), [Vec3::ZERO]);
    let rider = stage.spawn(with(armed(0, AttackKind::Melee), |own| own.attack_range = 3.0), [v(5.0, 0.0, 5.0)]);
    let enemy = stage.spawn(dummy(1), [v(17.5, 0.0, 0.0)]);
    stage.apply(Command::Attach { ids: rider.clone(), carrier: horse[0], offset: Vec3::Y * 1.5 });
    stage.apply(Command::MoveTo { ids: horse.clone(), position: v(15.0, 0.0, 0.0) });
    for tick in 0..480 {
        stage.world.step();
        let offset = stage.agent(rider[0]).position - stage.agent(horse[0]).position;
        assert!(tick == 0 || offset.distance(Vec3::Y * 1.5) < 1e-3, "{tick}: {offset}");
    }
    assert!(stage.healths(&enemy)[0] < 100.0);
    stage.apply(Command::Despawn(horse));
    stage.run(2.0);
    assert_eq!((stage.agent(rider[0]).position.y, stage.world.carrier_of(rider[0])), (0.0, None));
}

#[test]
fn a_velocity_lasts_its_time_and_walls_hold() {
    let mut stage = Stage::new(&Site::ground(60.0).block([10.0, 0.0, 3.0], [10.25, 3.0, 30.0]));
    let ids = stage.spawn(dummy(1), [Vec3::ZERO, v(0.0, 0.0, 10.0)]);
    stage.apply(Command::SetVelocities {
        ids: ids.clone(),
        velocities: vec![Vec3::X * 6.0, Vec3::X * 400.0],
        seconds: 2.0,
    });
    stage.run(2.0);
    let [free, stopped] = stage.positions(&ids)[..] else { unreachable!() };
    assert!((free.x - 12.0).abs() < 0.2 && stopped.x < 10.0, "{free} {stopped}");
    stage.run(2.0);
    assert!(stage.agent(ids[0]).velocity.length() < 0.01);
}

#[test]
fn a_leap_lands_where_it_was_aimed_at_any_gravity_and_tick_rate() {
    for (gravity, tick_rate) in [(20.0, 60), (5.0, 60), (20.0, 20), (40.0, 30)] {
        let mut stage = Stage::new(&Site::ground(60.0).block([4.0, 0.0, -9.0], [5.0, 2.0, 9.0]));
        stage.apply(Command::Configure(WorldSettings { gravity, tick_rate, ..WorldSettings::default() }));
        let ids = stage.spawn(dummy(1), [Vec3::ZERO]);
        stage.apply(Command::Leap { ids: ids.clone(), positions: vec![v(10.0, 0.0, 0.0)], height: 3.0 });
        let landings = stage.gather(4.0, |events| events.landings.clone());
        assert_eq!(landings.len(), 1);
        let ends = [landings[0].1, stage.agent(ids[0]).position];
        assert!(ends.iter().all(|end| end.distance(v(10.0, 0.0, 0.0)) < 0.8), "{gravity} {tick_rate}: {ends:?}");
    }
}

#[test]
fn leapers_and_chargers_hit_from_afar() {
    for kind in [AttackKind::Leap, AttackKind::Charge] {
        let mut stage = field();
        let id = stage.spawn(with(armed(1, kind), |own| own.attack_range = 7.0), [Vec3::ZERO])[0];
        let victim = stage.spawn(dummy(2), [v(7.0, 0.0, 0.0)]);
        let mut highest = 0.0_f32;
        let has_landed = stage.run_until(3.0, |world| {
            highest = highest.max(world.agent(id).unwrap().position.y);
            !world.events().landings.is_empty()
        });
        assert!(has_landed && (highest > 1.0) == (kind == AttackKind::Leap), "{kind:?} {highest}");
        assert_eq!(stage.healths(&victim), [90.0], "{kind:?}");
    }
}

#[test]
fn a_stun_stops_a_swing() {
    let mut stage = field();
    let ids = stage.spawn(armed(1, AttackKind::Melee), [Vec3::ZERO]);
    let victim = stage.spawn(dummy(2), [v(1.0, 0.0, 0.0)]);
    assert!(stage.run_until(3.0, |world| !world.events().swings.is_empty()));
    stage.apply(Command::Afflict { ids, effects: throng::Effects { stun_time: 0.1, ..Default::default() }, source: 0 });
    stage.run(0.4);
    assert_eq!(stage.healths(&victim), [100.0]);
}

#[test]
fn a_kiter_backs_away_facing_its_enemy_and_goes_on_attacking() {
    let mut stage = field();
    let kiter = with(armed(1, AttackKind::Cast), |own| {
        own.attack_range = 10.0;
        own.attack.keep_distance = 6.0;
        own.attack.leash = 0.0;
        own.strafe_speed = 3.0;
    });
    let kiter = stage.spawn(kiter, [Vec3::ZERO])[0];
    let chaser = stage.spawn(GroupSettings { speed: 1.5, ..armed(2, AttackKind::Melee) }, [v(7.0, 0.0, 0.0)])[0];
    let mut casts = 0;
    stage.run_until(15.0, |world| {
        let [own, other] = [kiter, chaser].map(|id| world.agent(id).unwrap());
        let way = other.position - own.position;
        assert!(way.length() > 4.5, "{way}");
        assert!(world.tick() < 90 || own.facing.dot(way.normalize()) > 0.9, "{} {own:?}", world.tick());
        casts += world.events().casts.len();
        false
    });
    assert!(casts >= 12 && stage.agent(kiter).position.length() > 10.0, "{casts}");
}

fn chasm() -> Site {
    Site::default().block([-20.0, -1.0, -10.0], [-4.0, 0.0, 10.0]).block([4.0, -1.0, -10.0], [20.0, 0.0, 10.0])
}

#[test]
fn a_ballistic_link_takes_the_time_of_a_jump() {
    let mut stage = Stage::new(&chasm());
    let link = throng::Link {
        start: v(-4.5, 0.0, 0.0),
        end: v(4.5, 0.0, 0.0),
        kind: LinkKind::Ballistic,
        both_ways: true,
        cost: 0.0,
    };
    stage.apply(Command::Edit(Edit::Fixture { key: 1, fixture: Some(throng::Fixture::Link(link)) }));
    let ids = stage.spawn(GroupSettings { speed: 1.0, ..dummy(1) }, [v(-6.0, 0.0, 0.0)]);
    stage.apply(Command::MoveTo { ids: ids.clone(), position: v(6.0, 0.0, 0.0) });
    let (mut ticks, mut top) = (0, 0.0_f32);
    assert!(stage.run_until(10.0, |world| {
        let agent = world.agent(ids[0]).unwrap();
        ticks += u32::from(agent.status == Status::OnLink);
        top = top.max(agent.position.y);
        !world.events().arrivals.is_empty()
    }));
    let flight = 2.0 * (2.0 * top / 20.0).sqrt();
    assert!((ticks as f32 / 60.0 - flight).abs() < 0.1, "{ticks} ticks for a height of {top}");
}

#[test]
fn a_fall_out_of_the_level_is_reported_and_may_kill() {
    for falls_kill in [false, true] {
        let mut stage = Stage::new(&chasm());
        stage.apply(Command::Configure(WorldSettings { falls_kill, ..WorldSettings::default() }));
        let ids = stage.spawn(dummy(1), [v(-4.6, 0.0, 0.0)]);
        stage.apply(Command::Damage { ids: ids.clone(), amount: 1.0, source: 77 });
        stage.apply(Command::Impulse { ids: ids.clone(), velocity: v(4.0, 2.0, 0.0) });
        assert!(stage.run_until(5.0, |world| !world.events().falls.is_empty()));
        let events = stage.world.events();
        assert!(events.falls[0].1.y < -1.0 && events.falls[0].1.xz().length() < 4.0);
        assert_eq!(events.deaths.first().map(|death| death.source), falls_kill.then_some(77));
        assert_eq!(stage.world.is_alive(ids[0]), !falls_kill);
    }
}

#[test]
fn each_pickup_expires_after_its_own_lifetime() {
    let mut stage = field();
    let coins = stage.group(GroupSettings { pickup: true, lifetime: 2.0, ..dummy(1) });
    let first = stage.world.spawn(coins, [Vec3::ZERO]).unwrap().ids;
    stage.run(1.0);
    let second = stage.world.spawn(coins, [Vec3::X * 3.0]).unwrap().ids;
    let mut expired = |seconds| stage.gather(seconds, |events| events.expired.iter().map(|own| own.0).collect());
    assert_eq!([expired(0.95), expired(0.35), expired(1.0)], [vec![], first, second]);
}

#[test]
fn an_order_that_changes_a_little_on_every_tick_ends_no_fight() {
    let dealt = |order: fn(&[AgentId], i64, f32) -> Command, change: f32| {
        let mut stage = field();
        let leader = stage.spawn(dummy(0), [v(-2.0, 0.0, 0.0)])[0].0 as i64;
        let ids = stage.spawn(armed(0, AttackKind::Melee), [Vec3::ZERO]);
        let enemy = stage.spawn(GroupSettings { max_health: 1e4, ..dummy(1) }, [Vec3::X]);
        for tick in 0..600 {
            stage.apply(order(&ids, leader, change * tick as f32));
            stage.world.step();
        }
        1e4 - stage.healths(&enemy)[0]
    };
    let attack_move = |ids: &[AgentId], _, by| Command::Send {
        ids: ids.to_vec(),
        destination: throng::Destination::Point(v(10.0, 0.0, by)),
        order: throng::Order { fights: true, ..Default::default() },
    };
    let follow =
        |ids: &[AgentId], leader, by: f32| Command::Follow { ids: ids.to_vec(), leader, radius: 4.0 + by, leash: 12.0 };
    for order in [attack_move as fn(&[AgentId], i64, f32) -> Command, follow] {
        let steady = dealt(order, 0.0);
        assert!(steady > 50.0 && dealt(order, 0.005) >= 0.8 * steady, "{steady} and {}", dealt(order, 0.005));
    }
}

#[test]
fn a_leap_that_is_ordered_on_every_tick_is_one_leap_at_any_speed_of_falling() {
    for fall_speed in [40.0, 5.0] {
        let mut stage = field();
        let ids = stage.spawn(GroupSettings { fall_speed, ..dummy(0) }, [Vec3::ZERO]);
        let landing = (0..600).find_map(|_| {
            stage.apply(Command::Leap { ids: ids.clone(), positions: vec![v(20.0, 0.0, 0.0)], height: 0.0 });
            stage.world.step().landings.first().map(|landing| landing.1)
        });
        assert!(landing.is_some_and(|at| at.distance(v(20.0, 0.0, 0.0)) < 0.8), "{landing:?}");
    }
}

#[test]
fn a_leaper_reaches_a_player_at_the_edge_of_a_ledge() {
    let mut stage = Stage::new(&Site::ground(60.0).block([0.0, 0.0, -30.0], [30.0, 2.0, 30.0]));
    stage.world.add_target(Target::at(v(0.6, 2.0, 0.0))).unwrap();
    stage.spawn(GroupSettings { chases: true, attack_range: 7.0, ..armed(1, AttackKind::Leap) }, [v(-15.0, 0.0, 0.0)]);
    assert!(stage.gather(15.0, |events| events.attacks.clone()).len() > 2);
}

#[test]
fn a_charmed_agent_stops_chasing_its_new_friend_and_fights() {
    let mut stage = field();
    let target = stage.world.add_target(Target::at(v(5.0, 0.0, 0.0))).unwrap();
    let ids = stage.spawn(armed(1, AttackKind::Melee), [Vec3::ZERO]);
    let old_friend = stage.spawn(dummy(1), [v(2.0, 0.0, 3.0)]);
    stage.apply(Command::Chase { ids: ids.clone(), target });
    stage.run(2.0);
    let group = stage.group(armed(0, AttackKind::Melee));
    stage.apply(Command::Regroup { ids, group });
    assert!(stage.run_until(20.0, |world| !world.is_alive(old_friend[0])));
}

#[test]
fn riders_keep_their_feet_out_of_the_floor_and_their_towers_low() {
    let mut stage = Stage::new(&Site::ground(40.0));
    let ids = stage.spawn(dummy(0), lattice([0.0, 0.0, 0.0], 5, 20, 1.0));
    for pair in ids.windows(2) {
        stage.apply(Command::Attach { ids: vec![pair[0]], carrier: pair[1], offset: v(0.0, -0.8, 1.0) });
    }
    stage.run(0.2);
    let depth = |&id| std::iter::successors(stage.world.carrier_of(id), |&id| stage.world.carrier_of(id)).count();
    assert_eq!(ids.iter().map(depth).max(), Some(8));
    assert!(stage.positions(&ids).iter().all(|own| own.y > -0.01), "{:?}", stage.positions(&ids));
}
