//! One state carries all goods to where they are wanted, and no goods appear or vanish on the way.

use proptest::prelude::*;
use throng::{
    Action, AgentId, Behavior, Command, Good, Need, Place, SiteId, SiteSettings, State, Transition, WorldSettings,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::yard::{Yard, chooser, pairs};
use crate::{cases, v};

const KINDS: &str = "store, shop, mill, plan";

fn hauler(from: &str, to: &str) -> Behavior {
    let haul = State::new("hauling", Action::Haul).at(Place::Nearest, from);
    let haul = State { other_kind: to.into(), amount: 10.0, duration: 0.02, job_priority: 2, ..haul };
    chooser(vec![State::new("idle", Action::Wait), haul], KINDS)
}

fn store(goods: &[(&str, f64)]) -> SiteSettings {
    let goods = goods.iter().map(|&(name, amount)| Good::new(name, amount)).collect();
    SiteSettings { goods, ..SiteSettings::of_kind("store") }
}

fn shop(good: &str, limit: f64) -> SiteSettings {
    let goods = vec![Good { limit, ..Good::new(good, 0.0) }];
    SiteSettings { accepts: vec![good.into()], goods, ..SiteSettings::of_kind("shop") }
}

/// In sites, in hands, and reported as having left the world.
fn total(yard: &Yard, good: &str) -> f64 {
    let stocked: f64 = yard.world.sites("").into_iter().map(|site| yard.stock(site, good)).sum();
    let ids = yard.world.agents(&[]);
    let carried: f64 =
        ids.iter().flat_map(|&id| yard.world.goods_of(id)).filter(|own| own.0 == good).map(|own| own.1).sum();
    let reported = yard.events.dropped.iter().chain(yard.events.removed_stocks.iter().map(|removed| &removed.1));
    let gone: f64 =
        reported.filter(|own| own.good == good && !yard.world.settings().keeps_goods).map(|own| own.amount).sum();
    stocked + carried + gone
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn goods_are_conserved_through_deaths_drops_orders_walls_and_removals(
        deeds in prop::collection::vec((0..9, 0..100_usize, 1..60), 10..40),
        keeps_goods: bool,
    ) {
        let mut yard = Yard::colony(Map::open(30, 30));
        yard.configure(WorldSettings { keeps_goods, ..yard.world.settings().clone() });
        for y in [3, 12, 21] {
            yard.site(store(&[("wood", 45.5), ("ore", 30.0)]), [3, y]);
            yard.site(shop("wood", 25.0), [25, y]);
            yard.site(SiteSettings { accepts: vec!["wood".into(), "ore".into()], stock_capacity: 33.0, ..shop("ore", 99.0) }, [16, y + 4]);
        }
        let ids = yard.settle(hauler("store, shop, ground", "shop"), lattice([8.5, 0.0, 8.5], 4, 12, 1.0));
        for (deed, which, ticks) in deeds {
            let (some, sites) = (vec![ids[which % ids.len()]], yard.world.sites(""));
            let site = sites.get(which % sites.len().max(1)).copied().unwrap_or(SiteId::NONE);
            match deed {
                0 => _ = yard.apply(Command::Damage { ids: some, amount: 1e3, source: 0 }),
                1 => _ = yard.apply(Command::Despawn(some)),
                2 => _ = yard.apply(Command::DropGoods { ids: ids.clone(), good: String::new() }),
                3 => _ = yard.apply(Command::Interrupt(some)),
                4 => _ = yard.apply(Command::Release(ids.clone())),
                5 if yard.world.site(site).is_some_and(|own| !own.settings().temporary) => _ = yard.apply(Command::RemoveSites(vec![site])),
                6 => _ = yard.apply(Command::Impulse { ids: ids.clone(), velocity: v(6.0, 0.0, 3.0) }),
                7 => yard.paint([12, 0], [12, 29], (which % 2) as u8),
                _ => _ = yard.apply(Command::SetState { ids: some, state: "idle".into() }),
            }
            for _ in 0..ticks {
                yard.step();
                prop_assert_eq!([total(&yard, "wood"), total(&yard, "ore")], [136.5, 90.0], "after deed {}", deed);
                for shop in yard.world.sites("shop") {
                    prop_assert!(yard.stock(shop, "wood") + yard.stock(shop, "ore") <= 33.0);
                }
            }
        }
    }
}

/// The amounts that `ids` pick up within `seconds`.
fn loads(yard: &mut Yard, ids: &[AgentId], seconds: f32) -> Vec<f64> {
    let (mut loads, mut last) = (Vec::new(), vec![0.0; ids.len()]);
    yard.run_until(seconds, |yard| {
        for (&id, last) in ids.iter().zip(&mut last) {
            let amount = yard.life(id).cargo.1;
            loads.extend((amount > std::mem::replace(last, amount)).then_some(amount));
        }
        false
    });
    loads
}

#[test]
fn scarce_goods_are_shared_among_near_and_far_sites_in_whole_loads() {
    let mut yard = Yard::colony(Map::open(60, 10));
    yard.site(store(&[("wood", 80.0)]), [2, 5]);
    let shops = [8, 20, 35, 55].map(|x| yard.site(shop("wood", 100.0), [x, 5]));
    let ids = yard.settle(hauler("store", "shop"), [middle([3, 3]), middle([3, 7])]);
    assert_eq!(loads(&mut yard, &ids, 120.0), [10.0; 8]);
    assert_eq!(shops.map(|shop| yard.stock(shop, "wood")), [20.0; 4]);
}

#[test]
fn nothing_goes_to_and_fro_between_stores_and_goods_move_up_by_priority() {
    let mut yard = Yard::colony(Map::open(30, 10));
    let stores = [(3, 50.0), (25, 5.0)].map(|(x, amount)| yard.site(store(&[("wood", amount)]), [x, 5]));
    let ids = yard.settle(hauler("store", "store"), [middle([10, 3]), middle([12, 7])]);
    assert_eq!(loads(&mut yard, &ids, 60.0), []);
    let best = yard.site(SiteSettings { priority: 1.0, ..store(&[]) }, [14, 1]);
    assert_eq!(loads(&mut yard, &ids, 120.0).iter().sum::<f64>(), 55.0);
    assert_eq!([stores[0], stores[1], best].map(|site| yard.stock(site, "wood")), [0.0, 0.0, 55.0]);
}

#[test]
fn a_site_is_refilled_only_below_its_share_and_haulers_take_none_of_its_places() {
    let mut yard = Yard::colony(Map::open(30, 10));
    yard.site(store(&[("wood", 500.0)]), [3, 5]);
    let counter = yard.site(SiteSettings { refill_below: 0.5, ..shop("wood", 16.0) }, [12, 5]);
    yard.apply(Command::Claim(counter, AgentId::NONE));
    yard.settle(hauler("store", "shop"), [middle([5, 3])]);
    for (taken, left) in [(0.0, 10.0), (2.0, 8.0), (1.0, 16.0)] {
        yard.apply(Command::AddStock { site: counter, good: "wood".into(), amount: -taken });
        yard.run(15.0);
        assert_eq!(yard.stock(counter, "wood"), left);
    }
}

#[test]
fn a_blueprint_asks_for_exactly_its_inputs_and_is_then_built() {
    let mut yard = Yard::colony(Map::open(30, 10));
    let yard_store = yard.site(store(&[("wood", 50.0), ("ore", 50.0)]), [3, 5]);
    let inputs = pairs(&[("wood", 13.0), ("ore", 2.0)]);
    let plan = yard.site(SiteSettings { inputs, work: 0.5, repeats: false, ..SiteSettings::of_kind("plan") }, [20, 5]);
    let mut builder = hauler("store", "plan");
    builder.states.push(State { job_priority: 1, ..State::new("building", Action::Work).at(Place::Nearest, "plan") });
    yard.settle(builder, [middle([5, 3]), middle([5, 7])]);
    yard.run(60.0);
    assert_eq!(yard.events.completed, [plan]);
    assert_eq!(["wood", "ore"].map(|good| yard.stock(yard_store, good)), [37.0, 48.0]);
}

#[test]
fn an_agent_holds_several_goods_eats_one_and_drops_another_which_is_hauled_away() {
    let eat = State { good: "bread".into(), need: "food".into(), gain: 50.0, ..State::new("eating", Action::Eat) };
    let eat = State { scores: pairs(&[("food < 40", 9.0)]), ..eat.at(Place::Carried, "") };
    let states = vec![
        State::new("idle", Action::Wait),
        eat,
        State { good: "ore".into(), ..State::new("dropping", Action::Drop) },
    ];
    let transitions = vec![
        Transition::new("idle", "dropping", "carried ore >= 3", 0),
        Transition::new("dropping", "idle", "done", 0),
    ];
    let mut yard = Yard::colony(Map::open(30, 10));
    let ids = yard.settle(
        Behavior { needs: vec![Need::new("food", 0.0)], transitions, ..chooser(states, KINDS) },
        [middle([20, 5])],
    );
    for (good, amount) in [("ore", 3.0), ("bread", 2.0), ("coin", 7.0)] {
        yard.apply(Command::AddCargo { ids: ids.clone(), good: good.into(), amount });
    }
    yard.set_value(&ids, "food", 39.0);
    yard.run(8.0);
    assert_eq!(yard.value(ids[0], "food"), 89.0);
    let mut goods = Vec::from_iter(yard.world.goods_of(ids[0]));
    goods.sort_by_key(|own| own.0);
    assert_eq!(goods, [("bread", 1.0), ("coin", 7.0)]);
    assert_eq!(yard.stock(yard.world.sites("ground")[0], "ore"), 3.0);
    let depot = yard.site(store(&[]), [3, 5]);
    yard.settle(hauler("ground", "store"), [middle([5, 3])]);
    yard.run(20.0);
    assert_eq!((yard.stock(depot, "ore"), yard.world.sites("ground")), (3.0, vec![]));
}

#[test]
fn one_input_leaves_a_workshop_room_for_the_other_and_a_hauler_takes_no_slot_at_its_own_workplace() {
    let mut yard = Yard::colony(Map::open(30, 10));
    let depot = yard.site(store(&[("wood", 99.0)]), [3, 5]);
    let (inputs, outputs) = (pairs(&[("wood", 2.0), ("ore", 1.0)]), pairs(&[("axe", 4.0)]));
    let slots = vec![Default::default()];
    let forge =
        SiteSettings { inputs, outputs, slots, work: 0.1, stock_capacity: 20.0, ..SiteSettings::of_kind("mill") };
    let forge = yard.site(forge, [12, 5]);
    let counter = yard.site(shop("axe", 99.0), [20, 5]);
    let mut smith = hauler("store, mill", "mill, shop");
    smith.states.push(State { job_priority: 1, ..State::new("forging", Action::Work).at(Place::Workplace, "mill") });
    let ids = yard.settle(smith, [middle([5, 3])]);
    yard.apply(Command::SetWorkplaces(vec![(ids[0], forge)]));
    yard.run(40.0);
    yard.apply(Command::AddStock { site: depot, good: "ore".into(), amount: 5.0 });
    yard.run(120.0);
    assert_eq!((yard.stock(counter, "axe"), yard.world.validate()), (20.0, Ok(())));
}

#[test]
fn an_interrupted_hauler_keeps_its_load_for_the_job_that_it_is_for() {
    let mut yard = Yard::colony(Map::open(30, 10));
    yard.site(store(&[("wood", 10.0)]), [3, 5]);
    let counter = yard.site(shop("wood", 99.0), [25, 5]);
    let mut both = hauler("store", "mill");
    both.states.push(State { name: "stocking".into(), ..hauler("store", "shop").states.remove(1) });
    let ids = yard.settle(both, [middle([5, 3])]);
    assert!(yard.run_until(9.0, |yard| yard.life(ids[0]).cargo.1 > 0.0));
    yard.apply(Command::SetState { ids, state: "idle".into() });
    yard.run(15.0);
    assert_eq!((yard.stock(counter, "wood"), yard.world.sites("ground")), (10.0, vec![]));
}

#[test]
fn scarce_goods_finish_some_blueprints_and_a_lowered_limit_frees_the_excess() {
    let mut yard = Yard::colony(Map::open(30, 20));
    let best = yard.site(SiteSettings { priority: 1.0, ..store(&[("wood", 90.0)]) }, [3, 5]);
    let spare = yard.site(store(&[]), [3, 15]);
    let plan =
        SiteSettings { inputs: pairs(&[("wood", 30.0)]), work: 1.0, repeats: false, ..SiteSettings::of_kind("plan") };
    let plans = yard.world.add_sites(plan, lattice([12.5, 0.0, 3.5], 2, 6, 5.0)).unwrap();
    yard.settle(hauler("store", "store, plan"), [middle([5, 3])]);
    yard.run(150.0);
    let mut stocks = Vec::from_iter(plans.iter().map(|&plan| yard.stock(plan, "wood")));
    stocks.sort_by(f64::total_cmp);
    assert_eq!(stocks, [0.0, 0.0, 0.0, 30.0, 30.0, 30.0]);
    yard.apply(Command::RemoveSites(plans));
    yard.apply(Command::AddStock { site: best, good: "wood".into(), amount: 50.0 });
    let smaller = SiteSettings { priority: 1.0, kind: "store".into(), ..shop("wood", 15.0) };
    yard.apply(Command::SetSites(vec![(best, middle([3, 5]), Some(smaller))]));
    assert!(!yard.run_until(90.0, |yard| yard.stock(best, "wood") < 15.0));
    assert_eq!([best, spare].map(|site| yard.stock(site, "wood")), [15.0, 35.0]);
}

#[test]
fn one_who_may_no_longer_haul_drops_its_load_and_a_walled_store_is_named_as_the_cause() {
    let mut yard = Yard::colony(Map::open(30, 10));
    yard.site(store(&[("wood", 50.0)]), [3, 5]);
    yard.site(SiteSettings { priority: 1.0, ..store(&[]) }, [25, 5]);
    let haul =
        State { scores: pairs(&[("always", 9.0)]), job_priority: 0, ..hauler("store", "store").states.remove(1) };
    let ids = yard.settle(hauler("store", "store"), [middle([5, 3])]);
    assert!(yard.run_until(9.0, |yard| yard.life(ids[0]).cargo.1 > 0.0));
    yard.apply(Command::Interrupt(ids.clone()));
    yard.apply(Command::SetPriorities { ids, priorities: vec![("hauling".into(), 0)] });
    assert_eq!(yard.stock(yard.world.sites("ground")[0], "wood"), 10.0);
    yard.paint([15, 0], [15, 9], 0);
    let ids = yard.settle(chooser(vec![State::new("idle", Action::Wait), haul], KINDS), [middle([5, 7])]);
    yard.run(3.0);
    assert_eq!(yard.life(ids[0]).failure, Some(throng::Failure::SiteUnreachable));
}
