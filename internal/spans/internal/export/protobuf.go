package export

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	logs "go.opentelemetry.io/proto/slim/otlp/logs/v1"
	traces "go.opentelemetry.io/proto/slim/otlp/trace/v1"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// The tags of protobuf fields 1 and 2, where they hold messages.
const (
	field1 = 0x0a
	field2 = 0x12
)

// frameBytes is the size of the length that the collector's file exporter puts before each request.
const frameBytes = 4

// IsProtobuf reports whether a file opens as a binary OTLP request, framed or bare.
func IsProtobuf(head []byte) bool { return opensRequest(head) || framed(head) }

func framed(data []byte) bool {
	return len(data) > frameBytes && data[0] < field1-1 && opensRequest(data[frameBytes:])
}

// opensRequest must tell field 1's tag from a line break, which is the same byte. No
// JSON or YAML holds the tag of field 2, and every request with a span does.
func opensRequest(data []byte) bool {
	if len(data) == 0 || data[0] != field1 {
		return false
	}
	size, n := binary.Uvarint(data[1:])
	return n > 0 && size > 0 && len(data) > n+1 && (data[n+1] == field1 || data[n+1] == field2) && bytes.IndexByte(data, field2) >= 0
}

// AddProtobuf takes one binary request of spans or logs, or a file of framed ones.
func (s *Set) AddProtobuf(data []byte) error {
	if !framed(data) {
		return s.addRequest(data)
	}
	for len(data) > 0 {
		if len(data) < frameBytes || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-frameBytes) {
			return errors.New("the OTLP protobuf ends in the middle of a request; stop the collector, and copy the file again")
		}
		end := frameBytes + int(binary.BigEndian.Uint32(data))
		if err := s.addRequest(data[frameBytes:end]); err != nil {
			return err
		}
		data = data[end:]
	}
	return nil
}

// addRequest goes by way of JSON, so that one reader serves both encodings. Nothing in
// the bytes says which signal they hold, but only a span has a trace id as its field 1.
func (s *Set) addRequest(data []byte) error {
	spans := &traces.TracesData{}
	var request proto.Message = spans
	err := proto.Unmarshal(data, spans)
	if err != nil || !hasSpan(spans) {
		request = &logs.LogsData{}
		err = proto.Unmarshal(data, request)
	}
	if err == nil {
		data, err = protojson.Marshal(request)
	}
	if err == nil {
		data, err = jsonx.Compact(data)
	}
	if errors.Is(err, jsonx.ErrTooDeep) {
		return err
	} else if err != nil {
		return fmt.Errorf("not a whole OTLP protobuf request of spans or logs (%w); export it again, or as JSON", err)
	}
	s.Add(data)
	return nil
}

func hasSpan(request *traces.TracesData) bool {
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				if len(span.GetTraceId()) == traceBytes {
					return true
				}
			}
		}
	}
	return false
}
