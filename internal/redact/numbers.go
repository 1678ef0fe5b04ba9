package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A form is one way to write a number. In its text 9 is a digit and A a capital.
type form struct {
	text string
	kind kind
	// valid is given the letters and digits alone.
	valid func(string) bool
	// lead is how many bytes come before the first digit.
	lead int
}

// forms holds them by the length of their first run of digits, the longest form first.
var forms = sync.OnceValue(func() (byRun [19][]form) {
	add := func(k kind, valid func(string) bool, texts ...string) {
		for _, text := range texts {
			lead := strings.IndexByte(text, '9')
			n := run(text[lead:], digit)
			byRun[n] = append(byRun[n], form{text, k, valid, lead})
		}
	}
	for _, text := range []string{"9999 9999 9999 9999 999", "9999 9999 9999 9999", "9999 999999 99999", "9999 999999 9999"} {
		add(card, isCard, text, strings.ReplaceAll(text, " ", "-"))
	}
	add(card, isCard, "9999999999999999", "999999999999999", "99999999999999")
	add(nationalID, isSSN, "999-99-9999")
	add(nationalID, isNINO, "AA999999A", "AA 99 99 99 A")
	add(nationalID, isCPF, "999.999.999-99")
	add(nationalID, isDNI, "99999999A", "99999999-A")
	add(nationalID, isChineseID, "999999999999999999", "99999999999999999A")
	add(nationalID, isAadhaar, "9999 9999 9999")
	add(phone, func(n string) bool { return n[0] >= '2' }, "(999) 999-9999", "(999)999-9999", "999-999-9999", "999.999.9999")
	return byRun
})

// number returns the card, id or telephone number whose first digit is at i, and the run of digits there has n.
func number(s string, i, n int) span {
	if n >= len(forms()) {
		return span{}
	}
	for _, f := range forms()[n] {
		start := i - f.lead
		end := start + len(f.text)
		if start < 0 || end > len(s) || !f.fits(s[start:end]) || !standsAlone(s, start, end, f.kind) {
			continue
		}
		if plain := alnums(s[start:end]); f.valid(plain) {
			return span{start, end, plain, f.kind}
		}
	}
	return span{}
}

func (f form) fits(s string) bool {
	for i := range len(s) {
		switch want, c := f.text[i], s[i]; {
		case want == '9' && is(c, digit), want == 'A' && c >= 'A' && c <= 'Z':
		case want != c:
			return false
		}
	}
	return true
}

// standsAlone is false for part of a word or of a longer number. An expiry date may follow a card.
func standsAlone(s string, start, end int, k kind) bool {
	joins := ".-"
	if k == nationalID && s[start+4] == ' ' {
		joins = ".- "
	}
	joined := func(mark, beyond int) bool {
		return beyond >= 0 && beyond < len(s) && is(s[beyond], digit) && strings.IndexByte(joins, s[mark]) >= 0
	}
	return opensWord(s, start) && (end == len(s) || !is(s[end], alnum)) && !joined(end, end+1) && (k == phone || !joined(start-1, start-2))
}

func alnums(s string) string {
	return strings.Map(func(r rune) rune {
		if r < 0x80 && is(byte(r), alnum) {
			return r
		}
		return -1
	}, s)
}

// issuers matches the numbers of Visa, Mastercard, American Express, Diners Club, JCB, Discover and UnionPay.
var issuers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((4\d|35|6[0245])\d{14}(\d{3})?|(5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12})$`)
})

// isCard checks the issuer's prefix, and Luhn's digit.
func isCard(n string) bool {
	sum := 0
	for i := range len(n) {
		d := int(n[len(n)-1-i]-'0') << (i % 2)
		sum += d/10 + d%10
	}
	return sum%10 == 0 && issuers().MatchString(n)
}

// isSSN also takes a taxpayer's number, which starts with 9.
func isSSN(n string) bool {
	return n[:3] != "000" && n[:3] != "666" && n[3:5] != "00" && n[5:] != "0000"
}

// isNINO is for the United Kingdom.
func isNINO(n string) bool {
	return !strings.ContainsAny(n[:2], "DFIQUV") && n[1] != 'O' && n[8] <= 'D' && !slices.Contains([]string{"BG", "GB", "KN", "NK", "NT", "TN", "ZZ"}, n[:2])
}

// isCPF is for Brazil.
func isCPF(n string) bool {
	checks := func(at int) bool {
		sum := 0
		for i := range at {
			sum += int(n[i]-'0') * (at + 1 - i)
		}
		return sum*10%11%10 == int(n[at]-'0')
	}
	return checks(9) && checks(10)
}

// isDNI is for Spain.
func isDNI(n string) bool { return "TRWAGMYFPDXBNJZSQVHLCKE"[remainder(n[:8], 10, 23)] == n[8] }

// isChineseID wants a date of birth too, since one long id in eleven has the right last digit.
func isChineseID(n string) bool {
	born := (n[6:8] == "19" || n[6:8] == "20") && n[10:12] >= "01" && n[10:12] <= "12" && n[12:14] >= "01" && n[12:14] <= "31"
	return born && "10X98765432"[2*remainder(n[:17], 2, 11)%11] == n[17]
}

// isAadhaar is for India. Verhoeff's check multiplies in the symmetries of a pentagon.
func isAadhaar(n string) bool {
	product := 0
	for i := range len(n) {
		d := int(n[len(n)-1-i] - '0')
		for range i % 8 {
			d = int("1576283094"[d] - '0')
		}
		turn := product + d
		if product >= 5 {
			turn = product - d + 10
		}
		product = turn%5 + 5*((product/5)^(d/5))
	}
	return product == 0 && n[0] >= '2'
}

// remainder reads digits in a base, and a capital as two digits from 10 to 35.
func remainder(n string, base, modulus int) (rest int) {
	for _, c := range []byte(n) {
		if is(c, letter) {
			rest = (rest*base*base + int(c-'A') + 10) % modulus
		} else {
			rest = (rest*base + int(c-'0')) % modulus
		}
	}
	return rest
}
