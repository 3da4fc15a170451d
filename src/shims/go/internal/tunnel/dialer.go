// Package tunnel connects through the run's proxy.
package tunnel

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"

	"codeinstances/hook/internal/run"
)

// Dialer asks the proxy for each TCP connection.
type Dialer struct {
	Direct *net.Dialer
}

// DialContext connects, or fails, as net.Dialer does.
func (d Dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	proxy := net.JoinHostPort(run.Current.Proxy.Host, strconv.Itoa(run.Current.Proxy.Port))
	host, port, err := net.SplitHostPort(address)
	if err != nil || !strings.HasPrefix(network, "tcp") || address == proxy || isOwnServer(host, port) || run.Current.Released() {
		return d.Direct.DialContext(ctx, network, address)
	}
	if host == "" {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	ctx, cancel := context.WithTimeout(ctx, d.Direct.Timeout)
	defer cancel()
	conn, err := d.Direct.DialContext(ctx, "tcp", proxy)
	if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { conn.Close() })
	err = connect(conn, address)
	if !stopWatching() {
		err = ctx.Err()
	}
	if err != nil {
		conn.Close()
		return nil, dialError(network, address, err)
	}
	return conn, nil
}

func connect(conn net.Conn, address string) error {
	const request = "CONNECT %s HTTP/1.1\r\nHost: %[1]s\r\nProxy-Authorization: %s\r\nCodeinstances-Shim: 1\r\n\r\n"
	if _, err := fmt.Fprintf(conn, request, address, run.Current.Proxy.Authorization); err != nil {
		return err
	}
	// Byte by byte, since the server's first bytes may follow the head.
	var head []byte
	for !bytes.HasSuffix(head, []byte("\r\n\r\n")) {
		head = append(head, 0)
		if _, err := io.ReadFull(conn, head[len(head)-1:]); err != nil {
			return err
		}
	}
	answer, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(head)), nil)
	if err != nil || answer.StatusCode == http.StatusOK {
		return err
	}
	return nativeError(answer.Header.Get("Codeinstances-Failure"), address)
}
