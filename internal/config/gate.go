package config

import (
	"regexp"
	"strings"

	"github.com/goldtape/goldtape/internal/yamltree"
)

var gateKeys = newSection("gate", extended(policyKeys, section[Gate]{
	"false_alarm":     func(v value, g *Gate) { g.FalseAlarm = v.rate() },
	"max_calls":       func(v value, g *Gate) { g.MaxCalls = v.whole(1) },
	"min_guarded":     func(v value, g *Gate) { g.MinGuarded = v.rate(0, 1) },
	"steady":          func(v value, g *Gate) { g.Steady = v.rate() },
	"unsteady":        func(v value, g *Gate) { g.Unsteady = v.rate() },
	"thin_harm":       func(v value, g *Gate) { g.ThinHarm = v.rate() },
	"placebo":         readPlacebo,
	"allow_unchecked": func(v value, g *Gate) { g.AllowUnchecked = v.boolean() },
}))

func readGate(v value, g *Gate) {
	gateKeys.read(v, g)
	settlePolicy(v, g)
	if g.Unsteady == 0 || g.Unsteady > g.Steady { // zero has been reported
		return
	}
	steady, hasSteady := v.get("steady")
	unsteady, hasUnsteady := v.get("unsteady")
	switch {
	case hasSteady && hasUnsteady:
		unsteady.fail("is %v, which does not exceed gate.steady (%v, line %d); raise it or lower that", g.Unsteady, g.Steady, steady.line)
	case hasUnsteady:
		unsteady.fail("is %v, which does not exceed gate.steady (%v by default); raise it or lower that", g.Unsteady, g.Steady)
	default:
		steady.fail("is %v, which is not below gate.unsteady (%v by default); lower it or raise that", g.Steady, g.Unsteady)
	}
}

var placeboLine = regexp.MustCompile(`^.*\{\{id\}\}.*$`)

func readPlacebo(v value, g *Gate) {
	switch line := strings.TrimSpace(v.Text); {
	case v.Kind == yamltree.Bool:
		if !v.boolean() {
			g.Placebo = ""
		}
	case placeboLine.MatchString(line):
		g.Placebo = line
	default:
		v.want(`true, false, or one line in quotes that holds {{id}}, such as "` + defaultPlacebo + `"`)
	}
}
