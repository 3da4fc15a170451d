// Usage: get URL. It dials by itself, whatever the proxy variables say.
package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
)

func main() {
	response, err := (&http.Client{Transport: &http.Transport{}}).Get(os.Args[1])
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	body, _ := io.ReadAll(response.Body)
	fmt.Println(string(body))
}
