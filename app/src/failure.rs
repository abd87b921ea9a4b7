//! The page for a request that cannot be met.

use crate::Page;
use crate::view::*;

pub fn page(status: u16, message: String) -> Page {
    let title = match status {
        403 => "Not open to you",
        404 => "Not found",
        503 => "Back in a moment",
        507 => "The disk is full",
        500.. => "Something went wrong",
        _ => "That did not work",
    };
    let body = view! {
        <div class="empty">
            <h1>{title}</h1>
            <p>{message}</p>
            <a class="button" href="/">"Go to your projects"</a>
        </div>
    };
    Page::narrow(title, body.rendered())
}
