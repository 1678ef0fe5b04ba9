// Package replay runs a trace on, through the user's program or through a loop that stands in
// for it. The model is a function that it is given. Of the stages it imports only project.
package replay
