package console

import (
	"fmt"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

var owners = map[result.Owner]string{
	result.OwnerModel:       "the prompt or model",
	result.OwnerData:        "the tool's data at the time",
	result.OwnerIntegration: "the integration",
	result.OwnerUnknown:     "not known",
}

// Blamed prints the runs from each cut, and who owns the failure.
func (c *Console) Blamed(blamed *result.Blamed) {
	if c.JSON(blamed) {
		return
	}
	c.Say("%s fails: %s\n", plain.Line(blamed.Trace), plain.Line(blamed.Failure))
	rows := []string{"CUT\tTAPED RESULTS\tLIVE RESULTS\tTHE GOOD RUN'S"}
	for _, cut := range blamed.Cuts {
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s", cut.At, attempts(cut.Taped), attempts(cut.Live), attempts(cut.Good)))
	}
	c.table(rows)
	for _, r := range blamed.Results {
		c.Say("\n%s %s\n  recorded: %s\n  live:     %s", r.Call, plain.Line(r.Tool), plain.Line(plain.Cut(r.Recorded, shownRunes)), plain.Line(plain.Cut(r.Live, shownRunes)))
	}
	c.notes(blamed.Notes)
	c.Say("\nOwner: %s, from step %d (%d model calls).\n%s", owners[blamed.Owner], blamed.At, blamed.Spent.Calls, blamed.Why)
}

func attempts(n result.Attempts) string {
	if n == (result.Attempts{}) {
		return "-"
	}
	text := fmt.Sprintf("%d of %d fail", n.Failed, n.Failed+n.Passed)
	if n.Undecided > 0 {
		text += fmt.Sprintf(", %d undecided", n.Undecided)
	}
	return text
}
