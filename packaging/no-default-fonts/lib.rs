//! Leaves egui's own fonts out of packages. Plenum never draws with them, but egui-snarl turns their feature on.

pub const HACK_REGULAR: &[u8] = &[];
pub const NOTO_EMOJI_REGULAR: &[u8] = &[];
pub const UBUNTU_LIGHT: &[u8] = &[];
pub const EMOJI_ICON: &[u8] = &[];
