//! Choosing files. They are previewed before anything enters the project.

mod choices;
pub(crate) mod findings;
pub(crate) mod mapping;
mod preview;
mod samples;

use goldlens_formats::Format;
use goldlens_model::LayerKind;
use goldlens_workbench::{Job, Layer};

pub use self::mapping::mapping_key;
pub use self::preview::page as preview_page;
use crate::blocks::heading;
use crate::form::hidden;
use crate::frame::Tab;
use crate::view::*;
use crate::{Feedback, Page};

pub fn page(layer: &Layer, layers: &[Layer], jobs: &[Job], feedback: &Feedback) -> Page {
    let lead = format!(
        "Texts are cut into {}s. An import happens whole or not at all, and repeating it is harmless.",
        layer.unit.name()
    );
    // Files go to all the layers that they hold. Mentions that name no layer go to the first that takes them.
    let first = layers.iter().find(|other| other.schema.kind == LayerKind::Entities);
    let is_further =
        layer.schema.kind == LayerKind::Entities && first.is_some_and(|first| first.name != layer.name);
    let only = if layers.len() == 1 || is_further { layer.name.as_str() } else { "" };
    let formats = Format::ALL.map(Format::title).join(", ");
    let body = view! {
        {heading("Import", &lead, None)}
        <form class="card stack upload" method="post" enctype="multipart/form-data">
            {feedback.form("upload").notice()}
            {hidden("layer", only)}
            <p id="upload-hint">"What you choose is uploaded and previewed. Nothing enters the project until you say so."</p>
            <div class="columns">
                <div class="field">
                    <label for="files">"Files"</label>
                    <input id="files" type="file" name="file" multiple aria-describedby="upload-hint" />
                </div>
                <div class="field">
                    <label for="folder">"Or a folder"</label>
                    {view! { <input id="folder" type="file" name="file" aria-describedby="upload-hint" /> }
                        .attr("webkitdirectory", "")}
                </div>
            </div>
            <small class="hint">{formats}". Any of them may be in a zip or gzip archive. Up to 4 GiB."</small>
            <div class="row">
                <button class="button primary without-script">"Upload and preview"</button>
                <progress aria-label="Upload" hidden></progress>
                <span class="muted" role="status"></span>
            </div>
        </form>
        {crate::jobs::recent(layer, "Your imports", jobs)}
    };
    Page::of_layer(layer, Tab::Import, "Import", body.rendered())
}
