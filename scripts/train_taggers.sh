#!/usr/bin/env bash
# Train the shipped taggers and copy them into the package. A rerun resumes.
#   PNM_DATA=... scripts/train_taggers.sh WORK [en-g2p|fr-g2p|fr-p2g|sigmorphon]...
set -euo pipefail
work=$1
shift
shipped=$(dirname "$0")/../pnm_ray/kit/data
french=$PNM_DATA/french

prepare_en() {
  mkdir -p "$work"
  python -m scripts.english.american --training-lexicon "$work/en.dict"
  pnm kit prepare "$work/en" --language en --lexicon "$work/en.dict" --dev-share 0.01 --test-share 0.03 \
    --exclude "$PNM_DATA/english/unseen_words.tsv.gz"
}

prepare_fr() {
  local treebanks=()
  for file in "$french"/fr_*.conllu.gz; do
    case $file in
      *gsd-ud-test* | *sequoia-ud-test* | *rhapsodie-ud-test*) treebanks+=(--test-treebank "$file") ;;
      *) treebanks+=(--treebank "$file") ;;
    esac
  done
  pnm kit prepare "$work/fr" --language fr --lexicon shipped \
    --lexicon "$french/wikipron_fra_broad_filtered.tsv.gz" "${treebanks[@]}" \
    --text "$french/text_assemblee.txt.gz" --text "$french/text_gutenberg.txt.gz"
}

for name in "$@"; do
  if [ "$name" = sigmorphon ]; then
    # Scored, not shipped: the lexicons hold its test words, so it learns from the task's own split alone.
    split=$french/sigmorphon2021_fre
    pnm kit prepare "$work/$name-data" --lexicon "${split}_train.tsv.gz" \
      --dev-lexicon "${split}_dev.tsv.gz" --test-lexicon "${split}_test.tsv.gz"
    pnm kit train "$work/$name-data" "$work/$name" --recipe kit-small-lexicon
    continue
  fi
  "prepare_${name%-*}"
  pnm kit train "$work/${name%-*}" "$work/$name" --recipe "kit-$name"
  pnm kit export "$work/$name" "$work/$name-exported" --overwrite
  rm -rf "${shipped:?}/$name"
  mkdir -p "$shipped/$name"
  cp "$work/$name-exported"/[!_]* "$shipped/$name"
done
