//! A copy of an animated scene, which is posed outside the tree. The engine skins nothing there or without a display,
//! so this does.

use godot::classes::{AnimationPlayer, BoneAttachment3D, MeshInstance3D, Skeleton3D};
use throng::glam::{Affine3A, Vec3};
use throng::view::skinning::{self, MeshPose, Skin, Vertex};

use super::surface::Surface;
use super::tracks::{LostTrack, keep_poses};
use crate::prelude::*;

/// It owns its nodes.
pub struct Rig {
    root: Gd<Node>,
    pub lost_tracks: Vec<LostTrack>,
}

/// A mesh of a rig.
pub struct Part {
    path: NodePath,
    pub name: String,
    pub surfaces: Vec<Surface>,
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.root.clone().free();
    }
}

fn family<T: Inherits<Node>>(root: &Gd<Node>) -> Vec<Gd<T>> {
    let below = root.find_children_ex("*").owned(false).done();
    [root.clone()].into_iter().chain(below.iter_shared()).filter_map(|node| node.try_cast().ok()).collect()
}

fn lineage(node: Gd<Node>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(Some(node), |node| node.get_parent())
}

fn is_shown(node: Gd<Node>) -> bool {
    node.try_cast::<Node3D>().map_or(true, |node| node.is_visible())
}

/// Each bone's pose in the space of its skeleton.
fn bones_of(skeleton: &Skeleton3D) -> Vec<Affine3A> {
    let (mut poses, mut open) = (vec![Affine3A::IDENTITY; skeleton.get_bone_count() as usize], Vec::new());
    let own = Vec::from_iter(
        (0..poses.len() as i32).map(|bone| (skeleton.get_bone_parent(bone), to_affine(skeleton.get_bone_pose(bone)))),
    );
    for (bone, pose) in poses.iter_mut().enumerate() {
        open.extend(std::iter::successors(Some(bone), |&bone| usize::try_from(own[bone].0).ok()).take(own.len()));
        *pose = open.drain(..).rev().fold(Affine3A::IDENTITY, |above, bone| above * own[bone].1);
    }
    poses
}

/// The bones of the skeletons that one frame has needed so far.
#[derive(Default)]
struct Skeletons(Vec<(InstanceId, Vec<Affine3A>)>);

impl Skeletons {
    /// In the space of the rig's root.
    fn bones(&mut self, skeleton: &Gd<Skeleton3D>) -> &[Affine3A] {
        let place = self.0.iter().position(|known| known.0 == skeleton.instance_id()).unwrap_or_else(|| {
            let placed = self.place(skeleton.clone().upcast());
            self.0.push((skeleton.instance_id(), bones_of(skeleton).into_iter().map(|bone| placed * bone).collect()));
            self.0.len() - 1
        });
        &self.0[place].1
    }

    fn place(&mut self, node: Gd<Node>) -> Affine3A {
        if let Ok(attachment) = node.clone().try_cast::<BoneAttachment3D>() {
            let holder = if attachment.get_use_external_skeleton() {
                node.get_node_or_null(&attachment.get_external_skeleton())
            } else {
                node.get_parent()
            };
            let skeleton = holder.and_then(|holder| holder.try_cast::<Skeleton3D>().ok());
            let bone = skeleton
                .and_then(|it| self.bones(&it).get(it.find_bone(&attachment.get_bone_name()) as usize).copied());
            if let Some(bone) = bone {
                return bone;
            }
        }
        let above = node.get_parent().map_or(Affine3A::IDENTITY, |parent| self.place(parent));
        node.try_cast::<Node3D>().map_or(above, |node| above * to_affine(node.get_transform()))
    }

    /// What each bind of a mesh's skin does to its vertices. Empty if it has no skeleton.
    fn binds(&mut self, mesh: &Gd<MeshInstance3D>) -> Vec<Affine3A> {
        let path = Some(mesh.get_skeleton_path()).filter(|path| !path.is_empty());
        let skeleton = path.map_or(mesh.get_parent(), |path| mesh.get_node_or_null(&path));
        let Some(skeleton) = skeleton.and_then(|node| node.try_cast::<Skeleton3D>().ok()) else { return Vec::new() };
        // The engine skins in the skeleton's space, and then places the result as the mesh.
        let moved = self.place(mesh.clone().upcast()) * self.place(skeleton.clone().upcast()).inverse();
        let bones = self.bones(&skeleton);
        let Some(skin) = mesh.get_skin() else {
            return (0..)
                .zip(bones)
                .map(|(bone, &pose)| moved * pose * to_affine(skeleton.get_bone_global_rest(bone)).inverse())
                .collect();
        };
        let bind = |bind| {
            let name = GString::from(&skin.get_bind_name(bind));
            let bone = if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&name) };
            moved * bones.get(bone as usize).copied().unwrap_or_default() * to_affine(skin.get_bind_pose(bind))
        };
        (0..skin.get_bind_count()).map(bind).collect()
    }
}

impl Rig {
    pub fn new(root: Gd<Node>) -> Self {
        Self { root, lost_tracks: Vec::new() }
    }

    pub fn instantiate(scene: &PackedScene) -> Result<Self, String> {
        let root = scene.can_instantiate().then(|| scene.instantiate()).flatten();
        Self::copy(&Self::new(root.ok_or("its scene is empty")?).root)
    }

    /// The copy has no scripts, stands at the origin, and plays only the tracks that pose it.
    pub fn copy(root: &Gd<Node>) -> Result<Self, String> {
        let mut rig = Self::duplicate(root)?;
        rig.lost_tracks = family::<AnimationPlayer>(&rig.root).iter_mut().flat_map(keep_poses).collect();
        Ok(rig)
    }

    /// Another of it, as it stands.
    pub fn fresh(&self) -> Result<Self, String> {
        Self::duplicate(&self.root)
    }

    fn duplicate(root: &Gd<Node>) -> Result<Self, String> {
        let root = root
            .clone()
            .call("duplicate", vslice![0])
            .try_to::<Gd<Node>>()
            .map_err(|_| "the scene cannot be copied")?;
        if let Ok(mut root) = root.clone().try_cast::<Node3D>() {
            root.set_position(Vector3::ZERO);
        }
        // The bake copies it again, and a group would then ask for a model that is busy.
        for mut node in family::<Node>(&root) {
            if node.is_class("ThrongGroup3D") {
                node.set("model", &Variant::nil());
            }
        }
        // A unique name is found through its node's owner, which a copy does not keep.
        family::<Node>(&root)
            .into_iter()
            .skip(1)
            .filter(|node| node.is_unique_name_in_owner())
            .for_each(|mut node| node.set_owner(&root));
        Ok(Self::new(root))
    }

    /// The first player that has animations.
    pub fn player(&self) -> Result<Gd<AnimationPlayer>, String> {
        let players = family::<AnimationPlayer>(&self.root);
        let first =
            players.iter().find(|player| player.get_animation_list().as_slice().iter().any(|name| *name != "RESET"));
        first.cloned().ok_or_else(|| match players.len() {
            0 => "the scene has no AnimationPlayer; add one, or give the group a mesh, which bobs".into(),
            _ => "the scene's AnimationPlayer has no animations; add some".into(),
        })
    }

    /// The meshes that are visible, or that an animation may show.
    pub fn parts(&self) -> Result<Vec<Part>, String> {
        let mut switched = Vec::new();
        if let Ok(player) = self.player() {
            let (base, names) = (player.get_node_or_null(&player.get_root_node()), player.get_animation_list());
            for animation in names.as_slice().iter().filter_map(|name| player.get_animation(&StringName::from(name))) {
                let paths = (0..animation.get_track_count()).map(|track| animation.track_get_path(track).to_string());
                switched
                    .extend(paths.filter_map(|path| base.as_ref()?.get_node_or_null(path.strip_suffix(":visible")?)));
            }
        }
        let may_show = |mesh: &Gd<MeshInstance3D>| {
            lineage(mesh.clone().upcast()).all(|node| switched.contains(&node) || is_shown(node))
        };
        let parts = family::<MeshInstance3D>(&self.root).into_iter().filter(may_show).map(|mesh| {
            let mut surfaces = Surface::all_of(&mesh);
            if Skeletons::default().place(mesh.clone().upcast()).matrix3.determinant() < 0.0 {
                surfaces.iter_mut().for_each(Surface::mirror);
            }
            Part { path: self.root.get_path_to(&mesh), name: mesh.get_name().to_string(), surfaces }
        });
        let parts = Vec::from_iter(parts.filter(|part| !part.surfaces.is_empty()));
        Some(parts).filter(|parts| !parts.is_empty()).ok_or("the scene has no visible mesh of triangles".into())
    }

    /// The paths of those of `parts` that have a `material_overlay`.
    pub fn overlaid(&self, parts: &[Part]) -> Vec<String> {
        let has_one =
            |part: &&Part| self.root.get_node_as::<MeshInstance3D>(&part.path).get_material_overlay().is_some();
        parts.iter().filter(has_one).map(|part| part.path.to_string()).collect()
    }

    /// Every vertex of `parts`, as the rig stands now.
    pub fn pose(&self, parts: &[Part]) -> Vec<Vertex> {
        let (mut skeletons, mut posed) = (Skeletons::default(), Vec::new());
        for part in parts {
            let mesh = self.root.get_node_as::<MeshInstance3D>(&part.path);
            let (placed, binds) = (skeletons.place(mesh.clone().upcast()), skeletons.binds(&mesh));
            let is_hidden = !lineage(mesh.clone().upcast()).all(is_shown);
            let shares =
                Vec::from_iter((0..mesh.get_blend_shape_count()).map(|shape| mesh.get_blend_shape_value(shape)));
            let pose = MeshPose { transform: placed, binds: &binds, shape_weights: &shares, is_hidden };
            for surface in &part.surfaces {
                let skin = Skin { vertices: &surface.vertices, weights: &surface.binds, shapes: &surface.shapes };
                skinning::skin(&skin, &pose, &mut posed);
            }
        }
        posed
    }

    /// Where the lowest bone is that all others hang from and that rests below `height`, if there is one. Clips move
    /// that to travel.
    pub fn root_bone(&self, height: f32) -> Option<Vec3> {
        let skeleton = family::<Skeleton3D>(&self.root).into_iter().next()?;
        let only = |bones: PackedInt32Array| (bones.len() == 1).then(|| bones[0]);
        let chain = std::iter::successors(only(skeleton.get_parentless_bones()), |&bone| {
            only(skeleton.get_bone_children(bone))
        });
        let (mut skeletons, rest) = (Skeletons::default(), |bone| to_vec3(skeleton.get_bone_global_rest(bone).origin));
        let placed = skeletons.place(skeleton.clone().upcast());
        let bone = chain.take_while(|&bone| placed.transform_point3(rest(bone)).y.abs() < height).last()?;
        Some(skeletons.bones(&skeleton)[bone as usize].translation.into())
    }
}
