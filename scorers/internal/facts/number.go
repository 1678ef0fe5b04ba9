package facts

import (
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/goldtape/goldtape/internal/lazy"
)

var (
	spelled = table(`0: zero ноль शून्य; 1: one first один одна एक واحد; 2: two second twice два две двух दो اثنان اثنين;
		3: three third три трех трёх तीन ثلاثة ثلاث; 4: four fourth четыре четырех четырёх चार أربعة أربع;
		5: five fifth пять пяти पाँच पांच خمسة خمس; 6: six sixth шесть шести छह ستة; 7: seven seventh семь семи सात سبعة سبع;
		8: eight eighth восемь восьми आठ ثمانية; 9: nine ninth девять девяти नौ تسعة تسع; 10: ten tenth десять десяти दस عشرة عشر;
		11: eleven; 12: twelve; 13: thirteen; 14: fourteen; 15: fifteen; 16: sixteen; 17: seventeen; 18: eighteen; 19: nineteen;
		20: twenty двадцать बीस عشرون عشرين; 30: thirty тридцать तीस ثلاثون ثلاثين; 40: forty сорок; 50: fifty пятьдесят पचास خمسون خمسين;
		60: sixty; 70: seventy; 80: eighty; 90: ninety`)
	scales = table(`12: dozen; 100: hundred сто सौ مائة مئة; 1000: thousand k тыс тысяча тысячи тысяч हज़ार हजार ألف آلاف; 100000: lakh लाख;
		1000000: million mn млн миллион миллиона миллионов مليون; 10000000: crore करोड़; 1000000000: billion bn млрд مليار;
		1000000000000: trillion`)
	ordinal = table(`yes: st nd rd th`)

	pointDecimal = lazy.Regexp(`^(?:(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d*|0)(?:\.\d+)?|\.\d+)$`)
	commaDecimal = lazy.Regexp(`^(?:[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d*|0)(?:,\d+)?$`)
)

// Longer runs of digits are read as ids.
const maxDigits = 40

func isSuffix(letters string) bool {
	lower := strings.ToLower(letters)
	return ordinal[lower] != "" || scales[lower] != "" || halves[lower] != "" || units[lower] != "" && (len(lower) > 1 || lower == letters)
}

// rational returns nil for what is no number.
func rational(digits string) *big.Rat {
	if digits == "" {
		return nil
	}
	n, _ := new(big.Rat).SetString(digits)
	return n
}

// figure reads 1,200.50, 1.200,50 and 1 200. A leading zero makes an id.
func figure(text string) *big.Rat {
	switch text = strings.ReplaceAll(text, " ", ""); {
	case text == "" || text[0] > '9' || len(text) > maxDigits:
	case strings.Contains(text, "^"):
		return power(text)
	case pointDecimal().MatchString(text):
		return rational(strings.ReplaceAll(text, ",", ""))
	case commaDecimal().MatchString(text):
		return rational(strings.Replace(strings.ReplaceAll(text, ".", ""), ",", ".", 1))
	}
	return nil
}

// power reads 10^3 and 10^{-3}.
func power(text string) *big.Rat {
	digits, exponent, _ := strings.Cut(text, "^")
	base, ok := new(big.Int).SetString(digits, 10)
	times, err := strconv.Atoi(strings.Trim(exponent, "(){}"))
	if !ok || err != nil || base.Sign() == 0 || times > maxDigits || times < -maxDigits {
		return nil
	}
	n := new(big.Rat).SetInt(base.Exp(base, big.NewInt(int64(max(times, -times))), nil))
	if times < 0 {
		n.Inv(n)
	}
	return n
}

func (r *reader) number(i int) (Fact, int) {
	f, start, negative := Fact{Kind: Number}, i, false
	for ; i < start+2; i++ {
		// The mark in "3-5" or "$10-$20" is no sign.
		if r.at(i) == "-" && r.joined(i+1) && (!r.joined(i) || i > start || r.at(i-1) == "(") {
			negative = true
		} else if unit := currencyBefore(r.at(i)); unit != "" && f.Unit == "" {
			f.Unit = unit
		} else {
			break
		}
	}
	inWords := figure(r.at(i)) == nil
	n, next := r.quantity(i)
	if n == nil {
		return Fact{}, 0
	}
	if negative {
		n.Neg(n)
	}
	if ordinal[r.at(next)] != "" && r.joined(next) {
		next++
	} else if unit, after := r.unit(next); unit != "" && (f.Unit == "" || dimension(unit) == money) {
		f.Unit, next = unit, after
	}
	if cents, after := r.quantity(next + 1); f.Money() && r.at(next) == "and" && cents != nil && units[r.at(after)] == "cent" {
		n, next = n.Add(n, cents.Quo(cents, big.NewRat(100, 1))), after+1
	}
	f.Value, f.alias = n.RatString(), inSmallestUnit(n, f.Unit)
	small := n.IsInt() && n.Cmp(big.NewRat(10, 1)) <= 0
	f.Weak = small && (inWords && (f.Unit == "" || f.Value == "1") || labels[r.at(start-1)] != "")
	return f, next
}

// labels are the words that number the parts of a reply.
var labels = table(`yes: option step choice leg segment`)

// quantity reads "1.2 million", "twelve hundred", "two thousand and five", "half an" and "一千二百".
func (r *reader) quantity(i int) (*big.Rat, int) {
	if n := han(r.at(i)); n != nil {
		return n, i + 1
	}
	if r.at(i) == "half" && (r.at(i+1) == "a" || r.at(i+1) == "an") && units[r.at(i+2)] != "" {
		return big.NewRat(1, 2), i + 2
	}
	if word := r.at(i); word == "" || word[0] > '9' && spelled[word] == "" && word != "a" {
		return nil, 0
	}
	total, group, start := new(big.Rat), figure(r.at(i)), i
	// room is what the next word must be under: 10 after "twenty", and 0 after "five".
	room := new(big.Rat)
	if group != nil {
		i++
	} else if group, room = new(big.Rat), big.NewRat(100, 1); r.at(i) == "a" && len(r.at(i+1)) > 2 && scales[r.at(i+1)] != "" {
		group, i = big.NewRat(1, 1), i+1
	}
	for ; i < start+maxDigits; i++ {
		word := r.at(i)
		if n := rational(spelled[word]); n != nil && n.Cmp(room) < 0 && (word != "second" || i == start) {
			group, room = group.Add(group, n), new(big.Rat)
			if n.Cmp(big.NewRat(20, 1)) >= 0 {
				room.SetInt64(10)
			}
		} else if scale := rational(scales[word]); scale != nil && group.Sign() > 0 {
			if group, room = group.Mul(group, scale), big.NewRat(100, 1); scale.Cmp(room) > 0 {
				total, group = total.Add(total, group), new(big.Rat)
			}
		} else if word != "and" || scales[r.at(i-1)] == "" || i == start || spelled[r.at(i+1)] == "" {
			break
		}
	}
	if i == start {
		return nil, 0
	}
	return total.Add(total, group), i
}

var (
	hanDigits = table(`0: 〇 零; 1: 一; 2: 二 两 兩; 3: 三; 4: 四; 5: 五; 6: 六; 7: 七; 8: 八; 9: 九`)
	hanScales = table(`10: 十; 100: 百; 1000: 千; 10000: 万 萬; 100000000: 亿 億`)
)

// han reads Chinese and Japanese numerals, also mixed with digits as in 1.2万.
func han(text string) *big.Rat {
	first, _ := utf8.DecodeRuneInString(text)
	// The last two are words, meaning "by all means" and "in case".
	if first < utf8.RuneSelf && !unicode.IsDigit(first) || !strings.ContainsAny(text, numerals) || len(text) > 3*maxDigits || text == "千万" || text == "万一" {
		return nil
	}
	total, group, digits := new(big.Rat), new(big.Rat), ""
	take := func() {
		if n := rational(strings.TrimLeft(digits, "0")); n != nil {
			group.Add(group, n)
		}
		digits = ""
	}
	for _, c := range text {
		switch scale := rational(hanScales[string(c)]); {
		case hanDigits[string(c)] != "":
			digits += hanDigits[string(c)]
		case c == '.' || unicode.IsDigit(c):
			digits += string(c)
		case scale == nil:
			return nil
		case scale.Cmp(big.NewRat(1000, 1)) > 0:
			take()
			total, group = total.Add(total, group.Mul(group, scale)), new(big.Rat)
		default:
			if n := rational(strings.TrimLeft(digits, "0")); n != nil {
				scale.Mul(scale, n)
			}
			group, digits = group.Add(group, scale), ""
		}
	}
	take()
	return total.Add(total, group)
}
