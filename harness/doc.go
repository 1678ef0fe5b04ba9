// Package harness is goldtape's commands as functions. [Check] runs the gate: it turns a
// corpus and a change into requests, samples them, scores the samples and returns a
// [Result]. [Compare] and [Merge] return one too. [Record] and [Import] make goldens, and
// [Approve] changes them. [Replay], [Fork], [Blame] and [Bisect] find a failure's cause, and
// [Calibrate] and [Score] help to choose rules.
//
// It may import corpus, scorers and the module's internal packages, and prints nothing. The
// statistics, the proxy and the tape are under its own internal/.
package harness
