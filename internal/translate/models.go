package translate

import (
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

// What the vendors' migration guides say that their models refuse, by name. A later version is taken
// to refuse what an earlier one does. A gateway's prefix and a snapshot's date do not matter.

var (
	claudeName = lazy.Regexp(`claude-(?:([a-z]+)-)?(?:(\d)(?:[-.](\d{1,2}))?\b)?`)
	gptName    = lazy.Regexp(`(?:^|/)gpt-(\d)(?:\.(\d+))?(?:\D|$)`)
	oName      = lazy.Regexp(`(?:^|/)o\d(?:-|$)`)
	geminiName = lazy.Regexp(`(?:^|/)gemini-(\d+)`)
)

// version makes 5.5 into 505.
func version(major, minor string) int {
	a, _ := strconv.Atoi(major)
	b, _ := strconv.Atoi(minor)
	return 100*a + b
}

// A claude is the zero value for any other model.
type claude struct {
	family  string
	version int
}

func claudeOf(model string) claude {
	name := claudeName().FindStringSubmatch(model)
	if name == nil {
		return claude{}
	}
	return claude{name[1], version(name[2], name[3])}
}

func (c claude) frontier() bool { return c.family == "fable" || c.family == "mythos" }

// adaptiveOnly models refuse sampling parameters and a budget for thinking.
func (c claude) adaptiveOnly() bool { return c.version >= 407 || c.frontier() }

func (c claude) bindsThinking() bool { return c.version >= 505 || c.frontier() && c.version >= 501 }

func (c claude) refusesForcing() bool { return c.bindsThinking() && c.family != "haiku" }

func (c claude) alwaysThinks() bool { return c.frontier() || c.refusesForcing() }

// gptVersion is zero for any other model.
func gptVersion(model string) int {
	if name := gptName().FindStringSubmatch(model); name != nil {
		return version(name[1], name[2])
	}
	return 0
}

// reasons reports whether a model is one of OpenAI's that reason.
func reasons(model string) bool { return gptVersion(model) >= 500 || oName().MatchString(model) }

// samples reports whether such a model takes sampling parameters, which it does only with its reasoning off.
func samples(model, effort string) bool {
	v := gptVersion(model)
	offByDefault := v >= 501 && v <= 504 && !strings.Contains(model, "-pro") && !strings.Contains(model, "-codex") && !strings.Contains(model, "-chat")
	return effort == "none" || effort == "" && offByDefault || strings.Contains(model, "gpt-5-chat")
}

// wantsSignatures reports whether a model is Gemini 3 or later.
func wantsSignatures(model string) bool {
	name := geminiName().FindStringSubmatch(model)
	return name != nil && version(name[1], "") >= 300
}
