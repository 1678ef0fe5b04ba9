// Package sample asks the model for a step's answers, with a placebo and under the project's
// budget, and keeps them in a journal. Of the stages it imports only project.
package sample
