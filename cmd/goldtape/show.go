package main

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/corpus"
	"github.com/goldtape/goldtape/harness"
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
		Long:  "Show prints traces step by step. A TRACE is an id, a folder or any importable file.",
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
	Steps    []shownStep    `json:"steps"`
}

type shownStep struct {
	Step      int         `json:"step"`
	Agent     string      `json:"agent,omitzero"`
	Model     string      `json:"model,omitzero"`
	Text      string      `json:"text"`
	ToolCalls []shownCall `json:"tool_calls"`
}

type shownCall struct {
	harness.Call
	Result *string `json:"result,omitzero"`
}

func shownOf(t *corpus.Trace) shownTrace {
	shown, results := shownTrace{ID: t.ID, Tags: t.Tags, Metadata: t.Metadata}, t.Results()
	for i, step := range t.Steps {
		answer := harness.AnswerOf(step.Output())
		s := shownStep{Step: i + 1, Agent: step.Agent, Model: step.Request.Model, Text: answer.Text}
		for k, call := range answer.ToolCalls {
			s.ToolCalls = append(s.ToolCalls, shownCall{Call: call})
			if result := results[i][k]; result != nil {
				s.ToolCalls[k].Result = &result.Content
			}
		}
		shown.Steps = append(shown.Steps, s)
	}
	return shown
}

func (a *app) printJSON(v any) error {
	_, err := plain.JSON(a.stdout).Write(append(jsonx.Marshal(v), '\n'))
	return err
}

func (a *app) printTrace(t *corpus.Trace, full bool) {
	row := listingOf(t)
	a.say("trace %s  model %s  tags %s", plain.Line(t.ID), cell(row.Models), cell(row.Tags))
	brief := func(text string) string {
		if full {
			return text
		}
		return plain.Cut(strings.Join(strings.Fields(text), " "), shownRunes)
	}
	prompt := ""
	for i, shown := range shownOf(t).Steps {
		request := t.Steps[i].Request
		if now := request.Prompt(); now != prompt {
			prompt = now
			a.printEntry("", "system", brief(prompt))
		}
		for _, text := range newUserTexts(request) {
			a.printEntry("", "user", text)
		}
		number := fmt.Sprint(shown.Step)
		if shown.Text != "" || len(shown.ToolCalls) == 0 {
			a.printEntry(number, "says", shown.Text)
		}
		for k, call := range shown.ToolCalls {
			a.printEntry(fmt.Sprintf("%s.%d", number, k+1), "calls", call.Name+" "+string(call.Arguments))
			if call.Result != nil {
				a.printEntry("", "result", brief(*call.Result))
			}
		}
	}
	a.say("")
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

func (a *app) printEntry(number, kind, text string) {
	label := fmt.Sprintf("%5s %-6s | ", number, kind)
	first, rest, more := strings.Cut(strings.TrimRight(text, "\r\n"), "\n")
	fmt.Fprintln(a.stdout, plain.Block(strings.TrimSuffix(first, "\r"), label))
	if more {
		fmt.Fprintln(a.stdout, plain.Block(rest, strings.Repeat(" ", len(label)-2)+"| "))
	}
}
