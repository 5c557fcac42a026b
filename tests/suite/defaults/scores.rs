//! Gold never passes for a prediction, and nothing is scored or learned from no evidence.

use crate::folder::Folder;
use crate::support::tree;

#[test]
fn tag_predicts_unless_it_is_asked_to_keep() {
    let folder = Folder::new();
    let wrong = "1\tDogs\t_\tADV\t_\t_\t_\t_\t_\t_\n2\tbark\t_\tADV\t_\t_\t_\t_\t_\t_\n\n";
    assert!(!folder.run("tag", wrong).contains("ADV"));
    assert_eq!(folder.run("tag --retag", wrong), folder.run("tag", wrong));
    assert_eq!(folder.run("tag --keep-tags", wrong), wrong);
}

#[test]
fn training_refuses_data_that_would_give_a_hollow_model() {
    let folder = Folder::new();
    folder.refuses(
        1,
        "train segmenter - -o refused",
        "Ada\tB-X\tB-X\nleft\tO\tO\n",
        "repeats the label",
    );
    let blank =
        tree("_/2/nsubj _/0/root").replace("\t_\t_\t_\t_\t_\t", "\t_\t_\tX\t_\t_\t").repeat(3);
    for kind in ["parser", "tagger"] {
        folder.refuses(1, &format!("train {kind} - -o refused"), &blank, "no text");
    }
}

#[test]
fn a_column_that_no_gold_word_has_is_not_scored() {
    let folder = Folder::new();
    folder.refuses(1, "eval sample.conllu sample.conllu --column misc:Spn", "", "misc:Spn");
    folder.write("bare", tree("Go/0/root"));
    folder.refuses(1, "eval bare bare --column xpos", "", "no word");
}

#[test]
fn a_numbered_column_is_never_ignored_in_conllu() {
    let folder = Folder::new();
    for command in ["tag", "eval sample.conllu", "train tagger -o refused", "show", "parse"] {
        folder.refuses(
            2,
            &format!("{command} sample.conllu --label-column 5"),
            "",
            "--label-column needs a column file",
        );
    }
}

#[test]
fn under_confidence_the_last_two_columns_stay_gold_and_prediction() {
    let folder = Folder::new();
    let data = "-DOCSTART- -X- O\n\nAda N B-X\nleft V O\n\n";
    folder.run("train segmenter - -o m", data);
    let output = folder.run("segment -m m --confidence", data);
    let rows: Vec<Vec<&str>> = output
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.split(' ').collect())
        .collect();
    assert!(rows.iter().all(|row| row.len() == 5 && row[3] == row[4]), "{output}");
    assert!(rows[1][1] == "N" && rows[1][2].starts_with("TagProb="), "{output}");
}

#[test]
fn a_model_without_lemmas_does_not_pass_on_the_gold_ones() {
    let folder = Folder::new();
    let gold = "1\tDogs\tLEMMA\tNOUN\t_\t_\t0\troot\t_\t_\n\n";
    folder.run("train parser - --scorer linear -o bare.model", &gold.replace("LEMMA", "_"));
    assert!(folder.run("parse --model bare.model", gold).contains("LEMMA"));
    assert!(!folder.run("parse --model bare.model --retag", gold).contains("LEMMA"));
}
