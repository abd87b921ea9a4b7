//! What every view imports: Leptos, and the type of a finished part of a page.

pub use leptos::prelude::*;
pub use leptos::tachys::html::InertElement as Html;

/// Used instead of Leptos's `into_any`, which also compiles each view for streaming and for the browser.
pub trait Rendered: RenderHtml + Sized {
    fn rendered(self) -> Html {
        Html::new(self.to_html())
    }
}

impl<View: RenderHtml> Rendered for View {}
