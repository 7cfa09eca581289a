//! A tick allocates nothing once its buffers have grown. It has a binary to itself because it counts every allocation.

use throng::glam::Vec3;
use throng::{GroupSettings, Target};
use throng_bench::heap::Counting;
use throng_bench::scenes::{Site, lattice};

#[global_allocator]
static HEAP: Counting = Counting::new();

#[test]
fn warm_ticks_do_not_allocate() {
    let mut world = Site::ground(120.0).world();
    let group = world.add_group(GroupSettings { speed: 0.5, direct_range: 200.0, ..GroupSettings::default() }).unwrap();
    world.spawn(group, lattice([-55.0, 0.0, -55.0], 60, 3000, 0.9)).unwrap();
    world.add_target(Target::at(Vec3::new(50.0, 0.0, 50.0))).unwrap();
    (0..120).for_each(|_| _ = world.step());
    let before = HEAP.calls();
    (0..60).for_each(|_| _ = world.step());
    assert_eq!((HEAP.calls() - before, world.stats().active), (0, 3000));
}
