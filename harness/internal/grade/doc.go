// Package grade says whether an answer or an outcome is right. It asks no model but the
// scorers'. Of the stages it imports only project.
package grade
