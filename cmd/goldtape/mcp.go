package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/goldtape/goldtape/harness"
	"github.com/goldtape/goldtape/internal/plain"
)

func (a *app) mcpCommand() *cobra.Command {
	var o harness.MCPOptions
	cmd := &cobra.Command{
		Use:   "mcp [flags] (-- SERVER... | --url URL)",
		Short: "Stand in front of an MCP server, so that its tools are taped",
		Long: `Give this command to the agent in place of its MCP server's. Outside goldtape it only
relays. In a recording it tapes each tool call. In a replay it answers from the tape, and the
server is asked only for its listing. The agent must start it: a proxy that was running
before goldtape hooks nothing.`,
		Example: `  goldtape mcp -- python3 server.py
  goldtape mcp --url https://example.com/mcp --token-env SHOP_TOKEN
  goldtape mcp --listen 127.0.0.1:8788 -- python3 server.py`,
		RunE: interruptible(func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && cmd.ArgsLenAtDash() != 0 {
				return errors.New("put -- before the server's command, so that its flags stay its own: goldtape mcp -- " + plain.Shell(args...))
			}
			o.Command, o.Stdin, o.Stdout, o.Stderr = args, cmd.InOrStdin(), a.print.Out, a.print.Err
			o.Warn = func(text string) { a.print.Warn("goldtape mcp: %s", text) }
			o.Listening = func(url string, hooked bool) {
				a.print.Say("%s", url)
				if !hooked {
					o.Warn("started outside goldtape, so it hooks nothing: every call is real, even one from a replay. Have the agent start it.")
				}
			}
			exit, err := harness.ProxyMCP(cmd.Context(), o)
			a.exit = exit
			if err != nil {
				o.Warn(err.Error())
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&o.URL, "url", "", "reach the server over streamable HTTP at `URL`")
	flags.StringArrayVar(&o.Headers, "header", nil, "with --url, send this `HEADER`, as 'Name: value'; repeatable")
	flags.StringVar(&o.TokenVariable, "token-env", "", "with --url, send the bearer token in this `VARIABLE`")
	flags.StringVar(&o.Listen, "listen", "", "serve streamable HTTP on a loopback `ADDRESS`, and print its URL")
	flags.StringVar(&o.Name, "name", "", "the server's `NAME` on the tape (default: made from its command or URL)")
	flags.BoolVar(&o.Offline, "offline", false, "in a replay, never start or call the server: use the recorded listing")
	return cmd
}
