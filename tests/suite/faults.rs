//! Limits, `--keep-going`, and runs that end badly.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use arcwise::corpus::{MAX_BYTES, MAX_WORDS, from_conllu};
use tempfile::TempDir;

use crate::support::{ENGLISH, SAMPLE, fails, run, succeeds, tree};

const OLD: &str = "an earlier result\n";

/// A folder that holds `sample.conllu`, and `out` with an earlier result.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("sample.conllu"), fs::read(SAMPLE).unwrap()).unwrap();
    fs::write(folder.path().join("out"), OLD).unwrap();
    folder
}

/// Runs a shell line in `folder`, where `$0` is the command.
fn shell(folder: &TempDir, line: &str) -> Output {
    let mut shell = Command::new("bash");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_arcwise")]).current_dir(folder).output().unwrap()
}

fn refusal(folder: &TempDir, line: &str) -> String {
    let output = shell(folder, line);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{line}: {message}");
    message
}

fn assert_untouched(folder: &TempDir) {
    assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), OLD);
    assert_eq!(fs::read(folder.path().join("sample.conllu")).unwrap(), fs::read(SAMPLE).unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

fn words(count: usize) -> String {
    (1..=count).map(|id| format!("{id}\tword\t_\t_\t_\t_\t_\t_\t_\t_\n")).collect::<String>() + "\n"
}

#[test]
fn endless_input_is_refused_by_its_limit_within_a_gigabyte() {
    let folder = folder();
    for (source, from, limit) in [
        (r"yes | tr -d '\n'", "conllu", "8 MB"),
        (r"yes | tr '\n' ' '", "tokens", "100000 tokens"),
        (r"yes | tr '\n' '!'", "lines", "200000 bytes"),
        ("yes 'word O'", "columns", "100000 tokens"),
        ("yes '# comment'", "conllu", "100000 tokens"),
        ("seq -s ' ' 2001", "tokens", "2000"),
        ("cat /dev/zero", "text", "NUL"),
    ] {
        let line =
            format!("ulimit -v 1000000; {source} | \"$0\" parse --threads 2 --from {from} -o out");
        let message = refusal(&folder, &line);
        assert!(message.contains("<stdin>:1: ") && message.contains(limit), "{message}");
        assert_untouched(&folder);
    }
}

#[test]
fn keep_going_writes_refused_sentences_as_they_came_and_parses_the_rest() {
    let good = words(3);
    let huge = format!("1\t{}\t_\t_\t_\t_\t_\t_\t_\t_\n\n", "x".repeat(MAX_BYTES + 100_000));
    let bad = [good.replace("2\t", "7\t"), words(MAX_WORDS + 1), huge];
    let input = format!("{good}{}{good}", bad.join(&good));
    let parsed = succeeds(&["parse"], &good);

    let folder = folder();
    let out = folder.path().join("out");
    assert!(fails(1, &["parse", "-o", out.to_str().unwrap()], &input).contains("<stdin>:6: "));
    assert_untouched(&folder);
    let message = fails(1, &["parse", "--keep-going", "-o", out.to_str().unwrap()], &input);
    assert_eq!(message.matches("error: <stdin>:").count(), 3, "{message}");
    assert!(fs::read_to_string(out).unwrap() == format!("{parsed}{}{parsed}", bad.join(&parsed)));
}

#[test]
fn keep_going_keeps_lines_aligned() {
    let input = format!("One.\n{}\nThree.\n", "a ".repeat(MAX_WORDS + 1));
    let output = run(&["parse", "--from", "lines", "--keep-going"], &input);
    let sentences = from_conllu(std::str::from_utf8(&output.stdout).unwrap()).unwrap();
    let found: Vec<_> = sentences
        .iter()
        .map(|sentence| (sentence.comment("line").unwrap(), sentence.tree().is_ok()))
        .collect();
    assert_eq!(
        (output.status.code(), found),
        (Some(1), vec![("1", true), ("2", false), ("3", true)])
    );
}

#[test]
fn a_full_disk_is_reported_and_harms_nothing() {
    let folder = folder();
    for command in [
        "parse sample.conllu",
        "show sample.conllu",
        "train parser --epochs 1 --layers 1 sample.conllu",
    ] {
        let message =
            refusal(&folder, &format!("trap '' XFSZ; ulimit -f 8; \"$0\" {command} -o out"));
        assert!(message.contains("error: out: "), "{message}");
        assert_untouched(&folder);
    }
    for command in
        ["parse sample.conllu -o /dev/full", "parse sample.conllu >/dev/full", "info >/dev/full"]
    {
        assert!(refusal(&folder, &format!("\"$0\" {command}")).contains("No space left"));
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let output =
        shell(&folder(), r#"yes Go. | "$0" parse --from lines | head -1; exit ${PIPESTATUS[1]}"#);
    assert_eq!(
        (output.status.code(), &output.stdout[..], &output.stderr[..]),
        (Some(0), &b"# newdoc\n"[..], &b""[..])
    );
}

#[test]
fn a_signal_leaves_no_partial_file() {
    for signal in ["TERM", "KILL"] {
        let folder = folder();
        let mut child = Command::new(env!("CARGO_BIN_EXE_arcwise"))
            .args(["parse", "--threads", "2", "-o", "out"])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        // More than the pipe and the windows hold, so some output has been written.
        let sentence = format!("# {}\n{}", "x".repeat(1 << 20), tree("Go/0/root"));
        let mut input = child.stdin.take().unwrap();
        input.write_all(sentence.repeat(40).as_bytes()).unwrap();
        shell(&folder, &format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), None);
        assert_untouched(&folder);
    }
}

#[test]
fn the_output_may_be_the_input_a_link_or_a_device() {
    let (folder, parsed) = (folder(), succeeds(&["parse", SAMPLE], ""));
    let line = r#"set -e; chmod 600 out; ln -s out link; "$0" parse sample.conllu -o link
        "$0" parse sample.conllu -o /dev/null; "$0" parse sample.conllu -o sample.conllu
        test -L link; stat -c %a out; "$0" parse sample.conllu -o /dev/stdout"#;
    assert_eq!(String::from_utf8(shell(&folder, line).stdout).unwrap(), format!("600\n{parsed}"));
    for name in ["out", "sample.conllu"] {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), parsed);
    }
}

#[test]
fn training_spares_its_data_and_finds_a_bad_path_before_it_starts() {
    let folder = folder();
    for kind in ["parser", "tagger", "segmenter"] {
        for (rest, cause) in [
            ("sample.conllu -o ./sample.conllu", "overwrite"),
            ("out --dev sample.conllu -o sample.conllu", "overwrite"),
            ("- -o sample.conllu <sample.conllu", "overwrite"),
            ("sample.conllu -o missing/model", "missing/model"),
            ("sample.conllu -o .", "directory"),
        ] {
            let message = refusal(&folder, &format!("\"$0\" train {kind} {rest}"));
            assert!(message.contains(cause) && message.lines().count() == 1, "{message}");
            assert_untouched(&folder);
        }
    }
}

#[test]
fn a_model_that_is_cut_altered_foreign_or_newer_is_refused_by_name() {
    let (folder, model) = (folder(), ENGLISH.to_bytes().unwrap());
    let altered = |at: usize| [&model[..at], &[!model[at]], &model[at + 1..]].concat();
    for (bytes, cause) in [
        (model[..model.len() / 2].to_vec(), "damaged"),
        (model[..10].to_vec(), "damaged"),
        (altered(model.len() / 2), "damaged"),
        (altered(8), "newer"),
        (Vec::new(), "not an arcwise model"),
        (OLD.into(), "not an arcwise model"),
    ] {
        fs::write(folder.path().join("my.model"), bytes).unwrap();
        for command in ["info", "parse sample.conllu --model", "tag sample.conllu --model"] {
            let message = refusal(&folder, &format!("\"$0\" {command} my.model"));
            assert!(message.contains("my.model: ") && message.contains(cause), "{message}");
        }
    }
    assert!(
        refusal(&folder, r#"ulimit -v 1000000; "$0" info /dev/zero"#).contains("not an arcwise")
    );
}
