//! The first documents of an upload, with what their layers hold.

use goldlens_drawing::Scene;
use goldlens_model::{Annotation, IndexedText, LayerKind};
use goldlens_workbench::{Layer, PreviewSample};

use crate::blocks::{section, tucked_away, words};
use crate::marked::Marker;
use crate::view::*;

pub fn samples(layer: &Layer, layers: &[Layer], samples: &[PreviewSample]) -> Option<Html> {
    let of_mentions =
        [layer].into_iter().chain(layers).find(|layer| layer.schema.kind == LayerKind::Entities);
    let marker = Marker { schema: &of_mentions.unwrap_or(layer).schema, shows_links: true };
    let cards = samples.iter().enumerate().map(|(position, sample)| {
        let spans = sample.annotation.as_ref().map_or(&[][..], |annotation| &annotation.spans);
        let pictures = layers.iter().filter_map(|layer| {
            let title = format!("The first sentence in {}", layer.name);
            Some(tucked_away(&title, position == 0, picture(layer, sample)?))
        });
        view! {
            <li class="card">
                <p class="byline">{words(&sample.id)}</p>
                <p class="marked" dir="auto">{marker.draw(&sample.text, spans)}{sample.is_cut.then_some("…")}</p>
                {pictures.collect_view()}
            </li>
        }
    });
    (!samples.is_empty())
        .then(|| section("The first documents", view! { <ul class="cards">{cards.collect_view()}</ul> }))
}

fn picture(layer: &Layer, sample: &PreviewSample) -> Option<Html> {
    let (annotation, range, text) =
        (sample.layers.get(&layer.name)?, sample.sentence?, IndexedText::new(&sample.text));
    let sources: Vec<&Annotation> = [annotation].into_iter().chain(sample.layers.values()).collect();
    let words = goldlens_model::words(&text, &sample.tokens, &sources);
    let scene = Scene { schema: &layer.schema, text: &text, range, words: &words, annotation, stressed: &[] };
    Some(view! { <div inner_html=scene.picture().to_string()></div> }.rendered())
}
