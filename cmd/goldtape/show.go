package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/harness/result"
	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/plain"
	"github.com/goldtape/goldtape/internal/wire"
)

// shownRunes is how much of a prompt or a tool's result is shown without --full.
const shownRunes = 200

func (a *app) showCommand() *cobra.Command {
	var asJSON, full bool
	cmd := &cobra.Command{
		Use:   "show TRACE...",
		Short: "Print traces step by step",
		Long:  "Show prints traces step by step. A TRACE is a golden's or branch's id, a folder or any importable file.",
		Args:  needs("a trace's id, a folder or a file"),
		RunE: func(_ *cobra.Command, names []string) error {
			for _, name := range names {
				for t, err := range harness.Traces(a.config, name) {
					if err == nil && asJSON {
						err = a.printJSON(shownOf(t))
					} else if err == nil {
						a.printTrace(t, full)
					}
					if err != nil {
						return err
					}
				}
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON a trace")
	cmd.Flags().BoolVar(&full, "full", false, "print prompts and tool results whole")
	return cmd
}

type shownTrace struct {
	ID       string         `json:"id"`
	Tags     []string       `json:"tags,omitempty"`
	Metadata jsontext.Value `json:"metadata,omitzero"`
	Parent   *corpus.Parent `json:"parent,omitzero"`
	Gaps     []string       `json:"gaps,omitempty"`
	Steps    []shownStep    `json:"steps"`
	Events   []shownEvent   `json:"events,omitempty"`
	Cuts     []result.Cut   `json:"cuts,omitempty"`
}

type shownEvent struct {
	Kind  corpus.EventKind `json:"kind"`
	After int              `json:"after"`
	Agent string           `json:"agent,omitzero"`
	Name  string           `json:"name,omitzero"`
	Data  jsontext.Value   `json:"data,omitzero"`
}

type shownStep struct {
	Step      int         `json:"step"`
	Agent     string      `json:"agent,omitzero"`
	Model     string      `json:"model,omitzero"`
	Text      string      `json:"text"`
	ToolCalls []shownCall `json:"tool_calls"`
}

type shownCall struct {
	result.Call
	Result *string `json:"result,omitzero"`
	Source string  `json:"source,omitzero"`
}

func shownOf(t *corpus.Trace) shownTrace {
	shown, results := shownTrace{ID: t.ID, Tags: t.Tags, Metadata: t.Metadata, Parent: t.Parent, Gaps: t.Gaps, Cuts: harness.Cuts(t)}, t.Results()
	for _, e := range t.Events {
		shown.Events = append(shown.Events, shownEvent(e))
	}
	for i, step := range t.Steps {
		answer := result.AnswerOf(step.Output())
		s := shownStep{Step: i + 1, Agent: step.Agent, Model: step.Request.Model, Text: answer.Text}
		for k, call := range answer.ToolCalls {
			s.ToolCalls = append(s.ToolCalls, shownCall{Call: call})
			if result := results[i][k]; result != nil {
				s.ToolCalls[k].Result = &result.Content
			}
			if k < len(step.Sources) {
				s.ToolCalls[k].Source = step.Sources[k]
			}
		}
		shown.Steps = append(shown.Steps, s)
	}
	return shown
}

func (a *app) printTrace(t *corpus.Trace, full bool) {
	row := listingOf(t)
	a.say("trace %s  model %s  tags %s", plain.Line(t.ID), cell(row.Models), cell(row.Tags))
	if p := t.Parent; p != nil {
		a.say("branch of %s at step %d  changes %s", plain.Line(p.ID), p.At, cell(p.Changes))
	}
	a.printSteps(t, 1, full)
	for _, gap := range t.Gaps {
		a.printEntry("", "gap", gap)
	}
	var cuts []string
	for _, cut := range harness.Cuts(t) {
		cuts = append(cuts, fmt.Sprintf("%s (step %d)", cut.Name, cut.Step))
	}
	if len(cuts) > 0 {
		a.printEntry("", "cuts", strings.Join(cuts, ", "))
	}
	a.say("")
}

// printSteps prints the steps from one on, with the events among them.
func (a *app) printSteps(t *corpus.Trace, from int, full bool) {
	events := map[int][]string{}
	for _, e := range t.Events {
		if text := describeEvent(t, e); text != "" {
			events[e.After] = append(events[e.After], brief(text, full))
		}
	}
	printEvents := func(after int) {
		for _, text := range events[after] {
			a.printEntry("", "event", text)
		}
	}
	printEvents(from - 1)
	prompt := ""
	for i, shown := range shownOf(t).Steps {
		request := t.Steps[i].Request
		if now := request.Prompt(); now != prompt {
			if prompt = now; shown.Step >= from {
				a.printEntry("", "system", brief(prompt, full))
			}
		}
		if shown.Step >= from {
			for _, text := range newUserTexts(request) {
				a.printEntry("", "user", text)
			}
			a.printStep(shown, full)
			printEvents(shown.Step)
		}
	}
}

func (a *app) printStep(s shownStep, full bool) {
	number := fmt.Sprint(s.Step)
	if s.Text != "" || len(s.ToolCalls) == 0 {
		a.printEntry(number, "says", s.Text)
	}
	for k, call := range s.ToolCalls {
		a.printEntry(fmt.Sprintf("%s.%d", number, k+1), "calls", call.Name+" "+string(call.Arguments))
		var parts []string
		if call.Source != "" {
			parts = append(parts, "["+call.Source+"]")
		}
		if call.Result != nil {
			parts = append(parts, brief(*call.Result, full))
		}
		if len(parts) > 0 {
			a.printEntry("", "result", strings.Join(parts, " "))
		}
	}
}

func brief(text string, full bool) string {
	if full {
		return text
	}
	return plain.Cut(strings.Join(strings.Fields(text), " "), shownRunes)
}

// describeEvent returns "" for a hook's record of a call that its step shows already.
func describeEvent(t *corpus.Trace, e corpus.Event) string {
	kind, data := string(e.Kind), jsonx.Members(e.Data)
	if e.Kind == corpus.EventTool && data.String("kind") != "" {
		kind, e.Data = data.String("kind"), data.Without("kind", "name").Value()
	}
	if kind == string(corpus.EventTool) && e.After >= 1 && e.After <= len(t.Steps) &&
		slices.ContainsFunc(t.Steps[e.After-1].Output().Calls, func(c corpus.ToolCall) bool { return c.Name == e.Name }) {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s", kind, e.Name, string(e.Data)))
}

// newUserTexts returns what the user has said since the model last spoke.
func newUserTexts(r corpus.Request) (texts []string) {
	for i := len(r.Messages) - 1; i >= 0; i-- {
		m := r.API.Read(r.Messages[i])
		if m.Role == wire.RoleAssistant {
			break
		}
		if m.Role == wire.RoleUser && m.Text != "" {
			texts = append([]string{m.Text}, texts...)
		}
	}
	return texts
}
