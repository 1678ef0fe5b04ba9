package proxy

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

// Listen serves loopback only. It takes HOST:PORT, :PORT or PORT. It resolves no name, since one could lead anywhere.
func Listen(address string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, fmt.Errorf("cannot listen on %q, which has no port; write an address such as 127.0.0.1:8787", address)
	}
	if !Loopback(host) {
		return nil, fmt.Errorf("will not listen on %s: keys pass through the proxy, so it serves loopback only; use 127.0.0.1:%s", address, port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port", err)
	}
	return listener, nil
}

// Loopback reports whether host is this machine, without resolving it.
func Loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Refusal says why a loopback server must not serve a request, or returns "". It keeps
// out requests that name another host, and web pages, which can reach loopback too.
func Refusal(r *http.Request) string {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	switch {
	case r.Method == http.MethodConnect || !strings.HasPrefix(r.RequestURI, "/"):
		return "this is no general HTTP proxy; give its address to the SDK as a base URL, and not in HTTP_PROXY"
	case !Loopback((&url.URL{Host: r.Host}).Hostname()):
		return "the Host header is not a loopback address; call 127.0.0.1 or localhost"
	case origin != "" && origin != "http://"+r.Host, site == "cross-site", site == "same-site":
		return "it came from a web page; call the model from the server's side"
	case climbs(r.URL.Path):
		return `the path has a ".." segment; send it in its plain form`
	}
	return ""
}

// climbs reads a decoded path as the most lenient server might: decoded again, with
// backslashes for slashes, and with parameters after a semicolon.
func climbs(path string) bool {
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name, _, _ := strings.Cut(segment, ";"); name == ".." {
			return true
		}
	}
	again := separators.Replace(strings.ToLower(path))
	return len(again) < len(path) && climbs(again)
}

var separators = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", `\`, "%3b", ";", "%25", "%")

// isSelf reports whether a connection to host and port would come back to the server.
func (s *Server) isSelf(host, port string) bool {
	ip := net.ParseIP(host)
	return port == strconv.Itoa(s.address.Port) && (ip.Equal(s.address.IP) || ip.IsUnspecified() || strings.EqualFold(host, "localhost"))
}
