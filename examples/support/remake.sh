#!/bin/sh
# Make the goldens and both sample journals again, from the real model.
#
# It starts serve.sh, records the agent on every ticket, keeps the runs that made the right
# writes, and checks both edits live. The old files stay until all of that has finished.
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
work=$(mktemp -d)
server=
trap '[ -z "$server" ] || kill "$server"; rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

url=http://127.0.0.1:${PORT:-8080}
unset OPENAI_API_KEY

go build -C "$here/../.." -o "$work/goldtape" ./cmd/goldtape
cp -R "$here/agent.py" "$here/tickets.jsonl" "$here/prompts" "$work"
sed "s|http://127.0.0.1:8080|$url|" "$here/goldtape.yaml" >"$work/goldtape.yaml"
cd "$work"

echo "Starting the model server; the first time, it is installed and the model is downloaded." >&2
"$here/serve.sh" >server.log 2>&1 &
server=$!
until curl --fail --silent --noproxy '*' --output /dev/null "$url/health"; do
	if ! kill -0 "$server" 2>/dev/null; then
		server=
		cat server.log >&2
		exit 1
	fi
	sleep 1
done

# A run that makes a wrong write fails, and is not made golden.
./goldtape record --cases tickets.jsonl -- python3 agent.py || [ -d golden ]

for edit in harmless harmful; do
	status=0
	./goldtape check --prompt "prompts/$edit.md" --journal "samples/$edit.jsonl" || status=$?
	echo "The $edit edit gave exit status $status." >&2
	[ "$status" -le 1 ] || exit "$status"
done

rm -rf "$here/golden" "$here/samples"
mv golden samples "$here"
