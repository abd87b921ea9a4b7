//! The desk for layers of mentions.

fn main() {
    #[cfg(target_arch = "wasm32")]
    goldlens_desk::browser::start(&goldlens_desk::browser::face::MENTIONS);
}
