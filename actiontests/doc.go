// Package actiontests runs the steps of .github/actions/goldtape on an emulated runner,
// against stand-ins for the provider and for GitHub's API. It holds only specs.
package actiontests
