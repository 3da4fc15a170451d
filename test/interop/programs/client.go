// Prints what net/http gets from each URL. The first argument is "default", or "bare" for an empty Transport.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	client := http.DefaultClient
	if os.Args[1] == "bare" {
		client = &http.Client{Transport: &http.Transport{}}
	}
	for _, url := range os.Args[2:] {
		response, err := client.Get(url)
		if err != nil {
			log.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		if err != nil {
			log.Fatal(err)
		}
		response.Body.Close()
		fmt.Println(string(body))
	}
}
