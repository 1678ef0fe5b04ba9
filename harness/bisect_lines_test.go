package harness_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/standin"
)

var _ = Describe("Bisect's lines", func() {
	const rule = "Never round an amount."
	var r *repository
	BeforeEach(func() {
		r = newRepository(1)
		generous := r.answer
		r.answer = func(call standin.Call, right standin.Reply) standin.Reply {
			if call.Step() == 2 && !strings.Contains(call.Prompt(), rule) {
				return refund(1, "200")
			}
			return generous(call, right)
		}
	})
	lines := func(text string) string { return promptFile + strings.ReplaceAll(text, "|", "\n") + "\n" }
	at := func(line int, removed, added string) result.Hunk {
		return result.Hunk{File: "app/prompt.md", Line: line, Removed: removed, Added: added}
	}

	DescribeTable("after a commit that", func(was, now string, want ...result.Hunk) {
		r.write("prompt.md", lines(was))
		r.good = r.commit()
		r.write("prompt.md", lines(now))
		r.commit()
		Expect(r.bisect(harness.BisectOptions{}).Hunks).To(Equal(want))
	},
		Entry("removes a line beside one that it rewords", rule+"|Thank the customer.", "Thank the customer warmly.", at(3, rule, "")),
		Entry("removes the last line", "Be calm.|"+rule, "Be calm.", at(3, rule, "")),
		Entry("also moves a line that is needed", rule+"|A.|B.|C.", "A.|B.|C.|Be generous.|D.|E.|F.|"+rule, at(6, "", "Be generous.")),
		Entry("moves it past the middle", "A.|B.|C.|"+rule+"|G.|H.", "A!|B!|C!|G.|H.|"+rule+"|Be generous.", at(9, "", "Be generous.")),
		Entry("moves it before other edits", rule+"|A.|B.|C.|D.", "A!|B.|C!|D.|E.|"+rule+"|Be generous.", at(9, "", "Be generous.")),
		Entry("adds two lines that are each enough", rule, rule+"|Be generous.|Be calm.|Be generous. Always.",
			at(4, "", "Be generous."), at(6, "", "Be generous. Always.")),
	)

	It("gives lines that were added together one hunk", func() {
		r.harms(1, "Round up.", "Add a tip.")
		r.good = r.add(rule)
		r.add("Be kind.", "Round up.", "Add a tip.", "Be calm.")
		Expect(r.bisect(harness.BisectOptions{}).Hunks).To(ConsistOf(at(5, "", "Round up.\nAdd a tip.")))
	})

	It("looks into a new prompt file that began as a copy", func() {
		r.good = r.add(rule, "Be calm.")
		r.write("second.md", r.read("prompt.md")+"Be kind.\nBe generous.\n")
		r.configure("candidate:\n  prompt: second.md")
		r.commit()
		Expect(added(r.bisect(harness.BisectOptions{}).Culprit)).To(Equal([]string{"  prompt: second.md", "Be generous."}))
	})

	It("keeps a file's line ends, and reads it through git's filters", func() {
		r.git("config", "filter.cipher.clean", "tr A-Za-z N-ZA-Mn-za-m")
		r.git("config", "filter.cipher.smudge", "tr A-Za-z N-ZA-Mn-za-m")
		r.write(".gitattributes", "prompt.md filter=cipher\n")
		windows := func(text string) string {
			r.write("prompt.md", strings.ReplaceAll(lines(text), "\n", "\r\n"))
			return r.commit()
		}
		r.good = windows(rule)
		windows(rule + "|Be kind.|Be generous.|Be calm.")
		found := r.bisect(harness.BisectOptions{Setup: `grep -q "$(printf '\r')" prompt.md`})
		Expect(found.Hunks).To(ConsistOf(at(5, "", "Be generous.")))
	})
})
