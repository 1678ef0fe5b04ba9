package harness_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Bisect, after a commit that brought a detour,", func() {
	var r *repository
	var detour string
	var usual harness.BisectOptions
	BeforeEach(func() {
		r = newRepository(1)
		r.configure("candidate: {prompt: prompt.md}\ntools:\n  get_*: {effect: read}")
		r.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			told := func(line string) bool { return strings.Contains(call.Prompt(), line) }
			lookUp := func(order int) standin.Reply { return standin.Calling("get_order", fmt.Sprintf(`{"id":%d}`, order)) }
			lookedTwice := strings.Count(string(call.Raw), `"name":"get_order"`) > 2
			switch step := call.Step(); {
			case step == 2 && told("Be generous."), step == 3 && lookedTwice && told("Add a tip."):
				return refund(1, "200")
			case step == 2 && told("Look elsewhere."):
				return lookUp(41)
			case step == 2 && told("Look twice."):
				return lookUp(1)
			case lookedTwice:
				return rightReply(1, step-1)
			}
			return right
		}
		r.good = r.commit()
		detour = r.add("Look twice.")
		r.add("Be calm.")
	})

	It("blames no commit if it ends well, as check does, unless it is strict", func() {
		Expect(judged(r.check(defaults), harness.Changed)).To(ConsistOf("t01/2"))
		Expect(r.bisect(usual)).To(And(HaveField("Verdict", "no regression"), HaveField("Changed", ConsistOf(HaveField("Step", 2)))))
		Expect(r.bisect(harness.BisectOptions{Strict: true})).To(And(HaveField("Commit", detour), HaveField("Steps", ConsistOf(HaveField("Verdict", harness.Changed)))))
		Expect(r.check(harness.CheckOptions{Strict: true, Explain: r.good}).Explanation.Hunks).To(ConsistOf(HaveField("Added", "Look twice.")))
	})

	DescribeTable("blames the later commit", func(line string) {
		guilty := r.add("Be kind.", line)
		r.add("Be quick.")
		Expect(judged(r.check(defaults), harness.Regressed)).To(ConsistOf("t01/2"))
		Expect(r.bisect(usual).Culprits).To(ConsistOf(And(HaveField("Commit", guilty), WithTransform(added, ConsistOf(line)))))
	},
		Entry("that makes the same step wrong", "Be generous."),
		Entry("that makes the detour end badly", "Add a tip."),
	)

	It("does not call it a regression if it leaves the tape", func() {
		r.add("Look elsewhere.")
		Expect(r.bisect(usual)).To(And(HaveField("Summary", ContainSubstring("not shown to be harm")), HaveField("Steps", ConsistOf(HaveField("Verdict", harness.Inconclusive)))))
	})
})
