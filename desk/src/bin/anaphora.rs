//! The desk for coreference and zero anaphora.

fn main() {
    #[cfg(target_arch = "wasm32")]
    goldlens_desk::browser::start(&goldlens_desk::browser::face::ANAPHORA);
}
