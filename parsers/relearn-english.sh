#!/usr/bin/env bash
# Learns the tokenizer and the tables of english.arcwise again, in a minute. The network stays: that
# of the model named, or else the embedded one's. Needs ARCWISE_DATA; see README.md here. ARCWISE
# may name the command to use.
set -euo pipefail
cd "$(dirname "$0")/.."

ewt=${ARCWISE_DATA:?set it to the data folder}/UD_English-EWT/en_ewt-ud
english=$ARCWISE_DATA/languages/en

${ARCWISE:-cargo run --} train parser "$ewt-train.conllu" "$english"/UD_English-Pronouns/*.conllu.gz \
    --dev "$ewt-dev.conllu" --init "${1:-english}" --keep-scorer \
    --lemmas "$english/wordnet.tsv.gz" \
    --unlabelled "$ARCWISE_DATA"/english-text/*.txt "$english"/text/*.txt.gz \
    -o parsers/english.arcwise
