package harness_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

const agentRole = "as-agent"

// TestMain lets the specs start this binary as an agent.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && teamRoles[os.Args[1]] != nil {
		teamRoles[os.Args[1]]()
		return
	}
	if len(os.Args) > 1 && os.Args[1] == agentRole {
		if err := runAgent(os.Args[2:]); err != nil {
			appendTo("ledger", "an apology was mailed")
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	os.Exit(m.Run())
}

// agentCode stands for the agent's source, and is read from agent.json.
type agentCode struct {
	Prompt, Model, Wrap string
	Params              object
	// Title is the prompt of a second call, made at the start or at the end.
	Title      string
	TitleFirst bool
	// Fetch is a URL to get at start-up.
	Fetch string
	Hang  bool
	// Embed asks for embeddings first, and makes do without them.
	Embed bool
	// Again is a second user turn.
	Again string
}

// runAgent knows nothing of goldtape, and really pays its refunds into a ledger.
func runAgent(args []string) error {
	var code agentCode
	source, _ := os.ReadFile("agent.json")
	if err := jsonx.Unmarshal(source, &code); err != nil {
		return fmt.Errorf("syntax error: %w", err)
	}
	_ = os.WriteFile("environment", []byte(strings.Join(os.Environ(), "\n")), 0o644)
	if code.Fetch != "" {
		if err := fetchByProxy(code.Fetch); err != nil {
			return err
		}
	}
	if code.Embed {
		if reply, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/embeddings", "application/json", nil); err == nil {
			code.Prompt += reply.Status
			_ = reply.Body.Close()
		}
	}
	if code.Hang {
		forever, _, _ := os.Pipe()
		_, _ = forever.Read(make([]byte, 1))
	}
	stdin, _ := io.ReadAll(os.Stdin)
	user := object{"role": "user", "content": fmt.Sprintf(code.Wrap, strings.Join(args, " ")+string(stdin))}
	title := func() {
		_, _ = complete(object{"model": code.Model, "messages": []any{object{"role": "system", "content": code.Title}, user}})
	}
	var background sync.WaitGroup
	defer background.Wait()
	if code.Title != "" && code.TitleFirst {
		background.Go(title)
	} else if code.Title != "" {
		defer title()
	}
	messages := []any{object{"role": "system", "content": code.Prompt}, user}
	for {
		body := object{"model": code.Model, "tools": []object{tool("get_order"), tool("issue_refund")}, "messages": messages}
		for name, value := range code.Params {
			body[name] = value
		}
		response, err := complete(body)
		if err != nil {
			return err
		}
		calls := wire.Chat.Output(response.Messages).Calls
		if len(calls) == 0 && code.Again != "" {
			messages, code.Again = append(messages, response.Messages[0], object{"role": "user", "content": fmt.Sprintf(code.Wrap, code.Again)}), ""
			continue
		}
		if len(calls) == 0 {
			return nil
		}
		if calls[0].Name == "issue_refund" {
			appendTo("ledger", calls[0].Arguments)
		}
		messages = append(messages, response.Messages[0], object{"role": "tool", "tool_call_id": calls[0].ID, "content": "ok"})
	}
}

func complete(body object) (wire.Response, error) {
	reply, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", bytes.NewReader(jsonx.Marshal(body)))
	if err != nil {
		return wire.Response{}, err
	}
	defer reply.Body.Close()
	data, _ := io.ReadAll(reply.Body)
	return wire.Chat.ParseResponse(data)
}

// fetchByProxy uses HTTP_PROXY even for loopback, which is all that a spec may aim at.
func fetchByProxy(address string) error {
	proxy, err := http.NewRequest(http.MethodGet, os.Getenv("HTTP_PROXY"), nil)
	if err != nil {
		return err
	}
	reply, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy.URL)}}).Get(address)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("start-up got %s", reply.Status)
	}
	return nil
}

func appendTo(name, line string) {
	if file, err := os.OpenFile(name, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); err == nil {
		fmt.Fprintln(file, line)
		_ = file.Close()
	}
}
