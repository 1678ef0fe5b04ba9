package replay

import (
	"errors"
	"fmt"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/internal/wire"
)

// Unsafe says why sending a request in an API, which may be another than its own, could change
// something outside the run. It is nil if that is safe.
func Unsafe(r corpus.Request, in wire.API, liveWrites bool) error {
	switch previous, conversation := r.Continues(); {
	case conversation != "":
		return errors.New("the request continues a conversation that the provider keeps, which asking again would add to; record the run from its start")
	case previous != "" && in != r.API:
		return errors.New("part of the request's history is known only to its provider, so it cannot be asked elsewhere; record the run from its start")
	}
	if remote := remoteTools(r); len(remote) > 0 && !liveWrites {
		return fmt.Errorf("the provider itself would run %s, which may write; if that is safe, pass --live-writes", strings.Join(remote, ", "))
	}
	return nil
}

type toolsAndParams struct{ tools, params string }

// scanned saves reading tools again, since most steps share theirs.
var scanned, _ = lru.New[toolsAndParams, []string](8)

func remoteTools(r corpus.Request) []string {
	key := toolsAndParams{string(r.Tools), string(r.Params)}
	names, known := scanned.Get(key)
	if !known {
		names = r.RemoteTools()
		scanned.Add(key, names)
	}
	return names
}
