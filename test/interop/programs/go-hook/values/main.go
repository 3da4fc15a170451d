// Prints clock and random values. The tests edit it at the marks.
package main

import (
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"codeinstances/hook"
)

// mark: top

func stamp() string { return hook.Now().Format(time.RFC3339Nano + " MST") }

func later() func() uint64 {
	return func() uint64 { return hook.Uint64() }
}

func everything() {
	// mark: body
	start := hook.Now()
	id := make([]byte, 13)
	hook.Read(id)
	fmt.Println(start, stamp(), later()())
	fmt.Printf("%x %d %d %v\n", id, hook.Intn(1e9), hook.Int63(), hook.Float64())
	func() { fmt.Println("closure", hook.Int63()) }()
	polls := 0
	for hook.Since(start) < 20*time.Millisecond {
		polls++
	}
	fmt.Println(polls, hook.Now().Sub(start), hook.Since(start))
}

func million() {
	var sum, draws uint64
	for range 1_000_000 {
		before := hook.Now()
		draws += hook.Uint64()
		elapsed := hook.Since(before)
		if elapsed < 0 {
			panic("the clock went back")
		}
		sum += uint64(before.UnixNano()) + uint64(elapsed)
	}
	fmt.Println(sum, draws)
}

func main() {
	switch os.Args[1] {
	case "million":
		million()
	case "killed":
		response, err := hook.Client().Get(fmt.Sprintf("%s/%d/%d", os.Args[2], hook.Now().UnixNano(), hook.Int63()))
		if err != nil {
			panic(err)
		}
		io.Copy(os.Stdout, response.Body)
		syscall.Kill(os.Getpid(), syscall.SIGKILL)
	default:
		everything()
	}
	// mark: end
}
