#!/usr/bin/env bash
# Install the committed checkout from a wheel and from a git URL, each into a new environment outside it, and run the
# built-in models there. Arguments are a prefix for those runs, such as `unshare -rn` to take the network away.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

python3 -m pip wheel --quiet --no-deps "git+file://$checkout"
wheel=$(echo "$scratch"/pnm_ray-*.whl)
megabytes=$(($(wc -c <"$wheel") / 1000000))
echo "wheel: $megabytes MB, with $(python3 -m zipfile -l "$wheel" | grep -c '/data/NOTICE') notices"
[ "$megabytes" -lt 100 ]

for source in "$wheel" "git+file://$checkout"; do
  python3 -m venv --clear env
  env/bin/pip install --quiet "$source"
  for pair in "en:I read of Zorblat in 1984." "fr:Les enfants de Zorblat ont 3 amis."; do
    "$@" env/bin/pnm label - --language "${pair%%:*}" <<<"${pair#*:}" |
      "$@" env/bin/pnm decode - --language "${pair%%:*}"
  done
  "$@" env/bin/pnm align "$checkout/examples/speech.flac" aligned --export textgrid --overwrite
done
