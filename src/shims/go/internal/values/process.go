package values

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"

	"codeinstances/hook/internal/run"
	"codeinstances/hook/internal/source"
)

// process is a process's first line.
type process struct {
	ID       string `json:"process"`
	Language string `json:"language"`
	Parent   string `json:"parent"`
	Name     string `json:"name"`
	Build    string `json:"build"`
}

var self process

func joinRun() error {
	self = process{Language: "go", Parent: os.Getenv("CODEINSTANCES_PARENT"), Name: programName(), Build: source.Build()}
	for number := 0; ; number++ {
		self.ID = source.Hash(self.Language, self.Parent, self.Name, strconv.Itoa(number))
		if err := claim(self.ID); err == nil {
			break
		} else if !os.IsExist(err) {
			return err
		}
	}
	if !replaying {
		write(self)
	}
	if run.Current.Values.Recorded != "" {
		if counterpart, found := findCounterpart(); found {
			loadRecording(counterpart)
		}
	}
	return nil
}

// The main package stands for the script, since `go run` and `go build -o` name the executable as they like.
func programName() string {
	parts := []string{""}
	if build, found := debug.ReadBuildInfo(); found {
		parts[0] = build.Path
	}
	folder, _ := os.Getwd()
	for _, argument := range os.Args[min(1, len(os.Args)):] {
		parts = append(parts, strings.TrimPrefix(argument, folder+string(filepath.Separator)))
	}
	return source.Hash(parts...)
}

func claim(id string) error {
	claims := filepath.Join(run.Current.Folder, "claims")
	if err := os.Mkdir(claims, 0o700); err != nil && !os.IsExist(err) {
		return err
	}
	file, err := os.OpenFile(filepath.Join(claims, filepath.Base(id)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func findCounterpart() (process, bool) {
	index := readRecorded[process]("index")
	for _, other := range index {
		if other.ID == self.ID {
			return other, true
		}
	}
	for _, resembles := range []func(process) bool{
		func(other process) bool { return other.Parent == self.Parent },
		func(other process) bool { return other.Name == self.Name },
		func(process) bool { return true },
	} {
		for _, other := range index {
			if other.Language == self.Language && resembles(other) && claim(other.ID) == nil {
				executable, _ := os.Executable()
				note("approximate", "process", filepath.Base(executable), "started with other arguments or by another parent")
				return other, true
			}
		}
	}
	return process{}, false
}

// readRecorded leaves out lines that it can't read. Their reads are then noted as unrecorded.
func readRecorded[Line any](name string) []Line {
	content, _ := os.ReadFile(filepath.Join(run.Current.Values.Recorded, filepath.Base(name)+".jsonl"))
	var lines []Line
	for _, text := range bytes.Split(content, []byte("\n")) {
		var line Line
		if json.Unmarshal(text, &line) == nil {
			lines = append(lines, line)
		}
	}
	return lines
}
