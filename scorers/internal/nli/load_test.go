package nli

import (
	"context"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/goldtape/goldtape/internal/jsonx"
)

const tinyConfig = `{"model_type":"roberta","hidden_act":"gelu","hidden_size":4,"intermediate_size":4,"num_attention_heads":2,
"num_hidden_layers":1,"max_position_embeddings":22,"vocab_size":260,"type_vocab_size":1,
"id2label":{"0":"NEUTRAL","1":"CONTRADICTION","2":"ENTAILMENT"}}`

// tinyFiles is a stand-in model whose weights are all zero but the last bias, so that its
// outputs are always 0.1, 0.2 and 0.7. It reads 20 tokens at a time.
func tinyFiles() map[string]string {
	vocab := map[string]int{"<s>": 256, "</s>": 257, "ab": 258, "abc": 259}
	for id, r := range byteSymbols() {
		vocab[string(r)] = id
	}
	index, data := map[string]any{"__metadata__": map[string]string{"format": "pt"}}, []byte{}
	tensor := func(name string, shape ...int) {
		size := 4
		for _, n := range shape {
			size *= n
		}
		index[name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{len(data), len(data) + size}}
		data = append(data, make([]byte, size)...)
	}
	const embeddings, layer = "roberta.embeddings.", "roberta.encoder.layer.0."
	tensor(embeddings+"word_embeddings.weight", 260, 4)
	tensor(embeddings+"position_embeddings.weight", 22, 4)
	tensor(embeddings+"token_type_embeddings.weight", 1, 4)
	for _, name := range []string{embeddings, layer + "attention.output.", layer + "output."} {
		tensor(name+"LayerNorm.weight", 4)
		tensor(name+"LayerNorm.bias", 4)
	}
	for _, name := range []string{"classifier.dense", layer + "attention.self.query", layer + "attention.self.key", layer + "attention.self.value",
		layer + "attention.output.dense", layer + "intermediate.dense", layer + "output.dense"} {
		tensor(name+".weight", 4, 4)
		tensor(name+".bias", 4)
	}
	tensor("classifier.out_proj.weight", 3, 4)
	tensor("classifier.out_proj.bias", 3)
	for i, p := range []float64{0.1, 0.2, 0.7} {
		binary.LittleEndian.PutUint32(data[len(data)-12+4*i:], math.Float32bits(float32(math.Log(p))))
	}
	header := jsonx.Marshal(index)
	return map[string]string{
		"config.json":       tinyConfig,
		"tokenizer.json":    `{"normalizer":null,"pre_tokenizer":{"type":"ByteLevel"},"model":{"merges":["a b",["ab","c"]],"vocab":` + string(jsonx.Marshal(vocab)) + `}}`,
		"model.safetensors": string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + string(header) + string(data),
	}
}

func load(files map[string]string) (*Model, error) {
	dir := GinkgoT().TempDir()
	for name, content := range files {
		Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644)).To(Succeed())
	}
	m, err := Load(ctx, dir)
	if err == nil {
		DeferCleanup(m.encoder.tensors.file.Close)
	}
	return m, err
}

var _ = Describe("a model from a folder", func() {
	var m *Model
	BeforeEach(func() {
		files := tinyFiles()
		files["config.json"] = "\ufeff" + strings.ReplaceAll(tinyConfig, "\n", "\r\n")
		var err error
		m, err = load(files)
		Expect(err).NotTo(HaveOccurred())
	})

	It("takes its labels from config.json", func() {
		Expect(m.Read(ctx, []Claim{{"a", "b"}})).To(HaveExactElements(And(
			HaveField("Neutral", BeNumerically("~", 0.1, 1e-6)),
			HaveField("Contradiction", BeNumerically("~", 0.2, 1e-6)),
			HaveField("Entailment", BeNumerically("~", 0.7, 1e-6)))))
	})

	It("reads both spellings of a merge", func() {
		Expect(m.tokenizer.encode("abcab!")).To(Equal([]int{259, 258, '!'}))
	})

	DescribeTable("puts every token of a long claim in a window", func(c Claim, want ...Claim) {
		var windows [][]int
		for _, w := range want {
			windows = append(windows, m.tokenizer.join(m.tokenizer.encode(w.Premise), m.tokenizer.encode(w.Hypothesis)))
		}
		p, err := m.tokenizer.plan(c, m.config.maxTokens())
		Expect(err).NotTo(HaveOccurred())
		Expect(p.windows).To(Equal(windows))
		Expect(m.Read(ctx, []Claim{c, c})).To(HaveLen(2))
	},
		Entry("that just fits", Claim{"ABCDEFGHIJKLMN", "xy"}, Claim{"ABCDEFGHIJKLMN", "xy"}),
		Entry("a long premise", Claim{"ABCDEFGHIJKLMNO", "xy"}, Claim{"ABCDEFG", "xy"}, Claim{"HIJKLMNO", "xy"}),
		Entry("a long hypothesis", Claim{"xy", "ABCDEFGHIJKLMNO"}, Claim{"xy", "ABCDEFG"}, Claim{"xy", "HIJKLMNO"}),
		Entry("both long", Claim{"ABCDEFGHIJ", "0123456789"}, Claim{"ABCDE", "01234"}, Claim{"FGHIJ", "56789"}),
	)

	It("lets the right window decide", func() {
		follows, unrelated, contradicted := Entailment{0, 0.95, 0.05}, Entailment{0.02, 0.01, 0.97}, Entailment{0.8, 0.05, 0.15}
		long := strings.Repeat("x", 30)
		whole, _ := m.tokenizer.plan(Claim{long, "y"}, 20)
		Expect(whole.choose([]Entailment{unrelated, follows})).To(Equal(follows))
		cut, _ := m.tokenizer.plan(Claim{long, long}, 20)
		Expect(cut.choose([]Entailment{follows, unrelated})).To(Equal(unrelated))
		Expect(cut.choose([]Entailment{follows, unrelated, contradicted})).To(Equal(contradicted))
	})

	It("refuses a text that would take too long", func() {
		Expect(m.Read(ctx, []Claim{{"a", strings.Repeat("x", maxBytes+1)}})).Error().To(MatchError(ContainSubstring("reads at most 32768")))
	})

	It("waits for a free core, until it is cancelled", func() {
		for range cap(m.idle) {
			<-m.idle
		}
		short, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
		defer cancel()
		Expect(m.Read(short, []Claim{{"a", "b"}})).Error().To(MatchError(context.DeadlineExceeded))
	})
})

var _ = Describe("Load's error", func() {
	DescribeTable("names a missing file", func(name string) {
		files := tinyFiles()
		delete(files, name)
		Expect(load(files)).Error().To(And(MatchError(os.ErrNotExist), MatchError(ContainSubstring(name))))
	}, Entry(nil, "config.json"), Entry(nil, "tokenizer.json"), Entry(nil, "model.safetensors"))

	DescribeTable("says what cannot be run", func(name, old, replacement, want string) {
		files := tinyFiles()
		files[name] = strings.ReplaceAll(files[name], old, replacement)
		Expect(load(files)).Error().To(MatchError(ContainSubstring(want)))
	},
		Entry(nil, "config.json", `"roberta"`, `"deberta-v2"`, `config.json: model_type is "deberta-v2"`),
		Entry(nil, "config.json", `"gelu"`, `"relu"`, `hidden_act is "relu"`),
		Entry(nil, "config.json", `NEUTRAL`, `LABEL_0`, `id2label must name`),
		Entry(nil, "config.json", `heads":2`, `heads":0`, `sizes are missing`),
		Entry(nil, "config.json", `"hidden_size":4`, `"hidden_size":8`, `config.json implies [260 8]`),
		Entry(nil, "config.json", `layers":1`, `layers":2`, `no tensor roberta.encoder.layer.1.`),
		Entry(nil, "config.json", `260`, `259`, `the token "abc" is not in the model's vocabulary`),
		Entry(nil, "config.json", `}}`, ``, `config.json: `),
		Entry(nil, "tokenizer.json", `ByteLevel`, `Metaspace`, `tokenizer.json: only RoBERTa's tokenizer`),
		Entry(nil, "model.safetensors", `F32`, `F16`, `is F16; save the model as float32`),
	)

	It("notices weights that are cut short, or only a pointer", func() {
		files := tinyFiles()
		weights := files["model.safetensors"]
		files["model.safetensors"] = weights[:len(weights)-1]
		Expect(load(files)).Error().To(MatchError(ContainSubstring("model.safetensors: it ends before")))
		files["model.safetensors"] = "version https://git-lfs.github.com/spec/v1\n"
		Expect(load(files)).Error().To(MatchError(ContainSubstring("git lfs pull")))
	})
})
