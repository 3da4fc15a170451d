package source

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// Build is a checksum of the running executable, or empty if that can't be read.
var Build = sync.OnceValue(func() string {
	path, _ := os.Executable()
	executable, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer executable.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, executable)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%d-%08x", size, sum.Sum32())
})
