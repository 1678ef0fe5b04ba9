// Command shop is an agent whose charges and mails are written to a real file, ledger.jsonl.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
)

const maxSteps = 8

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: shop ORDER")
	}
	if err := serve(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context, order string) error {
	prompt, err := os.ReadFile("prompts/system.md")
	if err != nil {
		return err
	}
	messages := []message{{Role: "system", Content: string(prompt)}, {Role: "user", Content: order}}
	for range maxSteps {
		reply, err := ask(ctx, messages)
		if err != nil {
			return err
		}
		messages = append(messages, reply)
		if len(reply.ToolCalls) == 0 {
			if _, err := mailReply(ctx, mail{Text: reply.Content}); err != nil {
				return err
			}
			fmt.Println(reply.Content)
			return nil
		}
		for _, call := range reply.ToolCalls {
			told, err := use(ctx, call.Function.Name, call.Function.Arguments)
			if err != nil {
				told = fmt.Append(nil, "Error: ", err)
			}
			messages = append(messages, message{Role: "tool", ToolCallID: call.ID, Content: string(told)})
		}
	}
	return fmt.Errorf("no reply after %d steps", maxSteps)
}

func ask(ctx context.Context, messages []message) (message, error) {
	tools, err := os.ReadFile("tools.json")
	if err != nil {
		return message{}, err
	}
	body, err := json.Marshal(map[string]any{"model": "gpt-4o-mini", "messages": messages, "tools": json.RawMessage(tools)})
	if err != nil {
		return message{}, err
	}
	base := cmp.Or(os.Getenv("OPENAI_BASE_URL"), "https://api.openai.com/v1")
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return message{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+cmp.Or(os.Getenv("OPENAI_API_KEY"), "none"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return message{}, err
	}
	defer response.Body.Close()
	var answer struct{ Choices []struct{ Message message } }
	if json.NewDecoder(response.Body).Decode(&answer) != nil || len(answer.Choices) == 0 {
		return message{}, errors.New("the model gave no reply: " + response.Status)
	}
	return answer.Choices[0].Message, nil
}
