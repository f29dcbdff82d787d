//! Arrays, textures and surfaces.

mod arrays;
mod sampling;
mod surfaces;

type Outcome = cuvee::Result<()>;

fn numbered(len: usize) -> Vec<f32> {
    (0..len).map(|number| number as f32).collect()
}
