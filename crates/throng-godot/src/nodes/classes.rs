//! The driver's way to the classes of each dimension. Each method finds a node by its id, and forwards.

use godot::classes::MultiMesh;
use throng::{GroupId, ProjectileSettings, SiteId, TowerSettings, World};

use super::replicator::ThrongReplicator;
#[twins]
use super::spawner::ThrongSpawnerND;
#[twins]
use super::{projectiles::ThrongProjectilesND, prop::ThrongPropND, site::ThrongSiteND, tower::ThrongTowerND};
use crate::driver::{Classes, Drawing, FrameInput, PropSample, SpawnerSample, TargetNode};
use crate::nodes::prelude::*;
use crate::render::RenderState;
#[twins]
use crate::render::{RendererND, SceneND};

#[twins]
pub struct ClassesND;

#[twins]
impl Classes for ClassesND {
    fn usual_space(&self) -> Space {
        SpaceND::USUAL.erased()
    }

    fn new_drawing(&self) -> Box<dyn Drawing> {
        Box::new(RendererND::default())
    }

    fn is_world(&self, node: Gd<Node>) -> bool {
        node.try_cast::<ThrongWorldND>().is_ok()
    }

    fn world(&self, node: InstanceId) -> Option<WorldHandle> {
        live::<ThrongWorldND>(Some(node)).map(ThrongWorldND::handle)
    }

    fn group_in(&self, value: &Variant) -> Option<InstanceId> {
        value.try_to::<Gd<ThrongGroupND>>().ok().map(|group| group.instance_id())
    }

    fn sync_group(&self, node: InstanceId, driver: &mut Driver, id: GroupId) {
        if let Some(mut group) = live::<ThrongGroupND>(Some(node)) {
            let mut group = group.bind_mut();
            group.send_character(driver, id);
            group.warn_if_unarmed();
            group.report_clip_keys();
            group.report_advice();
        }
    }

    fn reset_group(&self, node: InstanceId) -> bool {
        let Some(mut group) = live::<ThrongGroupND>(Some(node)) else { return false };
        group.bind_mut().forget_sent();
        true
    }

    fn outfit(&self, node: InstanceId, name: &str, variant: i64) -> Option<Result<throng::Outfit, String>> {
        Some(live::<ThrongGroupND>(Some(node))?.bind().outfit(name, variant))
    }

    fn target(&self, node: InstanceId) -> Option<Box<dyn TargetNode>> {
        Some(Box::new(live::<ThrongTargetND>(Some(node))?.bind().hold()))
    }

    fn sample_prop(&self, node: InstanceId) -> Option<PropSample> {
        live::<ThrongPropND>(Some(node))?.bind().sample()
    }

    fn sample_spawner(&self, node: InstanceId, is_world_in_tree: bool) -> Option<SpawnerSample> {
        live::<ThrongSpawnerND>(Some(node))?.bind().sample(is_world_in_tree)
    }

    fn projectile_settings(&self, node: InstanceId) -> Option<ProjectileSettings> {
        live::<ThrongProjectilesND>(Some(node))?.bind().settings().ok()
    }

    fn tower_settings(&self, node: InstanceId, driver: &Driver) -> Option<TowerSettings> {
        live::<ThrongTowerND>(Some(node))?.bind().settings(Some(driver)).ok()
    }

    fn hide_projectiles(&self, node: InstanceId) {
        if let Some(mut projectiles) = live::<ThrongProjectilesND>(Some(node)) {
            projectiles.bind_mut().batch().hide();
        }
    }

    fn site_key(&self, node: InstanceId) -> Option<String> {
        live::<ThrongSiteND>(Some(node)).map(|site| site.bind().key.to_string())
    }

    fn set_site_id(&self, node: InstanceId, id: SiteId) {
        if let Some(mut site) = live::<ThrongSiteND>(Some(node)) {
            site.bind_mut().link.set_id(id);
        }
    }

    fn is_baking(&self, level: InstanceId) -> bool {
        live::<ThrongLevelND>(Some(level)).is_some_and(|level| level.bind().is_baking())
    }

    fn door_node(&self, level: InstanceId, number: usize) -> Option<Gd<Node>> {
        live::<ThrongLevelND>(Some(level))?.bind().door_node(number)
    }

    fn wants_a_host(&self, replicator: InstanceId) -> bool {
        live::<ThrongReplicator>(Some(replicator)).is_some_and(|replicator| replicator.bind().wants_a_host())
    }

    fn exchange(&self, replicator: InstanceId) {
        if let Some(replicator) = live::<ThrongReplicator>(Some(replicator)) {
            ThrongReplicator::work(replicator, 0.0);
        }
    }
}

#[twins]
fn live_groups_nd(groups: &[(InstanceId, GroupId)]) -> Vec<(Gd<ThrongGroupND>, GroupId)> {
    groups.iter().filter_map(|&(node, id)| Some((live::<ThrongGroupND>(Some(node))?, id))).collect()
}

#[twins]
impl Drawing for RendererND {
    fn refresh_groups(&mut self, state: &mut RenderState, groups: &[(InstanceId, GroupId)]) {
        self.refresh(state, live_groups_nd(groups).as_slice());
    }

    fn draw_frame(&mut self, state: &mut RenderState, frame: &FrameInput) {
        let FrameInput { world, sim, space, groups, projectiles, blend, bounds, changed, has_moved } = *frame;
        let node = Gd::<NodeND>::from_instance_id(world);
        let scene = SceneND { node: &node, sim, space: SpaceND::of(space), blend, bounds, changed, has_moved };
        self.draw(state, live_groups_nd(groups).as_slice(), &scene);
        for &(node, id) in projectiles {
            if let Some(mut node) = live::<ThrongProjectilesND>(Some(node)) {
                state.uploaded += node.bind_mut().draw(id, &scene);
            }
        }
    }

    fn hide_groups(&mut self, state: &mut RenderState) {
        self.hide(state);
    }

    fn group_batches(
        &mut self,
        state: &RenderState,
        sim: &World,
        space: Space,
        id: GroupId,
    ) -> Vec<(Gd<MultiMesh>, PackedFloat32Array)> {
        self.batches(state, sim, SpaceND::of(space), id)
    }
}
