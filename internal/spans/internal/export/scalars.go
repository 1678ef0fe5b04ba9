package export

import (
	"encoding/base64"
	"encoding/hex"
	"math/big"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

// The sizes of ids, in bytes.
const (
	traceBytes = 16
	spanBytes  = 8
)

// hexID gives an id one spelling. OTLP/JSON asks for hex, protobuf's own JSON writes
// base64, and Jaeger drops leading zeros. An id of zeros means none.
func hexID(id string, size int) string {
	digits := strings.TrimPrefix(strings.ToLower(id), "0x")
	if strings.Trim(digits, "0") == "" {
		return ""
	}
	if strings.Trim(digits, "0123456789abcdef") == "" && len(digits) <= 2*size {
		return strings.Repeat("0", 2*size-len(digits)) + digits
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		if raw, err := encoding.DecodeString(id); err == nil && len(raw) == size {
			return hexID(hex.EncodeToString(raw), size)
		}
	}
	return id
}

// decimal keeps the exponent short, since big.Rat would work out any power.
var decimal = regexp.MustCompile(`^\d{1,20}(\.\d+)?([eE]\+?\d{1,2})?$`)

// dateLayouts has the zone as RFC 3339, strftime and PostgreSQL write it, and left out.
var dateLayouts = []string{time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07", "2006-01-02T15:04:05"}

// unreadStart returns the start time that o gives, if that was not understood. Zero means none.
func unreadStart(o jsonx.Object, read time.Time) string {
	if !read.IsZero() {
		return ""
	}
	if given := loose.Word(o, "startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time", "timestamp"); given != "0" {
		return given
	}
	return ""
}

// instant reads a date, [seconds, nanoseconds], or a count of units since 1970. With no
// unit, the count's size decides. A date with no zone is in UTC.
func instant(v jsontext.Value, unit time.Duration) time.Time {
	if pair := jsonx.Elements(v); len(pair) == 2 {
		return instant(pair[0], time.Second).Add(length(pair[1], time.Nanosecond))
	}
	text := jsonx.Text(v)
	if unit == 0 {
		unit = time.Second
		for seconds := length(v, time.Nanosecond); seconds >= 1e11; seconds /= 1000 {
			unit /= 1000
		}
	}
	if since := length(v, unit); since > 0 {
		return time.Unix(0, int64(since)).UTC()
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil {
			return t.UTC()
		}
	}
	return time.Time{}
}

func length(v jsontext.Value, unit time.Duration) time.Duration {
	text := jsonx.Text(v)
	if !decimal.MatchString(text) {
		return 0
	}
	n, _ := new(big.Rat).SetString(text)
	n.Mul(n, big.NewRat(int64(unit), 1))
	if whole := new(big.Int).Quo(n.Num(), n.Denom()); whole.IsInt64() {
		return time.Duration(whole.Int64())
	}
	return 0
}
