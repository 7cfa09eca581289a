//! Playing a rig's clips into an animation texture.

use throng::glam::Vec3;
use throng::view::skinning::{Vertex, move_back};

use super::ThrongModel;
use super::rig::{Part, Rig};
use super::stored::Baked;
use super::texture::{AnimationTexture, Size};
use super::tracks::LostTrack;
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
    let clips = clips_of(rig, model)?;
    for lost in rig.lost_tracks.iter().filter(|lost| clips.iter().any(|clip| clip.0 == lost.clip)) {
        let LostTrack { clip, path } = lost;
        godot_warn!(
            "ThrongModel: the track \"{path}\" of \"{clip}\" is not baked; key transforms, bones or blend shapes, and use \
             set_tints or set_shader_values for looks."
        );
    }
    for path in rig.overlaid(&parts) {
        godot_warn!("ThrongModel: the material_overlay of \"{path}\" is not baked; make it a next_pass.");
    }
    for (name, seconds, steps) in clips {
        // A clip leaves alone what it has no track for, so each begins from a fresh copy.
        let take = Take::new(rig, &name, &parts, seconds, model.remove_root_motion.then_some(GROUND * height))?;
        let ((first, start), (last, end)) = (take.frame(0.0), take.frame(1.0));
        let drift = if model.remove_root_motion { drift_of(&first, &last) } else { Vec3::ZERO };
        let withheld =
            if model.remove_root_motion { withheld_travel(rig, &name, &parts, seconds)? } else { Vec3::ZERO };
        let speed = (drift + withheld + end - start).length() / seconds;
        recorded.begin(name, seconds, steps, if speed * seconds > GROUND * height { speed } else { 0.0 });
        for share in (0..=steps).map(|step| step as f32 / steps as f32) {
            let mut vertices = take.frame(share).0;
            move_back(&mut vertices, drift * share);
            recorded.add(&vertices);
        }
    }
    let mut baked = recorded.finish(parts.iter().flat_map(|part| &part.surfaces), model.detail_levels as usize)?;
    for part in parts {
        baked.parts.add(part.name, part.surfaces.iter().map(|surface| surface.vertices.len()).sum());
    }
    Ok(baked)
}

/// The travel in a clip that the player keeps out of the pose, as it does that of its `root_motion_track`.
fn withheld_travel(rig: &Rig, name: &str, parts: &[Part], seconds: f32) -> Result<Vec3, String> {
    if rig.player()?.get_root_motion_track().is_empty() {
        return Ok(Vec3::ZERO);
    }
    let travel = |rig: &Rig| {
        let take = Take::new(rig, name, parts, seconds, None)?;
        Ok::<_, String>(mean_travel(&take.frame(0.0).0, &take.frame(1.0).0))
    };
    let travelling = rig.fresh()?;
    travelling.player()?.set_root_motion_track(&NodePath::default());
    Ok(travel(&travelling)? - travel(rig)?)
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
        let rig = rig.fresh()?;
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

/// How far the vertices move over the ground.
fn mean_travel(first: &[Vertex], last: &[Vertex]) -> Vec3 {
    let sum: Vec3 = first.iter().zip(last).map(|(first, last)| last.position - first.position).sum();
    (sum / first.len() as f32).with_y(0.0)
}

/// How far a clip travels that ends in the pose that it began in. One that does not, such as a fall, stays as it is.
fn drift_of(first: &[Vertex], last: &[Vertex]) -> Vec3 {
    let mean = mean_travel(first, last);
    let strays = first.iter().zip(last).map(|(first, last)| (last.position - first.position).distance(mean));
    if strays.sum::<f32>() / (first.len() as f32) < CYCLIC * mean.length() { mean } else { Vec3::ZERO }
}
