package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"slices"

	"github.com/goldtape/goldtape/internal/jsonx"
	"github.com/goldtape/goldtape/internal/wire"
)

// refunder is the program that scripts record: `refunder ORDER [crash]`, where the order
// "-" is read from stdin. It prints its input file and the model's last words, and leaks
// its key into a tool's result.
func refunder() {
	order, key := os.Args[1], os.Getenv("OPENAI_API_KEY")
	if order == "-" {
		order = string(bytes.TrimSpace(orFatal(io.ReadAll(os.Stdin))))
	}
	fmt.Printf("%s\n", orFatal(os.ReadFile(os.Getenv("GOLDTAPE_INPUT"))))
	messages := []any{map[string]any{"role": "user", "content": "Refund order " + order}}
	for {
		body := jsonx.Marshal(map[string]any{"model": "m", "messages": messages})
		request := orFatal(http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+key)
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal(err)
		}
		answer := orFatal(wire.Chat.ParseResponse(orFatal(io.ReadAll(reply.Body))))
		_ = reply.Body.Close()
		out := wire.Chat.Output(answer.Messages)
		if slices.Contains(os.Args, "crash") {
			os.Exit(7)
		} else if len(out.Calls) == 0 {
			fmt.Println(out.Text)
			return
		}
		messages = append(messages, answer.Messages[0], map[string]any{"role": "tool", "tool_call_id": out.Calls[0].ID, "content": "paid with " + key})
	}
}

func orFatal[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
