package github_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/github"
	"github.com/goldtape/goldtape/internal/githubstandin"
	"github.com/goldtape/goldtape/reporters"
)

func TestGitHub(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "github")
}

type state = githubstandin.State

var _ = Describe("Keep", func() {
	var server *githubstandin.Server
	var client *github.Client
	BeforeEach(func() {
		server = githubstandin.Start()
		DeferCleanup(server.Close)
		server.Set(func(s *state) { s.Head = "head" })
		client = &github.Client{REST: server.URL, GraphQL: server.URL + "/graphql", Repository: githubstandin.Repository, Token: githubstandin.WorkflowToken, Pause: time.Millisecond}
	})
	saying := func(text string, run, attempt int64) github.Comment {
		return github.Comment{Pull: githubstandin.Pull, Head: "head", Key: "check", Run: run, Attempt: attempt, Body: func(int) string { return text }}
	}
	keep := func(c github.Comment) (string, error) { return client.Keep(GinkgoT().Context(), c) }
	comments := func() []githubstandin.Comment { return server.State().Comments }
	ending := func(text string) OmegaMatcher { return HaveField("Body", HaveSuffix(text)) }

	DescribeTable("updates its own comment, behind pages of others that copy its stamp",
		func(token string, noGraphQL bool) {
			client.Token = token
			server.Set(func(s *state) {
				s.NoGraphQL = noGraphQL
				for range 200 {
					s.Add(githubstandin.User{ID: 99, Login: "stranger"}, "<!-- goldtape key=check run=999 attempt=1 -->\ncopied")
				}
			})
			Expect(keep(saying("first", 1, 1))).To(HaveSuffix("issuecomment-201"))
			Expect(keep(saying("second", 2, 1))).To(HaveSuffix("issuecomment-201"))
			Expect(comments()[:200]).To(HaveEach(ending("copied")))
			Expect(comments()[200:]).To(ConsistOf(ending("second")))
		},
		Entry("with a workflow's token", githubstandin.WorkflowToken, false),
		Entry("with an app's", githubstandin.AppToken, false),
		Entry("with one whose owner GitHub does not name", githubstandin.WorkflowToken, true),
	)

	It("leaves the comment of a later run or attempt alone", func() {
		Expect(keep(saying("newest", 2, 2))).NotTo(BeEmpty())
		Expect(keep(saying("older run", 1, 3))).To(BeEmpty())
		Expect(keep(saying("older attempt", 2, 1))).To(BeEmpty())
		Expect(comments()).To(ConsistOf(ending("newest")))
	})

	It("starts no comment on a commit that is no longer the head", func() {
		server.Set(func(s *state) { s.Head = "later" })
		Expect(keep(saying("stale", 1, 1))).To(BeEmpty())
		Expect(comments()).To(BeEmpty())
	})

	It("makes one comment though the answers to its writes are lost", func() {
		server.Set(func(s *state) { s.Lost = 2 })
		Expect(keep(saying("once", 1, 1))).NotTo(BeEmpty())
		Expect(comments()).To(ConsistOf(ending("once")))
	})

	It("tries again at a rate limit, and does not take that for a missing permission", func() {
		server.Set(func(s *state) { s.Limited = 2 })
		Expect(keep(saying("late", 1, 1))).NotTo(BeEmpty())
		server.Set(func(s *state) { s.Limited = 100 })
		Expect(keep(saying("never", 2, 1))).Error().To(And(MatchError(ContainSubstring("rate limit")), Not(MatchError(github.ErrForbidden))))
	})

	DescribeTable("tries a token that will not do only once",
		func(token string, want OmegaMatcher) {
			client.Token = token
			Expect(keep(saying("refused", 1, 1))).Error().To(want)
			Expect(strings.Count(fmt.Sprint(server.State().Requests), "/graphql")).To(BeNumerically("<=", 1))
		},
		Entry("read-only", githubstandin.ReadOnlyToken, MatchError(github.ErrForbidden)),
		Entry("empty", "", MatchError(github.ErrForbidden)),
		Entry("unknown", "expired", MatchError("GitHub answered 401: Bad credentials")),
	)

	Describe("with 500 failures of 2 KB each", func() {
		var comment github.Comment
		BeforeEach(func() {
			r := &harness.Result{Verdict: harness.Regressed, Exit: harness.ExitRegressed, Summary: "500 steps regressed."}
			for i := range 500 {
				golden, sample := strings.Repeat(fmt.Sprintln("old line", i), 160), strings.Repeat(fmt.Sprintln("new line", i), 160)
				r.Traces = append(r.Traces, result.TraceResult{ID: fmt.Sprint("trace-", i), Verdict: r.Verdict, Exit: r.Exit, Steps: []result.StepResult{{
					Step: 1, Verdict: r.Verdict, Exit: r.Exit, Finding: &result.Finding{
						Golden: &result.Answer{Text: golden}, Sample: &result.Answer{Text: sample}, SampleSide: "candidate",
						Misses: []result.Miss{{Path: "text", Golden: golden, Candidate: sample}},
					},
				}}})
			}
			comment = saying("", 1, 1)
			comment.Body = func(limit int) string {
				var text strings.Builder
				Expect(reporters.GitHubComment(&text, r, limit)).To(Succeed())
				return text.String()
			}
		})

		It("fits GitHub's limit, and shrinks again on a 422, with its verdict and stamp", func() {
			Expect(keep(comment)).NotTo(BeEmpty())
			Expect(len(comments()[0].Body)).To(BeNumerically(">", 3000))
			server.Set(func(s *state) { s.Longest = 3000 })
			Expect(keep(comment)).NotTo(BeEmpty())
			Expect(comments()).To(ConsistOf(HaveField("Body", And(HavePrefix("<!-- goldtape key=check "), ContainSubstring("goldtape: FAIL")))))
			Expect(len(comments()[0].Body)).To(BeNumerically("<=", 3000))
		})

		It("gives up if even the shortest is refused", func() {
			server.Set(func(s *state) { s.Longest = 10 })
			Expect(keep(comment)).Error().To(MatchError(ContainSubstring("422")))
		})
	})
})
