//! The built-in models of other languages than English.

use arcwise::corpus::{Sentence, read_conllu};
use arcwise::{Catalog, ParseOptions, Parser};

use crate::support::{accuracy, data};

fn parser(code: &str) -> Parser {
    Parser::built_in(code.parse().unwrap()).unwrap()
}

#[test]
fn ordinary_text_is_split_into_its_words_and_sentences() {
    for (code, text, expected) in [
        (
            "de",
            "Prof. Weber kam z. B. zum Bahnhof. Das war im 19. Jahrhundert.",
            "Prof. Weber kam z. B. zu dem Bahnhof . / Das war in dem 19. Jahrhundert .",
        ),
        (
            "es",
            "¡Dámelo! El Sr. Ruiz fue al parque.",
            "¡ Da me lo ! / El Sr. Ruiz fue a el parque .",
        ),
        ("fr", "L'homme va au parc, dit-elle.", "L' homme va à le parc , dit -elle ."),
        ("it", "Voglio parlargli della casa.", "Voglio parlar gli di la casa ."),
        ("ja", "私は東京に住んでいます。", "私 は 東京 に 住ん で い ます 。"),
        (
            "zh",
            "他说：“问题解决了。”2020年他去北京。",
            "他 说 ： “ 问题 解决 了 。 ” / 2020 年 他 去 北京 。",
        ),
    ] {
        let forms = |sentence: &Sentence| {
            Vec::from_iter(sentence.words.iter().map(|word| &*word.form)).join(" ")
        };
        let found = Vec::from_iter(parser(code).tokenize(text).unwrap().iter().map(forms));
        assert_eq!(found.join(" / "), expected);
    }
}

#[test]
fn a_quotation_goes_on_with_its_particle() {
    for (code, text) in [("ja", "「行こう！」と彼は言った。"), ("ko", "그는 \"가자!\"라고 말했다.")]
    {
        assert_eq!(parser(code).tokenize(text).unwrap().len(), 1, "{code}");
    }
}

#[test]
#[ignore = "needs ARCWISE_DATA"]
fn each_model_parses_its_treebank_about_as_well_as_its_card_says() {
    let cards = Catalog::new(tempfile::tempdir().unwrap().path()).cards().unwrap();
    assert_eq!(cards.len(), 13);
    for card in &cards[1..] {
        let name = card.treebank.split('-').next_back().unwrap().to_lowercase();
        let (code, treebank) = (&card.name, &card.treebank);
        let path = format!("languages/{code}/{treebank}/{code}_{name}-ud-test.conllu.gz");
        let gold: Vec<_> = read_conllu(data(&path)).unwrap().into_iter().step_by(4).collect();
        let text = std::fs::read_to_string(format!("parsers/{code}/README.md")).unwrap();
        let row = text.lines().find(|line| line.starts_with("LAS")).unwrap();
        let stated: f64 = row.split('|').nth(3).unwrap().trim().parse().unwrap();
        let found = accuracy(&parser(code), &gold, &ParseOptions::default());
        assert!(found > stated - 3.0, "{code}: {found} with gold tokens, against {stated}");
    }
}
