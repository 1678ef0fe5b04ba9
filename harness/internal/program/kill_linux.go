package program

import (
	"bytes"
	"os"
	"strconv"
)

// processes lists those that /proc shows. One is marked if its environment holds the entry.
func processes(entry string) (all []process) {
	folders, _ := os.ReadDir("/proc")
	for _, folder := range folders {
		pid, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + folder.Name() + "/stat")
		// The state and the parent follow the name, which is in brackets and may hold any byte.
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
		if len(fields) < 2 {
			continue
		}
		parent, _ := strconv.Atoi(string(fields[1]))
		environment, _ := os.ReadFile("/proc/" + folder.Name() + "/environ")
		all = append(all, process{pid, parent, bytes.Contains(environment, []byte(entry+"\x00"))})
	}
	return all
}
