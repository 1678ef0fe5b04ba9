// Package approve offers a check's answers as new goldens, and writes those that the user
// takes. It may import the stages up to policy.
package approve
