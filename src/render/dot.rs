//! Drawings for Graphviz: heads above their dependents.

use super::drawing::{Drawing, Verdict};

pub fn draw(drawing: &Drawing) -> String {
    let mut lines = vec![
        "digraph {".into(),
        format!("  graph [label={}, fontname=Helvetica];", quoted(&[&drawing.title()])),
        "  node [shape=box, style=\"rounded,filled\", fillcolor=white, fontname=Helvetica];".into(),
        "  edge [fontname=Helvetica, fontsize=11, arrowsize=0.7];".into(),
        "  0 [shape=point, fillcolor=black];".into(),
    ];
    // Dependents stand in the order of the sentence, unless gold arcs would tangle for it.
    lines.extend(drawing.corrections.is_empty().then(|| "  graph [ordering=out];".into()));
    for (number, node) in (1..).zip(&drawing.nodes) {
        lines.push(format!("  {number} [label={}];", quoted(&[&node.form, &node.tag])));
    }
    for entity in &drawing.entities {
        let (label, fill) = (quoted(&[&entity.label]), entity.colour());
        for number in entity.words.start + 1..=entity.words.end {
            lines.push(format!("  {number} [xlabel={label}, fillcolor=\"{fill}\"];"));
        }
    }
    for arc in drawing.arcs.iter().chain(&drawing.corrections) {
        let (caption, (line, label)) = (quoted(&[&format!(" {} ", arc.caption())]), arc.colours());
        let style = match arc.verdict {
            Verdict::WrongHead => ", style=dashed",
            Verdict::Gold => ", constraint=false",
            Verdict::Plain | Verdict::WrongRelation => "",
        };
        lines.push(format!(
            "  {} -> {} [label={caption}, color=\"{line}\", fontcolor=\"{label}\"{style}];",
            arc.head, arc.dependent
        ));
    }
    lines.join("\n") + "\n}\n"
}

/// A label of several lines. Graphviz expands both backslash escapes and HTML entities in it.
fn quoted(lines: &[&str]) -> String {
    let escape =
        |line: &&str| line.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let lines: Vec<String> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join("\\n"))
}
