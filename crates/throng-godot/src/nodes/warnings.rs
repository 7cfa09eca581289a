//! What is wrong with a node's set-up, each with its remedy.

#[twins]
use crate::nodes::debug::ThrongDebugND;
#[twins]
use crate::nodes::extent::ExtentND;
#[twins]
use crate::nodes::fixtures::{ThrongLinkND, ThrongObstacleND, ThrongZoneND};
use crate::nodes::prelude::*;
#[twins]
use crate::nodes::site::ThrongSiteND;
#[twins]
use crate::nodes::spawner::ThrongSpawnerND;
#[twins]
use crate::nodes::{bodies::ThrongBodiesND, prop::ThrongPropND};
#[twins]
use crate::nodes::{platform::ThrongPlatformND, sounds::ThrongSoundsND, stand_ins::ThrongStandInsND};
#[twins]
use crate::nodes::{projectiles::ThrongProjectilesND, tower::ThrongTowerND};

fn when(is_wrong: bool, warning: &str) -> Option<String> {
    is_wrong.then(|| warning.to_owned())
}

fn list(warnings: &[Option<String>]) -> PackedStringArray {
    warnings.iter().flatten().map(GString::from).collect()
}

/// The nodes of `class` in the scene that `node` is saved in.
fn in_scene(node: &Node, class: &str) -> usize {
    let Some(root) = node.get_owner() else { return 0 };
    root.find_children_ex("*").type_(class).owned(false).done().len() + usize::from(root.is_class(class))
}

/// A scene with no world is no fault: it may be a player's, or use an autoload.
fn world_warning(node: &Node, dimension: Dimension) -> Option<String> {
    let class = dimension.class("ThrongWorld");
    let mut above = std::iter::successors(node.get_parent(), |node| node.get_parent());
    match above.find(|node| node.get_class().begins_with("ThrongWorld")) {
        Some(world) => when(
            !world.is_class(class.as_str()),
            &format!("The world above it is not a {class}. Use the classes of one dimension."),
        ),
        None => when(in_scene(node, &class) > 1, "The scene has several worlds. Put it under one, or set its World."),
    }
}

/// What is wrong with a member's world, unless it `has_chosen` one, and then its `own` warnings.
fn member_warnings(node: &Node, dimension: Dimension, has_chosen: bool, own: &[Option<String>]) -> PackedStringArray {
    let mut warnings = vec![if has_chosen { None } else { world_warning(node, dimension) }];
    warnings.extend_from_slice(own);
    list(&warnings)
}

/// Gives each member its `warnings`, from what is wrong with `this` beside its world.
#[twins]
macro_rules! warned_nd {
    ($($class:ident |$this:ident| $own:expr;)*) => {$(
        impl $class {
            pub(crate) fn warnings(&self) -> PackedStringArray {
                let $this = self;
                member_warnings(&$this.base(), SpaceND::DIMENSION, $this.get_world().is_some(), &$own)
            }
        }
    )*};
}

#[twins]
warned_nd! {
    ThrongLevelND |level| [level.bake_warning().map(String::from)];
    ThrongGroupND |group| [
        group.character().err().map(|error| format!("Its behaviour cannot be used: {error}.")),
        group.advice().first().map(|advice| format!("In its behaviour, {advice}.")),
        group.check_clip_keys().err().map(|error| format!("Its Clips cannot be used: {error}.")),
        group.model_warning(),
        when(
            group.attack_kind == ThrongGroupND::ATTACK_PROJECTILE && group.get_projectiles().is_none(),
            "Its attacks fire nothing. Set its Projectiles, or choose another Attack Kind.",
        ),
    ];
    ThrongTargetND |target| [when(
        target.base().get_parent().is_some_and(|parent| !parent.is_class("NodeND")) && target.base().get_owner().is_some(),
        "Its parent has no position for it to follow. Put it under the player's NodeND.",
    )];
    ThrongPropND |prop| [when(
        prop.radius == 0.0 && ExtentND::of_parent(&prop.base()).is_none(),
        "It has no size, so it pushes nobody. Put it under a body with a collision shape, or set its Radius.",
    )];
    ThrongBodiesND |bodies| [
        when(bodies.collision_layer == 0, "Nothing can meet its bodies. Put them on a Collision Layer."),
        when(bodies.max_count == 0, "It has no bodies to lend. Raise its Max Count."),
    ];
    ThrongSiteND |site| [when(
        site.door != VectorN::ZERO && {
            let (door, half) = (site.space().point(site.door).abs(), site.space().point(site.footprint) / 2.0);
            door.x < half.x && door.z < half.z
        },
        "Its door is inside its footprint, where nobody can stand. Move the Door out.",
    )];
    ThrongObstacleND |obstacle| [obstacle.fixture().err().map(|error| format!("It cannot be placed: {error}."))];
    ThrongLinkND |link| [when(link.end == VectorN::ZERO, "It leads nowhere. Set its End.")];
    ThrongPlatformND |platform| [when(platform.end == VectorN::ZERO, "It goes nowhere. Set its End.")];
    ThrongStandInsND |pool| [when(
        pool.get_group().is_none() || pool.scene.is_none(),
        "It has nothing to show. Set its Group and its Scene.",
    )];
    ThrongSoundsND |sounds| [when(sounds.stream.is_none(), "It has nothing to play. Set its Stream.")];
    ThrongSpawnerND |spawner| [
        when(spawner.spawned_group().is_none(), "It has nothing to spawn. Set its Group, or make it a child of one."),
        when(
            2.0 * spawner.min_distance as f32 >= SpaceND { unit: 1.0 }.point(spawner.size).with_y(0.0).length(),
            "Its Min Distance covers its whole region. Lower that, or raise its Size.",
        ),
    ];
    ThrongZoneND |zone| [when(
        zone.cost == 0 && !zone.room && zone.access == 0 && zone.speed == 1.0 && zone.terrain == 0,
        "It changes nothing. Give it a Cost, a Speed, a Terrain or an Access mask, or turn Room on.",
    )];
    ThrongTowerND |tower| [when(
        tower.get_projectiles().is_none() && tower.attack_damage == 0.0 && tower.attack_knockback == 0.0 && tower.attack_effects.is_none(),
        "Its shots do nothing. Set its Projectiles, or its Attack Damage.",
    )];
    ThrongProjectilesND |projectiles| [when(projectiles.max_count == 0, "None can be fired. Raise its Max Count.")];
}

#[twins]
impl ThrongWorldND {
    pub(crate) fn warnings(&self) -> PackedStringArray {
        let levels = self.base().find_children_ex("*").type_("ThrongLevelND").owned(false).done().len();
        list(&[when(levels > 1, "It has several levels, and only the last counts. Put all the geometry under one.")])
    }
}

#[twins]
impl ThrongDebugND {
    pub(crate) fn warnings(&self) -> PackedStringArray {
        list(&[match self.view < Self::VIEW_FIELD {
            true => when(self.get_level().is_none(), "This view shows a level's cells. Set its Level."),
            false => when(self.get_group().is_none(), "This view shows a group's ways. Set its Group."),
        }])
    }
}

impl crate::nodes::replicator::ThrongReplicator {
    pub(crate) fn warnings(&self) -> PackedStringArray {
        let node = self.base();
        let has_several = in_scene(&node, "ThrongWorld2D") + in_scene(&node, "ThrongWorld3D") > 1;
        list(&[when(
            has_several && self.find_world().is_none(),
            "The scene has several worlds. Put it under one, or set its World.",
        )])
    }
}
