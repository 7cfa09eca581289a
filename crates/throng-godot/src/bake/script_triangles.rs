//! The triangles that scripts give to a 3D level.

use throng::Geometry;

#[derive(Default)]
pub struct ScriptTriangles {
    lasting: Geometry,
    /// Those from handlers of `bake_started`, which give them again for each bake.
    from_handlers: Geometry,
    /// Whether those were given to an earlier bake than the last one to start.
    are_old: bool,
}

impl ScriptTriangles {
    pub fn start_bake(&mut self) {
        self.are_old = true;
    }

    /// Where new triangles go. The first from a bake's handlers replace those that were given to the bake before.
    pub fn room(&mut self, is_from_handler: bool) -> &mut Geometry {
        if !is_from_handler {
            return &mut self.lasting;
        }
        if std::mem::take(&mut self.are_old) {
            self.from_handlers = Geometry::default();
        }
        &mut self.from_handlers
    }

    pub fn is_empty(&self) -> bool {
        self.lasting.is_empty() && self.from_handlers.is_empty()
    }

    pub fn add_to(&self, geometry: &mut Geometry) {
        geometry.extend(&self.lasting);
        geometry.extend(&self.from_handlers);
    }
}
