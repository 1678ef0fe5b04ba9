package culprit

import (
	"errors"
	"slices"
)

// maxPruned bounds the sets from which edits are dropped one at a time.
const maxPruned = 64

// Narrow returns, in order, a set of edits that brings the fault and can spare none of its
// members. With none of the edits the version must be good, and with all of them bad. with
// returns the version that has just the given edits, or nil if that does not run.
//
// It searches for the shortest run of edits from the first that shows the fault, keeps its
// last edit, and goes on among the earlier ones until those kept are enough.
func (f *Fault) Narrow(edits int, with func(edits []int) (*Version, error), doubt float64) ([]int, error) {
	enough := func(set []int) (bool, error) {
		v, err := with(set)
		if v == nil || err != nil {
			return false, err
		}
		return f.Shows(v, doubt)
	}
	var kept []int
	for open := edits; open > 0; {
		found, err := f.Search(Row{Len: open + 1, At: func(i int) (*Version, error) {
			v, err := with(append(span(0, i), kept...))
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
		kept, open = append(span(found.Good, found.Bad), kept...), found.Good
		if done, err := enough(kept); err != nil {
			return nil, err
		} else if done {
			break
		}
	}
	// Versions that do not run bring in several edits at once.
	for i := len(kept) - 1; i >= 0 && len(kept) > 1 && len(kept) <= maxPruned; i-- {
		fewer := slices.Delete(slices.Clone(kept), i, i+1)
		if spare, err := enough(fewer); err != nil {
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
