package gate

// A bet is a guess at the candidate's and the baseline's miss rates.
type bet struct{ candidate, baseline float64 }

// The first bet pays best on a step that is broken outright, the second on one that
// fails now and then.
var bets = [...]bet{{0.95, 0.05}, {0.65, 0.03}}

// Those lose on every pair that matches, so a step that fails one time in five keeps its test
// going and never wins it. A small third bet counts only the pairs whose sides differ.
const leadShare, leadStake = 0.05, 0.95

// longLead is ten misses of the candidate's against none.
const longLead = 500

// likelihood is the chance of a sample at a miss rate.
func likelihood(missed bool, rate float64) float64 {
	if missed {
		return rate
	}
	return 1 - rate
}

// A pairTest gathers evidence that the candidate misses more than the baseline.
//
// With m the mean of a bet's rates, a pair multiplies the bet's stake by
// P(c|p1) P(b|p0) / (P(c|m) P(b|m)). If both sides miss at any one rate, the two ratios
// have means 1+x and 1-x, so the factor's mean is at most 1. By Ville's inequality the
// evidence then ever reaches 1/level with a chance of at most level, however often it
// is looked at. The lead's factor, 1 + leadStake (c - b), has mean 1.
//
// That needs the two samples to be independent. Where one misses by losing to the other, all
// bets are like the lead's, which needs only that each is as likely to lose.
type pairTest struct {
	stakes [len(bets)]float64
	lead   float64
	paired bool
}

// pairedStakes suit a judge that is seldom wrong, and one that is wrong one time in four.
var pairedStakes = [len(bets)]float64{0.85, 0.5}

func newPairTest(paired bool) pairTest {
	t := pairTest{lead: 1, paired: paired}
	for i := range t.stakes {
		t.stakes[i] = 1.0 / float64(len(bets))
	}
	return t
}

func (t *pairTest) add(candidate, baseline bool) {
	d := lossOf(candidate) - lossOf(baseline)
	t.lead *= 1 + leadStake*d
	for i, b := range bets {
		if t.paired {
			// Ties wear the bet down, so that a test of like sides ends.
			t.stakes[i] *= 1 + pairedStakes[i]*d - tieCost*(1-d*d)
			continue
		}
		mean := (b.candidate + b.baseline) / 2
		t.stakes[i] *= likelihood(candidate, b.candidate) * likelihood(baseline, b.baseline) /
			(likelihood(candidate, mean) * likelihood(baseline, mean))
	}
}

const tieCost = 0.2

func lossOf(missed bool) float64 {
	if missed {
		return 1
	}
	return 0
}

func (t *pairTest) evidence() float64 { return (1-leadShare)*t.staked() + leadShare*t.lead }

// hopeless lets only a long lead keep a test going, since matching pairs never wear one down.
func (t *pairTest) hopeless() bool { return t.staked() <= futile && t.lead < longLead }

func (t *pairTest) staked() (sum float64) {
	for _, stake := range t.stakes {
		sum += stake
	}
	return sum
}

// A rateTest is Wald's sequential test of one miss rate against another. It keeps the
// first bound that it crosses.
type rateTest struct {
	claimed, other float64
	// The claim holds when the likelihood ratio reaches accept, which happens with a
	// chance of at most 1/accept at the other rate or any beyond it.
	accept, reject float64
	ratio          float64
}

func newRateTest(claimed, other, accept, reject float64) rateTest {
	return rateTest{claimed, other, accept, reject, 1}
}

func (t *rateTest) add(missed bool) {
	if !t.holds() && !t.fails() {
		t.ratio *= likelihood(missed, t.claimed) / likelihood(missed, t.other)
	}
}

func (t *rateTest) holds() bool { return t.ratio >= t.accept }
func (t *rateTest) fails() bool { return t.ratio <= t.reject }
