//! The checks of the fuzz targets, on seeded random inputs.

use fastrand::Rng;

use crate::checks;

/// What readers treat specially, parted by `|`.
const SNIPPETS: &str = "\t| | |\n|\n\n|\r|\r\n|#|# |_|-|.|. |0|1|2|1-2|1.1|99999999999999999999|B-X|I-X|O|\
    -DOCSTART-|\0|\u{1b}|\u{85}|\u{a0}|\u{ad}|\u{200b}|\u{200d}|\u{2028}|\u{feff}|\u{301}|\u{600}|é|İ|ß|’|'s|\
    n't|cannot|The|東|京|。|ก|👩|🏽|🇩|\u{fe0f}|@|www.|http://|(|)|,|\"";

fn snippet(random: &mut Rng) -> &'static str {
    random.choice(SNIPPETS.split('|').collect::<Vec<_>>()).unwrap()
}

/// Checks a few sentences of `file` at a time, each time with a few random edits.
fn check_edits(file: &str, check: fn(&[u8]) -> usize) {
    let sentences: Vec<&str> = file.split_inclusive("\n\n").collect();
    let (mut random, mut read) = (Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let mut bytes = sentences[random.usize(..sentences.len() - 2)..][..2].concat().into_bytes();
        for _ in 0..random.usize(1..4) {
            let start = random.usize(..bytes.len());
            let end = bytes.len().min(start + random.usize(..3));
            bytes.splice(start..end, snippet(&mut random).bytes());
        }
        read += check(&bytes);
    }
    assert!(read > 1000, "only {read} sentences were read");
}

#[test]
fn damaged_conllu_is_never_lost() {
    check_edits(include_str!("../../treebanks/sample.conllu"), checks::conllu);
}

#[test]
fn damaged_column_files_are_written_back_or_refused() {
    check_edits(include_str!("../../treebanks/entities.txt"), checks::columns);
}

#[test]
fn no_visible_character_of_a_text_is_lost_added_or_reordered() {
    let mut random = Rng::with_seed(1);
    let piece = |random: &mut Rng| {
        if random.u8(..10) == 0 { random.char(..).into() } else { snippet(random).to_owned() }
    };
    for _ in 0..3000 {
        let text: String = (0..random.usize(..30)).map(|_| piece(&mut random)).collect();
        checks::text(text.as_bytes());
    }
    // Paragraphs of several windows, with spaces and without.
    for dropped in [&['\n', '\r'][..], &['\n', '\r', ' ', '\t']] {
        let text: String = (0..50_000).map(|_| piece(&mut random)).collect();
        assert!(checks::text(text.replace(dropped, "").as_bytes()) > 4);
    }
}

#[test]
fn an_edited_model_with_a_valid_checksum_is_refused_or_runs() {
    let (mut random, mut loaded) = (Rng::with_seed(1), 0);
    for _ in 0..700 {
        let mut input = [0; 6];
        random.fill(&mut input);
        assert!(input[1] > 3 || checks::model(&input[..1]), "an unedited model must load");
        loaded += usize::from(checks::model(&input));
    }
    assert!((100..600).contains(&loaded), "{loaded} edited models were loaded");
}
