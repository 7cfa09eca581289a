//! Small levels, each built round a way that crowds go wrong.

use throng::glam::{Affine3A, Quat, Vec3};
use throng::{Role, shapes};

use super::Site;

/// A corridor 16 m wide with walls one cell thick, which runs from (-100, 8) to (8, 8) and turns towards (8, 60).
/// There is open ground on the other side of every wall.
pub fn l_bend() -> Site {
    Site::ground(220.0)
        .walls([-100.0, 0.0, 0.0], [16.0, 12.0, 60.0], 0.25)
        .block([-100.0, 0.0, 16.0], [0.0, 12.0, 16.25])
        .block([-0.25, 0.0, 16.0], [0.0, 12.0, 60.0])
}

/// A wall along z = 0 with a 1 m door at x = 0 and a 4 m gate at x = 20. The gate is door 0, and shut.
pub fn door_and_gate() -> Site {
    Site::ground(60.0)
        .block([-30.0, 0.0, -0.25], [-0.5, 5.0, 0.25])
        .block([0.5, 0.0, -0.25], [18.0, 5.0, 0.25])
        .block([22.0, 0.0, -0.25], [30.0, 5.0, 0.25])
        .door(0, [18.0, 0.0, -0.25], [22.0, 5.0, 0.25])
}

/// The top of the tower, and the inside of the room, of [`tower_and_room`].
pub const TOWER_TOP: Vec3 = Vec3::new(-12.0, 13.0, 0.0);
pub const WINDOW_ROOM: Vec3 = Vec3::new(14.0, 0.0, 0.0);

/// A tower whose top juts out 1.5 m all round, and a roofed room whose only opening is a window 4 m up its far side.
pub fn tower_and_room() -> Site {
    Site::ground(60.0)
        .block([-14.0, 0.0, -2.0], [-10.0, 12.0, 2.0])
        .block([-15.5, 12.0, -3.5], [-8.5, 13.0, 3.5])
        .block([8.7, 0.0, -5.3], [19.3, 8.0, -5.0])
        .block([8.7, 0.0, 5.0], [19.3, 8.0, 5.3])
        .block([8.7, 0.0, -5.0], [9.0, 8.0, 5.0])
        .block([19.0, 0.0, -5.0], [19.3, 4.1, 5.0])
        .block([19.0, 6.3, -5.0], [19.3, 8.0, 5.0])
        .block([19.0, 4.1, -5.0], [19.3, 6.3, -1.1])
        .block([19.0, 4.1, 1.1], [19.3, 6.3, 5.0])
        .block([8.7, 8.0, -5.3], [19.3, 8.3, 5.3])
}

/// A walled yard with a little of everything: a ramp and stairs up to a bridge at height 3, a ledge to drop from, a
/// round tower, a wall at an angle, and door 0 in the wall of a pen.
pub fn courtyard() -> Site {
    let turned = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.6), Vec3::new(-12.0, 1.5, 14.0));
    let site = Site::ground(64.0)
        .walls([-30.0, 0.0, -30.0], [30.0, 8.0, 30.0], 0.25)
        .block([-10.0, 2.7, -2.0], [10.0, 3.0, 2.0])
        .ramp([-20.0, 0.0, 0.0], [-10.0, 3.0, 0.0], 4.0)
        .block([-26.0, 0.0, -26.0], [-18.0, 2.0, -18.0])
        .mesh(&shapes::cylinder(3.0, 7.0), Affine3A::from_translation(Vec3::new(0.0, 3.5, -16.0)), Role::Solid)
        .mesh(&shapes::cuboid(Vec3::new(14.0, 3.0, 0.1)), turned, Role::Solid)
        .block([14.0, 0.0, 14.0], [14.25, 3.0, 30.0])
        .block([14.0, 0.0, 14.0], [20.0, 3.0, 14.25])
        .block([23.0, 0.0, 14.0], [30.0, 3.0, 14.25])
        .door(0, [20.0, 0.0, 14.0], [23.0, 3.0, 14.25]);
    (0..15)
        .map(|step| step as f32)
        .fold(site, |site, step| site.block([10.0 + step * 0.3, 0.0, -2.0], [10.3 + step * 0.3, 3.0 - step * 0.2, 2.0]))
}

/// A walled town of 14 houses, 8 m square and 8 m apart. A ramp leads to the roof at (-8, 3, 8), and door 0 into a pen
/// round (-8, 0, -8).
pub fn town() -> Site {
    let mut site = Site::ground(72.0)
        .walls([-34.0, 0.0, -34.0], [34.0, 6.0, 34.0], 0.25)
        .ramp([6.0, 0.0, 8.0], [-4.0, 3.0, 8.0], 3.0)
        .block([-12.0, 0.0, -12.0], [-4.0, 3.0, -11.75])
        .block([-12.0, 0.0, -12.0], [-11.75, 3.0, -4.0])
        .block([-4.25, 0.0, -12.0], [-4.0, 3.0, -4.0])
        .block([-12.0, 0.0, -4.25], [-10.0, 3.0, -4.0])
        .block([-6.0, 0.0, -4.25], [-4.0, 3.0, -4.0])
        .door(0, [-10.0, 0.0, -4.25], [-6.0, 3.0, -4.0]);
    for column in 0..4 {
        for row in 0..4 {
            if column == row && (1..=2).contains(&row) {
                continue;
            }
            let x = 16.0 * column as f32 - 28.0;
            let z = 16.0 * row as f32 - 28.0;
            let height = 3.0 + ((column + row) % 3) as f32;
            site = site.block([x, 0.0, z], [x + 8.0, height, z + 8.0]);
        }
    }
    site
}
