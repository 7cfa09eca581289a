//! Clients follow their host over a bad link, in both modes.

use std::collections::{BTreeMap, BTreeSet};

use throng::glam::Vec3;
use throng::net::*;
use throng::*;
use throng_bench::decoders::{deed, founded, level, village};

use throng_bench::party::{Party, Weather};
use throng_bench::scenes::{Site, lattice};

use crate::{v, walker};

const STORM: Weather = Weather { delay: 0.15, jitter: 0.06, loss: 0.1, doubling: 0.05, capacity: 0.0 };
const MODES: [Mode; 2] = [Mode::Exact, Mode::Corrected];

/// `count` agents on the plane chase three targets, which belong to the peers 2, 3 and 4.
fn plain(count: usize, weather: Weather) -> (Party, GroupId, [TargetId; 3]) {
    let mut world = World::new();
    let group = world.add_group(walker()).unwrap();
    let targets = [-150.0, 0.0, 150.0].map(|x| world.add_target(Target::at(v(x, 0.0, 0.0))).unwrap());
    world.spawn(group, lattice([-200.0, 0.0, -50.0], 200, count, 2.0)).unwrap();
    let mut party = Party::new(world, weather);
    (2..).zip(targets).for_each(|(peer, target)| party.host.set_owner(target, Some(peer)));
    (party, group, targets)
}

fn until_joined(party: &mut Party) {
    let has_joined = (0..3000).any(|_| {
        party.run(1);
        party.guests.iter().all(|guest| party.host.peers().any(|peer| peer == guest.peer) && guest.client.has_joined())
    });
    assert!(has_joined, "{:?}", Vec::from_iter(party.guests.iter().map(|guest| &guest.notices)));
}

/// Stops the host until every client has caught up.
fn settle(party: &mut Party) {
    party.is_paused = true;
    party.run(300);
    party.is_paused = false;
    party.guests.iter().for_each(|guest| assert_eq!(guest.world.tick(), party.world.tick()));
}

fn heard(party: &Party, guest: usize, wanted: impl Fn(&ClientNotice) -> bool) -> usize {
    party.guests[guest].notices.iter().filter(|notice| wanted(notice)).count()
}

#[test]
fn n1_the_budget_holds_the_near_come_first_and_none_starves() {
    const BUDGET: usize = 12_000;
    let (mut party, _, targets) = plain(5000, STORM);
    party.host.configure(NetSettings { budget: BUDGET as u32, ..NetSettings::default() }).unwrap();
    (2..5).for_each(|peer| _ = party.invite(peer, Mode::Corrected, None));
    until_joined(&mut party);
    party.run(120);
    party.guests[0].down.tapped = Some(Vec::new());
    let (mut truths, mut errors, mut sent) = (BTreeMap::new(), [Vec::new(), Vec::new()], Vec::new());
    for frame in 0..1200 {
        for (guest, number) in party.guests.iter_mut().zip(0..) {
            let turn = glam::Vec2::from_angle(frame as f32 / 240.0) * 20.0;
            guest.client.set_position(targets[number], v(150.0 * number as f32 - 150.0 + turn.x, 0.0, turn.y));
        }
        party.frame(|peer, world, _| match (peer, world.tick()) {
            (1, tick) if tick % 20 == 0 => {
                let all =
                    Vec::from_iter(world.agents(&[]).into_iter().map(|id| (id, world.agent(id).unwrap().position)));
                truths.insert(tick, (world.target(targets[1]).unwrap().position, all));
            }
            (3, tick) => {
                let (center, all) = truths.remove(&tick).unwrap_or_default();
                for (id, truth) in all.into_iter().filter(|own| !(15.0..60.0).contains(&own.1.distance(center))) {
                    errors[usize::from(truth.distance(center) > 15.0)]
                        .push(world.agent(id).unwrap().position.distance(truth));
                }
            }
            _ => {}
        });
        sent.push([0, 1, 2].map(|guest| party.guests[guest].down.bytes));
    }
    let most_in =
        |frames: usize| sent.windows(frames + 1).flat_map(|run| [0, 1, 2].map(|it| run[frames][it] - run[0][it])).max();
    assert!(
        most_in(600).unwrap() <= BUDGET * 102 / 10 && most_in(60).unwrap() <= BUDGET * 12 / 10,
        "{:?}",
        [600, 60].map(most_in)
    );
    assert!(party.guests[0].down.tapped.iter().flatten().all(|packet| packet.len() <= MAX_PACKET));
    let [near, far] = errors.map(|errors| errors.iter().sum::<f32>() / errors.len() as f32);
    assert!(near < 0.6 && far > 3.0 * near, "near {near}, far {far}");

    // While those round the players keep moving, the farthest, who are only a little wrong, have their turn.
    let all = party.world.agents(&[]);
    let outcasts = Vec::from_iter(all.iter().copied().step_by(250).zip(lattice([9000.0, 0.0, 0.0], 20, 20, 2.0)));
    party.apply(Command::SetMoving { ids: outcasts.iter().map(|own| own.0).collect(), moving: false });
    for shift in [0.0, 0.3] {
        party.apply(Command::Teleport(outcasts.iter().map(|&(id, place)| (id, place + Vec3::Z * shift)).collect()));
        party.run(if shift > 0.0 { 3000 } else { 300 });
    }
    for (guest, (id, place)) in party.guests.iter().flat_map(|guest| outcasts.iter().map(move |own| (guest, *own))) {
        assert!(guest.world.agent(id).unwrap().position.distance(place + Vec3::Z * 0.3) < 0.1);
    }
}

#[test]
fn n1_each_packet_corrects_agents_with_no_other() {
    let (mut party, ..) = plain(1000, Weather::default());
    party.invite(2, Mode::Corrected, None);
    until_joined(&mut party);
    party.run(60);
    let ids = party.world.agents(&[]);
    party.apply(Command::Teleport(ids.iter().copied().zip(lattice([0.0, 0.0, 500.0], 40, 1000, 2.0)).collect()));
    party.guests[0].is_frozen = true;
    party.run(12);
    let guest = &mut party.guests[0];
    guest.client.receive(&guest.down.under_way.iter().rev().find(|packet| packet.1.len() > 400).unwrap().1);
    while guest.client.step(&mut guest.world) {}
    let moved = guest.world.query_radius(v(40.0, 0.0, 520.0), 100.0, &[]).unwrap();
    assert!((30..300).contains(&moved.len()), "{}", moved.len());
}

#[test]
fn n2_the_same_agents_live_everywhere_and_each_death_comes_once() {
    for mode in MODES {
        let (mut party, group, _) = plain(2000, STORM);
        let early = party.invite(2, mode, None);
        (early.down.tapped, early.up.tapped) = (Some(Vec::new()), Some(Vec::new()));
        until_joined(&mut party);
        let (half, mut deaths) = (Vec::from_iter(party.world.agents(&[]).into_iter().step_by(2)), Vec::new());
        let mut run = |party: &mut Party, frames| {
            (0..frames).for_each(|_| {
                party.frame(|peer, _, events| deaths.extend(events.deaths.iter().map(|it| (peer, it.id, it.source))))
            })
        };
        party.apply(Command::Damage { ids: half.clone(), amount: 1000.0, source: 9 });
        party.apply(Command::Spawn { group, positions: lattice([0.0, 0.0, 300.0], 40, 900, 2.0) });
        run(&mut party, 30);
        party.invite(3, mode, None);
        run(&mut party, 600);

        let guest = &mut party.guests[0];
        guest.down.tapped.take().unwrap().iter().for_each(|packet| guest.client.receive(packet));
        guest.up.tapped.take().unwrap().iter().for_each(|packet| party.host.receive(2, packet));
        run(&mut party, 120);
        settle(&mut party);
        assert_eq!(party.notices, [HostNotice::Joined(2), HostNotice::Joined(3)]);
        for guest in &party.guests {
            assert_eq!(guest.world.agents(&[]), party.world.agents(&[]), "{mode:?}");
            let gap = |id| guest.world.agent(id).unwrap().position.distance(party.world.agent(id).unwrap().position);
            assert!(party.world.agents(&[]).into_iter().all(|id| gap(id) < 20.0));
        }
        deaths.sort();
        assert_eq!(
            deaths,
            Vec::from_iter([1, 2].into_iter().flat_map(|peer| half.iter().map(move |&id| (peer, id, 9))))
        );
    }
}

/// The checksum and the events, by peer and tick.
type Seen = BTreeMap<(PeerId, u64), (u64, Events)>;

/// The village, which a client of each mode joins at tick 20. They do deeds.
fn visit(frames: u32) -> (Party, Seen) {
    let (mut party, mut seen) = (Party::new(founded(), STORM), BTreeMap::new());
    for frame in 0..frames {
        village(&party.world).into_iter().for_each(|command| _ = party.apply(command));
        (2..).zip(MODES).filter(|_| frame == 20).for_each(|(peer, mode)| _ = party.invite(peer, mode, Some(level())));
        for guest in party.guests.iter_mut().filter(|guest| guest.client.has_joined() && frame % 15 == 0) {
            let command = deed(&guest.world, frame / 15);
            guest.client.request(&mut guest.world, command).unwrap();
        }
        party.frame(|peer, world, events| _ = seen.insert((peer, world.tick()), (world.checksum(), events.clone())));
    }
    party.is_paused = true;
    (0..200).for_each(|_| {
        party.frame(|peer, world, events| _ = seen.insert((peer, world.tick()), (world.checksum(), events.clone())))
    });
    (party, seen)
}

#[test]
fn an_exact_client_has_the_hosts_state_and_events_at_every_tick() {
    let (party, seen) = visit(700);
    let own = Vec::from_iter(seen.range((2, 0)..(3, 0)));
    assert!(own.len() > 600 && own.iter().all(|&(key, own)| *own == seen[&(1, key.1)]));
    assert_eq!(party.host.traffic(2).unwrap().repairs, 0);
}

#[test]
fn a_corrected_client_reads_as_the_host_does() {
    let (mut party, seen) = visit(700);
    let guest = &mut party.guests[1];
    assert_eq!(guest.notices.iter().filter(|notice| matches!(notice, ClientNotice::Loaded(_))).count(), 1);
    let (host, own) = (&party.world, &guest.world);
    assert_eq!((own.agents(&[]), own.sites(""), own.date()), (host.agents(&[]), host.sites(""), host.date()));
    for id in host.agents(&[]) {
        let read = |world: &World| {
            let (agent, life, standing) =
                (world.agent(id).unwrap(), world.life(id).unwrap(), world.standing(id).unwrap());
            let (cargo, values) = (life.cargo, Vec::from_iter(world.values_of(id).into_iter().map(|value| value.0)));
            format!(
                "{:?}",
                (
                    (agent.health, agent.goal, agent.target, agent.moving),
                    (life.state, life.job, life.home, life.hidden),
                    (cargo, values, standing)
                )
            )
        };
        assert_eq!(read(own), read(host));
        let values = own.values_of(id).into_iter().zip(host.values_of(id));
        values.for_each(|(own, true_one)| {
            assert!((own.1 - true_one.1).abs() <= 0.05 * true_one.1.max(60.0), "{own:?} {true_one:?}")
        });
    }
    for site in host.sites("store") {
        assert!((own.site(site).unwrap().stock("food") - host.site(site).unwrap().stock("food")).abs() < 1.0);
    }
    let late = |peer| {
        seen.range((peer, 0)..(peer + 1, 0)).flat_map(|own| &own.1.1.deaths).map(|death| (death.id, death.source))
    };
    let [true_ones, own_deaths] = [1, 3].map(|peer| Vec::from_iter(late(peer)));
    assert!(own_deaths.len() >= 3 && true_ones.ends_with(&own_deaths), "{true_ones:?} {own_deaths:?}");

    // Alone, it is a world like any other.
    let (_, loaded) = std::mem::replace(&mut guest.client, Client::new(Mode::Exact, 0)).close(&mut guest.world);
    assert!(!loaded.unwrap().exact && guest.world.agents(&[]) == host.agents(&[]));
    let before = guest.world.glance();
    assert!((0..100).any(|_| !guest.world.step().swings.is_empty()) && guest.world.glance() != before);
}

#[test]
fn a_client_that_has_drifted_is_repaired_and_reports_no_death_twice() {
    let (mut party, ..) = plain(300, STORM);
    party.invite(2, Mode::Exact, None);
    until_joined(&mut party);
    let (victim, mut deaths) = (party.world.agents(&[])[5], 0);
    let kill = Command::Damage { ids: vec![victim], amount: 1000.0, source: 0 };
    party.guests[0].world.apply(kill.clone()).unwrap();
    for frame in 0..600 {
        (frame == 400).then(|| party.apply(kill.clone()));
        party.frame(|peer, _, events| deaths += events.deaths.len() * usize::from(peer == 2));
        assert!(frame != 399 || party.guests[0].world.is_alive(victim));
    }
    settle(&mut party);
    assert_eq!(heard(&party, 0, |notice| matches!(notice, ClientNotice::Diverged(_))), 1);
    assert_eq!(
        (party.guests[0].world.checksum(), party.host.traffic(2).unwrap().repairs, deaths),
        (party.world.checksum(), 1, 1)
    );
}

#[test]
fn each_death_is_reported_once_across_a_repair_an_outage_and_a_load() {
    for mode in MODES {
        let (mut party, ..) = plain(400, STORM);
        party.host.configure(NetSettings { timeout: 2.0, ..NetSettings::default() }).unwrap();
        party.invite(2, mode, None);
        until_joined(&mut party);
        let (victims, save) = (party.world.agents(&[]), party.world.save(&[]));
        let mut deaths = [Vec::new(), Vec::new()];
        for frame in 0..2000 {
            match frame {
                // The client's world drifts, so that the host's blows miss there.
                100 if mode == Mode::Exact => _ = party.guests[0].world.apply(Command::Despawn(victims[..60].to_vec())),
                400 | 700 => party.guests[0].is_frozen = frame == 400,
                1100 => {
                    party.world.load(&save).unwrap();
                    party.host.restart();
                }
                _ => {}
            }
            if frame % 5 == 1 && frame < 1500 {
                party.apply(Command::Damage { ids: vec![victims[frame % 1100 / 5]], amount: 1000.0, source: 7 });
            }
            party.frame(|peer, _, events| {
                deaths[peer as usize - 1].extend(events.deaths.iter().map(|death| (death.id, death.source)));
            });
        }
        deaths.iter_mut().for_each(|deaths| deaths.sort());
        assert_eq!((deaths[0].len(), &deaths[1]), (300, &deaths[0]), "{mode:?}");
    }
}

#[test]
fn exact_traffic_does_not_depend_on_the_number_of_agents() {
    let [few, many] = [10, 4000].map(|count| {
        let (mut party, ..) = plain(count, Weather::default());
        party.invite(2, Mode::Exact, None);
        party.run(200);
        let before = party.guests[0].down.bytes;
        party.run(120);
        party.guests[0].down.bytes - before
    });
    assert!(few > 0 && many < few * 11 / 10, "{few} and {many}");
}

#[test]
fn requests_are_credited_to_their_peer_and_can_be_refused() {
    for mode in MODES {
        let (mut party, group, targets) = plain(10, STORM);
        party.grants = |_, request| request.action() != "explode";
        let (ids, sources) = (party.world.agents(&[]), targets.map(|id| party.world.target_source(id).unwrap()));
        let kill = |number: usize, source| Command::Damage { ids: vec![ids[number]], amount: 1000.0, source };
        let guest = party.invite(3, mode, None);
        assert_eq!(guest.client.request(&mut guest.world, kill(0, 0)), Err(Error::NotJoined));
        until_joined(&mut party);

        let guest = &mut party.guests[0];
        let blast = |radius| Blast { center: v(-190.0, 0.0, -50.0), radius, falloff: 0.0, walls: false };
        let explode = |radius| Command::Explode { blast: blast(radius), amount: 1e3, speed: 0.0, lift: 0.0, source: 0 };
        let mut ask = |command| guest.client.request(&mut guest.world, command);
        assert_eq!(ask(Command::Spawn { group, positions: vec![Vec3::ZERO] }), Err(Error::HostOnly));
        assert!(matches!(ask(explode(101.0)), Err(Error::OutOfRange { .. })));
        assert!(ask(Command::Damage { ids: ids.clone(), amount: f32::NAN, source: 0 }).is_err());
        [kill(0, sources[1]), kill(1, sources[0]), kill(1, 0), kill(2, 2), explode(100.0)]
            .into_iter()
            .for_each(|it| _ = ask(it).unwrap());
        let mut deaths = Vec::new();
        for _ in 0..200 {
            targets.iter().for_each(|&target| party.guests[0].client.set_position(target, v(5.0, 0.0, 7.0)));
            party.frame(|peer, _, events| {
                deaths.extend(events.deaths.iter().filter(|_| peer == 3).map(|it| (it.id, it.source)))
            });
        }
        assert_eq!(deaths, [(ids[0], sources[1]), (ids[1], 3), (ids[2], 3)]);
        assert_eq!(heard(&party, 0, |notice| *notice == ClientNotice::RequestRefused("explode".into())), 1);
        for world in [&party.world, &party.guests[0].world] {
            assert_eq!(targets.map(|id| world.target(id).unwrap().position.x), [-150.0, 5.0, 150.0]);
        }
    }
}

#[test]
fn a_flood_of_requests_waits_with_its_client() {
    let (mut party, ..) = plain(10, Weather::default());
    party.invite(2, Mode::Exact, None);
    until_joined(&mut party);
    let (guest, mut hits) = (&mut party.guests[0], 0);
    let tap = Command::Damage { ids: party.world.agents(&[])[..1].into(), amount: 0.001, source: 0 };
    let refusal = std::iter::repeat_with(|| guest.client.request(&mut guest.world, tap.clone())).find_map(Result::err);
    assert_eq!(refusal, Some(Error::TooManyRequests));
    (0..120).for_each(|_| party.frame(|peer, _, events| hits += events.damage.len() * usize::from(peer == 1)));
    assert!((1200..=1800).contains(&hits), "{hits}");
}

#[test]
fn a_clients_shot_shows_at_once_and_only_once() {
    for mode in MODES {
        let (mut party, ..) = plain(0, Weather { loss: 0.0, ..STORM });
        let Outcome::Projectiles(kind) = party.apply(Command::AddProjectiles(ProjectileSettings::default())) else {
            panic!()
        };
        (2..4).for_each(|peer| _ = party.invite(peer, mode, None));
        until_joined(&mut party);
        let (guest, rays) = (&mut party.guests[0], vec![(v(0.0, 1.0, 5.0), Vec3::Z)]);
        assert_eq!(
            guest.client.request(&mut guest.world, Command::Fire(kind, Launch { rays, team: 0, source: 0 })),
            Ok(Outcome::Fired(1))
        );
        let shown = |party: &Party| {
            [&party.world, &party.guests[0].world, &party.guests[1].world].map(|world| world.projectiles(kind).count())
        };
        assert_eq!(shown(&party), [0, 1, 0]);
        party.run(90);
        assert_eq!(shown(&party), [1, 1, 1], "{mode:?}");
        party.run(200);
        assert_eq!(shown(&party), [0; 3]);
    }
}

#[test]
fn a_client_on_another_level_or_version_is_told_so() {
    let mut party = Party::new(founded(), STORM);
    party.invite(2, Mode::Exact, None).up.tapped = Some(Vec::new());
    party.run(100);
    assert_eq!(party.guests[0].notices, [ClientNotice::Refused(Refusal::Level)]);
    let guest = &mut party.guests[0];
    guest.client.set_level(&mut guest.world, Some(Box::new(level())));
    until_joined(&mut party);

    // The host moves on to another level, and the client follows once its game has loaded that too.
    party.apply(Command::SetLevel(None));
    party.run(60);
    assert!(!party.guests[0].client.has_joined());
    let guest = &mut party.guests[0];
    guest.client.set_level(&mut guest.world, None);
    until_joined(&mut party);
    assert_eq!(party.notices, [HostNotice::Joined(2), HostNotice::Left(2), HostNotice::Joined(2)]);

    let (world, mut host, mut client) = (World::new(), Host::default(), Client::new(Mode::Exact, 0));
    let mut hello = client.send(&world, 0.0).remove(0);
    hello[10] += 1;
    host.receive(2, &hello);
    client.receive(&host.send(&world, 0.0, Vec::new)[0].1);
    assert_eq!(client.take_notice(), Some(ClientNotice::Refused(Refusal::Version)));
}

#[test]
fn nobody_waits_for_a_client_that_falls_silent_and_it_can_come_back() {
    for mode in MODES {
        let (mut party, ..) = plain(200, STORM);
        party.host.configure(NetSettings { timeout: 4.0, ..NetSettings::default() }).unwrap();
        (2..4).for_each(|peer| _ = party.invite(peer, mode, None));
        until_joined(&mut party);
        party.guests[0].is_frozen = true;
        party.run(300);
        assert_eq!(Vec::from_iter(party.host.peers()), [3]);
        assert!(party.world.tick() - party.guests[1].world.tick() < 45);
        party.guests[0].is_frozen = false;
        until_joined(&mut party);
        // A game that has started again needs no timeout.
        party.invite(3, mode, None);
        until_joined(&mut party);
        party.run(60);
        use HostNotice::*;
        assert_eq!(party.notices[2..], [Left(2), Joined(2), Left(3), Joined(3)]);
    }
}

#[test]
fn a_hosts_load_reaches_its_clients_however_far_it_goes_on_or_back() {
    let (mut party, group, _) = plain(200, Weather { jitter: 0.2, ..STORM });
    (2..).zip(MODES).for_each(|(peer, mode)| _ = party.invite(peer, mode, None));
    let (early, mut later) = (party.world.save(&[]), plain(5, STORM).0.world);
    (0..9000).for_each(|_| _ = later.step());
    until_joined(&mut party);
    for save in [later.save(&[]), early] {
        party.apply(Command::RemoveGroup(group));
        party.run(200);
        party.world.load(&save).unwrap();
        party.host.restart();
        party.run(400);
        settle(&mut party);
        assert_eq!((party.notices.len(), party.guests[0].world.checksum()), (2, party.world.checksum()));
        assert_eq!(party.guests[1].world.agents(&[]), party.world.agents(&[]));
    }
}

#[test]
fn a_corrected_clients_own_hits_hold_up_no_birth_or_death() {
    let (mut party, group, _) = plain(1000, STORM);
    party.invite(2, Mode::Corrected, None);
    until_joined(&mut party);
    let ids = party.world.agents(&[]);
    for frame in 0..900 {
        party.apply(Command::Damage { ids: ids[..200].into(), amount: 0.01, source: 2 });
        if frame == 720 {
            party.apply(Command::Damage { ids: ids[999..].into(), amount: 1000.0, source: 2 });
            party.apply(Command::Spawn { group, positions: lattice([0.0; 3], 5, 20, 1.0) });
        }
        party.run(1);
    }
    assert_eq!(party.guests[0].world.agents(&[]), party.world.agents(&[]));
}

#[test]
fn a_join_over_a_thin_line_slows_down_to_it() {
    let (mut party, ..) = plain(8000, Weather { capacity: 40_000.0, loss: 0.0, ..STORM });
    party.run(30);
    let size = party.world.save(&[]).len();
    party.invite(2, Mode::Exact, None);
    until_joined(&mut party);
    let (seconds, sent) = (party.now - 0.5, party.guests[0].down.bytes);
    assert!(
        seconds < 4.0 + 2.0 * size as f64 / 40_000.0 && sent < 1_500_000 + 2 * size,
        "{size} in {seconds} s and {sent}"
    );
}

#[test]
fn corrected_walkers_keep_out_of_walls_and_what_is_built_later_has_the_same_ids() {
    let site = Site::ground(60.0).block([-20.0, 0.0, -0.25], [20.0, 3.0, 0.25]).ramp(
        [-28.0, 0.0, -10.0],
        [-28.0, 2.0, 10.0],
        3.0,
    );
    let mut party = Party::new(site.world(), STORM);
    party.host.configure(NetSettings { budget: 4000, ..NetSettings::default() }).unwrap();
    party.invite(2, Mode::Corrected, Some(site.bake()));
    until_joined(&mut party);
    let Outcome::Group(group) = party.apply(Command::AddGroup(walker())) else { panic!() };
    party.apply(Command::Spawn { group, positions: lattice([-15.0, 0.0, -20.0], 30, 300, 1.0) });
    // Points take ids from among the targets', and only the host has them.
    let ids = party.world.agents(&[]);
    party.apply(Command::MoveTo { ids: ids[..100].into(), position: v(20.0, 0.0, 20.0) });
    let Outcome::Target(target) = party.apply(Command::AddTarget(Target::at(v(0.0, 0.0, 10.0)))) else { panic!() };
    let add = |count| Command::AddSites {
        settings: Box::new(SiteSettings::of_kind("well")),
        positions: lattice([0.0; 3], 9, count, 2.0),
    };
    party.apply(add(3));
    party.apply(Command::RemoveSites(party.world.sites("")[..2].into()));
    party.apply(add(4));
    let keyed = Box::new(SiteSettings { key: "inn".into(), ..SiteSettings::of_kind("home") });
    (0..2).for_each(|_| _ = party.apply(Command::AddSites { settings: keyed.clone(), positions: vec![Vec3::ZERO] }));
    // Only a snap, which is further than anyone can run in a tick, may take one past a wall.
    let mut last = BTreeMap::new();
    for _ in 0..1500 {
        party.frame(|peer, world, _| {
            let places =
                world.agents(&[]).into_iter().filter(|_| peer == 2).map(|id| (id, world.agent(id).unwrap().position));
            for (id, place) in places {
                let from = last.insert(id, place).filter(|from| from.distance(place) < 0.5).unwrap_or(place);
                assert!(
                    place.x.abs() >= 20.0 || (place.z.abs() >= 0.25 && place.z * from.z > 0.0),
                    "{from} to {place}"
                );
            }
        });
    }
    let own = &party.guests[0].world;
    assert_eq!((own.sites(""), own.target_source(target)), (party.world.sites(""), party.world.target_source(target)));
    let near = |world: &World| BTreeSet::from_iter(world.query_radius(v(0.0, 0.0, 10.0), 9.5, &[]).unwrap());
    assert!(near(own).len() > 150 && near(own).symmetric_difference(&near(&party.world)).count() < 10);
    assert_eq!((party.guests[0].client.traffic().repairs, party.notices.len()), (0, 1));
}

#[test]
fn a_large_world_is_coarsened_for_an_exact_client_and_all_stay_alike() {
    let (mut party, group, _) = plain(1000, Weather::default());
    party.invite(2, Mode::Exact, None);
    until_joined(&mut party);
    party.apply(Command::Spawn { group, positions: lattice([-200.3, 0.0, 0.7], 200, 30_000, 1.7) });
    party.run(20);
    let whole = party.world.save(&[]).len();
    let before = Vec::from_iter(party.world.agents(&[]).into_iter().map(|id| (id, party.world.agent(id).unwrap())));
    party.is_paused = true;
    party.invite(3, Mode::Exact, None);
    until_joined(&mut party);
    assert!(party.guests[1].down.bytes < whole / 2, "{} of {whole}", party.guests[1].down.bytes);
    for (id, before) in before {
        let after = party.world.agent(id).unwrap();
        assert!(after.position.distance(before.position) < 0.005 && after.velocity.distance(before.velocity) < 0.2);
        assert!(after.facing.dot(before.facing) > 0.999);
    }
    party.is_paused = false;
    party.run(10);
    settle(&mut party);
    assert!(party.guests.iter().all(|guest| guest.world.checksum() == party.world.checksum()));
}

#[test]
fn a_corrected_client_hears_of_a_death_while_a_large_change_of_the_map_is_on_its_way() {
    let (mut party, ..) = plain(100, Weather::default());
    party.invite(2, Mode::Corrected, None);
    until_joined(&mut party);
    party.run(30);
    let positions = lattice([0.1, 0.0, 0.1], 100, 5000, 3.3);
    let Outcome::Sites(sites) =
        party.apply(Command::AddSites { settings: SiteSettings::of_kind("tree").into(), positions })
    else {
        panic!("sites are added")
    };
    party.apply(Command::RemoveSites(vec![sites[0]]));
    party.apply(Command::AddStock { site: sites[1], good: "wood".into(), amount: 6.0 });
    let victim = party.world.agents(&[])[0];
    party.apply(Command::Damage { ids: vec![victim], amount: 1e6, source: 0 });
    party.run(30);
    assert!(!party.guests[0].world.is_alive(victim) && party.guests[0].world.sites("").is_empty());
    party.run(600);
    assert_eq!(party.guests[0].world.sites(""), sites[1..]);
    assert_eq!(party.guests[0].world.site(sites[1]).unwrap().stock("wood"), 6.0);
    assert_eq!(heard(&party, 0, |notice| matches!(notice, ClientNotice::Loaded(_))), 1);
}
