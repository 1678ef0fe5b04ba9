// Command openai-go is a support agent on OpenAI's Go SDK, with streamed Chat Completions.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/openai/openai-go/v3"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: openai-go QUESTION")
	}
	reply, err := answer(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply)
}

func answer(ctx context.Context, question string) (string, error) {
	prompt, err := os.ReadFile("prompt.md")
	if err != nil {
		return "", err
	}
	client := openai.NewClient()
	params := openai.ChatCompletionNewParams{
		Model:    "gpt-4o-mini",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(string(prompt)), openai.UserMessage(question)},
		Tools:    []openai.ChatCompletionToolUnionParam{tool("get_order", "Look an order up."), tool("refund", "Refund an order.")},
	}
	for {
		stream := client.Chat.Completions.NewStreaming(ctx, params)
		var whole openai.ChatCompletionAccumulator
		for stream.Next() {
			whole.AddChunk(stream.Current())
		}
		if err := errors.Join(stream.Err(), stream.Close()); err != nil {
			return "", err
		}
		message := whole.Choices[0].Message
		if len(message.ToolCalls) == 0 {
			return message.Content, nil
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			result, err := run(call.Function.Name, call.Function.Arguments)
			if err != nil {
				return "", err
			}
			params.Messages = append(params.Messages, openai.ToolMessage(result, call.ID))
		}
	}
}

func tool(name, description string) openai.ChatCompletionToolUnionParam {
	return openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
		Name: name, Description: openai.String(description),
		Parameters: openai.FunctionParameters{
			"type": "object", "required": []string{"order_id"},
			"properties": map[string]any{"order_id": map[string]any{"type": "string"}},
		},
	})
}

var orders = map[string]string{"412": "arrived broken", "413": "arrived intact"}

func run(name, arguments string) (string, error) {
	var args struct {
		OrderID string `json:"order_id"`
	}
	if err := json.Unmarshal([]byte(arguments), &args); err != nil {
		return "", err
	}
	switch name {
	case "get_order":
		return fmt.Sprintf("Order %s %s.", args.OrderID, orders[args.OrderID]), nil
	case "refund":
		return refund(args.OrderID)
	}
	return "", fmt.Errorf("no tool is called %q", name)
}

func refund(orderID string) (string, error) {
	ledger, err := os.OpenFile("ledger.txt", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintln(ledger, "refund", orderID)
	return fmt.Sprintf("Refunded order %s.", orderID), errors.Join(err, ledger.Close())
}
