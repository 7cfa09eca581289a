//! `ThrongModel`.

mod bake;
mod openvat;
mod parts;
mod rig;
mod stored;
mod surface;
mod texture;
mod tracks;

use godot::classes::{Engine, Mesh};
use godot::global::Error as Code;
pub(crate) use parts::{find_part, read_variants};
use stored::Baked;
use throng::view::{Clip, MAX_DETAILS};

use crate::prelude::*;

checked_class! {
    /// An animated character for the agents of a [ThrongGroup3D]. It is baked into a mesh and vertex animation textures
    /// (VAT), which hold every frame of its animations.
    ///
    /// ```gdscript
    /// var model := ThrongModel.new()
    /// model.scene = preload("res://knight.glb")
    /// model.bake()      # or press Bake in the inspector
    /// group.model = model
    /// ```
    ///
    /// The bake is stored in the resource, so it is best to save the model as a [code].res[/code] file of its own.
    /// Baking works headless, and in an exported game. If a group is given a model that has a source but no bake, the
    /// group bakes it.
    #[derive(GodotClass)]
    #[class(init, tool, base = Resource)]
    pub struct ThrongModel {
        base: Base<Resource>,
        /// Bakes the model, as [method bake] does.
        #[var(get, no_set, hint = TOOL_BUTTON, hint_string = "Bake,Bake", usage_flags = [EDITOR])]
        bake_button: PhantomVar<Callable>,
        /// The size of the bake, or the reason why the model cannot be baked. It is worked out before any bake starts.
        #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
        summary: PhantomVar<GString>,
        /// The stored result of the bake.
        #[var(get, set, usage_flags = [STORAGE])]
        data: PhantomVar<VarDictionary>,
        baked: Option<Baked>,
        /// A stored bake that cannot be used, which is kept so that saving loses nothing.
        refused: VarDictionary,
        described: std::cell::OnceCell<GString>,
        /// Whether it is making the nodes that it bakes.
        is_reading: bool,
        /// Counts the changes that groups must follow.
        pub(crate) revision: u64,
    }
    properties {
        /// The character to bake, which may be any scene with an [AnimationPlayer]. Its visible meshes may be skinned,
        /// attached to bones or rigid, and may have blend shapes. None of the scene's scripts run in the tree. Only the
        /// animation tracks that pose or hide meshes are played.
        #[export]
        scene, set_scene: Option<Gd<PackedScene>> = None;
        /// The JSON file of an OpenVAT export, to bake instead of [member scene]. The export's mesh and textures must
        /// be in the same folder.
        #[export(file = "*.json")]
        openvat_file, set_openvat_file: GString = GString::new();
        /// The names of the animations to bake. If empty, all animations except RESET are baked.
        #[export]
        clips_to_bake, set_clips_to_bake: PackedStringArray = PackedStringArray::new();
        /// How many frames are baked for each second of the scene's animations. Drawing uses interpolation between the
        /// frames.
        #[export(range = (1.0, 120.0, 1.0, suffix = "Hz"))]
        frame_rate, set_frame_rate: f64 = 30.0;
        /// Whether a clip that travels over the ground is baked in place. The clip's ground speed is remembered, so
        /// that playback can match an agent's speed.
        #[export]
        remove_root_motion, set_remove_root_motion: bool = true;
        /// The most LOD meshes to bake, counting the full mesh. Each has about a third of the triangles of the one
        /// before, if its shape allows.
        #[export(range = (1.0, 6.0))]
        detail_levels, set_detail_levels: i64 = 3;
        /// The most memory that the animation textures may take, in megabytes. A larger bake is refused.
        #[export(range = (1.0, 2000.0, 1.0, suffix = "MB"))]
        memory_limit, set_memory_limit: f64 = 512.0;

        /// How tall the model is drawn in its first frame, in metres. At 0 the model keeps its own size. Changing this
        /// needs no new bake.
        #[export_group(name = "Placing")]
        #[export(range = (0.0, 100.0, 0.01, suffix = "m"))]
        height, set_height: f64 = 0.0;
        /// Whether the model faces +Z, as glTF characters do. If off, it faces -Z. Changing this needs no new bake.
        #[export]
        use_model_front, set_use_model_front: bool = true;
    }
    impl {
        /// Bakes [member scene] or [member openvat_file], and blocks until that is done. A bake that fails reports why,
        /// and the previous bake stays.
        #[func]
        fn bake(&mut self) -> Code {
            let baked = self.source().and_then(|source| source.bake(self));
            self.keep("bake", baked)
        }

        /// Like [method bake], but bakes a copy of [param root]. Use it for a character that a script has built or
        /// loaded.
        #[func]
        fn bake_node(&mut self, root: Option<Gd<Node>>) -> Code {
            let root = root.filter(Gd::is_instance_valid).ok_or("root is null; give a node".to_owned());
            let baked = root.and_then(|root| self.read(|| rig::Rig::copy(&root))?.bake(self));
            self.keep("bake_node", baked)
        }

        /// Returns the size that [method bake] would produce, without baking. The dictionary has the numbers of
        /// [code]vertices[/code], [code]frames[/code] and [code]bytes[/code]. It is empty after an error.
        #[func]
        fn estimate(&mut self) -> VarDictionary {
            let size = Self::explained("estimate", self.source().and_then(|source| source.size(self)));
            size.map(texture::Size::to_dictionary).unwrap_or_default()
        }

        /// Whether the model has been baked.
        #[func]
        pub fn is_baked(&self) -> bool {
            self.baked.is_some()
        }

        /// Returns the size of the present bake. The dictionary has the numbers of [code]vertices[/code],
        /// [code]frames[/code] and [code]bytes[/code]. It is empty if the model has not been baked.
        #[func]
        fn get_bake_info(&self) -> VarDictionary {
            self.baked.as_ref().map(|baked| baked.size.to_dictionary()).unwrap_or_default()
        }

        /// The names of the clips that were baked.
        #[func]
        pub fn get_clip_names(&self) -> PackedStringArray {
            self.baked.iter().flat_map(|baked| &baked.names).map(GString::from).collect()
        }

        /// The names of the model's parts, which are the meshes of the baked scene. The first 24 can be shown or hidden
        /// for each agent, with [member ThrongGroup3D.variants] and [method ThrongWorld3D.set_part_visible].
        #[func]
        fn get_part_names(&self) -> PackedStringArray {
            self.part_names().iter().map(GString::from).collect()
        }

        /// The length of a baked clip, in seconds.
        #[func]
        fn get_clip_length(&self, clip: GString) -> f32 {
            Self::explained("get_clip_length", self.clip(&clip)).map_or(0.0, |clip| clip.seconds)
        }

        /// The ground speed of the root motion that the bake removed from a clip. See [member remove_root_motion].
        #[func]
        fn get_clip_speed(&self, clip: GString) -> f32 {
            Self::explained("get_clip_speed", self.clip(&clip)).map_or(0.0, |clip| clip.speed)
        }

        /// The model's LOD meshes, posed in their first frame, with the most detailed first. Each vertex has its index
        /// in [code]CUSTOM0[/code].
        #[func]
        fn get_meshes(&self) -> Array<Gd<Mesh>> {
            self.baked.iter().flat_map(|baked| baked.meshes.iter().cloned()).collect()
        }

        /// Where each vertex is at a time in a clip, as read from the textures and before it is placed.
        #[func]
        fn _get_vertices(&mut self, clip: GString, seconds: f32) -> PackedVector3Array {
            let read = self.clip(&clip).and_then(|clip| self.baked.as_mut().ok_or(UNBAKED)?.vertices(&clip, seconds));
            Self::explained("_get_vertices", read).unwrap_or_default()
        }

        #[func]
        fn get_bake_button(&self) -> Callable {
            let id = self.base().instance_id();
            // The editor asks this of a model that nothing holds yet, which a reference of ours would free.
            Callable::from_fn("press", move |_| {
                live::<Self>(Some(id)).into_iter().for_each(|mut model| model.bind_mut().press());
            })
        }

        #[func]
        fn get_summary(&self) -> GString {
            let baked = self.baked.as_ref().map(|it| it.size);
            let describe = || match (self.open().and_then(|source| source.size(self)), baked) {
                (Ok(size), _) if baked != Some(size) => format!("To bake: {size}"),
                (Ok(size), _) | (_, Some(size)) => format!("Baked: {size}"),
                (Err(error), None) => error,
            };
            let shown = Engine::singleton().is_editor_hint().then(|| self.described.get_or_init(|| GString::from(&describe())));
            shown.cloned().unwrap_or_default()
        }

        #[func]
        fn get_data(&self) -> VarDictionary {
            self.baked.as_ref().map_or(self.refused.clone(), Baked::to_dictionary)
        }

        #[func]
        fn set_data(&mut self, data: VarDictionary) {
            self.baked = (!data.is_empty()).then(|| Self::explained("loading its bake", Baked::from_dictionary(&data))).flatten();
            self.refused = if self.baked.is_some() { VarDictionary::new() } else { data };
            (self.revision, self.described) = (self.revision + 1, Default::default());
        }
    }
}

const UNBAKED: &str = "it has no bake; give it a scene, and press Bake or call bake()";

enum Source {
    Rig(rig::Rig),
    OpenVat(Box<openvat::Export>),
}

impl Source {
    fn size(&self, model: &ThrongModel) -> Result<texture::Size, String> {
        match self {
            Self::Rig(rig) => bake::size(rig, model),
            Self::OpenVat(export) => export.size(model),
        }
    }

    fn bake(&self, model: &ThrongModel) -> Result<Baked, String> {
        let size = self.size(model)?;
        size.check(model.memory_limit)?;
        if Engine::singleton().is_editor_hint() {
            godot_print!("Baking {size}.");
        }
        match self {
            Self::Rig(rig) => bake::run(rig, model, size),
            Self::OpenVat(export) => export.bake(model, size),
        }
    }
}

/// What a group needs to draw a model.
pub(crate) struct Fitting {
    pub meshes: Vec<Gd<Mesh>>,
    pub uniforms: Vec<(&'static str, Variant)>,
    pub clips: Vec<Clip>,
    pub names: Vec<String>,
    /// What makes it stand as an agent does, and all that it reaches before that.
    pub placed: Transform3D,
    pub bounds: Aabb,
}

impl ThrongModel {
    fn explained<T>(call: &str, result: Result<T, String>) -> Option<T> {
        result.map_err(|error| godot_error!("ThrongModel: {call}: {error}.")).ok()
    }

    fn accept(&mut self, name: &str) -> bool {
        let valid = check_ranges(&[
            ("frame_rate", self.frame_rate, 1.0, 120.0),
            ("detail_levels", self.detail_levels as f64, 1.0, MAX_DETAILS as f64),
            ("memory_limit", self.memory_limit, 0.0, 2000.0),
            ("height", self.height, 0.0, 1000.0),
        ]);
        self.described.take();
        self.revision += u64::from(["height", "use_model_front"].contains(&name));
        Self::explained(name, valid.map_err(|error| error.to_string())).is_some()
    }

    fn source(&mut self) -> Result<Source, String> {
        match self.scene.clone().filter(|_| self.openvat_file.is_empty()) {
            Some(scene) => self.read(|| rig::Rig::instantiate(&scene)),
            None => self.open(),
        }
    }

    /// Like [`Self::source`], for a scene that does not use this model. No scene that was loaded from a file can.
    fn open(&self) -> Result<Source, String> {
        match &self.scene {
            _ if !self.openvat_file.is_empty() => {
                openvat::Export::open(&self.openvat_file).map(Box::new).map(Source::OpenVat)
            }
            Some(scene) => rig::Rig::instantiate(scene).map(Source::Rig),
            None => Err("it has nothing to bake; set its scene or its openvat_file".into()),
        }
    }

    /// Making nodes runs their setters, and a group among them may take this very model.
    fn read(&mut self, make: impl FnOnce() -> Result<rig::Rig, String>) -> Result<Source, String> {
        if std::mem::replace(&mut self.is_reading, true) {
            return Err("its scene bakes it again as it is made; take that call out".into());
        }
        let rig = {
            let _unbound = self.base_mut();
            make()
        };
        self.is_reading = false;
        rig.map(Source::Rig)
    }

    fn keep(&mut self, call: &str, baked: Result<Baked, String>) -> Code {
        let Some(baked) = Self::explained(call, baked) else { return Code::ERR_INVALID_DATA };
        (self.baked, self.revision, self.described) = (Some(baked), self.revision + 1, Default::default());
        // A group may be in the middle of taking it.
        self.base_mut().call_deferred("emit_changed", &[]);
        Code::OK
    }

    fn press(&mut self) {
        if self.bake() == Code::OK && Engine::singleton().is_editor_hint() {
            let mut own = self.base_mut();
            own.notify_property_list_changed();
            if own.is_built_in() {
                godot::classes::EditorInterface::singleton().mark_scene_as_unsaved();
            } else {
                godot::classes::ResourceSaver::singleton().save(&*own);
            }
        }
    }

    fn clip(&self, name: &GString) -> Result<Clip, String> {
        let baked = self.baked.as_ref().ok_or(UNBAKED)?;
        find_clip(&baked.names, &name.to_string()).map(|place| baked.clips[usize::from(place)].clone())
    }

    /// The names of the clips that were asked for, out of `all`.
    fn chosen(&self, all: &[String]) -> Result<Vec<String>, String> {
        let mut chosen = Vec::new();
        for name in self.clips_to_bake.as_slice().iter().map(GString::to_string) {
            find_clip(all, &name)?;
            if !chosen.contains(&name) {
                chosen.push(name);
            }
        }
        Ok(if chosen.is_empty() { all.to_vec() } else { chosen })
    }

    pub(crate) fn part_names(&self) -> Vec<String> {
        self.baked.as_ref().map(|baked| baked.parts.names.clone()).unwrap_or_default()
    }

    /// Whether its scene or its settings would now give a bake of another size. Only the editor can tell.
    pub(crate) fn is_outdated(&self) -> bool {
        self.baked.is_some() && self.get_summary().begins_with("To bake")
    }

    pub(crate) fn bake_if_needed(&mut self) {
        if self.baked.is_none() && !self.is_reading && (self.scene.is_some() || !self.openvat_file.is_empty()) {
            self.bake();
        }
    }

    pub(crate) fn fitting(&mut self) -> Result<Fitting, String> {
        let baked = self.baked.as_mut().ok_or(UNBAKED)?;
        let scale =
            if self.height > 0.0 { self.height as f32 / baked.meshes[0].get_aabb().end().y.max(1e-6) } else { 1.0 };
        let turn = if self.use_model_front { -scale } else { scale };
        Ok(Fitting {
            uniforms: baked.uniforms()?,
            meshes: baked.meshes.clone(),
            clips: baked.clips.clone(),
            names: baked.names.clone(),
            placed: Transform3D::IDENTITY.scaled(Vector3::new(turn, scale, turn)),
            bounds: baked.bounds,
        })
    }
}

/// The number of the clip `name`.
pub fn find_clip(names: &[String], name: &str) -> Result<u16, String> {
    names.iter().position(|own| own == name).map(|place| place as u16).ok_or_else(|| match names {
        [] => format!("there is no clip \"{name}\", or any other; give the group something animated first"),
        _ => format!("there is no clip \"{name}\"; use one of: {}", names.join(", ")),
    })
}
