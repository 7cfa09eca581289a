//! The public test data, which lies beside the checkout and is never copied into it.

use std::path::{Path, PathBuf};

use throng::Triangle;
use throng::glam::Vec3;

/// The file at `relative` in the data folder. Without it, says that the caller is skipped.
pub fn find(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(relative);
    if !path.exists() {
        // Written past the test harness's capture, so that a skip is never silent.
        use std::io::Write;
        let _ = writeln!(std::io::stderr(), "skipped: ../shared/data/{relative} is not there");
    }
    path.exists().then_some(path)
}

/// The triangles of a Wavefront OBJ file.
pub fn load_obj(path: &Path) -> Vec<Triangle> {
    let options = tobj::LoadOptions { triangulate: true, ..Default::default() };
    let (models, _) = tobj::load_obj(path, &options).expect("the level is a valid OBJ file");
    let triangles = models.iter().flat_map(|model| {
        let corner = |index: u32| Vec3::from_slice(&model.mesh.positions[index as usize * 3..]);
        model.mesh.indices.as_chunks().0.iter().map(move |corners: &[u32; 3]| corners.map(corner))
    });
    triangles.collect()
}
