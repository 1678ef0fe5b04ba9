package mask_test

import (
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/harness/internal/mask"
	"github.com/goldtape/goldtape/internal/config"
)

func TestMask(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "mask")
}

var _ = Describe("masks", func() {
	masks := mask.New([]config.Pattern{{Expression: `\d\d/\d\d`}, {Expression: `req=(\w+)`}, {Expression: `^17\d{8}$`}})

	DescribeTable("put recorded values back",
		func(recorded, now, want string) { Expect(masks.Text(now, recorded)).To(Equal(want)) },
		Entry("when only they differ", "Today is 01/05. req=a1", "Today is 09/30. req=zz", "Today is 01/05. req=a1"),
		Entry("and keep an edit on the same line", "Today is 01/05.", "It is 09/30 today.", "It is 01/05 today."),
		Entry("but not into a date that the edit added", "Today is 01/05.", "The sale ends 12/24.\nToday is 09/30.", "The sale ends 12/24.\nToday is 01/05."),
		Entry("when lines have moved", "Ends 12/24\nToday 01/05", "Today 09/30\nEnds 12/24", "Today 01/05\nEnds 12/24"),
		Entry("when both lines are reworded and moved", "Ends 12/24\nToday 01/05", "Now: 09/30\nLast day: 12/24", "Now: 01/05\nLast day: 12/24"),
		Entry("also where the edit says today's date again", "Today 01/05", "Today 09/30\nRemember, 09/30!", "Today 01/05\nRemember, 01/05!"),
		Entry("unless the recording has none", "No date.", "Today 09/30", "Today 09/30"),
	)

	It("work on the strings and numbers of JSON, and not on names", func() {
		recorded := jsontext.Value(`{"01/05":["\"01/05\"",1.50],"at":1700000000}`)
		now := jsontext.Value(`{"09/30":["\"09/30\"",1.50],"at":1799999999}`)
		Expect(string(masks.JSON(now, recorded))).To(Equal(`{"09/30":["\"01/05\"",1.50],"at":1700000000}`))
	})
})
