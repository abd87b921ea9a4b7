//! The desk for morphology, senses, dependencies and roles.

fn main() {
    #[cfg(target_arch = "wasm32")]
    goldlens_desk::browser::start(&goldlens_desk::browser::face::WORDS);
}
