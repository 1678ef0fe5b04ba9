package facts

import (
	"math/big"
	"strings"
	"unicode"
	"unicode/utf8"
)

const money = "money"

var (
	units = table(`$: $ usd dollar dollars bucks 美元 доллар доллара долларов دولار دولارًا دولارا डॉलर; €: € eur euro euros 欧元 евро يورو;
		£: £ gbp; ¥: ¥ jpy cny yen yuan 元 块 円 日元; ₹: ₹ inr rs rupee rupees रुपये रुपए; ₽: ₽ rub руб рубль рубля рублей;
		cad: cad; aud: aud; chf: chf; cent: cent cents ¢; %: % ٪ percent pct процента процентов प्रतिशत;
		second: seconds sec secs 秒; ms: ms millisecond milliseconds; minute: minute minutes min mins 分钟 минут минуты دقيقة دقائق मिनट;
		hour: hour hours h hr hrs 小时 час часа часов ساعة ساعات घंटे; day: day days 天 工作日 день дня дней يوم أيام दिन दिनों;
		week: week weeks 周 неделя недели недель أسبوع أسابيع हफ्ते सप्ताह; month: month months 个月 個月 месяц месяца месяцев شهر أشهر महीने;
		year: year years лет سنوات साल; mg: mg milligram milligrams; g: g gram grams; kg: kg kilo kilos kilogram kilograms 公斤 кг;
		lb: lb lbs; oz: oz ounce ounces; mm: mm; cm: cm; m: meter meters metre metres;
		km: km kilometer kilometers kilometre kilometres 公里 км; mile: mile miles; ml: ml; l: liter liters litre litres;
		kb: kb; mb: mb megabytes; gb: gb gigabytes; tb: tb terabytes`)
	// measures gives each unit's dimension, and its size in the smallest unit of that.
	measures = table(`time 1: ms; time 1000: second; time 60000: minute; time 3600000: hour; time 86400000: day; time 604800000: week;
		time 2629800000: month; time 31557600000: year; mass 1: mg; mass 1000: g; mass 1000000: kg; mass 453592: lb; mass 28350: oz;
		length 1: mm; length 10: cm; length 1000: m; length 1000000: km; length 1609344: mile; volume 1: ml; volume 1000: l;
		data 1: kb; data 1000: mb; data 1000000: gb; data 1000000000: tb; money 1: cent; money 100: $; share: %`)
	// qualifiers may come between a number and its unit.
	qualifiers = table(`yes: business working calendar more extra us рабочих 个`)
)

// dimension takes every unit that is no measure for a currency.
func dimension(unit string) string {
	if name, _, _ := strings.Cut(measures[unit], " "); name != "" || unit == "" {
		return name
	}
	return money
}

func inSmallestUnit(n *big.Rat, unit string) string {
	name, size, ok := strings.Cut(measures[unit], " ")
	if !ok {
		return ""
	}
	return name + new(big.Rat).Mul(n, rational(size)).RatString()
}

// currencyBefore reads the "$" or "USD" in front of an amount.
func currencyBefore(word string) string {
	first, _ := utf8.DecodeRuneInString(word)
	switch unit := units[word]; {
	case unit == "" && unicode.Is(unicode.Sc, first):
		return word
	case dimension(unit) == money && (unicode.Is(unicode.Sc, first) || len(word) <= 3 && first < utf8.RuneSelf):
		return unit
	}
	return ""
}

func (r *reader) unit(i int) (string, int) {
	if qualifiers[r.at(i)] != "" {
		i++
	}
	// In "2 $5 coupons" the sign is the next number's.
	if currencyBefore(r.at(i)) != "" && r.joined(i+1) && figure(r.at(i+1)) != nil {
		return "", 0
	}
	if r.at(i) == "per cent" {
		return "%", i + 1
	}
	return units[r.at(i)], i + 1
}
