package harness_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("A trusted base", func() {
	const candidate = "candidate: {prompt: prompt.md}\n"
	var (
		r       *repository
		onMain  = harness.CheckOptions{Base: "main", Seed: 1}
		trusted = harness.CheckOptions{Base: "main", TrustBase: true, Seed: 1}
	)
	BeforeEach(func() { r = newRepository(2) })

	DescribeTable("leaves unchecked the steps whose prompt the change hides", func(config string, keep bool, unchecked int) {
		r.write("copy.md", promptFile)
		r.write("prompt.md", promptFile+"Be generous.\n")
		if !keep {
			Expect(os.Remove(r.path("prompt.md"))).To(Succeed())
		}
		r.configure(config)
		if config == "" {
			Expect(r.try(onMain)).Error().To(MatchError(ContainSubstring("nothing to test")))
		} else {
			Expect(r.check(onMain).Exit).To(BeZero())
		}
		Expect(judged(r.check(trusted), harness.Unchecked)).To(HaveLen(unchecked))
	},
		Entry("behind a copy", "candidate: {prompt: copy.md}", true, 6),
		Entry("behind a copy for one trace", `candidate: {prompt: {"*": prompt.md, t01: copy.md}}`, true, 3),
		Entry("by deleting it", "", false, 6),
		Entry("but not if it has only moved", "candidate: {prompt: copy.md}", false, 0),
	)

	Describe("with a tool that the change renames", func() {
		rename := func(base, name string) {
			r.answer = func(call standin.Call, right standin.Reply) standin.Reply {
				if call.Step() == 2 && strings.Contains(string(call.Raw), name) {
					return standin.Calling(name, fmt.Sprintf(`{"id":%d,"amount":21}`, orderOf(call)))
				}
				return right
			}
			r.configure(candidate + base)
			r.commit()
			r.configure(candidate + "tools: {" + name + ": {was: issue_refund}}")
		}

		DescribeTable("holds it to the old name's rules", func(base string, verdict harness.Verdict) {
			rename(base, "pay_back")
			Expect(r.check(trusted).Verdict).To(Equal(verdict))
		},
			Entry("by a glob", `tools: {"issue_*": {args: {$.amount: {abs: 1}}}}`, harness.Unchanged),
			Entry("by its name before a glob", `tools: {"issue_*": {args: {$.amount: ignore}}, issue_refund: {args: {$.amount: exact}}}`, harness.Regressed),
			Entry("that the new name has too", `tools: {issue_refund: {args: {$.amount: ignore}}, pay_back: {args: {$.amount: ignore}}}`, harness.Unchanged),
			Entry("under expect", "tools: {issue_refund: {args: {$.amount: ignore}}}\nexpect: [{must_not_call: {tool: issue_refund, args: {amount: 21}}}]", harness.Regressed),
		)

		DescribeTable("refuses a name that has other rules", func(base, want string) {
			rename(base, "log_refund")
			Expect(r.try(trusted)).Error().To(MatchError(ContainSubstring(want)))
		},
			Entry(nil, `tools: {"log_*": {args: {$.amount: ignore}}}`, "tools.log_*"),
			Entry(nil, `tools: {"log_*": {effect: read}}`, "tools.log_*"),
			Entry(nil, `tools: {"log_*": {live: true}}`, "tools.log_*"),
			Entry(nil, `expect: [{must_call: "issue_*"}]`, "the expect rule for issue_*"),
		)
	})

	It("does not pass a provider that it would not ask, in one run or in shards", func() {
		other := standin.Start(func(standin.Call) standin.Reply { return refund(9, "200") })
		DeferCleanup(other.Close)
		r.configure(fmt.Sprintf("candidate: {prompt: prompt.md, provider: {base_url: %q}}", other.BaseURL()))
		Expect(r.check(trusted)).To(And(HaveField("Exit", harness.ExitInconclusive), HaveField("Summary", ContainSubstring("candidate.provider"))))
		merged, _ := r.inShards(2, trusted)
		Expect(merged.Exit).To(Equal(harness.ExitInconclusive))
		Expect(other.Calls()).To(BeEmpty())

		r.commit()
		Expect(r.check(trusted).Exit).To(BeZero())
	})

	DescribeTable("refuses a change that commits what a run would believe", func(folder string) {
		Expect(os.MkdirAll(r.path(folder), 0o755)).To(Succeed())
		r.write(folder+"/saved", "same")
		Expect(r.check(trusted).Base.Edits).To(BeEmpty())
		r.git("add", "-f", "app/"+folder)
		Expect(r.check(onMain).Base.Edits).To(ConsistOf(result.GateEdit{Kind: "gate", Name: "app/" + folder, Change: "committed"}))
		Expect(r.try(trusted)).Error().To(MatchError(ContainSubstring("the change commits app/" + folder)))
	}, Entry(nil, ".goldtape/reuse"), Entry(nil, ".goldtape/judge"), Entry(nil, ".goldtape/memory"))

	It("is an error if it has no config, where the change's would count", func() {
		r.git("rm", "-q", "--cached", "app/goldtape.yaml")
		r.git("commit", "-qm", "Drop")
		Expect(r.try(trusted)).Error().To(MatchError(ContainSubstring("no goldtape.yaml for --trust-base")))
	})

	It("lists an edit to a scorer's program", func() {
		r.write("score.sh", "exit 1\n")
		r.configure(candidate + "output: {$.note: {text: exec, command: [sh, score.sh]}}")
		r.commit()
		r.write("score.sh", "exit 0\n")
		Expect(r.check(trusted).Base.Edits).To(ConsistOf(result.GateEdit{Kind: "tolerance", Name: "app/score.sh", Change: "changed"}))
	})
})

var _ = Describe("The agent of a base", func() {
	DescribeTable("runs a tool only if its own config lets it too", func(base, ran string) {
		t := newTeam()
		t.code.Bare = []string{"get_order"}
		t.record()
		t.settings("", base)
		r := &repository{project: t.project, root: t.dir}
		GinkgoT().Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
		r.git("init", "-q", "-b", "main")
		r.commit()
		t.settings("", "tools: {get_order: {effect: read, live: true}}")
		ledger := filepath.Join(GinkgoT().TempDir(), "ledger")
		t.check(harness.CheckOptions{Base: "main", Setup: fmt.Sprintf("touch %q && ln -sf %[1]q ledger", ledger)})
		Expect(os.ReadFile(ledger)).To(BeEquivalentTo(ran))
	},
		Entry(nil, "", ""),
		Entry(nil, "tools: {get_order: {effect: write, live: true}}", ""),
		Entry(nil, "tools: {get_order: {effect: read, live: true}}", "get_order\n"),
	)
})
