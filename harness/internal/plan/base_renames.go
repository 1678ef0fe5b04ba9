package plan

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/config"
)

// takeRenames gives a trusted base's config the change's tool names. A renamed tool keeps all
// of its rules, and may not pick up looser ones by its new name.
func takeRenames(c, head *config.Config) error {
	base, was, now := *c, c.Renames(), head.Renames()
	c.Tools, c.Expect = slices.Clone(c.Tools), slices.Clone(c.Expect)
	for i := range c.Tools {
		c.Tools[i].Was = ""
	}
	renamed := maps.Clone(was)
	maps.Copy(renamed, now)
	for _, recorded := range slices.Sorted(maps.Keys(renamed)) {
		from, to := cmp.Or(was[recorded], recorded), cmp.Or(now[recorded], recorded)
		if to != recorded {
			c.Tools = append(c.Tools, config.Tool{Name: to, Was: recorded})
		}
		move := toolMove{from, to}
		carried, err := move.settings(base.Tools)
		if err = cmp.Or(err, move.rules(base.Expect, c.Expect)); err != nil {
			return fmt.Errorf("the change renames %s to %s, and %w; with --trust-base a tool must keep its rules, so merge a config that treats both names alike first", from, to, err)
		}
		c.Tools = append(c.Tools, carried...)
	}
	return nil
}

// A toolMove is a tool's name at the base, and its name in the change.
type toolMove struct{ from, to string }

func (m toolMove) covers(glob string) (from, to bool) {
	from, _ = path.Match(glob, m.from)
	to, _ = path.Match(glob, m.to)
	return from || glob == m.from, to || glob == m.to
}

// settings returns, for the new name, the entries that only the old one has.
func (m toolMove) settings(entries []config.Tool) (carried []config.Tool, _ error) {
	var lost, gained []config.Tool
	for _, t := range entries {
		if from, to := m.covers(t.Name); from && !to {
			lost = append(lost, t)
		} else if to && !from {
			gained = append(gained, t)
		}
	}
	for _, t := range gained {
		loosens := t.Effect == "read" || t.Live || len(t.Args)+len(t.Stubs) > 0
		if loosens && !slices.ContainsFunc(lost, func(old config.Tool) bool { return sameSettings(old, t) }) {
			return nil, fmt.Errorf("only the new name falls under tools.%s", t.Name)
		}
	}
	for _, t := range lost {
		exact := t.Name == m.from
		if slices.ContainsFunc(gained, func(twin config.Tool) bool { return exact == (twin.Name == m.to) && sameSettings(twin, t) }) {
			continue
		}
		t.Name, t.Was = m.to, ""
		if !exact {
			t.Name = globFor(m.to) // so that an exact entry still goes before it
		}
		carried = append(carried, t)
	}
	return carried, nil
}

// rules writes the new name into a copy of the expect rules.
func (m toolMove) rules(base, into []config.Expectation) error {
	for i, rule := range base {
		for name, glob := range map[*string]string{&into[i].Tool: rule.Tool, &into[i].Then: rule.Then} {
			if from, to := m.covers(glob); glob == m.from {
				*name = m.to
			} else if from != to && glob != m.to {
				return fmt.Errorf("only one of them falls under the expect rule for %s", glob)
			}
		}
	}
	return nil
}

func sameSettings(a, b config.Tool) bool {
	for _, t := range []*config.Tool{&a, &b} {
		t.Name, t.Was, t.Origin, t.Args = "", "", "", slices.Clone(t.Args)
		for i := range t.Args {
			t.Args[i].Origin = ""
		}
	}
	return reflect.DeepEqual(a, b)
}

// globFor returns a glob that matches only one name.
func globFor(name string) string {
	var glob strings.Builder
	for _, r := range name {
		glob.WriteString(`[\` + string(r) + `]`)
	}
	return glob.String()
}
