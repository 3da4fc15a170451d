package tunnel

import (
	"crypto/tls"
	"crypto/x509"
	"os"

	"codeinstances/hook/internal/run"
)

// Trust adds the run's authority to the system's. Unlike SSL_CERT_FILE, that doesn't depend on the platform.
func Trust() *tls.Config {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if pem, err := os.ReadFile(run.Current.Certificate); err != nil || !roots.AppendCertsFromPEM(pem) {
		run.Current.Warn("The Go hook module can't read the run's authority, so its HTTPS calls will fail")
	}
	return &tls.Config{RootCAs: roots}
}
