#!/usr/bin/env bash
# Builds static binaries, and packs each with the licence into an archive with a checksum.
#
#   .ci/release.sh VERSION FOLDER [OS/ARCH...]
#
# With no target it builds all six. Needs Go, tar, and zip for Windows.
set -euo pipefail

fail() {
  echo "release.sh: $*" >&2
  exit 2
}

[ $# -ge 2 ] || fail "usage: .ci/release.sh VERSION FOLDER [OS/ARCH...]"
version=$1 out=$2
shift 2
[[ $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]] || fail "'$version' is no version; write one such as v1.2.3 or v1.2.3-rc.1"
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}
for target; do
  [[ $target =~ ^[a-z0-9]+/[a-z0-9]+$ ]] || fail "'$target' is no target; write one such as linux/arm64"
done

mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "$0")/.."
commit=$(git rev-parse --verify --quiet HEAD 2>/dev/null || true)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The licences of Go and of the libraries ask to go with the binary.
notices() {
  echo "Go|$(go env GOROOT)" >"$stage/modules"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}{{end}}{{end}}' ./cmd/goldtape | sort -u >>"$stage/modules"
  while IFS='|' read -r module dir; do
    find -H "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do
      printf '==== %s: %s\n\n%s\n\n' "$module" "${file##*/}" "$(cat "$file")"
    done
  done <"$stage/modules"
}

archives=()
for target; do
  export CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/}
  name=goldtape_${version#v}_${GOOS}_$GOARCH
  mkdir "$stage/$name"
  go build -trimpath -ldflags "-s -w -X main.releaseTag=$version -X main.releaseCommit=$commit" -o "$stage/$name/" ./cmd/goldtape
  cp LICENSE README.md "$stage/$name/"
  notices >"$stage/$name/THIRD_PARTY_LICENSES"
  if [ "$GOOS" = windows ]; then
    archive=$name.zip
    (cd "$stage/$name" && zip -qX "../$archive" ./*)
  else
    archive=$name.tar.gz
    (cd "$stage/$name" && tar -czf "../$archive" -- *)
  fi
  mv "$stage/$archive" "$out/"
  archives+=("$archive")
  echo "$out/$archive"
done

cd "$out"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}" >checksums.txt
else
  shasum -a 256 "${archives[@]}" >checksums.txt
fi
