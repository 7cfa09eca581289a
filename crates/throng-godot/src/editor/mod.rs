//! What Throng adds to the editor.

mod baking;
mod gizmos;
mod outlines;
mod tools;
