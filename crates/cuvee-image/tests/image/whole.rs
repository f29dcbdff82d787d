//! What holds for every image that is accepted. The `fuzz` folder uses it too.

use cuvee_image::{Image, bytes_at};

/// Returns whether the bytes were accepted.
pub fn check_if_accepted(bytes: &[u8]) -> bool {
    let Ok(image) = Image::new(bytes) else { return false };
    // SAFETY: an accepted image is whole, which is the claim under test.
    let seen = unsafe { bytes_at(image.as_ptr()) }.unwrap();
    assert!(seen.len() <= image.as_bytes().len());
    if let Ok(Some(listing)) = image.list_machine_code() {
        assert!(listing.kernels.len() + listing.variables.len() < bytes.len());
    }
    if let Ok(Some(text)) = image.ptx_for(90) {
        assert!(text.is_ascii() && !text.contains('\0'));
    }
    true
}
