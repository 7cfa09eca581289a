//! Orders of every kind in the courtyard, while its doors, links and walls change.

use throng::glam::Vec3;
use throng::{Bounds, Command, Destination, Edit, Formation, GroupSettings, LinkKind, Movement, Order, Status};

use super::script::{Scene, Script, at, idler, link, obstacle, zone};
use super::{courtyard, lattice};

pub const ROUTES: Scene = Scene { name: "routes", ticks: 1200, level: || courtyard().bake(), script };

const TOWER: Vec3 = Vec3::new(0.0, 7.0, -16.0);
const LEDGE: Vec3 = Vec3::new(-22.0, 2.0, -22.0);
const BRIDGE: Vec3 = Vec3::new(0.0, 3.0, 0.0);
const PEN: Vec3 = Vec3::new(22.0, 0.0, 22.0);
const INSIDE_A_WALL: Vec3 = Vec3::new(0.0, 1.0, -16.0);
const BEYOND: Vec3 = Vec3::new(200.0, 0.0, 0.0);

fn set_up(script: &mut Script) {
    script.configure(|settings| {
        settings.tick_rate = 30;
        settings.seed = 12;
        settings.route_budget = 4000;
        settings.route_lifetime = 8.0;
    });
    for key in ["porters", "crowd", "squad", "sentries", "couriers"] {
        script.add_group(key, idler());
    }
    script.add_group("carts", GroupSettings { radius: 0.8, mass: 5.0, imperfection: 0.4, ..idler() });
    script.add_group("climbers", GroupSettings { movement: Movement::Climb, ..idler() });
    script.add_group("flyers", GroupSettings { movement: Movement::Fly, ..idler() });
    script.place(1, link(LinkKind::Ladder, at(0.0, -12.2), Vec3::new(0.0, 7.0, -14.2)));
    script.place(2, link(LinkKind::Jump, at(-16.5, -22.0), Vec3::new(-19.5, 2.0, -22.0)));
    script.apply(Command::Prepare);
    script.spawn("porters", lattice([8.0, 0.0, -26.0], 15, 210, 1.2));
    script.spawn("crowd", lattice([-2.0, 0.0, 6.0], 10, 90, 1.0));
    script.spawn("squad", lattice([-28.0, 0.0, 23.0], 6, 36, 1.0));
    script.spawn("sentries", lattice([18.0, 0.0, 5.0], 4, 12, 1.0));
    script.spawn("couriers", lattice([-14.0, 0.0, -14.0], 6, 30, 1.0));
    script.spawn("carts", lattice([-14.0, 0.0, 25.0], 8, 8, 2.5));
    script.spawn("climbers", lattice([-27.0, 0.0, -12.0], 4, 16, 1.0));
    script.spawn("flyers", lattice([-27.0, 4.0, 6.0], 4, 16, 1.0));
}

/// Does something different on each turn to an agent that is on a link.
fn disturb_a_rider(script: &mut Script, turn: u64) {
    let ids = script.with_status(Status::OnLink, 1);
    let command = match turn % 6 {
        0 => Command::MoveTo { ids, position: at(-6.0, -8.0) },
        1 => Command::Impulse { ids, velocity: Vec3::new(0.0, 2.0, 3.0) },
        2 => Command::Teleport(ids.into_iter().map(|id| (id, BRIDGE)).collect()),
        3 => Command::Damage { ids, amount: 500.0, source: 3 },
        4 => Command::Release(ids),
        _ => Command::Hold(ids),
    };
    script.apply(command);
}

fn script(script: &mut Script, tick: u64) {
    let plain = Order::default();
    let queued = Order { queued: true, ..plain };
    let nearby = Order { nearby: true, ..plain };
    let round = vec![at(24.0, 8.0), at(24.0, -4.0), at(17.0, 6.0)];
    let rows = |center, columns, spacing| Destination::Formation { center, columns, spacing };
    let strip = Bounds::of([Vec3::new(4.0, -0.5, -8.0), Vec3::new(22.0, 0.5, -7.0)]);
    match tick {
        0 => set_up(script),
        5 => script.send(script.all("couriers"), Destination::Patrol(vec![TOWER, LEDGE, at(-8.0, -8.0)]), plain),
        10 | 20 => script.send(script.all("sentries"), Destination::Patrol(round), plain),
        30 | 40 => script.send(script.all("squad"), rows(at(-2.0, 22.0), 0, 0.0), plain),
        35 | 330 | 640 | 930 => script.scatter(script.all("porters"), plain),
        36 => script.scatter(script.all("carts"), Order { priority: 9, ..nearby }),
        50 => script.send(script.all("squad"), rows(at(-22.0, 8.0), 9, 1.5), queued),
        55 | 690 => {
            let mut ranks = Formation::at(at(16.0, 20.0));
            ranks.facing = Vec3::NEG_X;
            ranks.keeps_shape = true;
            ranks.keeps_facing = tick == 55;
            script.send(script.all("squad"), Destination::Ranks(ranks), if tick == 55 { queued } else { plain });
        }
        58 => script.apply(Command::SetFacings(script.all("crowd").into_iter().map(|id| (id, Vec3::Z)).collect())),
        60 => script.apply(Command::MoveTo { ids: script.all("crowd"), position: PEN }),
        70 => script.apply(Command::MoveTo { ids: script.all("climbers"), position: TOWER }),
        80 => script.scatter(script.all("flyers"), Order { radius: 1.0, ..plain }),
        90 => {
            script.send(script.every("porters", 20), Destination::Point(INSIDE_A_WALL), plain);
            script.send(script.every("porters", 21), Destination::Point(BEYOND), plain);
            script.send(script.every("porters", 22), Destination::Point(PEN + Vec3::X), nearby);
            script.send(script.every("climbers", 8), Destination::Point(BEYOND), plain);
        }
        110 => {
            for point in [at(6.0, 6.0), INSIDE_A_WALL, BRIDGE] {
                script.send(script.every("porters", 10), Destination::Point(point), queued);
            }
        }
        130 | 560 => script.set_door(true),
        150 => script.apply(Command::Edit(Edit::Costs(vec![(strip, 0)]))),
        180 => script.send(script.all("sentries"), Destination::Point(PEN - Vec3::Z * 3.0), queued),
        200 => script.place(3, obstacle([-6.0, 0.0, 8.0], [10.0, 2.0, 9.0])),
        230 => script.place(4, zone(at(-8.0, -8.0), 8.0, 6, false)),
        250 => script.place(5, zone(PEN, 14.0, 0, true)),
        270 => script.apply(Command::SetMoving { ids: script.every("porters", 15), moving: false }),
        290 => script.apply(Command::SetSleeping { ids: script.every("porters", 17), sleeping: true }),
        310 => script.apply(Command::Edit(Edit::Costs(vec![(strip, 1)]))),
        360 => script.set_door(false),
        380 => script.apply(Command::SetMoving { ids: script.all("porters"), moving: true }),
        400 => script.apply(Command::MoveTo { ids: script.all("crowd"), position: at(20.0, -20.0) }),
        430 => script.place(6, link(LinkKind::Teleport, at(26.0, -26.0), at(26.0, 26.0))),
        460 => script.place(3, obstacle([-6.0, 0.0, 18.0], [-5.0, 2.0, 28.0])),
        480 => script.send(script.all("squad"), Destination::Patrol(vec![at(-22.0, 20.0), at(-24.0, 6.0)]), queued),
        500 => script.send(script.all("flyers"), rows(Vec3::new(0.0, 6.0, 10.0), 4, 2.0), plain),
        520 => script.take_away(1),
        540 => script.apply(Command::Release(script.every("crowd", 3))),
        580 => script.place(1, link(LinkKind::Ladder, at(3.8, -16.0), Vec3::new(1.8, 7.0, -16.0))),
        600 => script.apply(Command::PrepareRoutes),
        620 => script.configure(|settings| settings.route_budget = 300),
        645 => script.apply(Command::Despawn(script.with_status(Status::WaitingForRoute, 10))),
        650 => script.apply(Command::Release(script.with_status(Status::WaitingForRoute, 10))),
        660 => script.take_away(3),
        700 => script.configure(|settings| settings.route_budget = 40_000),
        720 => script.change_group("carts", |settings| settings.radius = 0.55),
        722 => script.scatter(script.all("carts"), plain),
        750 => script.apply(Command::MoveTo { ids: script.all("crowd"), position: LEDGE }),
        755 => script.apply(Command::MoveTo { ids: script.every("porters", 8), position: LEDGE }),
        780 => script.change_group("sentries", |settings| settings.movement = Movement::Climb),
        810 => script.apply(Command::Teleport(script.every("porters", 9).into_iter().zip(script.floors(30)).collect())),
        840 => script.send(script.all("climbers"), Destination::Patrol(vec![BRIDGE]), plain),
        870 => script.send(script.all("flyers"), Destination::Patrol(vec![BEYOND, INSIDE_A_WALL, BRIDGE]), plain),
        900 => script.configure(|settings| settings.route_memory_mb = 0),
        960 => script.apply(Command::RemoveGroup(script.group("squad"))),
        1000 => {
            script.apply(Command::SetLevel(Some(Box::new(courtyard().block([4.0, 0.0, 4.0], [8.0, 3.0, 12.0]).bake()))))
        }
        1002 => script.scatter(script.every("porters", 3), nearby),
        _ => {}
    }
    if tick > 100 && tick % 40 == 7 {
        disturb_a_rider(script, tick / 40);
    }
}
