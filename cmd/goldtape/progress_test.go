package main

import (
	"strings"
	"testing"
	"time"
)

// Scripts end before a log's first line of progress is due, so it is tested here.
func TestProgressInALog(t *testing.T) {
	var log strings.Builder
	p := newProgress(&log)
	p.update("sweep", 0, 9)
	p.printed = time.Time{}
	p.update("sweep", 4, 9)
	p.update("sweep", 5, 9)
	p.clear()
	if want := "sweep: 4 of 9\n"; log.String() != want {
		t.Errorf("got %q, want %q", log.String(), want)
	}
}
