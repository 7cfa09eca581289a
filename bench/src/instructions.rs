//! The `peers` crowd and stretches of the pinned scenes for callgrind to count, on the calling thread.

use std::f32::consts::FRAC_1_SQRT_2;
use std::hint::black_box;
use std::ops::Range;

use serde_json::{Value, json};
use throng::glam::Vec3;
use throng::view::{Bars, Clip, Eye, Frame, Looks, Style};
use throng::{GroupId, Handle, World};
use throng_bench::scenes::{BATTLE, COLONY, HORDE, ROUTES, Scene};

/// The ticks of the horde that are drawn, twice each. A blast kills some in their midst.
const DRAWN: Range<u64> = 190..270;
/// Those of them that are not counted.
const COLD_TICKS: u64 = 10;

/// Callgrind counts only inside this function, which `cargo xtask bench instructions` names to it.
#[inline(never)]
fn counted_work(work: &mut dyn FnMut()) {
    work();
    // This keeps the call above from becoming a jump, and the function from being merged with another.
    black_box("counted_work");
}

pub fn run(name: &str) -> Value {
    match name {
        "crowd" => count_crowd(),
        "horde" => count_ticks(&HORDE, 30..270),
        "routes" => count_ticks(&ROUTES, 30..480),
        "colony" => count_ticks(&COLONY, 60..760),
        "battle" => count_ticks(&BATTLE, 30..330),
        "drawing" => count_frames(),
        _ => panic!("the scenes are crowd, horde, routes, colony, battle and drawing"),
    }
}

/// The commands between the ticks are not counted.
fn count_ticks(scene: &Scene, ticks: Range<u64>) -> Value {
    let mut world = scene.world();
    scene.run_to(&mut world, ticks.start);
    for _ in ticks {
        scene.direct_strictly(&mut world);
        counted_work(&mut || {
            world.step();
        });
    }
    json!({ "agents": world.agent_count(), "hash": format!("{:016x}", world.checksum()) })
}

/// Nearly all of this is steering and moving.
fn count_crowd() -> Value {
    let mut world = throng_bench::scenes::peers(10_000);
    for _ in 0..20 {
        world.step();
    }
    for _ in 0..40 {
        counted_work(&mut || {
            world.step();
        });
    }
    json!({ "agents": world.agent_count(), "hash": format!("{:016x}", world.checksum()) })
}

fn style(group: GroupId, occludes: bool) -> Style {
    let clip = |number: u32| Clip { seconds: 1.0, first: 25 * number, steps: 24, ..Clip::default() };
    Style {
        clips: (0..5).map(clip).collect(),
        acts: [0, 1, 2, 3, 4].map(Some),
        details: vec![15.0, 30.0],
        scale_variation: 0.1,
        shadow_range: 5.0,
        bars: Bars::Hurt,
        occludes,
        ..Style::new(group)
    }
}

fn looks(world: &World) -> Looks {
    let mut styles = Vec::new();
    for (key, handle) in world.keys() {
        if let Handle::Group(group) = handle {
            styles.push(style(group, key == "walkers"));
        }
    }
    let mut looks = Looks::default();
    looks.set_styles(styles);
    looks
}

/// A camera that looks along -z, and sees 90 degrees each way.
fn eye(position: Vec3) -> Eye {
    let side = |across: Vec3| (across + Vec3::NEG_Z) * FRAC_1_SQRT_2;
    let normals = [side(Vec3::X), side(Vec3::NEG_X), side(Vec3::Y), side(Vec3::NEG_Y), Vec3::NEG_Z, Vec3::Z];
    let mut planes = normals.map(|normal| normal.extend(-normal.dot(position)));
    // The far plane.
    planes[5].w += 200.0;
    Eye { planes, position, parallel: None, zoom: 1.0 }
}

fn count_frames() -> Value {
    let mut world = HORDE.world();
    HORDE.run_to(&mut world, DRAWN.start);
    let mut looks = looks(&world);
    let mut frame = Frame::default();
    let batches = looks.styles().iter().map(Style::batches).sum::<usize>() + 1;
    let mut buffers = vec![vec![0; 2 * world.agent_count() * 64]; batches];
    let mut batches = Vec::from_iter(buffers.iter_mut().map(Vec::as_mut_slice));
    let mut rows = 0;
    for tick in DRAWN {
        HORDE.run_to(&mut world, tick + 1);
        let eyes = [eye(Vec3::new((tick - DRAWN.start) as f32 * 0.1 - 4.0, 9.0, 32.0))];
        let mut draw = || {
            looks.observe(&world);
            for blend in [0.25, 0.75] {
                rows += frame.sift(&world, &mut looks, &eyes, blend).iter().sum::<usize>();
                frame.write_instances(&world, &looks, false, &mut batches);
            }
        };
        if tick < DRAWN.start + COLD_TICKS {
            draw();
        } else {
            counted_work(&mut draw);
        }
    }
    assert!(rows > 0, "the camera sees nobody");
    json!({ "agents": world.agent_count(), "rows": rows })
}
