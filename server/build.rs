//! Builds the browser bundle, so that plain `cargo build` gives one binary with everything inside.
//! Each asset is named by its content, and compressed here once.

use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

const TARGET: &str = "wasm32-unknown-unknown";
/// Follows wasm-bindgen's glue. It compiles while the page loads, and starts once the styles are there to measure by.
const START: &str = r#"const compiling = WebAssembly.compileStreaming(fetch(WASM));
if (document.readyState !== "complete") await new Promise((loaded) => addEventListener("load", loaded));
__wbg_init({ module_or_path: compiling });
"#;

fn main() -> Result<()> {
    for input in [
        "desk/src",
        "desk/Cargo.toml",
        "crates/drawing/src",
        "crates/model/src",
        "style",
        "app/pages.js",
        "app/icon.svg",
        "Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed=../{input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let built = build_desks(&out)?;
    let mut bundle = Bundle { out: &out, files: String::new(), urls: String::new() };
    for name in ["mentions", "words", "anaphora"] {
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(built.join(format!("{name}.wasm")))
            .out_name(name)
            .web(true)?
            .omit_default_module_path(true)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate(&out)?;
        write!(bundle.urls, "{name}_desk: goldlens_app::DeskAssets {{")?;
        let wasm = bundle.add(
            "wasm",
            "wasm",
            "application/wasm",
            &fs::read(out.join(format!("{name}_bg.wasm")))?,
        )?;
        let glue = fs::read_to_string(out.join(format!("{name}.js")))?;
        let script = format!("{glue}\nconst WASM = \"{wasm}\";\n{START}");
        bundle.add("script", "js", "text/javascript", script.as_bytes())?;
        bundle.urls.push_str("},");
    }
    bundle.add("pages_script", "js", "text/javascript", &fs::read("../app/pages.js")?)?;
    bundle.add("styles", "css", "text/css; charset=utf-8", styles()?.as_bytes())?;
    bundle.add("icon", "svg", "image/svg+xml", &fs::read("../app/icon.svg")?)?;
    let Bundle { files, urls, .. } = bundle;
    let source =
        format!("static FILES: &[File] = &[{files}];\npub const ASSETS: Assets = Assets {{ {urls} }};\n");
    Ok(fs::write(out.join("assets.rs"), source)?)
}

/// Returns the folder that holds them.
fn build_desks(out: &Path) -> Result<PathBuf> {
    let libdir =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if !Path::new(String::from_utf8(libdir.stdout)?.trim()).exists() {
        let added = Command::new("rustup").args(["target", "add", TARGET]).status();
        ensure!(
            added.is_ok_and(|status| status.success()),
            "install Rust's {TARGET} target, then build again"
        );
    }
    // The outer build holds its folder's lock. One beside it has its own, and serves every profile.
    let target_dir = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("browser");
    let mut cargo = Command::new(env::var("CARGO")?);
    // Under `cargo clippy` the wrapper is Clippy, which must not compile the bundle. CI's wrapper lints it.
    if cfg!(clippy) {
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
    }
    let status = cargo
        .args(["build", "--locked", "-p", "goldlens-desk", "--bins"])
        .args(["--target", TARGET, "--profile", "wasm", "--target-dir"])
        .arg(&target_dir)
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .status()?;
    ensure!(status.success(), "the browser bundle did not build");
    Ok(target_dir.join(TARGET).join("wasm"))
}

/// The tokens, the base, then the components by name.
fn styles() -> Result<String> {
    let mut paths = fs::read_dir("../style")?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort_by_key(|path| (!path.ends_with("tokens.css"), !path.ends_with("base.css"), path.clone()));
    paths.iter().map(|path| Ok(fs::read_to_string(path)?)).collect()
}

struct Bundle<'a> {
    out: &'a Path,
    files: String,
    urls: String,
}

impl Bundle<'_> {
    /// Returns the asset's URL.
    fn add(&mut self, field: &str, extension: &str, media_type: &str, content: &[u8]) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let name = format!("{field}-{:016x}.{extension}", hasher.finish());
        let [plain, gzip, brotli] = ["", ".gz", ".br"].map(|suffix| self.out.join(format!("{name}{suffix}")));
        if !brotli.exists() {
            fs::write(&plain, content)?;
            let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            encoder.write_all(content)?;
            fs::write(&gzip, encoder.finish()?)?;
            let quality = if env::var("PROFILE")? == "release" { 11 } else { 10 };
            let mut encoder = brotli::CompressorWriter::new(Vec::new(), 4096, quality, 22);
            encoder.write_all(content)?;
            fs::write(&brotli, encoder.into_inner())?;
        }
        write!(
            self.files,
            "File {{ name: {name:?}, media_type: {media_type:?}, plain: include_bytes!({plain:?}),"
        )?;
        write!(self.files, "gzip: include_bytes!({gzip:?}), brotli: include_bytes!({brotli:?}) }},")?;
        write!(self.urls, "{field}: \"/assets/{name}\",")?;
        Ok(format!("/assets/{name}"))
    }
}
