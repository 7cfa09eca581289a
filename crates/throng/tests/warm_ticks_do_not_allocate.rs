//! A tick allocates nothing once its buffers have grown. It has a binary to itself, and that has one test, because it
//! counts every allocation.

use throng::glam::Vec3;
use throng::{
    Action, Attack, AttackKind, Behavior, Blow, Command, Destination, Effects, Good, GroupSettings, Need, Order, Place,
    ProjectileSettings, SiteSettings, State, Target, TowerSettings, Transition, World, WorldSettings,
};
use throng_bench::heap::Counting;
use throng_bench::map::Map;
use throng_bench::scenes::{Site, lattice};

#[global_allocator]
static HEAP: Counting = Counting::new();

/// The ticks of a window. That is long enough to hold every part of a tick that runs at an interval.
const WINDOW: usize = 60;
/// The windows that a world has to grow its buffers in.
const PATIENCE: usize = 100;

fn run(world: &mut World, ticks: usize) {
    for _ in 0..ticks {
        world.step();
    }
}

/// Runs until a window allocates nothing although `is_busy` holds after some tick of it. A buffer that grows to a new
/// peak spoils one window, but an allocation for each tick, thought, corner or blow spoils them all.
fn settle(name: &str, mut world: World, is_busy: fn(&World) -> bool) -> Result<World, String> {
    let mut windows = Vec::new();
    world.validate_ticks(false);
    for _ in 0..PATIENCE {
        let before = HEAP.calls();
        let mut busy_ticks = 0;
        for _ in 0..WINDOW {
            world.step();
            busy_ticks += usize::from(is_busy(&world));
        }
        let allocations = HEAP.calls() - before;
        if allocations == 0 && busy_ticks > 0 {
            return Ok(world);
        }
        windows.push((allocations, busy_ticks));
    }
    Err(format!("{name}: each window's allocations and busy ticks are {windows:?}"))
}

/// An agent that comes to rest on an empty square allocates that square's list.
fn restless(mut world: World) -> World {
    world.apply(Command::Configure(WorldSettings { resting: false, ..WorldSettings::default() })).unwrap();
    world
}

fn chase() {
    let mut world = Site::ground(120.0).world();
    let group = world.add_group(GroupSettings { speed: 0.5, direct_range: 200.0, ..GroupSettings::default() }).unwrap();
    world.spawn(group, lattice([-55.0, 0.0, -55.0], 60, 3000, 0.9)).unwrap();
    world.add_target(Target::at(Vec3::new(50.0, 0.0, 50.0))).unwrap();
    world.validate_ticks(false);
    run(&mut world, 120);
    let before = HEAP.calls();
    run(&mut world, WINDOW);
    assert_eq!((HEAP.calls() - before, world.stats().active), (0, 3000));
}

/// Porters who take, deliver, work, eat and wander. They are on the endless plane, where a walk needs no route.
fn colony() -> World {
    let mut world = restless(World::new());
    let brief = |name, action| State { duration: 0.02, jitter: 0.5, ..State::new(name, action) };
    let states = vec![
        State { good: "wood".into(), ..brief("taking", Action::Take).at(Place::Nearest, "tree") },
        brief("delivering", Action::Deliver).at(Place::Nearest, "store"),
        brief("working", Action::Work).at(Place::Workplace, "desk"),
        State { need: "food".into(), ..brief("eating", Action::Eat) },
        State { range: 3.0, ..brief("wandering", Action::Wander) },
    ];
    let transitions = vec![
        Transition::new("taking", "delivering", "done and carrying wood", 0),
        Transition::new("delivering", "working", "done", 0),
        Transition::new("working", "eating", "done", 0),
        Transition::new("eating", "wandering", "food > 50 or after 2 s", 0),
        Transition::new("wandering", "taking", "after 1 s", 0),
    ];
    let behavior = Behavior { needs: vec![Need::new("food", -100.0)], states, transitions, ..Behavior::default() };
    let group = world.add_group(GroupSettings::default()).unwrap();
    world.apply(Command::SetCharacter(group, Box::new(behavior.into()))).unwrap();
    for (kind, z) in [("tree", 0.0), ("store", 6.0), ("desk", 12.0)] {
        let goods = vec![Good::new("wood", 100_000.0)];
        let settings = SiteSettings { capacity: 100, radius: 2.0, goods, ..SiteSettings::of_kind(kind) };
        world.add_sites(settings, lattice([0.0, 0.0, z], 10, 10, 10.0)).unwrap();
    }
    world.spawn(group, lattice([0.0, 0.0, 3.0], 100, 100, 1.0)).unwrap();
    // The timer wheel has then used each slot of its first two levels.
    run(&mut world, 4200);
    world
}

/// Walkers who each follow a route of 1.2 km and 40 corners. Finding a route allocates its corners.
fn maze() -> World {
    let mut map = Map::open(64, 104);
    for wall in 0..20 {
        let y = 9 + 4 * wall;
        map = if wall % 2 == 0 { map.with([0, y], [60, y], 0) } else { map.with([3, y], [63, y], 0) };
    }
    let mut world = restless(map.world());
    let group = world.add_group(GroupSettings { speed: 8.0, ..GroupSettings::default() }).unwrap();
    let ids = world.spawn(group, lattice([1.5, 0.0, 4.5], 20, 20, 3.0)).unwrap().ids;
    let destination = Destination::Each(lattice([1.5, 0.0, 98.5], 20, 20, 3.0));
    world.apply(Command::Send { ids, destination, order: Order::default() }).unwrap();
    // The first of them are then rounding the first wall.
    run(&mut world, 120);
    world
}

/// Two armies and a tower whose blows slow and burn, and kill nobody.
fn battle() -> World {
    let mut world = restless(Site::ground(60.0).world());
    let effects = Effects { slow: 0.3, slow_time: 0.5, burn: 1.0, burn_time: 0.5, ..Effects::default() };
    let blow = Blow { damage: 1.0, knockback: 1.0, effects, ..Blow::default() };
    let projectile = Some(world.add_projectiles(ProjectileSettings { blow, ..ProjectileSettings::default() }).unwrap());
    let ranks = [
        (0, AttackKind::Projectile, 12.0, -6.0),
        (0, AttackKind::Melee, 0.5, -2.0),
        (1, AttackKind::Contact, 0.3, 1.0),
        (1, AttackKind::Cast, 9.0, 5.0),
    ];
    for (team, kind, attack_range, z) in ranks {
        let attack = Attack { kind, blow, projectile, leash: 0.0, ..Attack::default() };
        let settings = GroupSettings { team, attack, attack_range, max_health: 1e6, ..GroupSettings::default() };
        let group = world.add_group(settings).unwrap();
        world.spawn(group, lattice([-15.0, 0.0, z], 30, 60, 1.0)).unwrap();
    }
    world.add_tower(TowerSettings { projectile, ..TowerSettings::at(Vec3::new(0.0, 4.0, -8.0)) }).unwrap();
    run(&mut world, 120);
    world
}

fn trades_goods(world: &World) -> bool {
    world.stats().thoughts > 0 && !world.events().stocks.is_empty()
}

fn has_its_routes(world: &World) -> bool {
    world.stats().routes_searched > 0 && world.stats().routes_waiting == 0
}

fn trades_blows(world: &World) -> bool {
    world.stats().fighting > 50 && !world.events().impacts.is_empty() && !world.events().damage.is_empty()
}

#[test]
fn warm_ticks_do_not_allocate() {
    chase();
    let behaviours = settle("behaviours", colony(), trades_goods);
    let routes = settle("routes", maze(), has_its_routes);
    let combat = settle("combat", battle(), trades_blows);
    let faults = Vec::from_iter([&behaviours, &routes, &combat].into_iter().filter_map(|it| it.as_ref().err()));
    assert!(faults.is_empty(), "{faults:#?}");

    let maze = routes.unwrap();
    let under_way = maze.agents(&[]).into_iter().filter(|&id| maze.route_of(id).len() > 2).count();
    assert!(under_way >= 10, "only {under_way} of 20 follow a route");
}
