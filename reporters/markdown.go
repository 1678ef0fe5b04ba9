package reporters

import (
	"fmt"
	"io"
	"strings"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/reporters/internal/digest"
	"github.com/goldtape/goldtape/reporters/internal/gfm"
)

// Marker is the first line of every markdown report, by which a later run finds the
// comment to update.
const Marker = "<!-- goldtape -->"

const (
	// GitHub refuses a comment of more than 65,536 characters. These two are in bytes,
	// which are never fewer. The failures get what the other parts leave.
	maxMarkdown = 65_000
	maxSection  = 4000
	// maxAnswer bounds each side of a table, in runes.
	maxAnswer = 800
	maxTables = 20
)

// Markdown writes r as a GitHub comment or job summary, verdict first, in fewer than
// 65,536 bytes. Where failures do not fit, the first keep their details, the next get
// a line each and the rest are counted.
func Markdown(w io.Writer, r *harness.Result) error { return markdownWithin(w, r, maxMarkdown) }

func markdownWithin(w io.Writer, r *harness.Result, limit int) error {
	d := digest.Of(r.Traces...)
	head := fmt.Sprintf("%s\n## goldtape: %s\n\n**Summary:** %s\n\n", Marker, digest.Headline(r, word), prose(r.Summary))
	if c := r.Corpus; c != nil && c.Exit != harness.ExitPass {
		head += fmt.Sprintf("**The corpus as a whole:** %s: %s\n\n", word(string(c.Verdict)), prose(c.Evidence))
	}

	body := func(room int) string { return failures(d.Failed, room) }
	if r.Compared != nil {
		// A comparison lists traces, not steps.
		d, body = &digest.Digest{}, func(room int) string { return pairSections(digest.Pairs(r), room) }
	}

	var tail strings.Builder
	for _, s := range d.Sections() {
		fmt.Fprintf(&tail, "### %s (%s)\n\n", s.Title, digest.Count(s.Steps, "step"))
		room := maxSection
		if s.Exit == harness.ExitInconclusive {
			room *= 3 // for stubs
		}
		line := func(g []digest.Step) string { return groupLine(g) + followedItems("  ", g[0].Followed) }
		tail.WriteString(bullets(s.Groups, room, line, func(g []digest.Step) int { return len(g) }))
	}
	if len(d.Noise) > 0 {
		fmt.Fprintf(&tail, "<details><summary>Noise: %s missed, but no more than chance explains</summary>\n\n%s</details>\n\n",
			digest.Count(len(d.Noise), "step"), bullets(d.Noise, maxSection, stepLine, one))
	}
	if len(r.Notes) > 0 {
		tail.WriteString("### Notes\n\n" + bullets(r.Notes, maxSection, func(note string) string { return "**Note:** " + prose(note) }, one))
	}
	tail.WriteString("### Run\n\n")
	for _, f := range d.Facts(r, code, prose) {
		fmt.Fprintf(&tail, "- **%s:** %s\n", f.Label, f.Text)
	}

	_, err := io.WriteString(w, head+body(limit-len(head)-tail.Len())+tail.String())
	return err
}

func code(s string) string  { return gfm.Code(s, maxName) }
func word(s string) string  { return gfm.Prose(s, maxName) }
func prose(s string) string { return gfm.Prose(s, maxSentence) }

func failures(steps []digest.Step, room int) string {
	if len(steps) == 0 {
		return ""
	}
	title := fmt.Sprintf("### Failures (%s)\n\n", digest.Count(len(steps), "step"))
	return title + details(steps, room-len(title), failure, "#### Other failures\n\n", stepLine)
}

// details gives the first of some items a section each, and the others a line under a title.
func details[T any](items []T, room int, full func(T) string, others string, line func(T) string) (out string) {
	for range maxTables {
		// A quarter of the room is kept for naming those that get no section.
		kept := room / 4
		if len(items) == 1 {
			kept = 0
		}
		section := full(items[0])
		if len(out)+len(section) > room-kept {
			break
		}
		out += section
		if items = items[1:]; len(items) == 0 {
			return out
		}
	}
	return out + others + bullets(items, room-len(out)-len(others), line, one)
}

func failure(s digest.Step) string {
	var out strings.Builder
	fmt.Fprintf(&out, "#### %s: %s", s.Place(code), word(string(s.Verdict)))
	if s.Aspect != "" {
		fmt.Fprintf(&out, " (%s)", word(s.Aspect))
	}
	fmt.Fprintf(&out, "\n\n**Evidence:** %s\n\n", prose(s.Evidence))
	if s.Input != "" {
		fmt.Fprintf(&out, "**Input:** %s\n\n", gfm.Code(s.Input, maxValue))
	}
	if s.Sample != nil {
		out.WriteString(gfm.SideBySide(s.Reference(), digest.Answer(s.Golden), s.Side(), digest.Answer(s.Sample), maxAnswer) + "\n\n")
	}
	if len(s.Misses) > 0 {
		out.WriteString(bullets(s.Misses, maxSection, func(m harness.Miss) string { return missLine(m, s) }, one))
	}
	if items := followedItems("", s.Followed); items != "" {
		out.WriteString("**Followed to the end of the turn:**\n" + items + "\n\n")
	}
	return out.String()
}

func missLine(m harness.Miss, s digest.Step) string {
	text := code(m.Path)
	if m.Reason != "" {
		text += ": " + gfm.Prose(m.Reason, maxValue)
	}
	if m.Rule != "" {
		text += " (rule " + code(m.Rule) + ")"
	}
	golden, sample := pair(m.Golden, m.Candidate, maxName, gfm.Code)
	return fmt.Sprintf("%s\n  - %s: %s\n  - %s: %s", text, s.Reference(), golden, s.Side(), sample)
}

func stepLine(s digest.Step) string { return groupLine([]digest.Step{s}) }

func groupLine(steps []digest.Step) string {
	return fmt.Sprintf("%s: %s, %s", digest.Places(steps, code), word(string(steps[0].Verdict)), prose(steps[0].Evidence))
}

func one[T any](T) int { return 1 }

// bullets lists the items that fit in room bytes, and counts the rest by their weight.
func bullets[T any](items []T, room int, line func(T) string, weight func(T) int) string {
	const ending = len("- and 1,000,000,000 more\n\n")
	var out strings.Builder
	left := 0
	for _, item := range items {
		if left == 0 {
			if text := "- " + line(item) + "\n"; out.Len()+len(text)+ending <= room {
				out.WriteString(text)
				continue
			}
		}
		left += weight(item)
	}
	if left > 0 {
		out.WriteString("- " + digest.More(left) + "\n")
	}
	return out.String() + "\n"
}
