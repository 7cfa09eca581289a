//! `ThrongSiteND`.

use crate::driver::{SiteLink, SiteUpdate};
use crate::nodes::prelude::*;

#[twins]
member_class_nd! {
    /// A place that agents with a [ThrongBehavior] claim and use, such as a home, a field, a tree, a store or a desk.
    /// All hours are on the game's clock.
    ///
    /// While the node is out of the scene tree, the site is unloaded: no agent finds it, but it keeps its stocks and
    /// work progress. Freeing the node removes the site, unless it has a [member key].
    ///
    /// For thousands of sites, use [method ThrongWorldND.add_sites], which needs no nodes.
    pub struct ThrongSiteND {
        #[init(val = SiteLink::new(&ClassesND))]
        pub(crate) link: SiteLink,
    }
    properties {
        /// The kind of site, such as "home" or "store". Agents and scripts search for sites by kind.
        #[export]
        kind, set_kind: GString = "home".into();
        /// A name that lets the site's state outlive this node, for streaming. The next site that is added with the
        /// same key takes over that state. If empty, freeing the node removes the site.
        #[export]
        key, set_key: GString = GString::new();
        /// How many agents can claim the site at once. An agent holds one claim while it uses the site, is on its way
        /// there, or has the site as its home or workplace.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        capacity, set_capacity: i64 = 1;
        /// Whether agents can find and use the site.
        #[export]
        enabled, set_enabled: bool = true;

        /// The radius of the area that the site's users spread out over, in {metres|pixels}. It applies only if the
        /// site has no [member footprint] and no [member door].
        #[export_group(name = "Shape")]
        #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
        radius, set_radius: f64 = 1.0, in metres;
        /// The size of a solid box that {stands on|is centred on} the site's position, in {metres|pixels}. Agents use
        /// the site from the edge of the box. Zero means no box.
        #[export]
        footprint, set_footprint: VectorN = VectorN::ZERO;
        /// The point from which agents use the site, in the site's local space. Keep it clear of the
        /// [member footprint]. Zero means no door.
        #[export]
        door, set_door: VectorN = VectorN::ZERO;
        /// Whether agents go inside while they use the site. They are then not drawn, and do not block other agents.
        #[export]
        hides_occupants, set_hides_occupants: bool = false;
        /// Up to 256 points where the site's users stand or lie, in the site's local space. When all slots are taken,
        /// further users stand as they would at a site with no slots.
        #[export]
        slots, set_slots: PackedVectorNArray = PackedVectorNArray::new();
        /// The direction that the user of each of the [member slots] faces. Give one for each slot, or one for all.
        /// With an empty array or a zero vector, the user faces the site.
        #[export]
        slot_facings, set_slot_facings: PackedVectorNArray = PackedVectorNArray::new();
        /// How many agents may wait in a queue for the site. They are served in the order in which they reach the
        /// queue. 0 means no queue.
        #[export(range = (0.0, 256.0))]
        queue_length, set_queue_length: i64 = 0;
        /// The direction in which the queue runs, in the site's local space. If zero, the queue runs outwards from the
        /// [member door], or {along +Z|downwards} if there is no door. The queue bends at walls.
        #[export]
        queue_direction, set_queue_direction: VectorN = VectorN::ZERO;

        /// Makes the site less attractive: each point makes it seem farther away by [member ThrongWorldND.risk_weight].
        /// [method ThrongWorldND.find_site] explains how a site is chosen.
        #[export_group(name = "Discovery")]
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        risk, set_risk: f64 = 0.0;
        /// The distance beyond which the site becomes less attractive to an agent, in {metres|pixels}. The excess
        /// distance is multiplied by [member ThrongWorldND.comfort_weight], and added as a penalty.
        /// [method ThrongWorldND.find_site] explains how a site is chosen.
        #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
        comfort_distance, set_comfort_distance: f64 = 0.0;
        /// Makes the site more attractive: each point makes it seem nearer by [member ThrongWorldND.priority_weight].
        /// Haulers also serve the site with the highest priority first. [method ThrongWorldND.find_site] explains how a
        /// site is chosen.
        #[export(range = (0.0, 100.0, 0.01, or_less, or_greater))]
        priority, set_priority: f64 = 0.0;

        /// The goods that the site starts with: [code]{"wood": 20}[/code]. To change its stocks during play, use
        /// [method ThrongWorldND.add_stock].
        #[export_group(name = "Goods")]
        #[export]
        stocks, set_stocks: VarDictionary = VarDictionary::new();
        /// The most of each good that the site has room for: [code]{"wood": 50}[/code]. A good that is not listed has
        /// no limit.
        #[export]
        limits, set_limits: VarDictionary = VarDictionary::new();
        /// How much of each good grows back per hour of the game's clock: [code]{"wood": 0.5}[/code].
        #[export]
        regrowth, set_regrowth: VarDictionary = VarDictionary::new();
        /// The most that the site can hold of all goods together. 0 means no limit.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        stock_capacity, set_stock_capacity: f64 = 0.0;
        /// Whether the site is removed once it is empty, like a heap of dropped goods. A temporary site cannot have a
        /// [member footprint].
        #[export]
        temporary, set_temporary: bool = false;

        /// The goods that haulers bring to the site, besides its [member inputs]. If any are listed, agents deliver no
        /// other goods here. Agents that take or deliver goods then use none of the site's [member capacity].
        #[export_group(name = "Hauling")]
        #[export]
        accepts, set_accepts: PackedStringArray = PackedStringArray::new();
        /// Haulers bring a good only while the site's stock of it is below this fraction of its limit. See
        /// [member limits].
        #[export(range = (0.0, 1.0, 0.01))]
        refill_below, set_refill_below: f64 = 1.0;
        /// How many agents can haul, take or deliver goods at the site at once. These places are separate from
        /// [member capacity]. 0 means no such limit.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        haul_capacity, set_haul_capacity: i64 = 0;

        /// The hours that one worker needs to complete the site's work, on the game's clock. At 0 the work never
        /// completes, and progress only adds up.
        #[export_group(name = "Work")]
        #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "h"))]
        work, set_work: f64 = 0.0;
        /// Whether the site's work starts again after each completion.
        #[export]
        repeats, set_repeats: bool = true;
        /// The goods that each completion of the work takes from the site's stocks: [code]{"wheat": 2}[/code]. Work
        /// stops while any are missing.
        #[export]
        inputs, set_inputs: VarDictionary = VarDictionary::new();
        /// The goods that each completion of the work produces: [code]{"flour": 1}[/code]. Work stops while there is no
        /// room for them.
        #[export]
        outputs, set_outputs: VarDictionary = VarDictionary::new();
        /// If set, the [member outputs] go at once to the best site of this kind that has room. If empty, they go into
        /// this site's own stocks.
        #[export]
        output_kind, set_output_kind: GString = GString::new();
    }
    impl {
        /// Goods were added to the site or taken from it. Regrowth is reported only when a stock reaches one unit or
        /// its limit. [signal ThrongWorldND.stocks_changed] reports the same for all sites.
        #[signal]
        fn stocks_changed();
        /// The site ran out of a good.
        #[signal]
        fn depleted();
        /// The site's work was completed.
        #[signal]
        fn work_completed();

        /// The site's id, which the methods of [ThrongWorldND] take. Returns 0 if the site has never been in a world.
        #[func]
        fn get_site_id(&self) -> i64 {
            self.link.id().map_or(0, |id| id.0 as i64)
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

    /// Its properties, in the order of the driver's `OPTIONS`.
    fn values(&self) -> [Variant; 28] {
        [
            self.kind.to_variant(),
            self.key.to_variant(),
            self.capacity.to_variant(),
            self.radius.to_variant(),
            self.footprint.to_variant(),
            self.door.to_variant(),
            self.hides_occupants.to_variant(),
            self.risk.to_variant(),
            self.comfort_distance.to_variant(),
            self.priority.to_variant(),
            self.enabled.to_variant(),
            self.stocks.to_variant(),
            self.limits.to_variant(),
            self.regrowth.to_variant(),
            self.work.to_variant(),
            self.repeats.to_variant(),
            self.inputs.to_variant(),
            self.outputs.to_variant(),
            self.output_kind.to_variant(),
            self.accepts.to_variant(),
            self.stock_capacity.to_variant(),
            self.refill_below.to_variant(),
            self.haul_capacity.to_variant(),
            self.temporary.to_variant(),
            self.queue_length.to_variant(),
            self.queue_direction.to_variant(),
            self.slots.to_variant(),
            self.slot_facings.to_variant(),
        ]
    }

    /// Brings its site's place up to date, and the property that has `changed`. What scripts have set by its id stays.
    /// Unless it `stays`, it is about to leave the tree.
    fn place(&mut self, stays: bool, changed: &str) -> Result<(), String> {
        let world = self.find_world();
        let node = self.base().clone();
        let space = self.space();
        let placed = SpaceND::global_transform(&node);
        let values = self.values();
        let update = SiteUpdate {
            node: node.upcast(),
            world,
            space: space.erased(),
            position: space.point(placed.origin),
            rotation: SpaceND::heading(placed) * SpaceND::TURN,
            values: &values,
            changed,
            stays,
        };
        self.link.update(update, &mut self.rescaled)
    }

    fn unload(&mut self) {
        _ = self.place(false, "");
    }

    fn retire(&mut self) {
        let node = self.base().instance_id();
        self.link.withdraw(node);
        self.leave();
    }
}

#[twins]
crate::nodes::fixtures::placed_nd!(ThrongSiteND, unload, retire);
