package culprit

import (
	"errors"
	"slices"
)

const (
	// maxPruned bounds the sets from which edits are dropped one at a time.
	maxPruned = 64
	// maxCauses bounds the sets of edits that are each enough for one fault.
	maxCauses = 4
)

// Narrow returns, in order, the edits to undo for the fault to go. With none of the edits
// the version must be good, and with all of them bad. with returns the version that has
// just the given edits, or nil if that does not run.
//
// It finds a least set that brings the fault, and then another while the rest still do.
func (f *Fault) Narrow(edits int, with func(edits []int) (*Version, error), doubt float64) ([]int, error) {
	var causes [][]int
	rest := span(0, edits)
	for more := true; more && len(causes) < maxCauses; {
		cause, err := f.least(rest, with, doubt)
		if err == nil {
			causes = append(causes, cause)
			rest = slices.DeleteFunc(slices.Clone(rest), func(n int) bool { return slices.Contains(cause, n) })
			if more = len(rest) > 0; more {
				more, err = f.brings(rest, with, doubt)
			}
		}
		if err != nil {
			return union(causes...), err
		}
	}
	// Half of a move harms only for want of its other half, which is among the rest.
	for i := len(causes) - 2; i >= 0; i-- {
		v, err := with(union(rest, causes[i]))
		guilty := true
		if v != nil {
			guilty, err = f.Shows(v, doubt)
		}
		if err != nil {
			return union(causes...), err
		}
		if !guilty {
			causes = slices.Delete(causes, i, i+1)
		}
	}
	return union(causes...), nil
}

func (f *Fault) brings(edits []int, with func([]int) (*Version, error), doubt float64) (bool, error) {
	v, err := with(edits)
	if v == nil || err != nil {
		return false, err
	}
	return f.Shows(v, doubt)
}

// least returns a set of edits that brings the fault and can spare none of its members.
//
// It searches for the shortest run of edits from the first that shows the fault, keeps its
// last edit, and goes on among the earlier ones until those kept are enough.
func (f *Fault) least(edits []int, with func([]int) (*Version, error), doubt float64) ([]int, error) {
	var kept []int
	for open := len(edits); open > 0; {
		found, err := f.Search(Row{Len: open + 1, At: func(i int) (*Version, error) {
			v, err := with(union(edits[:i], kept))
			if i == 0 && v == nil {
				v = f.good // edits that cannot run by themselves do not show the fault
			}
			return v, err
		}}, doubt)
		if errors.Is(err, errAlike) && kept != nil {
			break // the other edits change no request, so it was chance that these fell short
		} else if err != nil {
			return nil, err
		}
		kept, open = union(edits[found.Good:found.Bad], kept), found.Good
		if done, err := f.brings(kept, with, doubt); err != nil {
			return nil, err
		} else if done {
			break
		}
	}
	// Versions that do not run bring in several edits at once.
	for i := len(kept) - 1; i >= 0 && len(kept) > 1 && len(kept) <= maxPruned; i-- {
		fewer := slices.Delete(slices.Clone(kept), i, i+1)
		if spare, err := f.brings(fewer, with, doubt); err != nil {
			return nil, err
		} else if spare {
			kept = fewer
		}
	}
	return kept, nil
}

func span(from, to int) (numbers []int) {
	for n := from; n < to; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

func union(sets ...[]int) []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(sets...))))
}
