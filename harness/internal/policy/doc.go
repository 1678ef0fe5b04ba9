// Package policy turns findings into exit statuses, under the config's presets, limits and
// quarantines. It calls no model, and may import the stages up to plan.
package policy
