package config

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var agentKeys = newSection("agent", section[Agent]{
	"command": func(v value, a *Agent) { a.Command = v.command("[python3, agent.py]") },
	"env":     readEnv,
	"sandbox": func(v value, a *Agent) { a.NoSandbox = !v.boolean() },
	"allow":   readAllow,
	"timeout": func(v value, a *Agent) { a.Timeout = v.timeout() },
})

var plainWord = regexp.MustCompile(`^[\w./=-]+$`)

func (v value) command(example string) (command []string) {
	if words := strings.Fields(v.Text); v.isScalar() && len(words) > 0 {
		if slices.ContainsFunc(words, func(word string) bool { return !plainWord.MatchString(word) }) {
			words = []string{"sh", "-c", strconv.Quote(v.Text)}
		}
		v.fail("is one string, but no shell splits it; write a list: [%s]", strings.Join(words, ", "))
		return nil
	}
	if len(v.Items) == 0 {
		v.want("a list such as " + example)
		return nil
	}
	for i, item := range v.items(example) {
		if !item.isScalar() || i == 0 && item.Text == "" {
			item.want("a program or one argument, in quotes")
		}
		command = append(command, item.Text)
	}
	return command
}

func readEnv(v value, a *Agent) {
	for _, item := range v.items("[DATABASE_URL, SHOP_*]") {
		if _, err := path.Match(item.Text, ""); err != nil || !item.isScalar() || item.Text == "" || strings.ContainsAny(item.Text, "=$ ") {
			item.fail("is not a variable's name or a glob; write the name alone, and set its value in the environment")
		}
		a.Env = append(a.Env, item.Text)
	}
}

var hostAndPort = regexp.MustCompile(`^[\w.-]+(:\d{1,5})?$`)

func readAllow(v value, a *Agent) {
	for _, item := range v.items("[localhost:5432, search.example.com]") {
		switch {
		case !item.isScalar() || !hostAndPort.MatchString(item.Text):
			item.want("a host, with or without a port, such as localhost:5432")
		case item.Text == "localhost" || item.Text == "127.0.0.1":
			item.fail("names no port; write one, as in localhost:5432")
		}
		a.Allow = append(a.Allow, item.Text)
	}
}
