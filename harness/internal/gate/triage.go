package gate

const (
	// A candidate that missed gets this many more samples to miss again.
	triageCandidates = 2
	// The baseline gets triageBaselines samples, or up to patientBaselines once it has
	// missed: waiting for its answer to come again is cheaper than a test.
	triageBaselines  = 4
	patientBaselines = 8
	// hopeless is the number of differing baseline misses after which an aspect could
	// not be shown steady, so that testing it would only waste calls.
	hopeless = 3
	// driftSamples is the fewest baseline samples, all misses, that are labelled drift.
	driftSamples = 3
)

func (q *inquiry[A]) screenMissed() bool { return len(q.candidate) > 0 && q.candidate[0].Missed != 0 }

// triage chooses the aspects worth a test: those in which the candidate misses twice
// with answers that are not the baseline's own. Its samples are no evidence.
func (q *inquiry[A]) triage() error {
	candidates, baselines := 0, 0
	for {
		open := novelIn(q.candidate, 1) &^ novelIn(q.baseline, hopeless)
		twice := novelIn(q.candidate, 2) & open
		if candidates == triageCandidates {
			open = twice
		}
		wanted := len(q.baseline) < triageBaselines ||
			len(q.baseline) < patientBaselines && novelIn(q.baseline, 1)&open == open
		var err error
		switch {
		case open == 0 && q.alwaysMisses() && len(q.baseline) < driftSamples,
			// A baseline that has just missed is likely to close the case soonest.
			open != 0 && wanted && (open == twice || len(q.baseline) == 0 || last(q.baseline).novel&open != 0):
			if open != 0 && open == twice && len(q.baseline) > 0 && novelIn(q.baseline, 1) == 0 {
				q.baselinesAhead(Triage, baselines, triageBaselines-len(q.baseline))
			}
			if err = q.draw(Baseline, Triage, baselines); err == nil {
				err = q.learn(everyAspect)
			}
			baselines++
		case open != twice:
			err = q.draw(Candidate, Triage, candidates)
			candidates++
		default:
			q.suspect = twice
			return nil
		}
		if err != nil {
			return err
		}
	}
}
