//! Pages that need no other file: no script, font or image is fetched.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Drawing, svg};

/// A page up to its content. It is left open, so that the content can be streamed.
pub fn opening(title: &str) -> String {
    let head = html! {
        (DOCTYPE)
        (PreEscaped("<html>"))
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            title { (title) }
            style { (PreEscaped(include_str!("page.css"))) }
        }
    };
    head.into_string() + "<body>\n"
}

pub const CLOSING: &str = "</body></html>\n";

/// A drawing with its caption. Entities without a tree are marked in running text, which wraps.
pub fn figure(drawing: &Drawing) -> Markup {
    let id = html! { @if let Some(id) = &drawing.id { span.id { (id) } " " } };
    if drawing.arcs.is_empty() && !drawing.is_tagged() {
        return html! { p.text dir="auto" { (id) (running_text(drawing)) } };
    }
    let mut sheet = svg::Sheet::default();
    sheet.add(drawing);
    html! {
        figure {
            figcaption { (id) bdi { (drawing.text) } }
            div.scroll { (sheet.finish()) }
        }
    }
}

fn running_text(drawing: &Drawing) -> Markup {
    let words = |range: std::ops::Range<usize>| {
        html! { @for node in &drawing.nodes[range] { (node.form) " " } }
    };
    let ends = || drawing.entities.iter().map(|entity| entity.words.end);
    html! {
        @for (entity, previous_end) in drawing.entities.iter().zip([0].into_iter().chain(ends())) {
            (words(previous_end..entity.words.start))
            mark style={ "background:" (entity.colour()) } {
                (words(entity.words.clone())) b { (entity.label) }
            }
            " "
        }
        (words(ends().next_back().unwrap_or(0)..drawing.nodes.len()))
    }
}
