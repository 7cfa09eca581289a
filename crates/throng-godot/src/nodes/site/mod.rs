//! `ThrongSite2D` and `ThrongSite3D`.

mod options;

use std::collections::{BTreeMap, BTreeSet};

use options::OPTIONS;
use throng::glam::Affine3A;
use throng::{SiteId, SiteSettings};

use crate::nodes::prelude::*;

/// The parents of site nodes, each with where it last was and its sites. The engine tells a node that its parent has
/// moved only at the end of the frame, so a query looks at these first.
pub type Carriers = BTreeMap<InstanceId, (Affine3A, BTreeSet<InstanceId>)>;

#[twins]
member_class_nd! {
    /// A home, a field, a tree, a store or a desk: a place that agents claim and use.
    ///
    /// Out of the tree it is unloaded: nobody finds it, but it keeps its stocks and progress. Freeing it removes it,
    /// unless it has a [member key]. For thousands of sites, [method ThrongWorldND.add_sites] needs no nodes. Hours are
    /// on the game's clock.
    pub struct ThrongSiteND {
        /// Its world, its id there, and its parent then.
        site: Option<(InstanceId, SiteId, Option<InstanceId>)>,
    }
    properties {
        /// What agents and scripts look for it by.
        #[export]
        kind, set_kind: GString = "home".into();
        /// With a key, its state outlives the node, and the next site that is added with that key takes it over.
        #[export]
        key, set_key: GString = GString::new();
        /// How many claims it takes at once. Living or working here is one, and so is being on the way here.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        capacity, set_capacity: i64 = 1;
        /// Whether it can be found and used.
        #[export]
        enabled, set_enabled: bool = true;

        /// With no footprint and no door, agents spread out over this.
        #[export_group(name = "Shape")]
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 1.0, in metres;
        /// The sides of a solid box that {stands on|is centred on} it, or zero. Agents use it from its edge.
        #[export]
        footprint, set_footprint: VectorN = VectorN::ZERO;
        /// Where it is used from, in its own space; or zero for no door. Keep it clear of the footprint.
        #[export]
        door, set_door: VectorN = VectorN::ZERO;
        /// Whether those who use it are undrawn and in nobody's way meanwhile.
        #[export]
        hides_occupants, set_hides_occupants: bool = false;

        /// Counts against it. See [method ThrongWorldND.find_site].
        #[export_group(name = "Discovery")]
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        risk, set_risk: f64 = 0.0;
        /// Distance beyond this counts against it once more.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        comfort_distance, set_comfort_distance: f64 = 0.0;
        /// Counts for it.
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        priority, set_priority: f64 = 0.0;

        /// What it holds at first: [code]{"wood": 20}[/code]. Later, use [method ThrongWorldND.add_stock].
        #[export_group(name = "Goods")]
        #[export]
        stocks, set_stocks: VarDictionary = VarDictionary::new();
        /// The most of each good that there is room for. Any other has no limit.
        #[export]
        limits, set_limits: VarDictionary = VarDictionary::new();
        /// How much of each good grows back in an hour.
        #[export]
        regrowth, set_regrowth: VarDictionary = VarDictionary::new();

        /// The hours of one worker that complete it. At 0 progress only adds up.
        #[export_group(name = "Work")]
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "h"))]
        work, set_work: f64 = 0.0;
        /// Whether work starts again once it is complete.
        #[export]
        repeats, set_repeats: bool = true;
        /// What a completion takes from its stocks. Work stops while that is missing.
        #[export]
        inputs, set_inputs: VarDictionary = VarDictionary::new();
        /// What a completion makes. Work stops while there is no room for it.
        #[export]
        outputs, set_outputs: VarDictionary = VarDictionary::new();
        /// Outputs go at once to the best site of this kind that has room, and not into its own stocks.
        #[export]
        output_kind, set_output_kind: GString = GString::new();
    }
    impl {
        /// See [signal ThrongWorldND.stocks_changed].
        #[signal]
        fn stocks_changed();
        /// It ran out of a good.
        #[signal]
        fn depleted();
        /// Its work was completed.
        #[signal]
        fn work_completed();

        /// Its id for the world's calls, or 0 while it has never been in a world.
        #[func]
        fn get_site_id(&self) -> i64 {
            self.site.map_or(0, |site| site.1.0 as i64)
        }
    }
}

#[twins]
impl ThrongSiteND {
    fn check(&mut self, name: &str) -> bool {
        let placed = self.place(true, name);
        report(&self.base(), name, placed).is_some()
    }

    fn join(&mut self) {
        self.check("placing it");
    }

    /// Those of its options that are `wanted`.
    fn options(&self, wanted: impl Fn(&str) -> bool) -> VarDictionary {
        let Self { kind, key, stocks, limits, regrowth, inputs, outputs, output_kind, .. } = self;
        let values = vslice![
            *kind,
            *key,
            self.capacity,
            self.radius,
            self.footprint,
            self.door,
            self.hides_occupants,
            self.risk,
            self.comfort_distance,
            self.priority,
            self.enabled,
            *stocks,
            *limits,
            *regrowth,
            self.work,
            self.repeats,
            *inputs,
            *outputs,
            *output_kind
        ]
        .to_vec();
        let mut options = VarDictionary::new();
        OPTIONS
            .into_iter()
            .zip(values)
            .filter(|option| wanted(option.0))
            .for_each(|(name, value)| options.set(name, &value));
        options
    }

    /// Brings its site's place up to date, and the property that has `changed`. What scripts have set by its id stays.
    /// Unless it `stays`, it is about to leave the tree.
    fn place(&mut self, stays: bool, changed: &str) -> Result<(), String> {
        let (world, node, space) = (self.find_world(), self.base().clone(), self.space());
        if world.as_ref().zip(self.site).is_some_and(|(world, site)| world.instance_id() != site.0) {
            self.withdraw();
        }
        let (placed, home) = (SpaceND::global_transform(&node), live::<ThrongWorldND>(self.site.map(|site| site.0)));
        let loaded = stays && world.as_ref().is_some_and(|world| node.is_inside_tree() || !world.is_inside_tree());
        let present =
            home.as_ref().zip(self.site).and_then(|(world, site)| world.bind().settings_of(node.instance_id(), site.1));
        let present = present.filter(|_| !std::mem::take(&mut self.rescaled));
        let options = self.options(|name| present.is_none() || name == changed);
        let rotation = SpaceND::heading(placed) * SpaceND::TURN;
        let settings = space
            .read_site(SiteSettings { loaded, rotation, ..present.unwrap_or(SiteSettings::of_kind("")) }, &options)?;
        // It is added only once it is in use, so that a scene can set its key first.
        let Some(mut world) = home.or(world.filter(|_| loaded)) else { return Ok(()) };
        let parent = node.get_parent().as_ref().map(Gd::instance_id);
        let id = world.bind_mut().admit_site(
            node.instance_id(),
            self.site.map(|site| site.1),
            settings,
            space.point(placed.origin),
        )?;
        world.bind_mut().carry(node.instance_id(), self.site.and_then(|site| site.2), parent.filter(|_| loaded));
        self.site = Some((world.instance_id(), id, parent));
        Ok(())
    }

    /// Its world has been loaded, and there its site is `id`.
    pub(crate) fn take_site(&mut self, id: throng::SiteId) {
        self.site.iter_mut().for_each(|site| site.1 = id);
    }

    fn unload(&mut self) {
        _ = self.place(false, "");
    }

    fn retire(&mut self) {
        self.withdraw();
        self.leave();
    }

    fn withdraw(&mut self) {
        let node = self.base().instance_id();
        if let Some((mut world, (_, id, parent))) =
            self.site.take().and_then(|site| Some((live::<ThrongWorldND>(Some(site.0))?, site)))
        {
            world.bind_mut().carry(node, parent, None);
            world.bind_mut().retire_site(node, id);
        }
    }
}

#[twins]
crate::nodes::fixtures::placed_nd!(ThrongSiteND, unload, retire);
