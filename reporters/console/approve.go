package console

import (
	"fmt"
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// Limits on what approve prints of a group and of an answer. The git diff has the rest.
const (
	listedNames   = 8
	approvedRunes = 400
)

// Approved prints what was approved or, if nothing was chosen, what could be.
func (c *Console) Approved(done result.Approved, dry bool) {
	switch {
	case done.ID != "":
		c.printApprovedBranch(done)
	case len(done.Steps) > 0:
		c.printApprovedSteps(done, dry)
	default:
		c.printOffered(done.Offered)
	}
	c.notes(done.Notes)
}

func (c *Console) printApprovedBranch(done result.Approved) {
	switch id := plain.Line(done.ID); {
	case done.Replaced > 0:
		c.Say("Replaced the golden %s in %s.", id, done.Folder)
	case done.New > 0:
		c.Say("Added the golden %s to %s.", id, done.Folder)
	default:
		c.Say("The golden %s is this run already.", id)
	}
}

func (c *Console) printOffered(groups []result.Approval) {
	if len(groups) == 0 {
		c.Say("The run proved no difference at any step, or did not finish, so there is nothing to approve. --from names another run, or a folder of shards.")
		return
	}
	for _, g := range groups {
		c.Say("%s\n  at %s\n  %s\n", plain.Line(g.Difference), firstNames(g.Steps), plain.Line(g.Command))
	}
	c.Say("Nothing was changed. Add --dry-run to a command to see its answers first.")
}

func (c *Console) printApprovedSteps(done result.Approved, dry bool) {
	var fresh []string
	for _, s := range done.Steps {
		name, old := plain.Line(s.Name), "-"
		if s.Already {
			c.Say("%s has this answer already.", name)
			continue
		}
		fresh = append(fresh, s.Name)
		if s.Also {
			old = " "
		}
		c.Say("%s  %s", name, plain.Line(s.Difference))
		c.printSigned(old, s.Golden)
		c.printSigned("+", s.Answer)
	}
	heading := "Approved"
	if dry {
		heading = "Would approve"
	}
	if fresh != nil {
		c.Say("%s %s.", heading, firstNames(fresh))
	}
	if done.Moved != nil {
		c.Say("%s the new prompt and settings too, as the baseline of %s.", heading, firstNames(done.Moved))
	}
}

func firstNames(names []string) string {
	text := strings.Join(names[:min(len(names), listedNames)], ", ")
	if more := len(names) - listedNames; more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return plain.Line(text)
}

func (c *Console) printSigned(sign string, answer result.Answer) {
	if answer.Text != "" || len(answer.ToolCalls) == 0 {
		c.Say("  %s %q", sign, plain.Cut(answer.Text, approvedRunes))
	}
	for _, call := range answer.ToolCalls {
		c.Say("  %s %s", sign, plain.Line(plain.Cut(callText(call), approvedRunes)))
	}
}
