//go:build e2e

package scheduler

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/samber/lo"
)

const token = "made-up-token"

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: test, user: {token: %q}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
`

// The plugins and their weights are the defaults. Only the request rate is raised.
const schedulerConfig = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
leaderElection: {leaderElect: false}
clientConnection: {kubeconfig: %q, qps: 2000, burst: 2000}
`

// controlPlane is a running etcd, API server and scheduler.
type controlPlane struct {
	dir, url string
	client   *http.Client
	// exited gets the name of each program that ends.
	exited chan string
	trials int
}

// startControlPlane returns a control plane that stops when the test ends.
func startControlPlane(t *testing.T) *controlPlane {
	t.Helper()
	ports := freePorts(t, 3)
	etcdURL, peerURL := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c := &controlPlane{dir: t.TempDir(), url: "https://127.0.0.1:" + ports[2], exited: make(chan string, 3)}

	c.start(t, "etcd", "--data-dir", filepath.Join(c.dir, "etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", etcdURL, "--advertise-client-urls", etcdURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL, "--initial-cluster", "default="+peerURL)

	key := lo.Must(x509.MarshalECPrivateKey(lo.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
	keyFile := c.write(t, "service-account.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key})))
	c.start(t, "kube-apiserver", "--etcd-servers", etcdURL, "--cert-dir", c.dir,
		"--bind-address", "127.0.0.1", "--advertise-address", "127.0.0.1", "--secure-port", ports[2],
		"--endpoint-reconciler-type", "none", "--service-cluster-ip-range", "10.0.0.0/24",
		"--token-auth-file", c.write(t, "tokens.csv", token+",test,test,system:masters\n"),
		"--service-account-issuer", c.url, "--service-account-key-file", keyFile, "--service-account-signing-key-file", keyFile,
		// No controller runs to make service accounts, or to lift the taint of a new node.
		"--disable-admission-plugins", "ServiceAccount,TaintNodesByCondition")
	certificate := filepath.Join(c.dir, "apiserver.crt")
	c.await(t, "the API server", func() bool { return c.connect(certificate) })

	config := fmt.Sprintf(schedulerConfig, c.write(t, "kubeconfig", fmt.Sprintf(kubeconfig, c.url, certificate, token)))
	c.start(t, "kube-scheduler", "--config", c.write(t, "scheduler.yaml", config), "--secure-port", "0")
	return c
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t *testing.T, n int) []string {
	t.Helper()
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		_, port := lo.Must2(net.SplitHostPort(listener.Addr().String()))
		ports = append(ports, port)
	}
	return ports
}

func (c *controlPlane) write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(c.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (c *controlPlane) start(t *testing.T, program string, args ...string) {
	t.Helper()
	prefix := os.Getenv("EC2CAPACITY_KUBERNETES")
	if prefix == "" {
		t.Fatal("run these tests with `make e2e`")
	}
	log, err := os.Create(filepath.Join(c.dir, program+".log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	command := exec.CommandContext(t.Context(), filepath.Join(prefix, "bin", program), args...)
	// Nothing is inherited, so that no proxy or real cluster can be picked up.
	command.Env = []string{"HOME=" + c.dir, "AWS_EC2_METADATA_DISABLED=true"}
	command.Stdout, command.Stderr = log, log
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = command.Wait()
		c.exited <- program
	}()
	t.Cleanup(func() { <-done })
}

// connect reports whether the API server has written its certificate and is ready.
func (c *controlPlane) connect(certificate string) bool {
	roots := x509.NewCertPool()
	if text, err := os.ReadFile(certificate); err != nil || !roots.AppendCertsFromPEM(text) {
		return false
	}
	c.client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return c.call(http.MethodGet, "/readyz", nil, nil) == nil
}

// await polls until done. Its deadline only keeps a broken run from hanging.
func (c *controlPlane) await(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.After(3 * time.Minute)
	for !done() {
		select {
		case program := <-c.exited:
			log, _ := os.ReadFile(filepath.Join(c.dir, program+".log"))
			t.Fatalf("%s ended:\n%s", program, log[max(len(log)-4000, 0):])
		case <-deadline:
			t.Fatalf("gave up waiting for %s", what)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
