// Package source describes lines of the program in ways that outlast edits, builds and folders.
package source

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Frame is a line that calls a function or starts a goroutine.
type Frame struct {
	Function string `json:"function"`
	Line     int    `json:"line"`
	// Text is a hash, so that a recording holds no source. It is empty if the source can't be read.
	Text string `json:"text,omitempty"`
	// The line is number Occurrence of Occurrences with this text in its function.
	Occurrence  int `json:"twin,omitempty"`
	Occurrences int `json:"twins,omitempty"`

	file *file
}

var (
	closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)\d+|-range\d+)(\.\d+|\.func\d+|-range\d+)*$`)
	initSuffix    = regexp.MustCompile(`\.init\.\d+`)
)

// At describes a line. It isn't safe for concurrent use.
func At(function, path string, number int) Frame {
	frame := Frame{Function: stableName(function), Line: number, file: open(path)}
	if line := frame.line(); line.text != "" {
		frame.Text, frame.Occurrence, frame.Occurrences = line.hash, line.occurrence, *line.occurrences
	}
	return frame
}

// A closure's name holds a number that edits shift, and every function that its own was inlined into.
func stableName(function string) string {
	function = initSuffix.ReplaceAllString(strings.ReplaceAll(function, "[...]", ""), ".init")
	outer := closureSuffix.ReplaceAllString(function, "")
	if outer == function {
		return function
	}
	return outer[strings.LastIndex(outer, ".")+1:] + ".func"
}

func (f Frame) line() line {
	if f.Line < 1 || f.Line > len(f.file.lines) {
		return line{}
	}
	return f.file.lines[f.Line-1]
}

// Where is the file's base name and the line's number.
func (f Frame) Where() string {
	return fmt.Sprintf("%s:%d", path.Base(f.file.path), f.Line)
}

// Source is the line's text, or else its function's name.
func (f Frame) Source() string {
	if text := f.line().text; text != "" {
		return text
	}
	return f.Function
}
