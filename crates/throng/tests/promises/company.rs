//! Agents meet, rescue and follow each other, and pass values on.

use throng::glam::Vec3;
use throng::{Action, Behavior, Command, Failure, Need, Place, SiteSettings, SiteSlot, State, Status};
use throng_bench::map::{Map, middle};
use throng_bench::scenes::lattice;

use crate::yard::{Yard, behavior, chooser, pairs};

#[test]
fn two_meet_face_to_face_and_the_third_finds_nobody() {
    let talk = State { duration: 1.0, rates: pairs(&[("fun", 40.0)]), ..State::new("talking", Action::Meet) };
    let needs = vec![Need { initial: [0.0; 2], ..Need::new("fun", 0.0) }];
    let talker = behavior(vec![talk, State::new("idle", Action::Wait)], &[("talking", "idle", "done or failed")]);
    let mut yard = Yard::colony(Map::open(30, 30));
    let ids = yard.settle(Behavior { needs, ..talker }, [middle([5, 5]), middle([11, 8]), middle([25, 25])]);
    yard.run(7.0);
    let [first, second] = [0, 1].map(|own| yard.agent(ids[own]));
    let way = (second.position - first.position).normalize();
    assert!(
        first.position.distance(second.position) < 2.0 && first.facing.dot(way) > 0.9 && second.facing.dot(way) < -0.9
    );
    assert_eq!([0, 1, 2].map(|own| yard.life(ids[own]).partner), [ids[1], ids[0], throng::AgentId::NONE]);
    assert!(yard.run_until(5.0, |yard| yard.life(ids[2]).failure == Some(Failure::NoPartner)));
    yard.run(10.0);
    for (&id, fun) in ids.iter().zip([40.0, 40.0, 0.0]) {
        assert!(
            yard.life(id).state == "idle" && (fun..=fun * 1.25).contains(&yard.value(id, "fun")),
            "{}",
            yard.value(id, "fun")
        );
    }
}

#[test]
fn a_patient_is_carried_to_a_bed_and_by_another_doctor_if_the_first_dies() {
    let mut yard = Yard::colony(Map::open(40, 20));
    let slots = vec![SiteSlot { position: Vec3::Z, facing: Vec3::X }];
    let bed = yard.site(SiteSettings { slots, ..SiteSettings::of_kind("bed") }, [35, 10]);
    let tend = State { job_priority: 1, ..State::new("tending", Action::Rescue).at(Place::Nearest, "bed") };
    let doctors =
        yard.settle(chooser(vec![State::new("idle", Action::Wait), tend], "bed"), [middle([10, 5]), middle([10, 15])]);
    yard.run(3.0);
    let patient = yard.settle(behavior(vec![State::new("down", Action::AwaitRescue)], &[]), [middle([3, 10])])[0];
    assert!(yard.run_until(15.0, |yard| yard.agent(patient).position.x > 15.0));
    assert_eq!(doctors.iter().filter(|&&id| yard.life(id).state == "tending").count(), 1);
    yard.apply(Command::Damage { ids: vec![yard.world.carrier_of(patient).unwrap()], amount: 1e3, source: 0 });
    assert!(yard.run_until(20.0, |yard| yard.agent(patient).status == Status::Asleep));
    assert!(yard.agent(patient).position.distance(middle([35, 11])) < 0.01);
    assert_eq!(yard.world.site(bed).unwrap().holders(), [patient]);
}

#[test]
fn a_herd_keeps_near_its_leader_and_finds_another_when_that_dies_or_retires() {
    let mut yard = Yard::colony(Map::open(60, 40).with([30, 0], [30, 30], 0));
    let follow = State { leader: "shepherd".into(), range: 3.0, ..State::new("following", Action::Follow) };
    let sheep = yard.settle(behavior(vec![follow], &[]), lattice([3.5, 0.0, 3.5], 4, 12, 1.0));
    let shepherd = Behavior { job: "shepherd".into(), ..Behavior::idle() };
    let shepherds = yard.settle(shepherd, [middle([10, 5]), middle([45, 38]), middle([2, 38])]);
    yard.move_to(&shepherds[..1], middle([50, 5]));
    for (number, leader) in shepherds.into_iter().enumerate() {
        yard.run(45.0);
        let place = yard.agent(leader).position;
        assert!(sheep.iter().all(|&id| yard.agent(id).position.distance(place) < 6.0), "{:?}", yard.agent(sheep[0]));
        let ids = vec![leader];
        yard.apply(if number == 0 { Command::Despawn(ids) } else { Command::SetJob { ids, job: "cook".into() } });
    }
}

#[test]
fn a_need_spreads_at_its_rate_from_neighbour_to_neighbour_and_not_through_walls() {
    let fever = Need { initial: [0.0; 2], spread: 25.0, spread_range: 2.5, ..Need::new("fever", 0.0) };
    let mut yard = Yard::colony(Map::open(30, 10).with([9, 0], [9, 9], 0));
    let ids =
        yard.settle(Behavior { needs: vec![fever], ..Behavior::idle() }, [8, 10, 12, 14, 20].map(|x| middle([x, 5])));
    yard.set_value(&ids[1..2], "fever", 100.0);
    yard.run(30.0);
    let fevers = yard.world.values(&ids, "fever").unwrap();
    for (found, wanted) in fevers.iter().zip([0.0, 100.0, 75.0, 25.0, 0.0]) {
        assert!((found - wanted).abs() <= if wanted == 0.0 { 0.0 } else { 6.0 }, "{fevers:?}");
    }
}
