//! Playing a rig's clips into an animation texture.

use throng::glam::Vec3;
use throng::view::skinning::{Vertex, move_back};

use super::ThrongModel;
use super::rig::{Part, Rig};
use super::stored::Baked;
use super::texture::{AnimationTexture, Size};
use crate::prelude::*;

/// A root bone rests below this share of the model's height.
const GROUND: f32 = 0.05;
/// A clip ends as it began, but elsewhere, if its vertices stray from their common travel by less than this share of it.
const CYCLIC: f32 = 0.2;

/// Each clip that is to be baked: its name, its seconds, and the steps between its frames.
fn clips_of(rig: &Rig, model: &ThrongModel) -> Result<Vec<(String, f32, u32)>, String> {
    let player = rig.player()?;
    let all = Vec::from_iter(
        player.get_animation_list().as_slice().iter().filter(|&name| *name != "RESET").map(GString::to_string),
    );
    let timed = model.chosen(&all)?.into_iter().map(|name| {
        let seconds = player.get_animation(&name).map_or(0.0, |animation| animation.get_length()).max(1e-3);
        (name, seconds, (f64::from(seconds) * model.frame_rate).round().max(1.0) as u32)
    });
    Ok(timed.collect())
}

pub fn size(rig: &Rig, model: &ThrongModel) -> Result<Size, String> {
    let frames = clips_of(rig, model)?.iter().map(|clip| clip.2 as usize + 1).sum();
    Ok(Size { frames, vertices: rig.parts()?.iter().flat_map(|part| &part.surfaces).map(|it| it.vertices.len()).sum() })
}

pub fn run(rig: &Rig, model: &ThrongModel, size: Size) -> Result<Baked, String> {
    let (parts, mut recorded) = (rig.parts()?, AnimationTexture::new(size));
    let height = rig.pose(&parts).iter().fold(0.0, |most, vertex| vertex.position.y.max(most));
    for (name, seconds, steps) in clips_of(rig, model)? {
        // A clip leaves alone what it has no track for, so each begins from a fresh copy.
        let take = Take::new(rig, &name, &parts, seconds, model.remove_root_motion.then_some(GROUND * height))?;
        let ((first, start), (last, end)) = (take.frame(0.0), take.frame(1.0));
        let drift = if model.remove_root_motion { drift_of(&first, &last) } else { Vec3::ZERO };
        let speed = (drift + end - start).length() / seconds;
        recorded.begin(name, seconds, steps, if speed * seconds > GROUND * height { speed } else { 0.0 });
        for share in (0..=steps).map(|step| step as f32 / steps as f32) {
            let mut vertices = take.frame(share).0;
            move_back(&mut vertices, drift * share);
            recorded.add(&vertices);
        }
    }
    recorded.finish(parts.iter().flat_map(|part| &part.surfaces), model.detail_levels as usize)
}

/// One clip being played.
struct Take<'a> {
    rig: Rig,
    player: Gd<godot::classes::AnimationPlayer>,
    parts: &'a [Part],
    seconds: f32,
    /// If the root bone's travel is removed: the height that it is below, and where it rests.
    root: Option<(f32, Vec3)>,
}

impl<'a> Take<'a> {
    fn new(rig: &Rig, name: &str, parts: &'a [Part], seconds: f32, ground: Option<f32>) -> Result<Self, String> {
        let rig = Rig::copy(&rig.root)?;
        let (mut player, root) = (rig.player()?, ground.and_then(|ground| Some((ground, rig.root_bone(ground)?))));
        player.set_active(true);
        player.play_ex().name(name).custom_blend(0.0).done();
        Ok(Self { rig, player, parts, seconds, root })
    }

    /// The vertices at `share` of the clip, and the root bone's travel that was taken out of them.
    fn frame(&self, share: f32) -> (Vec<Vertex>, Vec3) {
        // At its very end a looping clip would start over, and any other would stop the player.
        let time = (share * self.seconds).min(self.seconds - 1e-4);
        self.player.clone().seek_ex(time.into()).update(true).update_only(true).done();
        let travel = self
            .root
            .and_then(|(ground, rest)| Some(self.rig.root_bone(ground)? - rest))
            .unwrap_or_default()
            .with_y(0.0);
        let mut vertices = self.rig.pose(self.parts);
        move_back(&mut vertices, travel);
        (vertices, travel)
    }
}

/// How far a clip travels that ends in the pose that it began in. One that does not, such as a fall, stays as it is.
fn drift_of(first: &[Vertex], last: &[Vertex]) -> Vec3 {
    let (moves, count) =
        (first.iter().zip(last).map(|(first, last)| last.position - first.position), first.len() as f32);
    let mean = (moves.clone().sum::<Vec3>() / count).with_y(0.0);
    if moves.map(|own| own.distance(mean)).sum::<f32>() / count < CYCLIC * mean.length() { mean } else { Vec3::ZERO }
}
