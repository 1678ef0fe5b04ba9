package reporters

import (
	"io"

	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/reporters/internal/viewer"
)

// HTML writes one page that needs no other file and no network. It streams: the view's
// traces are read and written one at a time. If one cannot be read, the page is still
// whole and says so, and the error is returned.
func HTML(w io.Writer, v result.View) error { return viewer.Write(w, v) }
