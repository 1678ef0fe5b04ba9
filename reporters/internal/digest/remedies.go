package digest

import (
	"strings"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/plain"
)

// MaxCommand bounds a command, in bytes. A terminal may drop what a pasted line has beyond 4,096.
const MaxCommand = 4000

// An Offer is an approval as reports show it. Command is safe to print as it is.
type Offer struct {
	Title   string `json:"title"`
	Command string `json:"command"`
}

// OfferOf never cuts or escapes the command, since it would then do something else. One
// that would need it, or could close a markdown fence, gives way to the bare command.
func OfferOf(a result.Approval, room int, prose Escape) Offer {
	title, command := Count(len(a.Steps), "step")+": "+prose(a.Difference), a.Command
	trimmed := strings.TrimSpace(command)
	if trimmed == "" || len(command) > min(room, MaxCommand) || plain.Line(command) != command || strings.HasPrefix(trimmed, "```") {
		return Offer{title + " (its exact command cannot be shown here)", "goldtape approve"}
	}
	return Offer{title, command}
}

// Explained introduces an explanation's hunks.
func Explained(e *result.Explanation, name Escape) string {
	if len(e.Hunks) == 0 {
		return "Of the changes since " + name(e.Since) + ", none was shown to bring the regression."
	}
	return "Of the changes since " + name(e.Since) + ", these bring the regression:"
}

// HunkLines returns the first lines of each side of a hunk, escaped, behind "- " and "+ ".
func HunkLines(h result.Hunk, most, runes int) (lines []string) {
	side := func(mark, text string) {
		if text == "" {
			return
		}
		all := strings.Split(plain.Block(text, ""), "\n")
		for _, line := range all[:min(len(all), most)] {
			lines = append(lines, mark+plain.Cut(line, runes))
		}
		if len(all) > most {
			lines = append(lines, "  … "+More(len(all)-most))
		}
	}
	side("- ", h.Removed)
	side("+ ", h.Added)
	return lines
}
