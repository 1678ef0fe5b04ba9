package capture

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/wire"
)

// A persona tells agents apart where the program does not name them.
type persona struct {
	prompt uint64
	// tools holds their sorted names, a line each.
	tools string
}

// clockText matches dates and times, with which one agent's prompt changes by itself.
var clockText = regexp.MustCompile(`\d+[-:/]\d+(?:[-:/.T+]\d+)*`)

func personaOf(r wire.Request) persona {
	var names []string
	for _, tool := range r.Functions() {
		names = append(names, tool.Name)
	}
	slices.Sort(names)
	return persona{digest(clockText.ReplaceAllString(r.Prompt(), "")), strings.Join(names, "\n")}
}

// sameAgent reports whether a step that continues another is no handoff: the agent only
// gained or lost some tools, or added to its prompt or left it out.
func sameAgent(before, after *attempt) bool {
	was, is := before.persona, after.persona
	if was.prompt == is.prompt {
		had := strings.Split(was.tools, "\n")
		kept := slices.ContainsFunc(strings.Split(is.tools, "\n"), func(name string) bool { return slices.Contains(had, name) })
		return kept || was.tools == "" || is.tools == ""
	}
	old, now := before.Request.Prompt(), after.Request.Prompt()
	return was.tools == is.tools && (now == "" || old != "" && strings.HasPrefix(now, old))
}

// agentNames names the agent of each step. Those that the program did not name are
// numbered as they appear, unless there is only one.
func agentNames(attempts []*attempt) map[*attempt]string {
	numbers, known, count := map[*attempt]int{}, map[persona]int{}, 0
	for _, c := range attempts {
		if c.failure != nil || c.Agent != "" {
			continue
		}
		n := known[c.persona]
		if numbers[c.parent] > 0 && sameAgent(c.parent, c) {
			n = numbers[c.parent]
		} else if n == 0 {
			count++
			n = count
		}
		numbers[c] = n
		if known[c.persona] == 0 {
			known[c.persona] = n
		}
	}
	names := map[*attempt]string{}
	for _, c := range attempts {
		n := numbers[c]
		if c.failure != nil {
			n = known[c.persona]
		}
		names[c] = c.Agent
		if c.Agent == "" && count > 1 && n > 0 {
			names[c] = fmt.Sprint("agent-", n)
		}
	}
	return names
}
