package bisect

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/harness/internal/culprit"
	"github.com/goldtape/goldtape/harness/result"
)

// narrow finds the edits behind each of a commit's symptoms that those found so far do
// not explain.
func (b *bisection) narrow(ctx context.Context, guilty *suspect) error {
	patch, err := b.repo.Diff(ctx, guilty.before, guilty.after, func(name string) bool { return !strings.HasPrefix(name, b.goldens+"/") })
	if err != nil {
		return err
	}
	if len(patch.Edits) == 0 {
		return errors.New("it changes no line of text")
	}
	var needed []int
	defer func() {
		for _, e := range patch.Joined(needed) {
			guilty.Hunks = append(guilty.Hunks, result.Hunk{File: e.File, Line: e.Line, Removed: b.plan.Project.Redactor.Text(strings.Join(e.Removed, "\n")), Added: b.plan.Project.Redactor.Text(strings.Join(e.Added, "\n"))})
		}
	}()
	parts, doubt := map[string]*revision{}, (1-b.Confidence)/2
	for _, s := range guilty.symptoms {
		with := func(edits []int) (*culprit.Version, error) {
			name := fmt.Sprint(edits)
			if _, known := parts[name]; !known {
				v, err := b.build(ctx, guilty.after, func(dir string) error { return patch.Keep(dir, edits) })
				if _, broken := errors.AsType[brokenVersion](err); err != nil && !broken {
					return nil, err
				}
				parts[name] = v
			}
			return b.probe(ctx, s, parts[name])
		}
		if needed != nil {
			v, err := with(needed)
			explained := false
			if v != nil {
				explained, err = s.fault.Shows(v, doubt)
			}
			if err != nil {
				return err
			}
			if explained {
				continue
			}
		}
		edits, err := s.fault.Narrow(len(patch.Edits), with, doubt)
		needed = slices.Compact(slices.Sorted(slices.Values(append(needed, edits...))))
		if err != nil {
			return err
		}
	}
	return nil
}
