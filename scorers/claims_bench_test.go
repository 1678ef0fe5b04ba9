package scorers_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/goldtape/goldtape/scorers"
	"github.com/goldtape/goldtape/test/realdata"
)

// A question has many recorded answers of hosted models.
type question struct {
	ID, User string
	Base     []struct {
		Text  string
		Right bool
	}
	// Others are right answers, under another prompt or from another model.
	Others       [][]string
	Worse, Wrong []string
}

const (
	learnedFrom = 6
	goldensEach = 2
)

// BenchmarkClaims learns each question's claims from six draws of its baseline, and judges every other
// recorded answer by them. It reports for each pool the share of answers that miss, and the share of steps
// that the gate could prove worse: those where half of the pool misses in an aspect in which the baseline
// is steady. The rules were tuned on one half of the questions. With -v it lists the wrong judgements.
func BenchmarkClaims(b *testing.B) {
	var reader scorers.Reader
	if os.Getenv("GOLDTAPE_TEST_MODEL") == "1" {
		reader = measuredModel()
	}
	for half, name := range []string{"tuning", "held-out"} {
		for _, workload := range []string{"worked", "short", "rag", "open"} {
			b.Run(name+"/"+workload, func(b *testing.B) {
				all := linesOf[question](b, realdata.Path(b, "answers/"+workload+".jsonl"))
				all = slices.DeleteFunc(all, func(q question) bool { return int(sha256.Sum256([]byte(q.ID))[0]%2) != half })
				var m *claimsMeter
				for b.Loop() {
					m = newClaimsMeter(b, reader)
					for _, q := range all {
						for seed := range goldensEach {
							m.measure(q, rand.New(rand.NewPCG(uint64(seed), uint64(len(q.User)))))
						}
					}
				}
				for name, mean := range m.means {
					b.ReportMetric(mean.sum/mean.n, name)
				}
			})
		}
	}
}

type claimsMeter struct {
	*testing.B
	comparer *scorers.Comparer
	means    map[string]struct{ sum, n float64 }
	// read counts the bytes given to the model, with nothing remembered.
	read int
}

func newClaimsMeter(b *testing.B, reader scorers.Reader) *claimsMeter {
	m := &claimsMeter{B: b, means: map[string]struct{ sum, n float64 }{}}
	var o scorers.Options
	if reader != nil {
		o.Text = scorers.Semantic(scorers.SemanticOptions{Reader: func(ctx context.Context, claims []scorers.Claim) ([]scorers.Entailment, error) {
			for _, c := range claims {
				m.read += len(c.Premise) + len(c.Hypothesis)
			}
			return reader(ctx, claims)
		}})
	}
	m.comparer = must(m, func() (*scorers.Comparer, error) { return scorers.New(o) })
	return m
}

func must[T any](m *claimsMeter, get func() (T, error)) T {
	v, err := get()
	if err != nil {
		m.Fatal(err)
	}
	return v
}

func (m *claimsMeter) add(name string, value float64) {
	mean := m.means[name]
	mean.sum, mean.n = mean.sum+value, mean.n+1
	m.means[name] = mean
}

func (m *claimsMeter) count(name string, yes bool) {
	m.add("%"+name, map[bool]float64{true: 100}[yes])
}

func (m *claimsMeter) measure(q question, random *rand.Rand) {
	at := random.IntN(len(q.Base))
	for !q.Base[at].Right {
		at = random.IntN(len(q.Base))
	}
	var same []string
	right := 1
	for i, a := range q.Base {
		if i != at {
			same = append(same, a.Text)
			if a.Right {
				right++
			}
		}
	}
	request, golden := asked(q.User), answer(q.Base[at].Text)
	var drawn []scorers.Answer
	for range learnedFrom {
		drawn = append(drawn, answer(same[random.IntN(len(same))]))
	}
	m.read = 0
	claims := must(m, func() (scorers.Claims, error) { return m.comparer.Learn(ctx, request, golden, drawn) })
	m.add("model-bytes/learning", float64(m.read))
	m.count("guarded", claims.Unguarded() == "")

	rates := func(pool string, texts []string) map[scorers.Aspect]float64 {
		missed := map[scorers.Aspect]float64{}
		for _, text := range texts {
			m.read = 0
			j := must(m, func() (scorers.Judgement, error) { return m.comparer.Judge(ctx, request, claims, answer(text)) })
			m.add("model-bytes/answer", float64(m.read))
			m.count(pool+"-miss", len(j.Misses) > 0)
			m.add("%"+pool+"-kept", 100*j.Kept)
			m.add("%"+pool+"-loss", 100*j.Loss)
			for _, aspect := range aspectsOf(j.Misses) {
				missed[aspect] += 1 / float64(len(texts))
			}
			if harmless := pool == "same" || pool == "others"; testing.Verbose() && harmless == (len(j.Misses) > 0) && pool != "worse" {
				fmt.Printf("%s %s %v\n", pool, q.ID, reasonsOf(j.Misses))
			}
			keeps := func() (bool, error) { return m.comparer.Keeps(ctx, request, golden, answer(text)) }
			if pool == "same" {
				m.count("same-screened", must(m, keeps))
			} else if len(j.Misses) > 0 {
				m.count("misses-screened", must(m, keeps))
			}
		}
		return missed
	}
	baseline := rates("same", same)
	provable := func(pool string, texts []string) {
		if len(texts) == 0 {
			return
		}
		found := false
		for aspect, rate := range rates(pool, texts) {
			found = found || rate > 0.499 && baseline[aspect] < 0.12
		}
		if m.count(pool+"-provable", found); found && pool == "others" && testing.Verbose() {
			fmt.Printf("provable %s\n", q.ID)
		}
	}
	for _, texts := range q.Others {
		provable("others", texts)
	}
	provable("worse", q.Worse)
	if len(q.Wrong) >= 2 && float64(right) >= 0.85*float64(len(q.Base)) {
		provable("wrong", q.Wrong)
	}
}
