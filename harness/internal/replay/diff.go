package replay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/harness/internal/change"
	"github.com/goldtape/goldtape/internal/jsonx"
)

// diffOf returns a unified diff of two JSON values.
func diffOf(d change.Difference) string {
	var was, now strings.Builder
	outline(&was, d.Was, "", "")
	outline(&now, d.Now, "", "")
	if was.String() == now.String() { // they differ only in type, as 1 and "1" do
		return udiff.Unified(d.Part+", recorded", d.Part+", now", string(d.Was)+"\n", string(d.Now)+"\n")
	}
	return udiff.Unified(d.Part+", recorded", d.Part+", now", was.String(), now.String())
}

// outline gives each line of each text a line of its own, so that a diff shows only the
// edited lines of a long prompt.
func outline(out *strings.Builder, v jsontext.Value, indent, label string) {
	switch members, elements := jsonx.Members(v), jsonx.Elements(v); {
	case len(members)+len(elements) > 0:
		if label != "" {
			fmt.Fprintln(out, indent+strings.TrimSpace(label))
			indent += "  "
		}
		slices.SortStableFunc(members, func(a, b jsonx.Member) int { return strings.Compare(a.Name, b.Name) })
		for _, m := range members {
			outline(out, m.Value, indent, m.Name+": ")
		}
		for _, e := range elements {
			outline(out, e, indent, "* ")
		}
	case v.Kind() == jsontext.KindString:
		fmt.Fprintln(out, indent+label+strings.ReplaceAll(jsonx.String(v), "\n", "\n"+indent+"  "))
	case len(v) > 0:
		fmt.Fprintln(out, indent+label+string(v))
	}
}
