package facts

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/goldtape/goldtape/internal/lazy"
)

var (
	months = table(`1: january jan января يناير जनवरी; 2: february feb февраля فبراير फरवरी; 3: march mar марта مارس मार्च;
		4: april apr апреля أبريل अप्रैल; 5: may мая مايو मई; 6: june jun июня يونيو जून; 7: july jul июля يوليو जुलाई;
		8: august aug августа أغسطس अगस्त; 9: september sep sept сентября سبتمبر सितंबर; 10: october oct октября أكتوبر अक्टूबर;
		11: november nov ноября نوفمبر नवंबर; 12: december dec декабря ديسمبر दिसंबर`)
	weekdays = table(`1: monday mondays mon; 2: tuesday tuesdays tue; 3: wednesday wednesdays wed; 4: thursday thursdays thu;
		5: friday fridays fri; 6: saturday saturdays; 7: sunday sundays`)
	halves = table(`am: am a.m a.m.; pm: pm p.m p.m.`)

	isoDate = lazy.Regexp(`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)[Tt]?$`)
	slashed = lazy.Regexp(`^(\d\d?)[/.](\d\d?)[/.](\d{4})$`)
	hanDate = lazy.Regexp(`^(?:(.+?) ?年 ?)?(.+?) ?月 ?(?:(.+?) ?[日号號])?$`)
	clock   = lazy.Regexp(`^(\d\d?)(?::(\d\d)(:\d\d)?[.\dz]*)?$`)
)

// whole returns 0 for what is no whole number.
func whole(text string) int {
	if n := han(text); n != nil {
		text = n.RatString()
	}
	n, _ := strconv.Atoi(text)
	return n
}

func (r *reader) date(i int) (Fact, int) {
	word := r.at(i)
	if weekdays[word] != "" && (len(word) > 3 || r.tokens[i].text != word) {
		return Fact{Kind: Weekday, Value: weekdays[word]}, i + 1
	}
	if word[0] > '9' && months[word] == "" && !strings.Contains(word, "月") {
		return Fact{}, 0
	}
	var days []day
	next := i + 1
	if m := isoDate().FindStringSubmatch(word); m != nil {
		days = []day{{whole(m[1]), whole(m[2]), whole(m[3])}}
	} else if m := slashed().FindStringSubmatch(word); m != nil {
		days = []day{{whole(m[3]), whole(m[1]), whole(m[2])}, {whole(m[3]), whole(m[2]), whole(m[1])}}
	} else if strings.Contains(word, "月") {
		if m := hanDate().FindStringSubmatch(word); m != nil && whole(m[2]) > 0 {
			days = []day{{whole(m[1]), whole(m[2]), whole(m[3])}}
		}
	} else if d, after := r.namedDate(i); after > 0 {
		days, next = []day{d}, after
	}
	if days == nil {
		return Fact{}, 0
	}
	return Fact{Kind: Date, days: days}, next
}

// namedDate reads "May 1, 2026", "1st of May", "May 2026" and "in May".
func (r *reader) namedDate(i int) (d day, next int) {
	d.day, next = r.dayOfMonth(i)
	if d.day > 0 {
		i = r.skip(next, "of")
	}
	d.month = whole(months[r.at(i)])
	if d.month == 0 {
		return d, 0
	}
	name := r.tokens[i].text
	if next = i + 1; len(name) <= len("sept") && r.at(next) == "." && isDigits(r.at(next+1)) {
		next++
	}
	if n, after := r.dayOfMonth(next); d.day == 0 && n > 0 {
		d.day, next = n, after
	}
	if at := r.skip(next, ","); len(r.at(at)) == 4 && whole(r.at(at)) > 0 {
		d.year, next = whole(r.at(at)), at+1
	}
	// "May I", "you may" and "Jan" are no dates, and nor is "those 2 may differ".
	bare, verb := d.day == 0 && d.year == 0, name == "may" || name == "march"
	if verb && next == i+1 || bare && (name == r.at(i) && name[0] <= 'z' || len(name) == 3 && (i == 0 || name != "May")) {
		return d, 0
	}
	return d, next
}

func (r *reader) dayOfMonth(i int) (n, next int) {
	if n = whole(r.at(i)); n < 1 || n > 31 {
		return 0, 0
	}
	if ordinal[r.at(i+1)] != "" {
		return n, i + 2
	}
	return n, i + 1
}

func (r *reader) skip(i int, word string) int {
	if r.at(i) == word {
		return i + 1
	}
	return i
}

// time reads "3 pm", "15:00:00" and "noon". A bare 3:00 may be either half of the day.
func (r *reader) time(i int) (Fact, int) {
	if value := namedTimes[r.at(i)]; value != "" {
		return Fact{Kind: Time, Value: value + ":00"}, i + 1
	}
	m, half := clock().FindStringSubmatch(r.at(i)), halves[r.at(i+1)]
	if m == nil || m[2] == "" && half == "" {
		return Fact{}, 0
	}
	hour, rest := whole(m[1]), fmt.Sprintf(":%02d%s", whole(m[2]), strings.TrimPrefix(m[3], ":00"))
	f, next := Fact{Kind: Time}, i+2
	switch {
	case half == "am":
		hour %= 12
	case half == "pm":
		hour = hour%12 + 12
	case hour < 12 && m[1][0] != '0' && m[3] == "":
		f.alias = strconv.Itoa(hour+12) + rest
		fallthrough
	default:
		next = i + 1
	}
	f.Value = strconv.Itoa(hour) + rest
	return f, next
}

var namedTimes = table(`12: noon midday; 0: midnight`)
