// Package fork runs a trace on from a cut with something changed, and blames a failure on the
// model or the tools. It imports stages, and no other command.
package fork
