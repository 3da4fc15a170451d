// Package run knows the run that this process is part of. See docs/shim-protocol.md.
package run

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Settings is what the recorder tells a shim.
type Settings struct {
	Version int
	Mode    string
	Folder  string
	Proxy   struct {
		Host          string
		Port          int
		Authorization string
	}
	Certificate string
	Values      *struct {
		Log        string
		Recorded   string
		StartedAt  float64
		LaunchedAt float64
	}
}

var settingsPath = os.Getenv("CODEINSTANCES_SETTINGS")

// Current is nil outside a run.
var Current = load()

func load() *Settings {
	var settings Settings
	text, err := os.ReadFile(settingsPath)
	if err != nil || json.Unmarshal(text, &settings) != nil {
		return nil
	}
	if settings.Version != 1 {
		settings.Warn("The Go hook module is off: it doesn't know version %d of the shim protocol", settings.Version)
		return nil
	}
	settings.checkIn("")
	return &settings
}

// Released reports whether this process has outlived a recording. After a replay or a fork it stays offline.
func (s *Settings) Released() bool {
	_, err := os.Stat(settingsPath)
	return s.Mode == "record" && os.IsNotExist(err)
}

// Warn has the recorder show a line to the user.
func (s *Settings) Warn(format string, args ...any) {
	s.checkIn(strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", " ") + "\n")
}

// A failure means that the run is over or its folder is closed to us. Neither is the program's concern.
func (s *Settings) checkIn(text string) {
	path := filepath.Join(s.Folder, "shims", fmt.Sprintf("go-%d", os.Getpid()))
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		defer file.Close()
		_, _ = file.WriteString(text)
	}
}
