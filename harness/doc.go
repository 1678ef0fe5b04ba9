// Package harness is goldtape's commands as functions. [Check] runs the gate: it turns a
// corpus and a change into requests, samples them, scores the samples and returns a
// [Result]. [Compare] and [Merge] return one too. [Record] and [Import] make goldens, and
// [Approve] changes them. [Replay], [Fork], [Blame] and [Bisect] find a failure's cause, and
// [Calibrate] and [Score] help to choose rules.
//
// It holds each command's options and entry point, and prints nothing. The work is done by the
// stages under its internal/, which may import corpus, scorers and the module's plumbing.
package harness
