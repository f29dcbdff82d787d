//! Cube maps.

/// The face that a direction points at, and the place on that face, from 0 to 1 each way.
pub(crate) fn on_cube([x, y, z]: [f32; 3]) -> (u32, [f32; 2]) {
    let (axis, major, across, down) = if z.abs() >= x.abs().max(y.abs()) {
        (2, z, x * z.signum(), -y)
    } else if y.abs() >= x.abs() {
        (1, y, x, z * y.signum())
    } else {
        (0, x, -z * x.signum(), -y)
    };
    let face = axis * 2 + u32::from(major.is_sign_negative());
    (face, [across, down].map(|along| along / major.abs() * 0.5 + 0.5))
}
