package console

import (
	"strings"
	"testing"
	"time"
)

// Scripts end before a log's first line of progress is due, so it is tested here.
func TestProgressInALog(t *testing.T) {
	var log strings.Builder
	c := New(nil, &log)
	c.Progress("sweep", 0, 9)
	c.progress.printed = time.Time{}
	c.Progress("sweep", 4, 9)
	c.Progress("sweep", 5, 9)
	c.EndProgress()
	if want := "sweep: 4 of 9\n"; log.String() != want {
		t.Errorf("got %q, want %q", log.String(), want)
	}
}
