//! Every claim has a holder who can use it, failures back off, and goods are conserved.

use proptest::prelude::*;
use throng::{
    Action, AgentId, Behavior, Command, Failure, Good, Need, Pipe, Place, SiteId, SiteSettings, State, Status,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::cases;
use crate::yard::{Yard, behavior, trip};

fn hauler() -> Behavior {
    let take = State {
        good: "wood".into(),
        amount: 3.0,
        other_kind: "store".into(),
        duration: 0.05,
        ..State::new("taking", Action::Take).at(Place::Nearest, "tree")
    };
    let states = vec![
        State::new("idle", Action::Wait),
        take,
        State::new("delivering", Action::Deliver).at(Place::Nearest, "store"),
    ];
    behavior(
        states,
        &[("idle, taking", "delivering", "carrying"), ("idle", "taking", ""), ("*", "idle", "done or failed")],
    )
}

fn holding(kind: &str, amount: f64, limit: f64) -> SiteSettings {
    SiteSettings {
        goods: vec![Good { limit, ..Good::new("wood", amount) }],
        capacity: 3,
        ..SiteSettings::of_kind(kind)
    }
}

#[test]
fn claims_follow_their_holders_through_death_orders_walls_and_removal() {
    let mut yard = Yard::colony(Map::open(100, 60));
    let desks = yard
        .world
        .add_sites(SiteSettings { capacity: 2, ..SiteSettings::of_kind("desk") }, lattice([80.5, 0.0, 5.5], 1, 10, 5.0))
        .unwrap();
    let ids = yard.settle(
        behavior(vec![State::new("working", Action::Work).at(Place::Nearest, "desk")], &[]),
        lattice([2.5, 0.0, 2.5], 10, 100, 4.0),
    );
    let holders = |yard: &Yard| {
        Vec::from_iter(desks.iter().filter_map(|&desk| yard.world.site(desk)).flat_map(|site| site.holders().to_vec()))
    };
    let settle = |yard: &mut Yard, claims: usize| {
        yard.run_until(2.2, |yard| {
            assert!(desks.iter().filter_map(|&desk| yard.world.site(desk)).all(|site| site.holders().len() <= 2));
            false
        });
        for holder in holders(yard) {
            let (life, site) = (yard.life(holder), yard.world.site(yard.life(holder).site).unwrap());
            assert!(site.holders().contains(&holder) && !life.interrupted);
            assert!(yard.world.is_reachable(&trip(yard.agent(holder).position, site.position())).unwrap());
        }
        assert_eq!(holders(yard).len(), claims);
    };
    settle(&mut yard, 20);
    let cell = yard.agent(holders(&yard)[0]).position.as_ivec3();
    for (min, max) in [([-1, -1], [1, -1]), ([-1, 1], [1, 1]), ([-1, 0], [-1, 0]), ([1, 0], [1, 0])] {
        yard.paint([cell.x + min[0], cell.z + min[1]], [cell.x + max[0], cell.z + max[1]], 0);
    }
    settle(&mut yard, 20);
    // By now the waiters would not try again by themselves for half a minute.
    yard.run(62.0);
    let is_free = |id: AgentId| yard.agent(id).position.as_ivec3() != cell;
    let waiter = *ids.iter().find(|&&id| !holders(&yard).contains(&id) && is_free(id)).unwrap();
    assert_eq!(
        (yard.agent(waiter).status, yard.life(waiter).failure),
        (Status::WaitingForSite, Some(Failure::NoSiteFree))
    );
    let before = holders(&yard);
    yard.apply(Command::Damage { ids: before[..4].to_vec(), amount: 1e3, source: 0 });
    yard.apply(Command::Interrupt(before[4..7].to_vec()));
    yard.move_to(&before[7..9], middle([1, 1]));
    assert_eq!(holders(&yard), before[9..]);
    settle(&mut yard, 20);
    yard.apply(Command::RemoveSites(desks[9..].to_vec()));
    settle(&mut yard, 18);
    let smaller = SiteSettings { capacity: 1, ..SiteSettings::of_kind("desk") };
    yard.apply(Command::SetSites(vec![(desks[0], middle([90, 5]), Some(smaller))]));
    settle(&mut yard, 17);
    assert_eq!(yard.apply(Command::Claim(desks[1], AgentId::NONE)), throng::Outcome::Claimed(false));
    assert_eq!(
        yard.world.apply(Command::SetHomes(vec![(waiter, desks[1])])),
        Err(throng::Error::SiteFull { capacity: 2 })
    );
}

#[test]
fn a_task_that_fails_at_once_backs_off_says_why_and_leaves_time_to_eat() {
    let mut yard = Yard::colony(Map::open(40, 40));
    let [first, second] = [[10, 20], [30, 20]].map(|cell| yard.site(holding("tree", 6.0, 6.0), cell));
    let full = yard.site(holding("store", 4.0, 4.0), [20, 35]);
    let larder =
        yard.site(SiteSettings { goods: vec![Good::new("food", 100.0)], ..SiteSettings::of_kind("home") }, [20, 18]);
    let mut worker = Behavior { needs: vec![Need::new("food", -20.0)], ..hauler() };
    worker.states.push(State {
        good: "food".into(),
        need: "food".into(),
        ..State::new("eating", Action::Eat).at(Place::Nearest, "home")
    });
    worker.transitions.insert(0, throng::Transition::new("*", "eating", "food < 30", 9));
    worker.transitions.insert(0, throng::Transition::new("eating", "eating", "food < 80 and done", 9));
    let id = yard.settle(worker, [middle([20, 20])])[0];
    yard.world.trace(id);
    assert!(!yard.run_until(200.0, |yard| yard.world.values(&[id], "food").unwrap()[0] < 20.0));
    let tries = Vec::from_iter(yard.world.traced().filter(|change| change.to == "taking").map(|change| change.tick));
    assert!(tries.len() < 12 && tries[tries.len() - 1] - tries[tries.len() - 2] >= 32 * 20, "{tries:?}");
    assert!(
        yard.life(id).failure == Some(Failure::Full)
            && yard.stock(larder, "food") < 90.0
            && yard.life(id).cargo.1 == 0.0
    );

    yard.apply(Command::AddStock { site: full, good: "wood".into(), amount: -2.0 });
    assert!(yard.run_until(25.0, |yard| yard.life(id).state == "taking" && yard.life(id).site != SiteId::NONE));
    assert_eq!(
        (yard.life(id).site, yard.life(id).destination, yard.world.site(full).unwrap().holders()),
        (first, full, &[id][..])
    );
    yard.run(40.0);
    assert_eq!([first, second, full].map(|site| yard.stock(site, "wood")), [4.0, 6.0, 4.0]);
}

#[test]
fn a_forest_is_cut_and_stored_past_a_tree_that_cannot_be_reached() {
    let mut yard =
        Yard::colony(Map::open(60, 30).with([8, 8], [14, 14], 0).with([9, 9], [13, 13], 1).with([40, 5], [40, 5], 0));
    let trees = [[11, 11], [40, 5], [40, 15], [45, 25]].map(|cell| yard.site(holding("tree", 7.0, 7.0), cell));
    let store = yard.site(SiteSettings { footprint: [4.0, 3.0, 2.0].into(), ..holding("store", 0.0, 100.0) }, [20, 20]);
    yard.settle(hauler(), lattice([3.0, 0.0, 10.0], 2, 4, 1.0));
    assert!(yard.run_until(120.0, |yard| yard.stock(store, "wood") == 21.0), "{}", yard.stock(store, "wood"));
    yard.events.depleted.sort();
    assert_eq!((yard.events.depleted.as_slice(), yard.stock(trees[0], "wood")), (&trees[1..], 7.0));
    assert_eq!(yard.world.level().unwrap().cost_at(middle([21, 20])), 0);
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn goods_are_conserved_whatever_happens(mishaps in prop::collection::vec((0..9, 0..1000_usize), 40)) {
        let mut yard = Yard::colony(Map::open(30, 30));
        let spot = |dice: usize| [(dice % 27) as i32 + 1, (dice / 37) as i32 + 1];
        let mut sites = Vec::from_iter((0..10).map(|index| {
            yard.site(
                if index < 6 { holding("tree", 20.5, 30.0) } else { holding("store", 0.0, 17.0) },
                spot(index * 97),
            )
        }));
        let (ids, mut gone) = (yard.settle(hauler(), lattice([10.0, 0.0, 10.0], 4, 12, 1.0)), 0.0);
        for (mishap, dice) in mishaps {
            let (one, site) = (vec![ids[dice % ids.len()]], sites[dice % sites.len()]);
            let view = yard.world.site(site).unwrap();
            let command = match mishap {
                0 => Command::Damage { ids: one, amount: 60.0, source: 0 },
                1 => Command::Interrupt(one),
                2 => Command::Release(ids.clone()),
                3 => Command::SetSites(vec![(site, middle(spot(dice)), None)]),
                4 => Command::SetSites(vec![(
                    site,
                    view.position(),
                    Some(SiteSettings { loaded: dice % 3 > 0, ..view.settings().clone() }),
                )]),
                5 if sites.len() > 6 => {
                    gone += view.stock("wood");
                    sites.retain(|&other| other != site);
                    Command::RemoveSites(vec![site])
                }
                6 if site != sites[0] => Command::AddPipe(Pipe {
                    ends: [sites[0], site],
                    good: "wood".into(),
                    rate: 7.3,
                    pump: dice % 2 == 0,
                }),
                7 => Command::SetState { ids: one, state: "taking".into() },
                _ => Command::AddStock { site, good: "wood".into(), amount: -2.0 },
            };
            if let throng::Outcome::Amount(change) = yard.apply(command) {
                gone -= change;
            }
            yard.run(1.5);
            let views = || sites.iter().map(|&site| yard.world.site(site).unwrap());
            let carried: f64 = ids.iter().filter_map(|&id| yard.world.life(id)).map(|life| life.cargo.1).sum();
            let dropped: f64 = yard.events.dropped.iter().map(|dropped| dropped.amount).sum();
            prop_assert!(
                (views().map(|site| site.stock("wood")).sum::<f64>() + carried + dropped + gone - 123.0).abs() < 1e-9
            );
            prop_assert!(views().all(|site| (0.0..=site.settings().goods[0].limit).contains(&site.stock("wood"))
                && site.holders().len() <= 3));
            prop_assert!(
                views()
                    .flat_map(|site| site.holders())
                    .all(|&holder| yard.world.life(holder).is_some_and(|life| !life.interrupted))
            );
        }
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn no_mix_of_calls_leaves_a_claim_a_worker_or_a_hidden_agent_behind(
        calls in prop::collection::vec((0..22, 0..1000_usize), 120),
    ) {
        let mut yard = Yard::colony(Map::open(30, 30));
        let (spot, kinds) = (
            |dice: usize| middle([(dice % 27) as i32 + 1, (dice / 37) as i32 + 1]),
            ["home", "field", "tree", "store"],
        );
        let group = yard.world.add_group(throng::GroupSettings::default()).unwrap();
        for (call, dice) in calls {
            let (ids, sites) = (
                Vec::from_iter(yard.world.agents(&[]).into_iter().skip(dice % 3).step_by(dice % 4 + 1)),
                yard.world.sites(""),
            );
            let site = sites.get(dice % sites.len().max(1)).copied().unwrap_or_default();
            let settings = SiteSettings {
                hides: dice % 3 == 0,
                capacity: dice as u32 % 5,
                work: 0.2,
                repeats: dice % 7 > 0,
                enabled: dice % 9 > 0,
                ..holding(kinds[dice % 4], 5.0, 9.0)
            };
            let character = [
                Behavior::farmer().into(),
                hauler().into(),
                Behavior::farmer().into(),
                Behavior::chase().into(),
                throng::Character::default(),
            ];
            let command = match call {
                0 | 1 => Command::Spawn { group, positions: vec![spot(dice); 4] },
                2..=4 => Command::AddSites { settings: Box::new(settings), positions: vec![spot(dice)] },
                5 => Command::SetSites(vec![(site, spot(dice), Some(settings))]),
                6 => Command::RemoveSites(vec![site]),
                7 => Command::SetCharacter(group, Box::new(character[dice % 5].clone())),
                8 => Command::Damage { ids, amount: 40.0, source: 0 },
                9 => Command::MoveTo { ids, position: spot(dice) },
                10 | 11 => Command::Release(ids),
                12 => Command::SetHomes(ids.into_iter().take(2).map(|id| (id, site)).collect()),
                13 => Command::SetWorkplaces(ids.into_iter().take(2).map(|id| (id, site)).collect()),
                14 => Command::Claim(site, ids.first().copied().unwrap_or(AgentId(1))),
                15 => Command::SkipTime(dice as f64 / 60.0),
                16 => {
                    Command::SetState { ids, state: ["working", "sleeping", "taking", "delivering"][dice % 4].into() }
                }
                17 => Command::Teleport(ids.into_iter().map(|id| (id, spot(dice))).collect()),
                18 => Command::SetCargo { ids, good: "wood".into(), amount: 2.0 },
                19 => Command::SetSleeping { ids, sleeping: dice % 2 == 0 },
                20 => Command::SetJob { ids, job: kinds[dice % 4].into() },
                _ => yard.map.paint([dice as i32 % 28, 3], [dice as i32 % 28, 20], dice as u8 % 2),
            };
            let before = yard.world.checksum();
            prop_assert!(yard.world.apply(command).is_ok() || yard.world.checksum() == before);
            yard.run(0.8);
            let lives = Vec::from_iter(yard.world.agents(&[]).into_iter().map(|id| (id, yard.life(id))));
            prop_assert_eq!(yard.world.drawn_count(group), lives.iter().filter(|life| !life.1.hidden).count());
            for (id, life) in &lives {
                let held = [life.home, life.workplace, life.site, life.destination]
                    .into_iter()
                    .filter(|&site| site != SiteId::NONE);
                prop_assert!(
                    held.into_iter().all(|site| yard.world.site(site).is_some_and(|site| site.holders().contains(id))),
                    "{life:?}"
                );
            }
            let views = yard.world.sites("").into_iter().filter_map(|site| yard.world.site(site));
            prop_assert!(views.into_iter().all(|site| site.holders().len() <= site.settings().capacity as usize));
        }
        yard.apply(Command::RemoveGroup(group));
        let progress = |yard: &Yard| {
            Vec::from_iter(
                yard.world
                    .sites("")
                    .into_iter()
                    .map(|site| yard.world.site(site).map(|site| (site.progress(), site.holders().len()))),
            )
        };
        yard.run(0.2);
        let before = progress(&yard);
        yard.run(3.0);
        prop_assert!(progress(&yard) == before && before.iter().flatten().all(|site| site.1 == 0));
    }
}
