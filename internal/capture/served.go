package capture

import "github.com/goldtape/goldtape/internal/wire"

// Served stands in for the history that the Responses API keeps, for a server that gives
// the replies itself. The zero value is ready to use, by one goroutine at a time.
type Served struct{ server serverState }

// Whole returns a request with the history that it names, as a recording would hold it.
func (s *Served) Whole(r wire.Request) wire.Request {
	whole, _, _ := s.server.rebuild(r)
	return whole
}

// Add notes the reply that was given to a request, as the program sent it.
func (s *Served) Add(r wire.Request, reply wire.Response) {
	if s.server.responses == nil {
		s.server = newServerState()
	}
	_, conversation := namedHistory(r)
	s.server.add(&attempt{Step: Step{Request: s.Whole(r), Response: reply}}, conversation)
}
