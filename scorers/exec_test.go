//go:build unix

package scorers_test

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/scorers"
)

var _ = Describe("Exec", func() {
	pair := scorers.Pair{Golden: "a", Candidate: "$(b)\n", Context: "c"}
	script := func(text string, o scorers.ExecOptions) scorers.Text {
		o.Command = []string{"sh", "-c", text}
		return scorers.Exec(o)
	}

	It("runs the program in its folder, once for a pair", func() {
		dir := GinkgoT().TempDir()
		scorer := script(`cat >> seen; echo '{"match": false, "score": 0.4, "reason": "r", "fault": "omission"}'`, scorers.ExecOptions{Dir: dir})
		for range 2 {
			Expect(scorer.Compare(ctx, pair)).To(Equal(scorers.Score{Score: 0.4, Reason: "r", Fault: scorers.Omits}))
		}
		Expect(os.ReadFile(filepath.Join(dir, "seen"))).To(MatchJSON(`{"golden": "a", "candidate": "$(b)\n", "context": "c"}`))
	})

	It("lets a threshold decide", func() {
		Expect(script(`echo '{"match": false, "score": 0.4}'`, scorers.ExecOptions{Threshold: 0.4}).Compare(ctx, pair)).To(HaveField("Match", true))
	})

	DescribeTable("gives an error, never a miss", func(text, want string) {
		Expect(script("echo oops >&2; "+text, scorers.ExecOptions{}).Compare(ctx, pair)).Error().To(MatchError(And(ContainSubstring(want), HaveSuffix("oops"))))
	},
		Entry(nil, `echo '{"match": false}'; exit 3`, "exit status 3"),
		Entry(nil, `true`, "not one JSON object"),
		Entry(nil, `echo '{"score": 1}'`, `no "match"`),
		Entry(nil, `echo '{"match": true, "score": 80}'`, "outside 0 to 1"),
		Entry(nil, `echo '{"match": false, "fault": "tone"}'`, "contradiction"),
		Entry(nil, `exec yes`, "over 1 MB"),
	)

	It("removes secrets from all that the program prints, before it is cut", func() {
		o := scorers.ExecOptions{Redact: strings.NewReplacer("open-sesame", "X").Replace}
		Expect(script(`echo '{"match": false, "reason": "open-sesame"}'`, o).Compare(ctx, pair)).To(HaveField("Reason", "X"))
		_, err := script(`echo open-sesame; printf 'open-sesame%0994d' 0 >&2`, o).Compare(ctx, pair)
		Expect(err).To(MatchError(And(ContainSubstring("ends: X000"), Not(ContainSubstring("sesame")))))
	})

	It("ends a program that hangs", func() {
		Expect(script("exec sleep 60", scorers.ExecOptions{Timeout: 50 * time.Millisecond}).Compare(ctx, pair)).Error().To(MatchError(ContainSubstring("no answer within")))
	})

	It("tells a missing program apart", func() {
		Expect(scorers.Exec(scorers.ExecOptions{Command: []string{"./missing"}}).Compare(ctx, pair)).Error().To(MatchError(scorers.ErrNoProgram))
	})
})
