//! Where the menu and the link picker stand.

use leptos::prelude::window;

use super::dom::{self, set_numbers};

pub fn screen_height() -> f64 {
    window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or_default()
}

/// Puts the menu under the end of the selection, or over it at the foot of the screen. The picker grows, so it
/// stays under, where its rows keep their places.
pub fn place_menu() -> Option<()> {
    let (menu, sheet) = (dom::find(".menu, .link-picker")?, dom::find(".sheet")?);
    let drawn = dom::find(".canvas .grip.end").or_else(|| dom::find(".canvas .shown"));
    let anchor = drawn.clone().or_else(|| dom::find(".passage [data-follow]"))?;
    let (frame, at) = (sheet.get_bounding_client_rect(), anchor.get_bounding_client_rect());
    let width = f64::from(menu.offset_width());
    let x = (at.left() - frame.left() - width / 2.0).min(frame.width() - width - 8.0).max(8.0);
    let below = match drawn {
        // The canvas is as high as a line with all its lanes.
        Some(_) => at.top() + anchor.parent_element()?.get_bounding_client_rect().height(),
        None => at.bottom() + 12.0,
    };
    let height = f64::from(menu.offset_height());
    let above = at.top() - height - 12.0;
    let goes_above = below + height > screen_height() && above > 0.0 && menu.matches(".menu") == Ok(true);
    let y = if goes_above { above } else { below } - frame.top();
    set_numbers(&menu, &[("--x", x as i32), ("--y", y as i32)]);
    Some(())
}
