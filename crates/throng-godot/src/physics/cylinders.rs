//! A prop's box as agents meet it: a row of upright cylinders.

use throng::Prop;
use throng::glam::{Mat3A, Vec3};

/// A faster prop pushes as if it had this speed, in metres a second.
const MAX_SPEED: f32 = 500.0;
/// A prop counts as at most this many times as long as it is wide.
const MAX_SLIMNESS: f32 = 16.0;

/// The columns of `sides` are the edges of the box.
pub fn cylinders_in_box(center: Vec3, sides: Mat3A, velocity: Vec3, mass: f32) -> Vec<Prop> {
    let velocity = velocity.clamp_length_max(MAX_SPEED);
    let cylinders = fill([sides.x_axis, sides.y_axis, sides.z_axis].map(Vec3::from))
        .map(|(offset, radius, height)| Prop { center: center + offset, radius, height, velocity, mass });
    // Physics may have flung it out of all bounds.
    cylinders.filter(|prop| prop.validate().is_ok()).collect()
}

/// Upright cylinders in a row that stand for the box with these `sides`: each one's offset, radius and height.
fn fill(mut sides: [Vec3; 3]) -> impl Iterator<Item = (Vec3, f32, f32)> {
    let lengths = sides.map(Vec3::length);
    let (least, most) = (lengths.into_iter().fold(f32::MAX, f32::min), lengths.into_iter().fold(0.0, f32::max));
    // A ball is the same however it has rolled.
    if most < 1.05 * least {
        sides = [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| axis * most);
    }
    let height = sides.iter().map(|side| side.y.abs()).sum();
    sides = sides.map(|side| side.with_y(0.0));
    sides.sort_by(|a, b| b.length().total_cmp(&a.length()));
    let (long, width) = (sides[0], sides[1].length().max(sides[0].length() / MAX_SLIMNESS).max(1e-3));
    let (count, span) = ((2.0 * long.length() / width - 1.2).ceil().max(1.0), long - long.normalize_or_zero() * width);
    (0..count as u32)
        .map(move |place| (span * (place as f32 - 0.5 * (count - 1.0)) / (count - 1.0).max(1.0), 0.5 * width, height))
}
