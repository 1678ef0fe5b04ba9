package provider

import (
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/goldtape/goldtape/internal/lists"
)

// sdkHeaders holds, by vendor, the variables whose headers its SDKs send with every call. One with
// no header's name holds lines of "Name: value".
var sdkHeaders = map[string][]key{
	openAI:    {{"OPENAI_ORG_ID", "OpenAI-Organization"}, {"OPENAI_PROJECT_ID", "OpenAI-Project"}, {"OPENAI_CUSTOM_HEADERS", ""}},
	anthropic: {{"ANTHROPIC_CUSTOM_HEADERS", ""}},
}

// readSDKHeaders takes their values for secrets, since a gateway's key is often among them.
func (e *endpoint) readSDKHeaders(getenv func(string) string, allowed func(secret string) bool) error {
	e.sdkHeader = http.Header{}
	for _, k := range sdkHeaders[e.vendor] {
		lines := getenv(k.variable)
		if lines == "" || !allowed(lines) {
			continue
		}
		if k.header != "" {
			lines = k.header + ":" + strings.ReplaceAll(lines, "\n", "")
		}
		for line := range strings.Lines(lines) {
			name, value, _ := strings.Cut(line, ":")
			name, value = strings.TrimSpace(name), strings.TrimSpace(value)
			if name == "" || value == "" {
				continue
			}
			if strings.ContainsFunc(name+value, unicode.IsControl) || strings.Contains(name, " ") {
				return &FatalError{Cause: k.variable + " holds what cannot be a header", Fix: "correct it, or unset it"}
			}
			if !slices.Contains(betaHeaders, http.CanonicalHeaderKey(name)) {
				e.hide(value, value[strings.LastIndex(value, " ")+1:])
			}
			e.sdkHeader.Set(name, value)
		}
	}
	return nil
}

var betaHeaders = []string{"Anthropic-Beta", "Openai-Beta"}

// joinedBetas lists the betas of all the headers, since a recorded request needs its own too.
func joinedBetas(headers ...http.Header) http.Header {
	joined := http.Header{}
	for _, name := range betaHeaders {
		var betas []string
		for _, h := range headers {
			betas = lists.Union(betas, strings.FieldsFunc(h.Get(name), func(r rune) bool { return r == ',' || r == ' ' }))
		}
		if len(betas) > 0 {
			joined.Set(name, strings.Join(betas, ","))
		}
	}
	return joined
}
