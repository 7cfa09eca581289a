//! Lines are served in order, and a site's users keep to their own places.

use proptest::prelude::*;
use throng::glam::Vec3;
use throng::{
    Action, AgentId, Behavior, Command, Failure, Good, GroupSettings, Need, Place, SiteSettings, SiteSlot, State,
    Status,
};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::yard::{Yard, behavior, pairs};
use crate::{cases, nearest_neighbors, v, walker};

/// Works at a desk for a while, once, and goes home.
fn customer(hours: f64) -> Behavior {
    let served = State { duration: hours, ..State::new("served", Action::Work).at(Place::Nearest, "desk") };
    behavior(
        vec![served, State::new("leaving", Action::Go).at(Place::Nearest, "home")],
        &[("served", "leaving", "done")],
    )
}

fn desk(capacity: u32, queue_length: u32) -> SiteSettings {
    SiteSettings { capacity, queue_length, ..SiteSettings::of_kind("desk") }
}

fn shop(map: Map) -> Yard {
    let mut yard = Yard::colony(map);
    yard.site(SiteSettings { capacity: 99, radius: 3.0, ..SiteSettings::of_kind("home") }, [35, 4]);
    yard
}

proptest! {
    #![proptest_config(cases(16))]

    #[test]
    fn a_line_is_served_in_the_order_of_joining(
        starts in prop::collection::btree_set((0..40, 12..30), 4..20),
        capacity in 1..3_u32,
        length in 2..12_u32,
        quitter in 0..20_usize,
    ) {
        let mut yard = shop(Map::open(40, 30).with([16, 10], [24, 10], 0));
        let site = yard.site(desk(capacity, length), [20, 4]);
        let mut ids = yard.settle(customer(0.2), Vec::from_iter(starts.into_iter().map(middle)));
        let (mut line, mut longest) = (Vec::<AgentId>::new(), 0);
        for tick in 0..20 * 150 {
            if tick == 200 {
                let gone = ids.remove(quitter % ids.len());
                yard.apply(Command::Despawn(vec![gone]));
                line.retain(|&id| id != gone);
            }
            let before = yard.world.site(site).unwrap().holders().to_vec();
            yard.step();
            let view = yard.world.site(site).unwrap();
            let served = line.iter().take_while(|id| view.holders().contains(id)).count();
            prop_assert!(view.line().starts_with(&line[served..]), "{line:?} became {:?}", view.line());
            let jumped = view.holders().iter().any(|id| !before.contains(id) && !line.contains(id));
            prop_assert!(!jumped || served == line.len());
            prop_assert!(view.holders().len() <= capacity as usize && view.line().len() <= length as usize);
            line = view.line().to_vec();
            longest = longest.max(line.len());
        }
        prop_assert!(longest > 0 && ids.iter().all(|&id| yard.life(id).state == "leaving"));
    }
}

#[test]
fn those_who_wait_stand_in_a_row_and_the_rest_are_told_that_it_is_full() {
    let mut yard = shop(Map::open(40, 30));
    let site = yard.site(SiteSettings { queue_direction: Vec3::NEG_X, ..desk(1, 6) }, [20, 15]);
    let ids = yard.settle(customer(99.0), lattice([10.5, 0.0, 20.5], 4, 8, 1.5));
    yard.run(25.0);
    let line = Vec::from_iter(yard.world.site(site).unwrap().line().iter().map(|&id| yard.agent(id)));
    assert_eq!(line.len(), 6);
    for agent in &line {
        assert!(
            agent.status == Status::Queuing && (agent.position.z - 15.5).abs() < 0.65 && agent.facing.x > 0.7,
            "{agent:?}"
        );
    }
    assert!(line.is_sorted_by(|a, b| a.position.x > b.position.x + 0.5));
    assert_eq!(ids.iter().filter(|&&id| yard.life(id).failure == Some(Failure::QueueFull)).count(), 1);
}

#[test]
fn a_long_wait_sends_agents_to_a_farther_site() {
    let mut yard = shop(Map::open(40, 30));
    let sites = [10, 30].map(|x| yard.site(desk(1, 20), [x, 10]));
    let ids = yard.settle(customer(0.5), lattice([4.5, 0.0, 10.5], 2, 12, 1.0));
    yard.run(1.1);
    let bound = sites.map(|site| ids.iter().filter(|&&id| yard.life(id).site == site).count());
    assert!(bound[0] > bound[1] && bound[1] >= 4, "{bound:?}");
}

#[test]
fn users_take_slots_face_as_told_and_do_no_work_while_they_are_shoved_off() {
    for action in [Action::Work, Action::Sleep] {
        let mut yard = Yard::colony(Map::open(40, 30));
        let slots = vec![
            SiteSlot { position: Vec3::X, facing: Vec3::Z },
            SiteSlot { position: Vec3::NEG_X, facing: Vec3::ZERO },
        ];
        let site = yard.site(SiteSettings { slots, rotation: std::f32::consts::FRAC_PI_2, ..desk(2, 0) }, [20, 15]);
        let user = behavior(vec![State::new("using", action).at(Place::Nearest, "desk")], &[]);
        let ids = yard.settle(user, [middle([5, 5]), middle([30, 25])]);
        let are_in_place = |yard: &Yard| {
            [(v(20.5, 0.0, 14.5), Vec3::X), (v(20.5, 0.0, 16.5), Vec3::NEG_Z)].iter().all(|&(place, facing)| {
                ids.iter()
                    .map(|&id| yard.agent(id))
                    .any(|own| own.position.distance(place) < 0.6 && own.facing.dot(facing) > 0.9)
            })
        };
        yard.run(15.0);
        assert!(are_in_place(&yard), "{:?}", ids.iter().map(|&id| yard.agent(id)).collect::<Vec<_>>());
        assert!(nearest_neighbors(&[0, 1].map(|own| yard.agent(ids[own]).position))[0] > 1.0);
        yard.apply(Command::Impulse { ids: ids.clone(), velocity: Vec3::X * 14.0 });
        assert!(yard.run_until(2.0, |yard| ids.iter().all(|&id| yard.agent(id).position.x > 23.5)));
        let progress = yard.world.site(site).unwrap().progress();
        yard.run(0.5);
        assert_eq!(yard.world.site(site).unwrap().progress(), progress);
        yard.run(15.0);
        assert!(are_in_place(&yard));
        assert_eq!(yard.world.site(site).unwrap().progress() > progress, action == Action::Work);
    }
}

#[test]
fn one_who_wants_another_turn_lets_the_line_go_first() {
    let mut yard = shop(Map::open(40, 30));
    let site = yard.site(desk(1, 4), [20, 15]);
    let nap = State {
        duration: 0.3,
        scores: pairs(&[("always", 9.0)]),
        ..State::new("napping", Action::Sleep).at(Place::Nearest, "desk")
    };
    let ids =
        yard.settle(behavior(vec![State::new("idle", Action::Wait), nap], &[]), lattice([18.5, 0.0, 20.5], 3, 3, 1.5));
    let mut users = std::collections::BTreeSet::<AgentId>::new();
    assert!(yard.run_until(25.0, |yard| {
        users.extend(yard.world.site(site).unwrap().holders());
        users.len() == ids.len()
    }));
}

#[test]
fn a_diner_that_is_shoved_finishes_its_bite_and_takes_no_other() {
    let mut yard = Yard::colony(Map::open(40, 30));
    let site = yard.site(SiteSettings { goods: vec![Good::new("bread", 9.0)], ..desk(1, 0) }, [20, 15]);
    let eat = State { good: "bread".into(), need: "food".into(), duration: 9.0, ..State::new("eating", Action::Eat) };
    let diner = Behavior { needs: vec![Need::new("food", 0.0)], ..behavior(vec![eat.at(Place::Nearest, "desk")], &[]) };
    let ids = yard.settle(diner, [middle([18, 15])]);
    yard.run(5.0);
    let spot = yard.agent(ids[0]).position;
    let herd =
        yard.spawn(GroupSettings { mass: 20.0, look_ahead: 0.0, ..walker() }, lattice([5.5, 0.0, 12.5], 8, 64, 0.85));
    yard.move_to(&herd, middle([35, 15]));
    assert!(yard.run_until(15.0, |yard| yard.agent(ids[0]).position.distance(spot) > 1.6));
    yard.run(25.0);
    assert_eq!((yard.agent(ids[0]).status, yard.stock(site, "bread")), (Status::Busy, 8.0));
}

#[test]
fn workers_in_a_line_take_turns_move_to_a_new_site_and_leave_one_that_is_shut() {
    let mut yard = shop(Map::open(40, 30));
    let site = yard.site(SiteSettings { work: 0.3, ..desk(1, 4) }, [20, 15]);
    let worker = behavior(vec![State::new("working", Action::Work).at(Place::Nearest, "desk")], &[]);
    let ids = yard.settle(worker, lattice([18.5, 0.0, 20.5], 3, 3, 1.5));
    yard.run(25.0);
    assert!(ids.iter().all(|&id| yard.events.completed_by.contains(&(site, id))));
    yard.apply(Command::SetSites(vec![(site, middle([20, 15]), Some(desk(1, 4)))]));
    yard.run(5.0);
    let other = yard.site(desk(1, 0), [26, 15]);
    assert!(yard.run_until(11.0, |yard| yard.world.site(other).unwrap().holders().len() == 1));
    yard.apply(Command::SetSites(vec![(site, middle([20, 15]), Some(desk(0, 4)))]));
    yard.run(5.0);
    assert_eq!(ids.iter().filter(|&&id| yard.life(id).failure == Some(Failure::NoSiteFree)).count(), 2);
}
