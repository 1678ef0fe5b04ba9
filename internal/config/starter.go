package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const starter = `# yaml-language-server: $schema=https://raw.githubusercontent.com/goldtape/goldtape/main/docs/goldtape.schema.json
# Every key: https://github.com/goldtape/goldtape/blob/main/docs/reference/config.md
version: 1
corpus: golden

# Where model calls go. The default is OpenAI, with the key in OPENAI_API_KEY.
# provider:
#   base_url: http://127.0.0.1:8080/v1
#   api_key_env: OPENAI_API_KEY

# The change under test. Record or import your traces before you edit the prompt.
candidate:
  %s
  # model: gpt-4o-mini

# A judge guards the steps whose answers have nothing in common from run to run, such as stories.
# judge:
#   model: gpt-4o-mini

# If the prompt lives in code, a check runs your program to learn its requests.
# agent:
#   command: [python3, agent.py]

# What varies by itself is kept as it was recorded.
# masks:
#   today: 'Today is (\S+)'

# A tool is a write unless you say otherwise. Rules loosen how arguments are compared.
# tools:
#   get_*: {effect: read}
#   issue_refund:
#     args:
#       $.amount: {abs: 0.01}
#       $.request_id: ignore
`

// plainPath matches paths that YAML reads as text with no quotes.
var plainPath = regexp.MustCompile(`^[\w/-]+\.[A-Za-z]+$`)

// Starter returns a short commented config. It sets candidate.prompt unless promptFile is "".
func Starter(promptFile string) []byte {
	line := "# prompt: prompts/system.md"
	if promptFile != "" {
		line = "prompt: " + yamlPath(promptFile)
	}
	return fmt.Appendf(nil, starter, line)
}

func yamlPath(path string) string {
	if path = filepath.ToSlash(path); plainPath.MatchString(path) {
		return path
	}
	return strconv.Quote(path)
}

const workflow = `# Every input: https://github.com/goldtape/goldtape/blob/main/docs/how-to/ci.md
name: %[1]s

on:
  pull_request:
  merge_group:
  # The default branch remembers its answers, so that pull requests make fewer calls.
  push:
    branches: [main, master]
  # These two ask every step again, to watch the provider for drift.
  workflow_dispatch:
  # schedule:
  #   - cron: "17 4 * * *"

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  %[1]s:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # With agent.command, install your agent here.
      - uses: goldtape/goldtape/.github/actions/goldtape@main
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GEMINI_API_KEY: ${{ secrets.GEMINI_API_KEY }}
`

var notInJobID = regexp.MustCompile(`[^A-Za-z0-9]+`)

// StarterWorkflow returns a GitHub workflow for a config file, given the file's folder from
// the repository's root. Each project has its own name, and so its own required check.
func StarterWorkflow(dir, file string) (name string, text []byte) {
	name, with := "goldtape", ""
	if dir != "." {
		name, with = name+" "+dir, "          working-directory: "+yamlPath(dir)+"\n"
	}
	if file != FileName {
		name, with = name+" "+strings.TrimSuffix(file, filepath.Ext(file)), with+"          config: "+yamlPath(file)+"\n"
	}
	if with != "" {
		with = "        with:\n" + with
	}
	name = strings.TrimSuffix(notInJobID.ReplaceAllString(name, "-"), "-")
	return name, append(fmt.Appendf(nil, workflow, name), with...)
}
