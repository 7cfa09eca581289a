//! A fort under siege: piles, leaps, followers, a lift, damage types and fog.

use throng::glam::Vec3;
use throng::{
    Action, Attack, AttackKind, Behavior, Blast, Blow, Command, Critical, DamageType, Defence, Explosion, Filter,
    Fixture, GroupSettings, LinkKind, Movement, Outfit, Platform, Senses, State, Target, TowerSettings, Transition,
};

use super::script::{Scene, Script, at, idler, link, obstacle};
use super::{Site, lattice};

pub const SIEGE: Scene = Scene { name: "siege", ticks: 600, level: || fort().bake(), script };

const KEEP_TOP: Vec3 = Vec3::new(22.0, 5.0, 20.0);
const GATE: u32 = 1;
const LIFT: u32 = 2;

/// Walls round the origin with a gap for a gate, and a keep outside them.
fn fort() -> Site {
    Site::ground(64.0)
        .block([-9.0, 0.0, -9.0], [9.0, 3.0, -8.0])
        .block([-9.0, 0.0, -8.0], [-8.0, 3.0, 9.0])
        .block([8.0, 0.0, -8.0], [9.0, 3.0, 9.0])
        .block([-8.0, 0.0, 8.0], [-2.0, 3.0, 9.0])
        .block([2.0, 0.0, 8.0], [8.0, 3.0, 9.0])
        .block([18.0, 0.0, 16.0], [26.0, 5.0, 24.0])
}

fn fire() -> DamageType {
    DamageType::new("fire").expect("it is short")
}

fn armed(kind: AttackKind, attack_range: f32) -> GroupSettings {
    let blow = Blow { damage_type: fire(), knockback: 2.0, ..Blow::default() };
    let attack = Attack { kind, blow, critical: Critical { chance: 0.2, factor: 3.0 }, ..Attack::default() };
    GroupSettings { attack, attack_range, ..GroupSettings::default() }
}

fn sentry() -> Behavior {
    let states = ["watching", "listening", "fighting"].map(|name| State::new(name, Action::Attack));
    let transitions = vec![
        Transition::new("watching", "fighting", "sees enemy", 1),
        Transition::new("watching", "listening", "heard", 0),
        Transition::new("listening", "fighting", "sees enemy", 0),
    ];
    Behavior { states: states.into(), transitions, ..Behavior::default() }
}

fn set_up(script: &mut Script) {
    script.configure(|settings| {
        settings.tick_rate = 30;
        settings.fog_teams = 0b11;
        settings.falls_kill = true;
    });
    let senses =
        Senses { sight_angle: 120.0, alarm_radius: 6.0, search_time: 2.0, retaliates: true, ..Senses::default() };
    let defence = Defence { armor: 2.0, resistances: vec![(fire(), 0.5)] };
    let guard = GroupSettings { team: 0, chases: false, senses, defence, ..armed(AttackKind::Melee, 0.8) };
    let mut kiter = armed(AttackKind::Cast, 9.0);
    kiter.attack.keep_distance = 5.0;
    script.add_group("guards", guard.clone());
    script.add_group("sentries", guard);
    let reported = vec!["listening".into(), "fighting".into()];
    script.set_character("sentries", throng::Character { reported, ..sentry().into() });
    script.add_group("pilers", GroupSettings { movement: Movement::Pile, ..GroupSettings::default() });
    script.add_group("leapers", armed(AttackKind::Leap, 6.0));
    script.add_group("chargers", armed(AttackKind::Charge, 7.0));
    script.add_group("exploders", armed(AttackKind::Explode, 0.3));
    script.add_group("kiters", kiter);
    script.add_group("coins", GroupSettings { pickup: true, lifetime: 4.0, ..idler() });
    script.add_target("lord", Target::at(Vec3::ZERO));
    script.add_tower("tower", TowerSettings::at(KEEP_TOP));
    script.place(GATE, obstacle([-2.0, 0.0, 8.0], [2.0, 3.0, 9.0]));
    script.apply(Command::SetBreakable(GATE, true));
    script.apply(Command::SetBreakCost(GATE, 10.0));
    script.place(LIFT, Fixture::Platform(Platform::between(at(15.9, 20.0), Vec3::new(15.9, 5.0, 20.0))));
    script.place(3, link(LinkKind::Ballistic, at(-20.0, 0.0), at(-20.0, 6.0)));
    script.spawn("pilers", lattice([-12.0, 0.0, -30.0], 28, 1100, 0.5));
    script.spawn("guards", lattice([4.0, 0.0, 16.0], 6, 36, 1.0));
    script.spawn("sentries", lattice([-26.0, 0.0, 12.0], 4, 16, 1.5));
    for (row, key) in (0..).zip(["leapers", "chargers", "exploders", "kiters"]) {
        script.spawn(key, lattice([-12.0, 0.0, 24.0 + 1.5 * row as f32], 16, 16, 1.2));
    }
    script.spawn("coins", lattice([24.0, 0.0, -6.0], 4, 12, 1.0));
}

fn script(script: &mut Script, tick: u64) {
    let blast = Blast { center: at(0.0, -10.5), radius: 3.0, falloff: 0.2, walls: true };
    match tick {
        0 => set_up(script),
        5 => script.apply(Command::Board { ids: script.every("guards", 9), platform: LIFT }),
        10 => script.apply(Command::MoveTo { ids: script.every("guards", 4), position: KEEP_TOP }),
        20 => script.apply(Command::MakeNoise { position: at(-20.0, 16.0), radius: 12.0, source: 0 }),
        30 => {
            let ids = script.all("sentries");
            script.apply(Command::Follow { ids: ids[1..5].to_vec(), leader: ids[0].0 as i64, radius: 3.0, leash: 8.0 });
            script.apply(Command::Attach { ids: ids[6..8].to_vec(), carrier: ids[5], offset: Vec3::Y * 1.8 });
        }
        40 => script.apply(Command::SetBodyScales { ids: script.every("chargers", 3), scales: vec![1.8] }),
        50 => script.apply(Command::SetHidden { ids: script.every("kiters", 2), hidden: true }),
        60 => {
            script.apply(Command::ChangeOutfits { ids: script.all("guards"), outfit: Outfit { decided: 3, worn: 1 } })
        }
        70 => {
            script.apply(Command::Leap { ids: script.every("kiters", 5), positions: vec![at(0.0, 40.0)], height: 3.0 })
        }
        80 => script.apply(Command::Charge {
            ids: script.every("guards", 5),
            positions: vec![at(-8.0, 14.0)],
            speed: 9.0,
        }),
        90 => script.apply(Command::SetVelocities {
            ids: script.every("kiters", 3),
            velocities: vec![Vec3::X],
            seconds: 1.0,
        }),
        120 => script.apply(Command::Despawn(script.all("sentries")[..1].to_vec())),
        150 => script.spawn("chargers", lattice([-22.0, 0.0, 19.0], 2, 4, 1.5)),
        200 => script.apply(Command::Detach(script.all("sentries"))),
        280 => script.apply(Command::Regroup { ids: script.every("pilers", 40), group: script.group("guards") }),
        350 => {
            let ids = script.every("pilers", 7);
            let amounts = (0..ids.len()).map(|number| number as f32).collect();
            script.apply(Command::DamageEach { ids: ids.clone(), amounts, source: 0, damage_type: fire() });
            script.apply(Command::TypedHit {
                ids,
                amount: 5.0,
                source: 0,
                weapon: "torch".into(),
                delay: 1.0,
                damage_type: fire(),
            });
            script.apply(Command::TypedBlast { blast, amount: 30.0, source: 0, damage_type: fire() });
        }
        420 => {
            let explosion =
                Explosion { amount: 200.0, damage_type: fire(), speed: 8.0, lift: 4.0, hits_obstacles: true };
            let filter = Filter { hostile_to: Some(0), ..Filter::default() };
            script.apply(Command::FilteredExplosion { blast, explosion, source: 0, filter, targets: true });
        }
        500 => script.take_away(GATE),
        _ => {}
    }
}
