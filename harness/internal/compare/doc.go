// Package compare holds recorded runs to other recorded runs of the same cases. It imports
// stages, and no other command.
package compare
