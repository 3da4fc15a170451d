package source

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type line struct {
	text, hash  string
	occurrence  int
	occurrences *int
}

type file struct {
	path  string
	lines []line
	// How many lines have each hash.
	counts map[string]int
}

var (
	files          = map[string]*file{}
	startFolder, _ = os.Getwd()
	moduleLine     = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

// Hash is a short name for a list of texts.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// open gives a file without lines if it can't be read.
func open(path string) *file {
	if known := files[path]; known != nil {
		return known
	}
	opened := &file{path: path, counts: map[string]int{}}
	files[path] = opened
	content, _ := os.ReadFile(locate(path))
	inFunction := map[string]*int{}
	for _, text := range strings.Split(string(content), "\n") {
		if strings.HasPrefix(text, "func ") {
			clear(inFunction)
		}
		text = strings.Join(strings.Fields(text), " ")
		hash := Hash(text)
		if inFunction[hash] == nil {
			inFunction[hash] = new(int)
		}
		*inFunction[hash]++
		opened.counts[hash]++
		opened.lines = append(opened.lines, line{text, hash, *inFunction[hash], inFunction[hash]})
	}
	return opened
}

// locate undoes -trimpath for a program that was started inside its module.
func locate(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	for folder := startFolder; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		manifest, _ := os.ReadFile(filepath.Join(folder, "go.mod"))
		if module := moduleLine.FindSubmatch(manifest); module != nil {
			if rest, inside := strings.CutPrefix(path, string(module[1])+"/"); inside {
				return filepath.Join(folder, rest)
			}
		}
	}
	return filepath.Join(startFolder, path)
}
