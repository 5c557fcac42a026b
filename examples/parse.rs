//! Parses a text with the embedded model, and walks each word's head and children.
//!
//! Run with `cargo run --release --example parse`.

fn main() -> arcwise::Result<()> {
    let parser = arcwise::Parser::english()?;
    for sentence in parser.parse("I saw her duck. It didn't see me.")? {
        for (id, word) in (1..).zip(&sentence.words) {
            let head = sentence.head_of(word).map_or("ROOT", |head| &head.form);
            let children: Vec<_> =
                sentence.children(id).map(|child| &sentence.words[child - 1].form).collect();
            println!("{:6} {:6} {:7} {head:6} {children:?}", word.form, word.upos, word.deprel);
        }
        println!();
    }
    Ok(())
}
