// Package plan works out the requests that one version of a project makes for each step of the
// corpus. It may import the stages up to replay.
package plan
