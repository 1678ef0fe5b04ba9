// Package calibrate samples the baseline, and proposes the rules and answers that would cover
// its noise. It imports stages, and no other command.
package calibrate
