// Package whatif reads the changes that a fork makes to tool results, and files of named
// changes. It imports only the module's internal packages.
package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync/atomic"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// An Override replaces or edits what some calls return. It has a Value or a Patch.
type Override struct {
	// Call is a recorded call, as "2.1", or a tool's name or a glob of names.
	Call string
	// Args narrows a name to the calls whose arguments have these members. It may be nil.
	Args jsontext.Value
	// Value is the result. A string reaches the model as its text.
	Value jsontext.Value
	// Patch is an RFC 6902 patch to the taped result.
	Patch jsontext.Value
}

var entryForm = regexp.MustCompile(`^\d+\.\d+$`)

// Recorded reports whether the override names one call of the recording.
func (o Override) Recorded() bool { return entryForm.MatchString(o.Call) }

func (o Override) String() string {
	target := strings.TrimSpace(o.Call + " " + string(o.Args))
	if o.Patch != nil {
		return fmt.Sprintf("patch %s=%s", target, o.Patch)
	}
	return fmt.Sprintf("set %s=%s", target, o.Value)
}

// Overrides is safe for concurrent use, and remembers which of its rules have applied.
type Overrides struct{ rules []*rule }

type rule struct {
	Override
	patch jsonpatch.Patch
	used  atomic.Bool
}

// Compile checks the overrides.
func Compile(overrides []Override) (*Overrides, error) {
	all := &Overrides{}
	for _, o := range overrides {
		r := &rule{Override: o}
		if err := r.compile(); err != nil {
			return nil, fmt.Errorf("the override of %q: %w", o.Call, err)
		}
		all.rules = append(all.rules, r)
	}
	return all, nil
}

func (r *rule) compile() (err error) {
	if _, err := path.Match(r.Call, ""); err != nil || r.Call == "" {
		return errors.New("name a recorded call, as 2.1, or a tool")
	}
	switch {
	case r.Args != nil && r.Args.Kind() != jsontext.KindBeginObject:
		return errors.New("args must be a map of argument names to values")
	case (r.Value == nil) == (r.Patch == nil):
		return errors.New("give either a result or a patch")
	case r.Patch != nil:
		r.patch, err = jsonpatch.DecodePatch(r.Patch)
		if err != nil {
			return fmt.Errorf(`this is no JSON Patch (%w); write one as [{"op":"replace","path":"/tier","value":"gold"}]`, err)
		}
	default:
		r.Value, err = jsonx.Compact(r.Value)
		if err != nil {
			return fmt.Errorf("the result is not JSON: %w; correct it, or put it in double quotes to send it as text", err)
		}
	}
	return nil
}

// A Call is what overrides are matched against.
type Call struct {
	// Entry is the recorded call that the tape matched it to, or "".
	Entry, Name string
	Arguments   jsontext.Value
}

// rank is 0 for a call that the rule is not for, and higher for a narrower rule.
func (r *rule) rank(call Call) int {
	if r.Recorded() && r.Call == call.Entry {
		return 4
	}
	if named, _ := path.Match(r.Call, call.Name); !named {
		return 0
	}
	arguments := jsonx.Members(call.Arguments)
	for _, want := range jsonx.Members(r.Args) {
		if !jsonx.Equal(want.Value, arguments.Get(want.Name)) {
			return 0
		}
	}
	switch {
	case r.Args != nil:
		return 3
	case r.Call == call.Name:
		return 2
	}
	return 1
}

// Apply returns a call's new result, or nil if no override is for it. taped is nil for a
// call that the tape lacks. The narrowest value wins, and then every patch applies in order.
func (all *Overrides) Apply(call Call, taped jsontext.Value) (result jsontext.Value, err error) {
	var best *rule
	bestRank := 1
	for _, r := range all.rules {
		if rank := r.rank(call); r.Value != nil && rank >= bestRank {
			best, bestRank = r, rank
		}
	}
	if best != nil {
		best.used.Store(true)
		result = best.Value
	}
	for _, r := range all.rules {
		if r.Patch == nil || r.rank(call) == 0 || result == nil && taped == nil {
			continue
		}
		if result == nil {
			result = taped
		}
		r.used.Store(true)
		if result, err = patchedInside(result, r.patched); err != nil {
			return nil, fmt.Errorf("the patch of %s does not fit the result of %s: %w; `goldtape show --full` prints the result", r.Call, cmp.Or(call.Name, call.Entry), err)
		}
	}
	// A function that returned JSON as text has callers that expect text.
	if result != nil && result.Kind() != jsontext.KindString && taped.Kind() == jsontext.KindString {
		result = jsonx.Quote(string(result))
	}
	return result, nil
}

func (r *rule) patched(result jsontext.Value) (jsontext.Value, error) {
	document, err := jsonx.Compact([]byte(jsonx.Unquoted(result)))
	if kind := document.Kind(); err != nil || kind != jsontext.KindBeginObject && kind != jsontext.KindBeginArray {
		return nil, errors.New("it is no JSON object or array, so set it whole")
	}
	options := jsonpatch.NewApplyOptions()
	options.EscapeHTML, options.SupportNegativeIndices = false, false
	return r.patch.ApplyWithOptions(document, options)
}

// Unused lists the overrides that have applied to no call.
func (all *Overrides) Unused() (unused []Override) {
	for _, r := range all.rules {
		if !r.used.Load() {
			unused = append(unused, r.Override)
		}
	}
	return unused
}
