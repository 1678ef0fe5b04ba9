package bounds

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"time"
)

// A Window is the most by which two times may differ.
type Window time.Duration

// Compare returns "" if |candidate - golden| ≤ w, or else why not.
func (w Window) Compare(golden, candidate any) string {
	g, goldenOK := parseTime(fmt.Sprint(golden))
	c, candidateOK := parseTime(fmt.Sprint(candidate))
	if !goldenOK || !candidateOK {
		return "the values differ, and are not both times"
	}
	switch gap := c.Sub(g).Abs(); {
	case gap == math.MaxInt64:
		return "the times are centuries apart"
	case gap > time.Duration(w):
		return fmt.Sprintf("the times are %s apart, and at most %s is allowed", gap, time.Duration(w))
	}
	return ""
}

// Layouts such as 01/02/2006 are left out, since day and month cannot be told apart.
// So are zones by name, other than GMT and UTC, which Go reads by the machine's own zone.
var layouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", time.DateTime,
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", "2006-01-02 15:04",
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04:05Z07",
	"2006/01/02", "2006/01/02 15:04:05", "2006/01/02 15:04", "20060102", "20060102T150405Z0700",
	time.RFC1123Z, "Mon, 2 Jan 2006 15:04:05", time.ANSIC,
	"January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "January 2, 2006 3:04 PM", "Jan 2, 2006 3:04 PM",
	time.TimeOnly, "15:04", time.Kitchen, "3:04 PM",
}

// firstMillisecond is 1973 in milliseconds, and the year 5138 in seconds.
var firstMillisecond = big.NewRat(1e11, 1)

func parseTime(text string) (time.Time, bool) {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(strings.TrimSpace(text)), " UTC"), " GMT")
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	unix := Decimal(text)
	if unix == nil {
		return time.Time{}, false
	}
	unit := time.Second
	if new(big.Rat).Abs(unix).Cmp(firstMillisecond) >= 0 {
		unit = time.Millisecond
	}
	unix.Mul(unix, big.NewRat(int64(unit), 1))
	nanoseconds := new(big.Int).Quo(unix.Num(), unix.Denom())
	seconds, rest := nanoseconds.QuoRem(nanoseconds, big.NewInt(int64(time.Second)), new(big.Int))
	return time.Unix(seconds.Int64(), rest.Int64()), seconds.BitLen() < 48
}
