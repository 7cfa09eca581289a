//! `ThrongSiteND`.

use crate::driver::{SiteLink, SiteUpdate};
use crate::nodes::prelude::*;

#[twins]
member_class_nd! {
    /// A home, a field, a tree, a store or a desk: a place that agents claim and use.
    ///
    /// Out of the tree it is unloaded: nobody finds it, but it keeps its stocks and progress. Freeing it removes it,
    /// unless it has a [member key]. For thousands of sites, [method ThrongWorldND.add_sites] needs no nodes. Hours are
    /// on the game's clock.
    pub struct ThrongSiteND {
        #[init(val = SiteLink::new(&ClassesND))]
        pub(crate) link: SiteLink,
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
        /// Where its users stand or lie, in its own space. Up to 256. Users beyond them stand as at any site.
        #[export]
        slots, set_slots: PackedVectorNArray = PackedVectorNArray::new();
        /// The way that the user of each slot faces, or one way for all. With none, or zero, it faces the site.
        #[export]
        slot_facings, set_slot_facings: PackedVectorNArray = PackedVectorNArray::new();
        /// How many may wait in line for it. They are served in the order in which they reach the line.
        #[export(range = (0.0, 256.0))]
        queue_length, set_queue_length: i64 = 0;
        /// The way that the line runs, in its own space. At zero it runs out from the door, or else {along +Z|down}. It
        /// bends at walls.
        #[export]
        queue_direction, set_queue_direction: VectorN = VectorN::ZERO;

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
        /// The most of all goods together that there is room for. 0 is no limit.
        #[export(range = (0.0, 1000.0, 0.1, or_greater))]
        stock_capacity, set_stock_capacity: f64 = 0.0;
        /// Whether the site is removed once it is empty, as goods on the ground are. It cannot have a footprint.
        #[export]
        temporary, set_temporary: bool = false;

        /// The goods that haulers bring it, besides its [member inputs]. With any, agents put no others there, and those
        /// who take and deliver use none of its [member capacity].
        #[export_group(name = "Hauling")]
        #[export]
        accepts, set_accepts: PackedStringArray = PackedStringArray::new();
        /// Haulers bring a good only while it holds less than this share of its limit.
        #[export(range = (0.0, 1.0, 0.01))]
        refill_below, set_refill_below: f64 = 1.0;
        /// How many who haul, take or deliver it has room for at once, in places of their own. 0 is no such limit.
        #[export(range = (0.0, 100.0, 1.0, or_greater))]
        haul_capacity, set_haul_capacity: i64 = 0;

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
