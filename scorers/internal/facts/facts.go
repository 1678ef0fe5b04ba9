// Package facts finds the amounts, dates, times, ids, addresses and names in a sentence,
// and says when two spellings are one fact. It imports lazy.
package facts

import (
	"fmt"
	"strconv"
	"strings"
)

// A Kind is a sort of fact. Only a fact of the same kind can take another's place.
type Kind int

// The kinds.
const (
	Number Kind = iota
	Date
	Weekday
	Time
	ID
	URL
	Email
	Name
	// Sign is a comparison, such as the ">" of "age > 30".
	Sign
)

// A Fact is one value in a sentence.
type Fact struct {
	Kind Kind
	// Value is the same for all spellings. A Date has none.
	Value   string
	Written string
	// Start is the byte at which Written begins.
	Start int
	// Unit is a currency, "%" or a measure, where a Number has one.
	Unit string
	// Before and After are the words next to it, in lower case.
	Before, After string
	// Weak marks what is often no fact: "one", a small count in words, a capital that
	// starts a sentence. It can be replaced, but is never invented or omitted.
	Weak bool

	// alias is another reading: a measure in its smallest unit, or a time after noon.
	alias string
	// days holds a Date's readings, since 03/01/2026 has two.
	days []day
}

// Key is one word for the fact, without its unit.
func (f Fact) Key() string {
	if f.Kind == Date {
		return fmt.Sprintf("%d-%d-%d", f.days[0].year, f.days[0].month, f.days[0].day)
	}
	return f.Value
}

// A day's unknown parts are 0.
type day struct{ year, month, day int }

func (d day) agrees(e day) bool {
	agree := func(a, b int) bool { return a == b || a == 0 || b == 0 }
	return d.month == e.month && agree(d.year, e.year) && agree(d.day, e.day)
}

// Same reports whether two facts can be spellings of one.
func Same(a, b Fact) bool {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch {
	case a.Kind == Number && b.Kind == Date:
		return a.Unit == "" && b.anyDay(func(d day) bool {
			return a.Value != "0" && (a.Value == strconv.Itoa(d.day) || a.Value == strconv.Itoa(d.year))
		})
	case a.Kind == Number && b.Kind == Time:
		return a.Unit == "" && (a.Value+":00" == b.Value || a.Value+":00" == b.alias)
	case b.Kind == ID && (a.Kind == ID || a.Kind == Number && a.Unit == ""):
		return a.Value == b.Value || endsIn(a.Value, b.Value) || endsIn(b.Value, a.Value)
	case a.Kind != b.Kind:
		return false
	case a.Kind == Date:
		return a.anyDay(func(d day) bool { return b.anyDay(d.agrees) })
	case a.Kind == Time:
		return a.Value == b.Value || a.Value == b.alias || a.alias == b.Value
	case a.Kind == Number && a.Unit != "" && b.Unit != "" && a.Unit != b.Unit:
		return a.alias != "" && a.alias == b.alias
	}
	return a.Value == b.Value
}

// endsIn finds "the card ending in 5826" in card_7815826.
func endsIn(id, digits string) bool {
	return len(digits) >= 4 && strings.HasSuffix(id, digits) && isDigits(digits) && !isDigits(id)
}

func (f Fact) anyDay(is func(day) bool) bool {
	for _, d := range f.days {
		if is(d) {
			return true
		}
	}
	return false
}

// Rivals reports whether one fact could stand in the other's place.
func Rivals(a, b Fact) bool {
	if a.Kind != b.Kind {
		return false
	}
	return a.Unit == "" || b.Unit == "" || a.Value == b.Value || dimension(a.Unit) == dimension(b.Unit)
}

// Money reports whether f is an amount of a currency.
func (f Fact) Money() bool { return dimension(f.Unit) == money }

func isDigits(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

// table reads "value: spelling spelling; value: ...".
func table(text string) map[string]string {
	values := map[string]string{}
	for row := range strings.SplitSeq(text, ";") {
		value, spellings, _ := strings.Cut(row, ":")
		for spelling := range strings.FieldsSeq(spellings) {
			values[spelling] = strings.TrimSpace(value)
		}
	}
	return values
}
