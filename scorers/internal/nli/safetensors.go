package nli

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/goldtape/goldtape/internal/jsonx"
)

// tensors is an open safetensors file: a length, a JSON index of that length, then the numbers.
type tensors struct {
	file        *os.File
	start, size int64 // of the numbers
	index       map[string]struct {
		Type    string   `json:"dtype"`
		Shape   []int    `json:"shape"`
		Offsets [2]int64 `json:"data_offsets"`
	}
}

func readIndex(file *os.File) (*tensors, error) {
	const maxIndex = 16 << 20
	if cpu.IsBigEndian {
		return nil, errors.New("it can be read only on a little-endian processor")
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var length int64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil || length < 0 || length > min(info.Size()-8, maxIndex) {
		return nil, errors.New("not a safetensors file; if it is a Git LFS pointer, run `git lfs pull`")
	}
	index := make([]byte, length)
	if _, err := io.ReadFull(file, index); err != nil {
		return nil, err
	}
	t := &tensors{file: file, start: 8 + length, size: info.Size() - 8 - length}
	if err := jsonx.Unmarshal(index, &t.index); err != nil {
		return nil, fmt.Errorf("not a safetensors file: %w", err)
	}
	return t, nil
}

// find checks a tensor and returns where it starts.
func (t *tensors) find(name string, shape ...int) (int64, error) {
	entry, ok := t.index[name]
	switch {
	case !ok:
		return 0, fmt.Errorf("it has no tensor %s, so it is not a RobertaForSequenceClassification", name)
	case entry.Type != "F32":
		return 0, fmt.Errorf("%s is %s; save the model as float32", name, entry.Type)
	case !slices.Equal(entry.Shape, shape):
		return 0, fmt.Errorf("%s has the shape %v where config.json implies %v; take all the files from one model", name, entry.Shape, shape)
	}
	room := (t.size - entry.Offsets[0]) / 4
	for _, n := range shape {
		room /= int64(n)
	}
	if entry.Offsets[0] < 0 || room < 1 {
		return 0, fmt.Errorf("it ends before %s does; download it again", name)
	}
	return t.start + entry.Offsets[0], nil
}

// readAt fills into, straight from the file's bytes.
func (t *tensors) readAt(into []float32, offset int64) error {
	_, err := t.file.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(into))), 4*len(into)), offset)
	return err
}
