package propose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/theory/jsonpath"

	"github.com/goldtape/goldtape/internal/config"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/lazy"
)

// A document is arguments or structured output, decoded only for paths to select in.
type document struct {
	value any
	step  int
	// samples is how many its step has, if the document is the recorded one.
	samples int
}

// documents are by tool.
type documents map[string][]document

func documentsOf(steps []Step) documents {
	all := documents{}
	for i, s := range steps {
		outputs, samples := slices.Clone(s.Goldens), 0
		for _, sample := range s.Samples {
			outputs, samples = append(outputs, sample.Output), samples+sample.Times
		}
		for _, out := range outputs {
			for tool, docs := range documentsIn(out) {
				for _, doc := range docs {
					if d := (document{step: i, samples: samples}); jsonx.Unmarshal(doc, &d.value) == nil {
						all[tool] = append(all[tool], d)
					}
				}
			}
			samples = 0
		}
	}
	return all
}

// selected returns the normalized paths of the values that a JSONPath selects.
func (d document) selected(query *jsonpath.Path) (paths []string) {
	for _, node := range query.SelectLocated(d.value) {
		paths = append(paths, node.Path.String())
	}
	return paths
}

// samplesAt counts the samples of all the steps whose golden has a value at a place.
func (all documents) samplesAt(at place) (n int) {
	query, err := jsonpath.Parse(at.path)
	counted := map[int]bool{}
	for _, d := range all[at.tool] {
		if err == nil && d.samples > 0 && !counted[d.step] && len(d.selected(query)) > 0 {
			counted[d.step], n = true, n+d.samples
		}
	}
	return n
}

// vet holds back a line that loosens a write, unless it is plainly harmless, or that
// would contradict the config.
func (t Trial) vet(l Line, f field, docs documents, harmless bool) Line {
	var held []string
	if f.tool != "" && !harmless && t.IsWrite(f.tool) {
		held = append(held, "WARNING: this loosens an argument of a write. A wrong amount or target is not noise; use it only if every value seen is right.")
	}
	if origin := t.clash(f.place, docs); origin != "" {
		held = append(held, fmt.Sprintf("The rule at %s applies here already; this one could only take its place.", origin))
	}
	l.Held = strings.Join(held, " ")
	return l
}

// clash returns the origin of a configured rule that governs a value at a place, or "".
func (t Trial) clash(at place, docs documents) string {
	rules := t.Config.Output
	if at.tool != "" {
		rules = nil
		for _, d := range slices.Concat(t.Config.Declarations(at.tool)) {
			rules = append(rules, d.Args...)
		}
	}
	ours, err := jsonpath.Parse(at.path)
	for _, rule := range rules {
		theirs, bad := jsonpath.Parse(rule.Path)
		if err != nil || bad != nil {
			continue
		}
		for _, d := range docs[at.tool] {
			wanted := d.selected(ours)
			for _, ruled := range d.selected(theirs) {
				// Only a list's order leaves its elements to other rules.
				if slices.ContainsFunc(wanted, func(p string) bool { return p == ruled || rule.Kind != "unordered" && strings.HasPrefix(p, ruled) }) {
					return rule.Origin
				}
			}
		}
	}
	return ""
}

var lookUp = lazy.Regexp(`^(get|list|search|find|lookup|look up|fetch|read|retrieve|describe|view|show|count|calculate)( |$)`)

// effects only asks, since a name proves nothing: get_or_create_user writes.
func (t Trial) effects(steps []Step) (p Proposal) {
	calls := map[string]int{}
	for _, s := range steps {
		for _, call := range s.Goldens[0].Calls {
			calls[call.Name]++
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(calls)) {
		declared := slices.ContainsFunc(slices.Concat(t.Config.Declarations(tool)), func(d config.Tool) bool { return d.Effect != "" })
		if !declared && lookUp().MatchString(wordsOf(tool)) && !strings.ContainsAny(tool, `*?[\`) {
			p = append(p, Line{
				Tool: tool, Evidence: fmt.Sprintf("Named like a look-up, but with no effect given it counts as a write. Calls in the goldens: %d", calls[tool]),
				Held: "Does it only read? If so, use this line and score the samples again.",
			})
		}
	}
	return p
}
