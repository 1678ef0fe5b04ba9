// Package project opens a config with its corpus, redactor, comparer, budget and signatures,
// once for a command. It is the first stage, and imports no other.
package project
