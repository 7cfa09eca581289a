//! The `net` benchmark: a host and three clients in the horde's town.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use throng::glam::Vec3;
use throng::net::{ClientNotice, Mode};
use throng::{AgentId, Command, FloorPoints, GroupSettings, Level, Movement, Target, World};
use throng_bench::party::{Party, Weather};

const WEATHER: Weather = Weather { delay: 0.075, jitter: 0.0, loss: 0.05, doubling: 0.0, capacity: 0.0 };
const SECONDS: u64 = 60;
const KILLS_PER_SECOND: u64 = 50;
const PLAYER_SPEED: f32 = 5.0;
/// From the middle of one of the town's streets to the next.
const LOT: f32 = 40.0;
const NEAR: f32 = 15.0;

/// Where a player is after `seconds` of running round a block.
fn player(number: usize, lots: f32, seconds: f32) -> Vec3 {
    let lot = Vec3::new(0.25 + 0.5 * (number % 2) as f32, 0.0, 0.25 + 0.5 * (number / 2) as f32) * lots;
    let sides = (number as f32 * 50.0 + PLAYER_SPEED * seconds) / LOT;
    let corner = |side: usize| [Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Z, Vec3::Z][side % 4];
    let along = corner(sides as usize).lerp(corner(sides as usize + 1), sides.fract());
    (lot.floor() - Vec3::new(lots, 0.0, lots) / 2.0 + along) * LOT
}

fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}

/// `town` is a baked level of the horde's, with room for `count` agents.
pub fn run(mode: Mode, count: usize, town: &Level) -> Value {
    let lots = ((town.bounds().max.x - town.bounds().min.x) / LOT).round();
    let (mut world, floor) = (World::new(), FloorPoints::new(town).expect("the town has a floor"));
    world.set_threads(0).expect("threads start");
    let kinds = [(Movement::Walk, 1.8), (Movement::Climb, 1.0), (Movement::Fly, 0.8)];
    let groups = kinds.map(|(movement, height)| {
        world.add_group(GroupSettings { movement, height, ..GroupSettings::default() }).expect("valid settings")
    });
    world.set_level(town.clone());
    let targets = [0, 1, 2, 3].map(|number| world.add_target(Target::at(player(number, lots, 0.0))).expect("valid"));
    // Of twenty agents, sixteen walk, three climb and one flies.
    let spawn = |number: usize, point: Vec3| {
        let kind = usize::from(number % 20 >= 16) + usize::from(number % 20 == 19);
        Command::Spawn { group: groups[kind], positions: vec![point + Vec3::Y * (2 * (kind / 2)) as f32] }
    };
    let mut party = Party::new(world, WEATHER);
    floor.sample(count, 0).expect("a valid count").into_iter().enumerate().for_each(|(number, point)| {
        party.apply(spawn(number, point));
    });
    let mut points = floor.sample(20_000, 1).expect("a valid count").into_iter().enumerate();

    let (mut truths, mut errors) = (BTreeMap::<(u64, u32), Vec<(AgentId, Vec3)>>::new(), Vec::new());
    let (mut hashes, mut compared, mut mismatches, mut missing) = (BTreeMap::new(), 0, 0, 0);
    let (mut joined, mut began, mut longest, mut sharing) = (None, None, Duration::ZERO, Duration::ZERO);
    let (mut before, mut kills, mut ticking) = (Vec::new(), 0, Duration::ZERO);
    const INVITED: u64 = 120;
    while began.is_none_or(|began| party.world.tick() < began + 60 * SECONDS) {
        let tick = party.world.tick();
        for peer in (2..5).filter(|_| tick == INVITED) {
            party.invite(peer, mode, Some(town.clone())).world.set_threads(0).expect("threads start");
            party.host.set_owner(targets[peer as usize - 1], Some(peer));
        }
        let places = [0, 1, 2, 3].map(|number| player(number, lots, tick as f32 / 60.0));
        party.apply(Command::SetTarget(targets[0], Target::at(places[0])));
        for (guest, number) in party.guests.iter_mut().zip(1..) {
            guest.client.set_position(targets[number], places[number]);
        }
        // The players kill in turn whoever is nearest to them; a client does so by request.
        if (tick + 1) * KILLS_PER_SECOND / 60 > tick * KILLS_PER_SECOND / 60 {
            let (number, point) = points.next().expect("the join does not take minutes");
            let guest = (number % 4).checked_sub(1).and_then(|guest| party.guests.get_mut(guest));
            let kill = |world: &World| {
                let near = world.query_nearest(places[number % 4], 24, 1000.0, &[]).expect("a valid query");
                Command::Damage { ids: Vec::from_iter(near.get(number / 4 % 24).copied()), amount: 1000.0, source: 0 }
            };
            match guest.filter(|_| began.is_some()) {
                Some(guest) => {
                    let command = kill(&guest.world);
                    guest.client.request(&mut guest.world, command).expect("it has joined");
                }
                None => _ = party.apply(kill(&party.world)),
            }
            party.apply(spawn(number, point));
            // A client may aim at one that has just died, and then the host makes up for it.
            if party.world.agent_count() > count + 16 {
                party.apply(kill(&party.world));
            }
        }
        party.frame(|peer, world, events| match (peer, mode, world.tick()) {
            _ if began.is_none() => {}
            (1, _, tick) => {
                kills += events.deaths.len();
                ticking += world.stats().timings.total();
                if mode == Mode::Exact && tick % 300 == 0 {
                    hashes.insert(tick, world.checksum());
                }
                for peer in (2..5).filter(|_| mode == Mode::Corrected && tick % 7 == 0) {
                    let center = world.target(targets[peer as usize - 1]).expect("it is there").position;
                    let near = world.query_radius(center, NEAR, &[]).expect("a valid query").into_iter();
                    truths.insert((tick, peer), near.filter_map(|id| Some((id, world.agent(id)?.position))).collect());
                }
            }
            (_, Mode::Exact, tick) => {
                let same = hashes.get(&tick).map(|&hash| hash == world.checksum());
                (compared, mismatches) =
                    (compared + u32::from(same.is_some()), mismatches + u32::from(same == Some(false)));
            }
            (_, Mode::Corrected, tick) => {
                for (id, truth) in truths.remove(&(tick, peer)).unwrap_or_default() {
                    missing += usize::from(!world.is_alive(id));
                    errors.push(world.agent(id).map_or(f64::from(NEAR), |agent| agent.position.distance(truth).into()));
                }
            }
        });
        longest = longest.max(if tick >= INVITED { party.sharing } else { Duration::ZERO });
        sharing += if began.is_some() { party.sharing } else { Duration::ZERO };
        if party.host.peers().count() == 3 {
            joined.get_or_insert((tick, party.guests[0].down.bytes));
            if began.is_none() && party.guests.iter().all(|guest| guest.client.buffered(&guest.world) < 15) {
                began = Some(tick);
                before = party.guests.iter().map(|it| (it.down.bytes, it.up.bytes, it.stalls, it.busy)).collect();
            }
        }
    }

    let most = |figure: &dyn Fn(usize) -> f64| (0..3).map(figure).fold(0.0, f64::max) / SECONDS as f64;
    let down = most(&|guest| (party.guests[guest].down.bytes - before[guest].0) as f64 / 1000.0);
    let up = most(&|guest| (party.guests[guest].up.bytes - before[guest].1) as f64 / 1000.0);
    let (joined, began) = joined.zip(began).expect("all have joined");
    // The party's clock stands while the host packs a snapshot and a client loads it.
    let unclocked = (party.snapshots + party.guests[0].loading).as_secs_f64();
    let per_tick = |time: Duration| time.as_secs_f64() * 1000.0 / (60 * SECONDS) as f64;
    let mut figures = json!({
        "agents": party.world.agent_count(),
        "kills_per_s": kills as f64 / SECONDS as f64,
        "kb_per_s": down + up,
        "upstream_kb_per_s": up,
        "join_mb": joined.1 as f64 / 1e6,
        "join_s": (joined.0 - INVITED) as f64 / 60.0 + unclocked,
        "join_seconds": (began - INVITED) as f64 / 60.0 + unclocked,
        "pack_and_load_s": unclocked,
        "catch_up_s": (began - joined.0) as f64 / 60.0,
        "late_ticks_per_s": most(&|guest| f64::from(party.guests[guest].stalls - before[guest].2)),
        "host_tick_ms": per_tick(ticking),
        "host_sharing_ms": per_tick(sharing),
        "host_worst_sharing_ms": longest.as_secs_f64() * 1000.0,
        "client_tick_ms": per_tick(party.guests[0].busy - before[0].3),
    });
    let own = match mode {
        Mode::Exact => {
            let notices = party.guests.iter().flat_map(|guest| &guest.notices);
            let noticed = notices.filter(|notice| matches!(notice, ClientNotice::Diverged(_))).count() as u32;
            json!({ "desyncs": noticed + mismatches, "checksums_compared": compared })
        }
        Mode::Corrected => json!({
            "error_p95_m": percentile(&mut errors, 0.95),
            "error_median_m": percentile(&mut errors, 0.5),
            "near_agents": errors.len() as f64 / (3 * 60 * SECONDS / 7) as f64,
            "missing_share": missing as f64 / errors.len() as f64,
        }),
    };
    let all = figures
        .as_object_mut()
        .into_iter()
        .flat_map(std::mem::take)
        .chain(own.as_object().cloned().unwrap_or_default());
    Value::Object(all.map(|(key, value)| (format!("{}_{key}", format!("{mode:?}").to_lowercase()), value)).collect())
}
