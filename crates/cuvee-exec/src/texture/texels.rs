//! The memory behind a texture or a surface.

/// A box of texels in global memory, row after row. Layers and the faces of cubes are its slices.
#[derive(Clone, Copy, Debug)]
pub struct Texels {
    /// The address of the first.
    pub address: u64,
    /// The width, height and depth. Each is at least 1.
    pub size: [u32; 3],
    /// The bytes from one row to the next.
    pub pitch: u64,
    /// The type of each channel.
    pub channel: Channel,
    /// The channels in a texel: 1, 2 or 4.
    pub channels: u8,
}

/// The type of one of a texel's values, with its size in bytes: 1, 2 or 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// An unsigned integer.
    Unsigned(u8),
    /// A signed integer.
    Signed(u8),
    /// `f16` or `f32`.
    Float(u8),
}

impl Channel {
    /// Its size.
    pub fn bytes(self) -> u8 {
        let (Self::Unsigned(bytes) | Self::Signed(bytes) | Self::Float(bytes)) = self;
        bytes
    }
}

impl Texels {
    /// The size of one texel.
    pub fn texel_bytes(&self) -> u64 {
        u64::from(self.channel.bytes()) * u64::from(self.channels)
    }

    /// The address of a byte of a row.
    pub(crate) fn address_of(&self, [byte, y, z]: [u64; 3]) -> u64 {
        let row = z.wrapping_mul(self.size[1].into()).wrapping_add(y);
        self.address.wrapping_add(row.wrapping_mul(self.pitch)).wrapping_add(byte)
    }
}
