package spool

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness/internal/journal"
	"github.com/goldtape/goldtape/harness/internal/recorded"
	"github.com/goldtape/goldtape/internal/capture"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// Recover gives keep the traces of each recording that is no longer alive, and deletes its
// files if keep succeeds.
func Recover(work journal.Folder, keep func([]*corpus.Trace) error) (err error) {
	entries, _ := os.ReadDir(home(work)) // no folder, no recordings
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, recoverOne(filepath.Join(home(work), entry.Name()), keep))
		}
	}
	return err
}

func recoverOne(folder string, keep func([]*corpus.Trace) error) error {
	lock := lockOf(folder)
	if dead, err := lock.TryLock(); !dead {
		return err
	}
	defer release(lock)
	var traces []*corpus.Trace
	files, _ := os.ReadDir(folder) // another command may have come first
	for _, file := range files {
		if filepath.Ext(file.Name()) != ".jsonl" || !file.Type().IsRegular() {
			continue
		}
		lines, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			return err
		}
		if t := assemble(lines); t != nil {
			// A conversation may have gone on while its first part was being stored.
			for slices.ContainsFunc(traces, func(other *corpus.Trace) bool { return other.ID == t.ID }) {
				t.ID += "-2"
			}
			traces = append(traces, t)
		}
	}
	if len(traces) > 0 {
		if err := keep(traces); err != nil {
			return err
		}
	}
	return os.RemoveAll(folder)
}

// assemble stops at a line that was cut short.
func assemble(lines []byte) *corpus.Trace {
	var calls capture.Assembler
	var last call
	parts := []jsontext.Value{nil}
	for line := range bytes.Lines(lines) {
		var c call
		if jsonx.Unmarshal(line, &c) != nil {
			break
		}
		parts = append(parts, c.New...)
		e, ok := c.exchange(parts)
		if !ok {
			break
		}
		calls.Add(e)
		last = c
	}
	t := recorded.Trace(calls.Whole(last.Trace))
	if t != nil {
		t.Tags = last.Tags
	}
	return t
}

func (c call) exchange(parts []jsontext.Value) (e capture.Exchange, ok bool) {
	api, known := wire.Detect(c.Path)
	if !known || len(c.Parts) < 2 || slices.Min(c.Parts) < 0 || slices.Max(c.Parts) >= len(parts) {
		return e, false
	}
	q := c.Request
	q.API, q.System, q.Tools, q.Messages = api, parts[c.Parts[0]], parts[c.Parts[1]], nil
	for _, place := range c.Parts[2:] {
		q.Messages = append(q.Messages, parts[place])
	}
	for _, part := range []*jsontext.Value{&q.Params, &q.Transport} {
		if jsonx.Absent(*part) {
			*part = nil
		}
	}
	header := http.Header{} // of which the parser takes those that shape a call
	for _, m := range jsonx.Members(q.Transport) {
		header.Set(m.Name, jsonx.String(m.Value))
	}
	_, reply := api.ReplyBody(c.Response, q)
	return capture.Exchange{
		Path: c.Path, Header: header, Body: q.Body(), Status: http.StatusOK, Reply: reply,
		Started: c.Started, Duration: time.Duration(c.Duration), Agent: c.Agent,
	}, true
}
