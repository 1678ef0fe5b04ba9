package github

import (
	"fmt"
	"strings"

	"github.com/goldtape/goldtape/internal/plain"
)

// MaxAnnotations is how many of each level GitHub shows for one step.
const MaxAnnotations = 10

// An Annotation is a message on the run's page and, if it has a File, in the diff. GitHub
// shows its text as it is, with no markdown.
type Annotation struct {
	// Level is "error", "warning" or "notice".
	Level string
	// File is from the repository's root, and Line is zero for the whole file.
	File           string
	Line           int
	Title, Message string
}

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// String returns the workflow command: one line, whatever the fields hold.
func (a Annotation) String() string {
	properties := "title=" + escapeProperty.Replace(plain.Line(a.Title))
	if a.File != "" {
		properties += ",file=" + escapeProperty.Replace(plain.Line(a.File))
		if a.Line > 0 {
			properties += fmt.Sprintf(",line=%d", a.Line)
		}
	}
	return fmt.Sprintf("::%s %s::%s", a.Level, properties, escapeData.Replace(plain.Block(a.Message, "")))
}
