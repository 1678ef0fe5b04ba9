// Command driver plays the program of a test vector, read from standard input, with the Go hooks.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	hooks "github.com/goldtape/goldtape/hooks/go"
)

type step struct {
	Op, Name, Raises string
	Arguments        map[string]any
	Returns, Data    any
	Inside           []step
}

func main() {
	var program []step
	in := json.NewDecoder(os.Stdin)
	in.UseNumber()
	if err := in.Decode(&program); err != nil {
		log.Fatal(err)
	}
	defer say("finished", true)
	play(context.Background(), program)
}

func say(key string, value any) {
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{key: value}); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context, program []step) {
	for _, s := range program {
		switch s.Op {
		case "tool":
			s.call(ctx, hooks.Tool(s.Name, s.body))
		case "effect":
			s.call(ctx, hooks.Effect(s.Name, s.body))
		case "now":
			say("value", hooks.Now(ctx).Unix())
		case "random":
			say("value", hooks.Random(ctx))
		case "memory":
			hooks.Memory(ctx, s.Name, s.Data)
		case "handoff":
			hooks.Handoff(ctx, s.Name, s.Data)
		case "checkpoint":
			say("value", hooks.Checkpoint(ctx, s.Name, s.Data))
		}
	}
}

func (s step) call(ctx context.Context, hooked func(context.Context, map[string]any) (any, error)) {
	if value, err := hooked(ctx, s.Arguments); err != nil {
		say("error", err.Error())
	} else {
		say("value", value)
	}
}

func (s step) body(ctx context.Context, _ map[string]any) (any, error) {
	say("ran", s.Name)
	play(ctx, s.Inside)
	if s.Raises != "" {
		return nil, errors.New(s.Raises)
	}
	return s.Returns, nil
}
