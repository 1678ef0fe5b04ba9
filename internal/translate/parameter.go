package translate

import (
	"strings"

	"github.com/goldtape/goldtape/internal/wire"
)

// Parameter returns the dotted path on an API of a parameter that has any API's name, in snake or
// camel case. It is "" if that is unknown, or has no equivalent.
func Parameter(name string, api wire.API) string {
	for _, s := range spellings {
		for _, path := range []string{s.chat, s.responses, s.anthropic, strings.TrimPrefix(s.gemini, "generationConfig.")} {
			if path != "" && wire.CamelCase(path) == wire.CamelCase(name) {
				return s.in(api)
			}
		}
	}
	return ""
}
