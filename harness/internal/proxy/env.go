package proxy

import (
	"slices"
	"strings"
)

// Env returns NAME=VALUE for every SDK's base-URL variable, given the address of a
// server such as "http://127.0.0.1:8080". Each vendor has a path prefix of its own.
func Env(address string) []string {
	return []string{
		"OPENAI_BASE_URL=" + address + "/openai/v1",
		"OPENAI_API_BASE=" + address + "/openai/v1",
		"ANTHROPIC_BASE_URL=" + address + "/anthropic",
		"ANTHROPIC_API_URL=" + address + "/anthropic",
		"GOOGLE_GEMINI_BASE_URL=" + address + "/gemini",
	}
}

// A cloud has no address that suits every user, so it is proxied only if its variable is set.
type cloud struct{ prefix, variable string }

var clouds = []cloud{{"azure", "AZURE_OPENAI_ENDPOINT"}, {"vertex", "GOOGLE_VERTEX_BASE_URL"}}

// CloudEnv is like Env for Azure and Vertex, and returns only those that getenv has.
func CloudEnv(address string, getenv func(string) string) []string {
	var env []string
	for _, c := range clouds {
		if getenv(c.variable) != "" {
			env = append(env, c.variable+"="+address+"/"+c.prefix)
		}
	}
	return env
}

// NoProxyEnv adds loopback to the hosts that a program reaches without its HTTP proxy.
// Clients differ in which spelling they read, so both get the hosts of both.
func NoProxyEnv(getenv func(string) string) []string {
	var hosts []string
	for host := range strings.SplitSeq(getenv("NO_PROXY")+","+getenv("no_proxy")+",127.0.0.1,localhost,::1", ",") {
		if host = strings.TrimSpace(host); host != "" && !slices.Contains(hosts, host) {
			hosts = append(hosts, host)
		}
	}
	list := strings.Join(hosts, ",")
	if slices.Contains(hosts, "*") {
		list = "*" // most clients know the wildcard only when it stands alone
	}
	return []string{"NO_PROXY=" + list, "no_proxy=" + list}
}

// OTLPEnv points a program's OpenTelemetry exporter at a server, and has the common
// instrumentations keep the content of messages.
func OTLPEnv(address string, getenv func(string) string) []string {
	return []string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=" + address,
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + address + "/v1/traces",
		"OTEL_EXPORTER_OTLP_LOGS_ENDPOINT=" + address + "/v1/logs",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf",
		"OTEL_EXPORTER_OTLP_TRACES_PROTOCOL=http/protobuf",
		"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL=http/protobuf",
		"OTEL_TRACES_EXPORTER=otlp",
		"OTEL_LOGS_EXPORTER=otlp",
		"OTEL_TRACES_SAMPLER=always_on",
		captureVariable + "=" + captureValue(getenv),
		"TRACELOOP_TRACE_CONTENT=true",
	}
}

const captureVariable = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

// captureValue goes by the user's settings, since no value suits all: older instrumentations want
// true, which newer ones, and those that are opted in to the latest conventions, take for no content.
func captureValue(getenv func(string) string) string {
	switch value := getenv(captureVariable); strings.ToUpper(strings.TrimSpace(value)) {
	case "SPAN_ONLY", "EVENT_ONLY", "SPAN_AND_EVENT", "TRUE":
		return value
	case "NO_CONTENT":
		return "SPAN_ONLY"
	}
	if strings.Contains(getenv("OTEL_SEMCONV_STABILITY_OPT_IN"), "gen_ai_latest_experimental") {
		return "SPAN_ONLY"
	}
	return "true"
}
