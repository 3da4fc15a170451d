// Prints what each of many goroutines read. They run in another order every time.
package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"codeinstances/hook"
)

var (
	results sync.Map
	pending sync.WaitGroup
)

func dawdle() { time.Sleep(rand.N(20 * time.Millisecond)) }

func read(name string) {
	defer pending.Done()
	dawdle()
	results.Store(name, fmt.Sprint(hook.Now().UnixNano(), hook.Int63()))
}

func parent(number int) {
	dawdle()
	for child := range 3 {
		go read(fmt.Sprint("child ", number, child))
	}
	read(fmt.Sprint("parent ", number))
}

func worker(jobs chan string) {
	for job := range jobs {
		hook.Lane(job, func() { read(job) })
	}
}

func main() {
	if os.Args[1] == "lanes" {
		jobs := make(chan string)
		for range 4 {
			go worker(jobs)
		}
		pending.Add(30)
		for _, job := range rand.Perm(30) {
			jobs <- fmt.Sprint("job ", job)
		}
	} else {
		pending.Add(6*4 + 2)
		for number := range 6 {
			go parent(number)
		}
		go read("left")
		go read("right")
	}
	pending.Wait()
	all := map[string]any{}
	results.Range(func(name, value any) bool {
		all[name.(string)] = value
		return true
	})
	fmt.Println(os.Args[1], all)
}
