//! Discovery equals a scan, and stocks, work and pipes keep their pace.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::{
    Action, AgentId, Command, Failure, Good, Outcome, Pipe, Place, SiteSettings, State, Weights, World, WorldSettings,
};
use throng_bench::map::{Map, middle};
use throng_bench::sites::Scan;

use crate::yard::{Yard, behavior};
use crate::{cases, v};

fn tank(amount: f64, limit: f64) -> SiteSettings {
    SiteSettings { goods: vec![Good { limit, ..Good::new("water", amount) }], ..SiteSettings::of_kind("tank") }
}

#[test]
fn pipes_level_and_pump_at_one_pace_at_any_tick_rate_and_then_cost_nothing() {
    for tick_rate in [7, 20, 240] {
        let mut yard = Yard::colony(Map::open(8, 8));
        yard.configure(WorldSettings { tick_rate, ..yard.world.settings().clone() });
        let sites = [tank(90.0, 90.0), tank(0.0, 90.0), tank(0.0, 90.0), tank(50.0, 50.0), tank(0.0, 40.0)]
            .map(|tank| yard.site(tank, [1, 1]));
        for (ends, pump) in [([0, 1], false), ([2, 1], false), ([3, 4], true)] {
            yard.apply(Command::AddPipe(Pipe {
                ends: ends.map(|end| sites[end]),
                good: "water".into(),
                rate: 10.0,
                pump,
            }));
        }
        yard.run(10.0);
        assert_eq!([0, 3, 4].map(|site| yard.stock(sites[site], "water")), [80.0, 40.0, 10.0]);
        yard.run(80.0);
        let levels = sites.map(|site| yard.stock(site, "water"));
        assert!(
            levels.iter().zip([30.0, 30.0, 30.0, 10.0, 40.0]).all(|(own, wanted)| (own - wanted).abs() < 0.01),
            "{levels:?}"
        );
        assert_eq!(yard.world.stats().pipes_flowing, 0);
        yard.apply(Command::AddStock { site: sites[4], good: "water".into(), amount: -5.0 });
        yard.run(6.0);
        assert_eq!(yard.stock(sites[4], "water"), 40.0);
    }
}

#[test]
fn skipped_time_pumps_and_levels_as_lived_time_does() {
    let [lived, skipped] = [(80.0, 0.0), (0.05, 7.995)].map(|(seconds, hours)| {
        let mut yard = Yard::colony(Map::open(8, 8));
        let mut well = tank(0.0, 10.0);
        well.goods[0].regrowth = 5.0;
        let sites = [well, tank(0.0, 2.0), tank(0.0, 90.0), tank(90.0, 90.0), tank(0.0, 90.0), tank(0.0, 90.0)]
            .map(|tank| yard.site(tank, [1, 1]));
        for (ends, pump) in [([1, 2], true), ([0, 1], true), ([4, 5], false), ([3, 4], false)] {
            yard.apply(Command::AddPipe(Pipe {
                ends: ends.map(|end| sites[end]),
                good: "water".into(),
                rate: 20.0,
                pump,
            }));
        }
        yard.apply(Command::SkipTime(hours));
        yard.run(seconds);
        sites.map(|site| yard.stock(site, "water").round())
    });
    assert_eq!([lived, skipped], [[0.0, 0.0, 40.0, 30.0, 30.0, 30.0]; 2]);
}

#[test]
fn a_stock_regrows_while_it_is_streamed_out_and_says_when_it_is_back() {
    let mut yard = Yard::colony(Map::open(8, 8));
    let bush = SiteSettings {
        key: "bush".into(),
        goods: vec![Good { limit: 3.0, regrowth: 2.0, ..Good::new("berry", 3.0) }],
        ..SiteSettings::of_kind("tree")
    };
    let site = yard.site(bush.clone(), [1, 1]);
    yard.step();
    assert_eq!(yard.apply(Command::AddStock { site, good: "berry".into(), amount: -9.0 }), Outcome::Amount(-3.0));
    yard.run(4.9);
    let found = |yard: &Yard| yard.world.find_site("tree", Vec3::ZERO, "berry", None).unwrap().site;
    assert_eq!((found(&yard), yard.events.depleted.as_slice(), yard.events.stocks.len()), (None, &[site][..], 1));
    yard.run(0.1);
    assert_eq!((found(&yard), yard.events.stocks.len()), (Some(site), 2));
    yard.apply(Command::SetSites(vec![(site, middle([1, 1]), Some(SiteSettings { loaded: false, ..bush.clone() }))]));
    yard.run(5.0);
    assert_eq!((found(&yard), yard.site(bush, [5, 5])), (None, site));
    assert_eq!(
        (yard.stock(site, "berry"), yard.world.site(site).unwrap().position(), found(&yard)),
        (2.0, middle([5, 5]), Some(site))
    );
}

#[test]
fn work_adds_up_runs_its_recipe_and_stalls_or_ends() {
    let mut yard = Yard::colony(Map::open(20, 20));
    let recipe = SiteSettings {
        capacity: 2,
        work: 1.0,
        inputs: vec![("water".into(), 2.0)],
        outputs: vec![("ale".into(), 1.0)],
        ..tank(6.0, 6.0)
    };
    let [brewery, wall] = [recipe, SiteSettings { work: 0.5, repeats: false, ..SiteSettings::of_kind("desk") }]
        .map(|site| yard.site(site, [5, 5]));
    let ids = yard.settle(
        behavior(vec![State::new("working", Action::Work).at(Place::Workplace, "")], &[]),
        [[5, 4], [5, 6], [4, 5]].map(middle),
    );
    yard.apply(Command::SetWorkplaces(ids.iter().copied().zip([brewery, brewery, wall]).collect()));
    assert!(yard.run_until(9.0, |yard| yard.stock(brewery, "ale") == 1.0));
    let start = yard.world.tick();
    assert!(yard.run_until(12.0, |yard| yard.stock(brewery, "ale") == 3.0));
    assert_eq!(yard.world.tick() - start, 200, "two workers take half an hour for each");
    yard.run(60.0);
    assert_eq!(yard.events.completed.iter().filter(|&&site| site == wall).count(), 1);
    assert_eq!(
        (yard.life(ids[0]).failure, yard.world.site(wall).unwrap().obstacle()),
        (Some(Failure::Empty), Some(Failure::Finished))
    );
    yard.apply(Command::AddStock { site: brewery, good: "water".into(), amount: 2.0 });
    assert!(yard.run_until(9.0, |yard| yard.stock(brewery, "ale") == 4.0));
}

#[test]
fn one_far_site_of_huge_priority_is_found_and_slows_no_other_search() {
    let mut world = World::new();
    world.add_sites(SiteSettings::of_kind("home"), throng_bench::scenes::lattice([0.0; 3], 100, 10_000, 20.0)).unwrap();
    let palace = world
        .add_sites(SiteSettings { priority: 1500.0, ..SiteSettings::of_kind("home") }, [v(2500.0, 0.0, 2500.0)])
        .unwrap()[0];
    let [near, far] = [1975.0, 505.0].map(|at| world.find_site("home", v(at, 0.0, at), "", None).unwrap());
    assert!(near.site == Some(palace) && far.site != Some(palace) && far.scored < 50, "{far:?}");
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn discovery_equals_the_scan_under_any_changes(
        spread in prop::sample::select(vec![0.0_f32, 1.0, 40.0, 90_000.0]),
        changes in prop::collection::vec((0..14, any::<u16>(), prop::array::uniform3(-10..10), prop::array::uniform3(0..4_u8)), 1..400),
    ) {
        let (mut world, mut ids) = (World::new(), Vec::new());
        for (change, dice, place, values) in changes {
            // Whole numbers make many ties.
            let position =
                throng::glam::IVec3::from(place).as_vec3() * v(spread, 0.0, spread) + Vec3::Y * f32::from(dice % 2);
            let [risk, comfort, priority] = values.map(|value| f32::from(value) * spread.max(1.0));
            let goods = vec![Good::new("ore", f64::from(dice % 3))];
            let settings = SiteSettings {
                risk,
                comfort,
                priority: if dice % 97 == 0 { 1e7 } else { priority },
                capacity: 2,
                goods,
                ..SiteSettings::of_kind("mine")
            };
            let site =
                ids.get(usize::from(dice) % ids.len().max(1)).copied().filter(|&site| world.site(site).is_some());
            let command = match (change, site) {
                (6, Some(site)) => Command::SetSites(vec![(site, position, None)]),
                (7, Some(site)) => Command::SetSites(vec![(
                    site,
                    position,
                    Some(SiteSettings { loaded: dice % 4 > 0, enabled: dice % 5 > 0, ..settings }),
                )]),
                (8 | 9, Some(site)) => Command::Claim(site, AgentId::NONE),
                (10, Some(site)) => Command::Unclaim(site, AgentId::NONE),
                (11, Some(site)) => Command::RemoveSites(vec![site]),
                (12, Some(site)) => Command::AddStock { site, good: "ore".into(), amount: f64::from(dice % 5) - 3.0 },
                (13, _) => Command::Configure(WorldSettings {
                    weights: Weights {
                        risk: f32::from(values[0]) - 1.3,
                        comfort: values[1].into(),
                        priority: values[2].into(),
                    },
                    ..WorldSettings::default()
                }),
                _ => Command::AddSites { settings: Box::new(settings), positions: vec![position] },
            };
            if let Outcome::Sites(new) = world.apply(command).unwrap() {
                ids.extend(new);
            }
            for (good, from) in [("", position), ("ore", position * -0.37)] {
                prop_assert_eq!(
                    world.find_site("mine", from, good, None).unwrap().site,
                    Scan::new(&world, &ids, good).find(from)
                );
            }
        }
    }
}
