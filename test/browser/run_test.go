package browser_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
)

var _ = Describe("a pull request's page", func() {
	It("shows edits to the gate, the policy, the cause, waivers and whole commands, all as text", func() {
		const markup = "<img src=x>"
		command := "goldtape approve '" + markup + "'" + strings.Repeat(" t:3", 500)
		r := regressed("t", reworded("Done.", "Not done."))
		r.Traces[0].Steps[2].Waived = "in quarantine " + markup
		r.Base = &result.Base{Ref: "main", Trusted: true, Edits: []result.GateEdit{{Kind: "gate", Name: "gate.false_alarm", Change: markup}}}
		r.Policy = []result.PolicyResult{{Rule: "gate.watch", Verdict: harness.Inconclusive, Exit: 3, Evidence: markup}}
		r.Explanation = &result.Explanation{Since: "HEAD", Hunks: []result.Hunk{{File: "p.md", Line: 7, Removed: "Be brief.", Added: "Be long.\n" + markup}}}
		r.Approvals = []result.Approval{{Difference: markup, Steps: []string{"t:3"}, Command: command}}

		p := open(viewOf(r))
		Expect(p.text("#run summary .problem")).To(ContainSubstring("The run used the base's"))
		Expect(p.texts("#run li")).To(Equal([]string{"gate.false_alarm (gate): " + markup, "gate.watch: inconclusive, " + markup}))
		Expect(p.texts(".hunk > *")).To(Equal([]string{"p.md:7", "- Be brief.", "+ Be long.\n+ " + markup}))
		Expect(p.text(".verdict")).To(ContainSubstring("waived in quarantine " + markup))
		Expect(p.texts(".row .badge")).To(ContainElement("waived"))
		p.unfold()
		Expect(p.text(".command")).To(Equal(command))
		Expect(p.count("img")).To(BeZero())
	})
})
