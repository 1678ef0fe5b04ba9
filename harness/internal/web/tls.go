package web

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goldtape/goldtape/harness/internal/sandbox"
	"github.com/goldtape/goldtape/internal/lists"
)

// An Authority signs certificates for one command's programs, which alone are told to trust it. Its
// key is never written.
type Authority struct {
	key          *ecdsa.PrivateKey
	root         *x509.Certificate
	certificates sync.Map
}

// NewAuthority makes a key.
func NewAuthority() (*Authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	root := template("goldtape")
	root.IsCA, root.KeyUsage = true, x509.KeyUsageCertSign
	signed, err := x509.CreateCertificate(rand.Reader, root, root, key.Public(), key)
	if err == nil {
		root, err = x509.ParseCertificate(signed)
	}
	return &Authority{key: key, root: root}, err
}

func template(name string) *x509.Certificate {
	return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(7 * 24 * time.Hour), BasicConstraintsValid: true}
}

func (a *Authority) certificate(host string) (*tls.Certificate, error) {
	if known, ok := a.certificates.Load(host); ok {
		return known.(*tls.Certificate), nil
	}
	leaf := template("goldtape for a host")
	leaf.KeyUsage, leaf.ExtKeyUsage, leaf.DNSNames = x509.KeyUsageDigitalSignature, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, []string{host}
	if ip := net.ParseIP(host); ip != nil {
		leaf.DNSNames, leaf.IPAddresses = nil, []net.IP{ip}
	}
	signed, err := x509.CreateCertificate(rand.Reader, leaf, a.root, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	made := &tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: a.key}
	a.certificates.Store(host, made)
	return made, nil
}

// trustVariables are those by which OpenSSL, Go, requests, curl, the AWS SDKs and Node find their roots.
var trustVariables = []string{"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"}

// systemRoots are where Debian, Red Hat and macOS keep theirs.
var systemRoots = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"}

// Trust writes the authority's certificate to a temporary file, and returns the variables that name it.
// The file also holds the roots that the program had, for the connections that pass untouched.
func (a *Authority) Trust(getenv func(string) string, withRoots bool) (env []string, remove func(), _ error) {
	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
	if withRoots {
		paths := slices.Clone(systemRoots)
		for _, name := range trustVariables {
			paths = lists.Including(paths, getenv(name))
		}
		for _, path := range paths {
			roots, _ := os.ReadFile(path) // few systems have more than one
			bundle = slices.Concat(bundle, roots, []byte("\n"))
		}
	}
	file, err := os.CreateTemp("", "goldtape-roots-*.pem")
	if err != nil {
		return nil, nil, err
	}
	remove = func() { _ = os.Remove(file.Name()) }
	_, err = file.Write(bundle)
	if err = errors.Join(err, file.Close()); err != nil {
		remove()
		return nil, nil, err
	}
	for _, name := range trustVariables {
		env = append(env, name+"="+file.Name())
	}
	return env, remove, nil
}

// ProxyEnv sends a program's HTTP calls to a server, but for those to the hosts that it is to reach directly.
func ProxyEnv(address string, direct []string) []string {
	env := []string{"NODE_USE_ENV_PROXY=1"}
	for name, value := range map[string]string{"HTTP_PROXY": address, "HTTPS_PROXY": address, "ALL_PROXY": address, "NO_PROXY": strings.Join(direct, ",")} {
		env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
	}
	return env
}

// accept takes over the connection of a CONNECT.
func accept(w http.ResponseWriter) (net.Conn, error) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err == nil {
		_, err = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	}
	return conn, err
}

// Intercept answers a CONNECT itself, and gives the requests inside it to a handler, with whole URLs.
// It returns once the client has accepted the certificate or failed to, and serves on until ctx ends.
func (a *Authority) Intercept(ctx context.Context, w http.ResponseWriter, r *http.Request, handler http.Handler) error {
	conn, err := accept(w)
	if err != nil {
		return err
	}
	secure := tls.Server(conn, &tls.Config{
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return a.certificate(r.URL.Hostname()) },
	})
	if err := secure.HandshakeContext(ctx); err != nil {
		return errors.Join(err, conn.Close())
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	server := &http.Server{
		BaseContext: func(net.Listener) context.Context { return ctx }, ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0),
		Handler: http.HandlerFunc(func(w http.ResponseWriter, inner *http.Request) {
			inner.URL.Scheme, inner.URL.Host = "https", strings.TrimSuffix(r.URL.Host, ":443")
			handler.ServeHTTP(w, inner)
		}),
	}
	_ = server.Serve(&oneConnection{Conn: secure}) // which goes on serving it
	return nil
}

// oneConnection is a listener that has a connection to give, and then no more.
type oneConnection struct {
	net.Conn
	given bool
}

func (o *oneConnection) Accept() (net.Conn, error) {
	if o.given {
		return nil, net.ErrClosed
	}
	o.given = true
	return o.Conn, nil
}

func (o *oneConnection) Addr() net.Addr { return o.LocalAddr() }

func (*oneConnection) Close() error { return nil }

// Pass lets a proxied request, or a CONNECT, through untouched.
func Pass(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodConnect {
		(&httputil.ReverseProxy{
			Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
			// A broken connection is as near as can be to the refusal that a wait for a server expects.
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		}).ServeHTTP(w, r)
		return
	}
	outside, err := (&net.Dialer{Timeout: time.Minute}).DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		http.Error(w, "goldtape: "+err.Error(), http.StatusBadGateway)
		return
	}
	inside, err := accept(w)
	if err != nil {
		_ = outside.Close()
		return
	}
	go sandbox.Join(inside, outside)
}

// Roots returns the certificates that the program would have trusted, for the calls that are made in its place.
func Roots(getenv func(string) string) *x509.CertPool {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	for _, name := range trustVariables {
		roots, _ := os.ReadFile(getenv(name)) // most are not set
		pool.AppendCertsFromPEM(roots)
	}
	return pool
}
