package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/spans/internal/loose"
)

var observationTypes = strings.Fields("GENERATION SPAN EVENT AGENT TOOL CHAIN RETRIEVER EVALUATOR EMBEDDING GUARDRAIL")

// addLangfuse reads an observation, or a trace with its observations in it or beside it.
func (s *Set) addLangfuse(o jsonx.Object) (known bool) {
	if observations := o.Get("observations"); observations != nil {
		trace := slices.Concat(o, o.Object("trace"))
		known = loose.First(trace, "projectId", "htmlPath", "project_id") != nil
		for _, raw := range slices.Concat(loose.List(o.Object("trace"), "observations"), jsonx.Elements(observations)) {
			known = s.addObservation(jsonx.Members(raw), trace.String("id")) || known
		}
		if s.labels == nil {
			s.labels = map[string]jsonx.Object{}
		}
		s.labels[trace.String("id")] = loose.Build("tags", trace.Get("tags"), "langfuse.trace.name", trace.Get("name"),
			"session.id", loose.First(trace, "sessionId", "session_id"), "user.id", loose.First(trace, "userId", "user_id"),
			"langfuse.trace.metadata", loose.Object(trace, "metadata").Without("attributes", "resourceAttributes", "scope").OrNil())
		return known
	}
	return s.addObservation(o, "")
}

func (s *Set) addObservation(o jsonx.Object, trace string) bool {
	kind := strings.ToUpper(o.String("type"))
	start := moment(o, "startTime", "start_time")
	unread := unreadStart(o, start)
	if trace = cmp.Or(loose.Word(o, "traceId", "trace_id"), trace); !slices.Contains(observationTypes, kind) || trace == "" || start.IsZero() && unread == "" || o.Get("attributes") != nil {
		return false
	}
	metadata := loose.Object(o, "metadata")
	usage := slices.Concat(loose.Object(o, "usageDetails", "usage_details", "usage"), o)
	span := Span{
		Source: Langfuse, Scope: scopeName(metadata), Trace: trace, ID: o.String("id"), Name: o.String("name"), UnreadStart: unread,
		Parent: loose.Word(o, "parentObservationId", "parent_observation_id"), Start: start, End: moment(o, "endTime", "end_time"),
		Attrs: slices.Concat(loose.Object(metadata, "attributes"), loose.Build(
			"langfuse.observation.type", kind, "input.value", loose.Decode(o.Get("input")), "output.value", loose.Decode(o.Get("output")),
			"llm.model_name", loose.First(o, "model", "providedModelName", "provided_model_name"),
			"llm.invocation_parameters", loose.First(o, "modelParameters", "model_parameters"),
			"llm.token_count.prompt", loose.First(usage, "inputUsage", "promptTokens", "prompt_tokens", "input"),
			"llm.token_count.completion", loose.First(usage, "outputUsage", "completionTokens", "completion_tokens", "output"),
			"metadata", metadata.Without("attributes").OrNil())),
	}
	if o.String("level") == "ERROR" {
		span.Error = cmp.Or(loose.Word(o, "statusMessage", "status_message"), "the observation's level is error")
	}
	s.put(span)
	return true
}

// runs holds LangSmith's runs, each of which may come as a post and a patch.
type runs struct {
	order []string
	byID  map[string]jsonx.Object
}

func (s *Set) addLangSmith(o jsonx.Object, trace, parent string) bool {
	id := loose.Word(o, "id", "run_id")
	_, posted := s.runs.byID[id]
	if id == "" || !posted && loose.First(o, "run_type", "dotted_order") == nil {
		return false
	}
	if s.runs.byID == nil {
		s.runs.byID = map[string]jsonx.Object{}
	}
	if !posted {
		s.runs.order = append(s.runs.order, id)
	}
	run := s.runs.byID[id]
	for _, m := range append(loose.Build("trace_id", trace, "parent_run_id", parent), o.Without("child_runs", "children")...) {
		if m.Name == "extra" {
			m.Value = slices.Concat(loose.Object(run, "extra"), jsonx.Members(loose.Decode(m.Value))).Value()
		}
		if !loose.Empty(m.Value) {
			run = run.With(m.Name, m.Value)
		}
	}
	s.runs.byID[id] = run
	for _, child := range loose.List(o, "child_runs", "children") {
		s.addLangSmith(jsonx.Members(child), run.String("trace_id"), id)
	}
	return true
}

func (r runs) spans() (all []Span) {
	for _, id := range r.order {
		o := r.byID[id]
		extra := loose.Object(o, "extra")
		metadata := slices.Concat(loose.Object(extra, "metadata"), loose.Object(o, "metadata", "custom_metadata"))
		span := Span{
			Source: LangSmith, Trace: r.trace(id), ID: id, Parent: o.String("parent_run_id"), Name: o.String("name"),
			Start: instant(o.Get("start_time"), 0), End: instant(o.Get("end_time"), 0), Error: loose.Word(o, "error"),
			Attrs: loose.Build("langsmith.span.kind", o.Get("run_type"), "input.value", o.Get("inputs"), "output.value", o.Get("outputs"),
				"llm.invocation_parameters", extra.Get("invocation_params"), "gen_ai.request.model", metadata.Get("ls_model_name"),
				"llm.token_count.prompt", o.Get("prompt_tokens"), "llm.token_count.completion", o.Get("completion_tokens"),
				"gen_ai.tool.call.id", extra.Get("tool_call_id"), "session.id", loose.First(metadata, "thread_id", "session_id", "conversation_id"),
				"metadata", metadata.OrNil()),
		}
		span.UnreadStart = unreadStart(o, span.Start)
		if span.Parent == "" {
			span.Tags = words(loose.List(o, "tags"))
		}
		all = append(all, span)
	}
	return all
}

// trace climbs to the root where runs have no trace id. The bound ends a circle of parents.
func (r runs) trace(id string) string {
	for range len(r.order) {
		run := r.byID[id]
		if trace := run.String("trace_id"); trace != "" {
			return trace
		} else if run.String("parent_run_id") == "" {
			break
		}
		id = run.String("parent_run_id")
	}
	return id
}
