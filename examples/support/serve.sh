#!/bin/sh
# Serve SmolLM2-360M-Instruct (Q8_0) as a Chat Completions API on 127.0.0.1:${PORT:-8080}.
#
# The first run installs llama.cpp from conda-forge, unless llama-server is on PATH, and downloads
# 724 MB of weights from huggingface.co. Arguments are passed on to llama-server.
set -eu

repo=HuggingFaceTB/SmolLM2-360M-Instruct
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/goldtape-example
weights=$cache/${repo#*/}-Q8_0.gguf

install_llama() {
	for conda in micromamba mamba conda; do
		if command -v "$conda" >/dev/null; then
			echo "Installing llama.cpp in $cache/llama" >&2
			"$conda" create --yes --quiet --prefix "$cache/llama" \
				--override-channels --channel conda-forge 'llama.cpp>=9222=cpu*' >&2
			return
		fi
	done
	echo "serve.sh: need llama-server, micromamba, mamba or conda on PATH" >&2
	exit 1
}

convert_model() {
	echo "Converting $repo to $weights" >&2
	python3 -m venv "$cache/convert"
	"$cache/convert/bin/pip" install --quiet --disable-pip-version-check \
		gguf==0.19.0 huggingface_hub >&2
	HF_HUB_CACHE=$cache/convert/hub HF_HUB_DISABLE_TELEMETRY=1 \
		"$cache/convert/bin/python" "$here/model/convert.py" "$repo" "$weights"
	rm -rf "$cache/convert"
}

mkdir -p "$cache"
if ! server=$(command -v llama-server); then
	server=$cache/llama/bin/llama-server
	[ -x "$server" ] || install_llama
fi
[ -f "$weights" ] || convert_model

# Threads that spin while they wait are slow on a machine that has other work.
export OMP_WAIT_POLICY="${OMP_WAIT_POLICY:-passive}"

# Two slots keep both the old and the new prompt cached. The conda-forge build for x86 has no
# half-precision instructions, so a float32 KV cache makes it more than twice as fast.
exec "$server" --model "$weights" --alias "$repo" \
	--host 127.0.0.1 --port "${PORT:-8080}" \
	--jinja --chat-template-file "$here/model/chat.jinja" \
	--parallel 2 --ctx-size 4096 --cache-ram 1024 \
	--flash-attn off --cache-type-k f32 --cache-type-v f32 "$@"
