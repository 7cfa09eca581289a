//! The fog of war equals a trace against the level's triangles, and hides what it should.

use proptest::prelude::*;
use throng::glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use throng::{Command, Edit, Error, Filter, Minimap, Shape, Target, TowerSettings, Visibility, World, WorldSettings};
use throng_bench::oracle::Triangles;
use throng_bench::scenes::{Site, obstacle};

use crate::combat::dummy;
use crate::perception::{boxes, clear_line, site_of};
use crate::{Stage, cases, v};

fn foggy(site: &Site) -> Stage {
    let mut stage = Stage::new(site);
    stage.apply(Command::Configure(WorldSettings { fog_teams: 1, fog_cell_size: 1.0, ..WorldSettings::default() }));
    stage
}

fn state(world: &World, x: f32, z: f32) -> Visibility {
    world.visibility(0, v(x, 0.0, z)).unwrap()
}

proptest! {
    #![proptest_config(cases(10))]

    #[test]
    fn the_fog_equals_a_trace(boxes in boxes(), places in prop::collection::vec((5_u32..35, 5_u32..35), 2..6)) {
        let site = site_of(boxes);
        let (mut stage, triangles) = (foggy(&site), Triangles::new(&site.triangles));
        let grid = stage.world.fog_grid().0;
        let middle = |x: u32, z: u32| grid.origin + (Vec2::new(x as f32, z as f32) + 0.5) * grid.cell;
        let is_open = |at: Vec2| clear_line(&triangles, v(at.x, 9.0, at.y), v(at.x, 0.4, at.y), 0.3) == Some(true);
        let eyes = Vec::from_iter(places.iter().map(|&(x, z)| middle(x, z)).filter(|&at| is_open(at)));
        // Their eyes are then 1.5 m up.
        stage.spawn(throng::GroupSettings { height: 1.66, separation: 0.0, ..dummy(0) }, Vec::from_iter(eyes.iter().map(|at| v(at.x, 0.0, at.y))));
        stage.run(0.25);
        let image = stage.world.fog_image(0).unwrap();
        let mut counts = [0; 2];
        for (x, z) in (2..38).flat_map(|x| (2..38).map(move |z| (x, z))).filter(|&(x, z)| is_open(middle(x, z))) {
            let at = middle(x, z);
            let near = eyes.iter().filter(|eye| eye.distance(at) <= 12.001);
            let lines = Vec::from_iter(near.map(|eye| clear_line(&triangles, v(eye.x, 1.5, eye.y), v(at.x, 1.0, at.y), 0.3)));
            let wanted = lines.contains(&Some(true));
            if wanted || !lines.contains(&None) {
                prop_assert_eq!(state(&stage.world, at.x, at.y) == Visibility::Seen, wanted, "{} from {:?}", at, eyes);
                prop_assert_eq!(image[(z * grid.size.x + x) as usize] == 255, wanted);
                counts[usize::from(wanted)] += 1;
            }
        }
        prop_assert!(counts[0] > 20 && (counts[1] > 20 || eyes.is_empty()), "{counts:?}");
    }
}

#[test]
fn targets_and_towers_lift_it_and_what_was_seen_stays_explored() {
    let mut stage = foggy(&Site::ground(120.0).block([-42.0, 0.0, -2.0], [-38.0, 4.0, 2.0]));
    let player = stage.world.add_target(Target::at(v(30.0, 0.0, 0.0))).unwrap();
    stage.world.add_tower(TowerSettings::at(v(-40.0, 1.0, 0.0))).unwrap();
    stage.run(0.25);
    assert_eq!(
        [40.0, 0.0, -25.0].map(|x| state(&stage.world, x, 0.0)),
        [Visibility::Seen, Visibility::Unexplored, Visibility::Seen]
    );
    stage.apply(Command::SetTarget(player, Target::at(v(0.0, 0.0, 40.0))));
    stage.run(0.25);
    let bytes = stage.world.save(&[]);
    stage.apply(Command::Configure(WorldSettings::default()));
    assert_eq!(stage.world.visibility(0, Vec3::ZERO), Err(Error::NoFog { team: 0 }));
    stage.world.load(&bytes).unwrap();
    assert_eq!(state(&stage.world, 40.0, 0.0), Visibility::Explored);
}

#[test]
fn a_new_wall_hides_enemies_from_queries_and_the_minimap() {
    let mut stage = foggy(&Site::ground(40.0));
    let scout = stage.spawn(dummy(0), [v(0.5, 0.0, 0.5)]);
    let enemies = stage.spawn(dummy(1), [v(8.5, 0.0, 0.5), v(-8.5, 0.0, 0.5), v(0.5, 0.0, 18.5)]);
    let colors = [(scout[0], [1; 4]), (enemies[0], [2; 4])].map(|(id, color)| (stage.agent(id).group, color)).into();
    let map =
        Minimap { area: [Vec2::splat(-20.0), Vec2::splat(20.0)], size: UVec2::splat(40), colors, seen_by: Some(0) };
    let mut shown = |command| {
        stage.apply(command);
        stage.run(0.25);
        let filter = Filter { seen_by: Some(0), team: Some(1), ..Filter::default() };
        let found = stage.world.query(&Shape::Sphere { center: Vec3::ZERO, radius: 50.0 }, &filter).unwrap();
        let pixels = stage.world.minimap(&map).unwrap();
        let pixel = |id| {
            let place = (stage.agent(id).position.xz() + 20.0).as_uvec2();
            pixels[4 * (40 * place.y + place.x) as usize]
        };
        (found, [scout[0], enemies[0], enemies[1], enemies[2]].map(pixel))
    };
    assert_eq!(shown(Command::Prepare), (enemies[..2].to_vec(), [1, 2, 2, 0]));
    let wall = Some(obstacle([4.0, 0.0, -9.0], [5.0, 4.0, 9.0]));
    assert_eq!(shown(Command::Edit(Edit::Fixture { key: 1, fixture: wall })), (vec![enemies[1]], [1, 0, 2, 0]));
    assert_eq!(shown(Command::SetHidden { ids: enemies.clone(), hidden: true }), (vec![enemies[1]], [1, 0, 0, 0]));
}

#[test]
fn many_views_are_traced_over_several_ticks_and_alike_after_a_load() {
    let site = Site::ground(200.0).block([-1.0, 0.0, -60.0], [1.0, 4.0, 60.0]);
    let mut stage = foggy(&site);
    stage.spawn(dummy(0), throng_bench::scenes::lattice([-90.0, 0.0, -90.0], 20, 400, 9.0));
    let seen = |world: &World| world.fog_image(0).unwrap().iter().filter(|&&cell| cell == 255).count();
    stage.run(0.05);
    let (early, mut copy) = (seen(&stage.world), site.world());
    copy.load(&stage.world.save(&[])).unwrap();
    for _ in 0..60 {
        stage.world.step();
        copy.step();
        assert_eq!(stage.world.fog_image(0), copy.fog_image(0));
    }
    assert!(early > 0 && seen(&stage.world) > 35_000.max(2 * early), "{early} and {}", seen(&stage.world));
}
