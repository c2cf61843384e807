// Package apiservertest starts a real kube-apiserver on loopback for a test.
package apiservertest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/schedtest/sched-test/engine/internal/api"
)

const startTimeout = 2 * time.Minute

// Server is an API server with no controllers.
type Server struct {
	// Kubeconfig has the contexts "admin", which is current, and "viewer", whose user has no rights yet.
	Kubeconfig string

	t      *testing.T
	url    string
	client *http.Client
}

// Start starts etcd and kube-apiserver from PATH, and stops them when the test ends. It skips the
// test if there are none, or if the server's version does not begin with version. With
// SCHED_TEST_REQUIRE_APISERVER set, it fails the test instead.
func Start(t *testing.T, version string) *Server {
	t.Helper()
	giveUp := t.Skipf
	if os.Getenv("SCHED_TEST_REQUIRE_APISERVER") != "" {
		giveUp = t.Fatalf
	}
	if testing.Short() {
		giveUp("a real API server takes some seconds to start")
	}
	for _, program := range []string{"etcd", "kube-apiserver"} {
		if _, err := exec.LookPath(program); err != nil {
			giveUp("%s is not in PATH; conda-forge has it, in the packages etcd and kubernetes-server", program)
		}
	}
	if found, _ := exec.Command("kube-apiserver", "--version").Output(); !strings.Contains(string(found), " "+version) {
		giveUp("this needs kube-apiserver %s, and PATH has %s", version, found)
	}
	dir := t.TempDir()
	etcd, peer, address := "http://"+freeAddress(t), "http://"+freeAddress(t), freeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	adminToken, viewerToken := rand.Text(), rand.Text()
	key := write(t, dir, "key.pem", signingKey(t))
	tokens := write(t, dir, "tokens.csv", fmt.Sprintf("%s,admin,1,system:masters\n%s,viewer,2\n", adminToken, viewerToken))
	s := &Server{t: t, url: "https://" + address}
	s.Kubeconfig = write(t, dir, "kubeconfig", fmt.Sprintf(kubeconfig, s.url, adminToken, viewerToken))

	run(t, dir, "etcd", "--data-dir=etcd-data", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	log := run(t, dir, "kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=.", "--bind-address="+host, "--advertise-address="+host,
		"--secure-port="+port, "--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/16",
		"--token-auth-file="+tokens, "--authorization-mode=RBAC", "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
		"--service-account-issuer=test", "--service-account-key-file="+key, "--service-account-signing-key-file="+key)
	for deadline := time.Now().Add(startTimeout); !s.ready(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			output, _ := os.ReadFile(log)
			t.Fatalf("kube-apiserver did not become ready:\n%s", output)
		}
	}
	return s
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: admin
clusters: [{name: test, cluster: {server: %q, certificate-authority: apiserver.crt}}]
users: [{name: admin, user: {token: %q}}, {name: viewer, user: {token: %q}}]
contexts: [{name: admin, context: {cluster: test, user: admin}}, {name: viewer, context: {cluster: test, user: viewer}}]
`

func (s *Server) ready() bool {
	// The server writes its certificate as it starts.
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
	if err != nil {
		return false
	}
	if s.client, err = rest.HTTPClientFor(config); err != nil {
		return false
	}
	for _, path := range []string{"/readyz", "/api/v1/namespaces/default"} {
		response, err := s.client.Get(s.url + path)
		if err != nil {
			return false
		}
		if response.Body.Close(); response.StatusCode != http.StatusOK {
			return false
		}
	}
	return true
}

// Send makes a request as the administrator. It gives the answer, or else the server's refusal.
func (s *Server) Send(method, path string, body []byte) (answer []byte, refusal string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, strings.NewReader(string(body)))
	check(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := s.client.Do(request)
	check(s.t, err)
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	check(s.t, err)
	if response.StatusCode < http.StatusMultipleChoices {
		return answer, ""
	}
	status := metav1.Status{Message: response.Status}
	_ = json.Unmarshal(answer, &status)
	return nil, status.Message
}

// Create stores an object that the server must accept, and gives what it made of it.
func (s *Server) Create(o *api.Object) []byte {
	s.t.Helper()
	answer, refusal := s.Send(http.MethodPost, Collection(o), o.Raw)
	if refusal != "" {
		s.t.Fatal(refusal)
	}
	return answer
}

// Collection is the path that an object is created under.
func Collection(o *api.Object) string {
	path := "/apis/" + o.Group + "/" + o.Version
	if o.Group == "" {
		path = "/api/" + o.Version
	}
	if o.Namespace != "" {
		path += "/namespaces/" + o.Namespace
	}
	plural, _ := meta.UnsafeGuessKindToResource(o.GroupKind().WithVersion(o.Version))
	return path + "/" + plural.Resource
}

func run(t *testing.T, dir, program string, args ...string) (log string) {
	output, err := os.Create(filepath.Join(dir, program+".log"))
	check(t, err)
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	check(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		output.Close()
	})
	return output.Name()
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func signingKey(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	der, err := x509.MarshalECPrivateKey(key)
	check(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: der}))
}

func write(t *testing.T, dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
