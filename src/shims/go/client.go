package hook

import (
	"net"
	"net/http"
	"sync"
	"time"

	"codeinstances/hook/internal/run"
	"codeinstances/hook/internal/tunnel"
)

var sharedTransport = sync.OnceValue(Transport)

// Client returns a new client. All of them share one Transport, and so their connections.
func Client() *http.Client {
	return &http.Client{Transport: sharedTransport()}
}

// Transport returns a new transport with the settings of http.DefaultTransport.
// In a run it connects through the recorder, to loopback too, and trusts the run's authority.
func Transport() *http.Transport {
	dialer := &net.Dialer{Timeout: 30 * time.Second, KeepAlive: 30 * time.Second}
	// Not a clone, since tracing libraries replace http.DefaultTransport with types of their own.
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           dialer.DialContext,
		ForceAttemptHTTP2:     true,
		MaxIdleConns:          100,
		IdleConnTimeout:       90 * time.Second,
		TLSHandshakeTimeout:   10 * time.Second,
		ExpectContinueTimeout: time.Second,
	}
	if run.Current != nil {
		transport.Proxy = nil
		transport.DialContext = tunnel.Dialer{Direct: dialer}.DialContext
		transport.TLSClientConfig = tunnel.Trust()
	}
	return transport
}
