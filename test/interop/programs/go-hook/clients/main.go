// Prints what the hook's client gets from each URL. "own" stands for a server in this process.
package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"syscall"

	"codeinstances/hook"
)

func main() {
	// Where Go ignores these, as on macOS, only the hook can supply the authority.
	os.Unsetenv("SSL_CERT_FILE")
	os.Unsetenv("SSL_CERT_DIR")
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "own") }))
	for _, url := range os.Args[1:] {
		if url == "own" {
			url = own.URL
		}
		response, err := hook.Client().Get(url)
		if err != nil {
			fmt.Println(errors.Is(err, syscall.ECONNREFUSED), errors.Unwrap(err))
			continue
		}
		body, _ := io.ReadAll(response.Body)
		fmt.Println(response.Proto, string(body))
	}
}
