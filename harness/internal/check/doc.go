// Package check runs the gate on a plan, follows the differences that it confirms, and merges
// shards. It may import the stages up to approve.
package check
