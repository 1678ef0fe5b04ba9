// Package bisect searches commits, and then lines, for the cause of a regression. It is the
// only command that imports check.
package bisect
