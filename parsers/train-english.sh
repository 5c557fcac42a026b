#!/usr/bin/env bash
# Makes english.arcwise: fine-tunes a teacher, has it label text, and trains the small model on that;
# see README.md here. It can be stopped and started again.
#
#   ARCWISE_DATA      holds UD_English-EWT, english-text and languages/en
#   ARCWISE_WORK      the folder for the teacher and the student [target/english]
#   ARCWISE           a command that has the `pretrained` feature [one is built]
set -euo pipefail
cd "$(dirname "$0")/.."

ewt=${ARCWISE_DATA:?set it to the data folder}/UD_English-EWT/en_ewt-ud
english=$ARCWISE_DATA/languages/en
text=$ARCWISE_DATA/english-text
work=${ARCWISE_WORK:-target/english}
mkdir -p "$work"
if [ -z "${ARCWISE:-}" ]; then
    cargo build --release --features pretrained
    export ARCWISE=$work/arcwise
    cp target/release/arcwise "$ARCWISE"
fi

train() {
    [ -e "$work/$1" ] || "$ARCWISE" train parser "$ewt-train.conllu" --dev "$ewt-dev.conllu" \
        --lemmas "$english/wordnet.tsv.gz" -o "$work/$1" "${@:2}"
}

train teacher.arcwise --encoder FacebookAI/roberta-base --epochs 2

git show 3ceea5b:parsers/english.arcwise >"$work/released.arcwise"
# Each file gets an equal share, and this forum is the nearest to the treebank's own text.
forum=$english/text/forum-se-onstartups.txt.gz
gzip -cd "$forum" | split -C 2M --additional-suffix .txt - "$work/forum-"
texts=("$text"/*.txt "$text"/*.tokens "$work"/forum-*.txt)
for file in "$english"/text/*.txt.gz; do [ "$file" = "$forum" ] || texts+=("$file"); done
train student.arcwise --init "$work/released.arcwise" --teacher "$work/teacher.arcwise" \
    --unlabelled "${texts[@]}" --most-labelled 5000000 --vocabulary 1500 --epochs 4 \
    --decoder mst,arc-standard,arc-eager,arc-hybrid

parsers/relearn-english.sh "$work/student.arcwise"
