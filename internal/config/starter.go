package config

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
)

const starter = `# yaml-language-server: $schema=https://raw.githubusercontent.com/goldtape/goldtape/main/docs/goldtape.schema.json
# Every key: https://github.com/goldtape/goldtape/blob/main/docs/config.md
version: 1
corpus: golden

# Where model calls go. The default is OpenAI, with the key in OPENAI_API_KEY.
# provider:
#   base_url: http://127.0.0.1:8080/v1
#   api_key_env: OPENAI_API_KEY

# The change under test. Import your traces before you edit the prompt.
candidate:
  %s
  # model: gpt-4o-mini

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
	if path := filepath.ToSlash(promptFile); plainPath.MatchString(path) {
		line = "prompt: " + path
	} else if path != "" {
		line = "prompt: " + strconv.Quote(path)
	}
	return fmt.Appendf(nil, starter, line)
}
