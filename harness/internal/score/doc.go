// Package score applies a text scorer to pairs of texts. It imports stages, and no other
// command.
package score
