package proxy

import (
	"net/http"
	"strings"

	"github.com/goldtape/goldtape/internal/inflate"
)

// serveOTLP takes metrics too and drops them, so that an exporter logs no errors.
func (s *Server) serveOTLP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		s.refuse(w, http.StatusMethodNotAllowed, "OTLP is sent with POST")
		return
	}
	s.Redactor.Learn(r.Header, r.URL.Query())
	body, ok := s.readBody(w, r)
	if !ok {
		return
	}
	contentType := r.Header.Get("Content-Type")
	body, err := inflate.Body(contentEncoding(r.Header), body)
	if err == nil && r.URL.Path != "/v1/metrics" {
		err = s.OTLP(contentType, body)
	}
	switch {
	case err != nil:
		s.warnOnce("the proxy refused an OTLP export that it could not read; the exporter was told why")
		fail(w, http.StatusBadRequest, err.Error())
	case strings.Contains(contentType, "json"):
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte("{}"))
	default:
		w.Header().Set("Content-Type", "application/x-protobuf") // an empty message is success
	}
}
