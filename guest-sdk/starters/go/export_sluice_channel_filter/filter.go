// Package export_sluice_channel_filter shortens long messages and drops empty ones.
package export_sluice_channel_filter

import (
	"encoding/json"

	wit "go.bytecodealliance.org/pkg/wit/types"

	config "guest/bindings/sluice_channel_config"
	filter "guest/bindings/sluice_channel_filter"
	types "guest/bindings/sluice_channel_types"
)

const defaultMaxChars = 2000

// settings is this guest's `config` table in sluice.toml.
type settings struct {
	MaxChars int `json:"max_chars"`
}

// OnMessage is called for each message.
func OnMessage(message types.Message) wit.Result[filter.Decision, string] {
	s := settings{MaxChars: defaultMaxChars}
	if err := json.Unmarshal([]byte(config.Get()), &s); err != nil || s.MaxChars < 1 {
		return wit.Err[filter.Decision]("max_chars must be a whole number above 0")
	}
	return wit.Ok[filter.Decision, string](shorten(message, s.MaxChars))
}

func shorten(message types.Message, maxChars int) filter.Decision {
	if message.Content == "" {
		return filter.MakeDecisionDrop("empty")
	}
	chars := 0
	for end := range message.Content {
		if chars == maxChars {
			message.Content = message.Content[:end] + "…"
			message.Meta = append(message.Meta, wit.Tuple2[string, string]{F0: "shortened", F1: "true"})
			return filter.MakeDecisionReplace(message)
		}
		chars++
	}
	return filter.MakeDecisionPass()
}
