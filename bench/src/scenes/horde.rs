//! Walkers, climbers and flyers that chase targets through a town, at 30 ticks a second and then at 45.

use throng::glam::Vec3;
use throng::{
    Behavior, Blast, Bounds, Character, Command, Edit, GroupSettings, LinkKind, Movement, Prop, Status, Target,
};

use super::script::{Scene, Script, at, idler, link, obstacle};
use super::{lattice, town};

pub const HORDE: Scene = Scene { name: "horde", ticks: 900, level: || town().bake(), script };

/// On the roof that the ramp leads to, on one that has no way up, and in the pen.
const LOW_ROOF: Vec3 = Vec3::new(-8.0, 3.0, 8.0);
const LONE_ROOF: Vec3 = Vec3::new(8.0, 3.0, -8.0);
const PEN: Vec3 = Vec3::new(-8.0, 0.0, -8.0);

fn set_up(script: &mut Script) {
    script.configure(|settings| {
        settings.tick_rate = 30;
        settings.seed = 11;
    });
    script.add_group("walkers", GroupSettings::default());
    script.add_group("climbers", GroupSettings { movement: Movement::Climb, ..GroupSettings::default() });
    script.add_group("flyers", GroupSettings { movement: Movement::Fly, speed: 6.0, ..GroupSettings::default() });
    script.add_group("brutes", GroupSettings { radius: 1.3, height: 3.0, mass: 30.0, ..GroupSettings::default() });
    script.add_group("lurkers", GroupSettings { target_range: 9.0, ..GroupSettings::default() });
    script.add_group("bystanders", idler());
    script.add_target("hero", Target::at(at(0.0, 16.0)));
    script.add_target("sniper", Target::at(LONE_ROOF));
    script.spawn("walkers", lattice([-19.0, 0.0, -30.0], 7, 400, 0.9));
    // More than 1,024 movers, so that threads share them.
    script.spawn("walkers", script.floors(400));
    script.spawn("climbers", lattice([13.0, 0.0, -30.0], 7, 200, 0.9));
    script.spawn("flyers", lattice([-3.0, 4.0, -30.0], 7, 150, 0.9));
    script.spawn("brutes", lattice([-10.0, 0.0, -31.0], 4, 4, 4.0));
    script.spawn("lurkers", lattice([13.0, 0.0, 22.0], 6, 60, 1.0));
    script.spawn("bystanders", lattice([-3.0, 0.0, 20.0], 6, 60, 1.0));
}

fn script(script: &mut Script, tick: u64) {
    let blast = Blast { center: Vec3::new(0.0, 1.0, 15.0), radius: 8.0, falloff: 0.8, walls: true };
    match tick {
        0 => set_up(script),
        30 => script.apply(Command::Chase { ids: script.every("walkers", 6), target: script.target("sniper") }),
        // On one spot, inside a house, in the air, and outside the level.
        50 => {
            script.spawn("walkers", vec![at(16.0, 0.0); 80]);
            script.spawn("walkers", vec![at(24.0, 24.0), Vec3::new(0.0, 5.0, 0.0), at(500.0, 0.0)]);
        }
        80 => script.apply(Command::SetSleeping { ids: script.every("walkers", 9), sleeping: true }),
        100 => script.apply(Command::SetMoving { ids: script.every("climbers", 11), moving: false }),
        130 => script.apply(Command::Impulse { ids: script.every("climbers", 3), velocity: Vec3::new(4.0, 5.0, 0.0) }),
        160 => script.apply(Command::SetSleeping { ids: script.with_status(Status::Asleep, 20), sleeping: false }),
        180 => script.apply(Command::SetMoving { ids: script.all("climbers"), moving: true }),
        200 => script.apply(Command::ImpulseBlast { blast, speed: 14.0, lift: 6.0 }),
        205 => script.apply(Command::MoveTo { ids: script.with_status(Status::Falling, 10), position: at(16.0, 16.0) }),
        240 => script.apply(Command::DamageBlast { blast, amount: 160.0, source: 7 }),
        250 => script.spawn_as(&HORDE, "walkers", script.floors(200)),
        270 => script.place(1, link(LinkKind::Ladder, at(8.0, -3.2), Vec3::new(8.0, 3.0, -5.0))),
        300 => script.add_target("bait", Target { priority: 3, radius: 1.0, ..Target::at(PEN) }),
        340 => script.set_door(true),
        360 => script.apply(Command::Chase { ids: script.all("bystanders"), target: script.target("bait") }),
        380 => {
            for id in script.every("walkers", 60) {
                script.apply(Command::SetPuppet(id, true));
            }
        }
        400 => {
            let moves = script.world().puppets().into_iter().map(|id| (id, LOW_ROOF)).collect();
            script.apply(Command::Teleport(moves));
            script.apply(Command::Impulse { ids: script.world().puppets(), velocity: Vec3::X });
        }
        420 => script.set_door(false),
        440 => {
            for id in script.world().puppets() {
                script.apply(Command::SetPuppet(id, false));
            }
        }
        460 => script.apply(Command::RemoveTarget(script.target("bait"))),
        470 => script.add_target("scout", Target { team: 2, ..Target::at(LOW_ROOF) }),
        490 => script.configure(|settings| {
            settings.slow_range = 12.0;
            settings.slow_crowds = true;
            settings.field_memory_mb = 1;
        }),
        520 => {
            let geometry = town().block([-2.0, 0.0, -2.0], [2.0, 1.5, 2.0]).geometry;
            let region = Bounds::of([Vec3::new(-3.0, -1.0, -3.0), Vec3::new(3.0, 4.0, 3.0)]);
            script.apply(Command::Edit(Edit::Rebake { region, geometry }));
        }
        535 => {
            let (geometry, region) =
                (town().geometry, Bounds::of([Vec3::new(0.0, -1.0, -3.0), Vec3::new(3.0, 4.0, 3.0)]));
            let columns = script.world().level().expect("it has a level").rasterize(Edit::Rebake { region, geometry });
            script.apply(Command::Edit(columns.expect("the region is in the level")));
        }
        550 => script.place(2, obstacle([-2.0, 0.0, 14.0], [2.0, 2.0, 18.0])),
        570 => script.change_target("sniper", |target| target.enabled = false),
        590 => script.change_group("walkers", |settings| settings.radius = 0.5),
        610 => script.change_group("lurkers", |settings| settings.movement = Movement::Fly),
        630 => script.set_character("climbers", Behavior::chase().into()),
        640 => script.apply(Command::MoveTo { ids: script.every("climbers", 4), position: LONE_ROOF }),
        650 => script.apply(Command::Teleport(script.every("flyers", 5).into_iter().zip(script.floors(30)).collect())),
        670 => script.apply(Command::SetHostile { teams: [1, 2], hostile: false }),
        690 => script.set_character("climbers", Character::default()),
        700 => script.configure(|settings| {
            settings.tick_rate = 45;
            settings.resting = false;
        }),
        730 => script.apply(Command::RemoveGroup(script.group("brutes"))),
        750 => script.apply(Command::Despawn(script.every("walkers", 5))),
        770 => {
            let limit = script.world().agent_count() as u32 + 20;
            script.configure(|settings| settings.max_agents = limit);
            script.spawn("climbers", script.floors(40));
        }
        800 => script.apply(Command::Release(script.world().agents(&[]))),
        820 => script.configure(|settings| settings.resting = true),
        _ => {}
    }
    if tick.is_multiple_of(2) {
        let x = (tick % 400).abs_diff(200) as f32 * 0.15 - 15.0;
        script.change_target("hero", |target| target.position = at(x, 16.0));
    }
    if (280..340).contains(&tick) {
        let center = Vec3::new((tick - 280) as f32 * 0.4 - 12.0, 1.0, 16.0);
        let cart = Prop { center, radius: 1.2, height: 2.0, velocity: Vec3::X * 12.0, mass: 40.0 };
        let barrel = Prop { center: center.with_z(13.5), radius: 0.5, velocity: Vec3::X, mass: 1.0, ..cart };
        script.apply(Command::Shove(vec![cart, barrel]));
    }
}
