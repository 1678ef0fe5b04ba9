package nli

import "github.com/goldtape/goldtape/internal/hub"

// DefaultModel is the model that goldtape fetches. Its licence is Apache-2.0.
var DefaultModel = hub.Model{
	Name:     "cross-encoder/nli-MiniLM2-L6-H768",
	Revision: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
	Files: []hub.File{
		{Name: "config.json", Size: 875, SHA256: "8b0e41caff7567c0f53e6983f35591c3dec59507c9173ab125c5823394fb57f3"},
		{Name: "tokenizer.json", Size: 1356048, SHA256: "82139106e603ee4e1d5bc99d056ccbed5a92bc24848b1b5a7137c26e00d0dbf6"},
		{Name: "model.safetensors", Size: 328499560, SHA256: "ec9c5b6a08b60d7a01b465c7ed44b496244dfd1bed3274c95875a74cea89ab35"},
	},
}
