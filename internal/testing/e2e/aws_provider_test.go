//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/samber/lo"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// awsRelay passes a CLI's calls on to the real hashicorp/aws. Left to itself, every
// command would hash that 1.3 GB program, start it several times and decode the schemas of
// all its resources, which takes seconds. The relay starts it once, and passes on only
// the schemas that the workspace names. One process serves one configuration, so no aliases.
type awsRelay struct {
	dir      string
	provider func() (*grpc.ClientConn, error)
}

// message keeps every field as it came, since it knows none.
type message = emptypb.Empty

func attachAWS(t *testing.T, w *acctest.Workspace) {
	t.Helper()
	// The start is put off until the first call, by when the workspace has its endpoint.
	relay := awsRelay{w.Dir, sync.OnceValues(func() (*grpc.ClientConn, error) { return startAWS(t, w.Env) })}
	listener := lo.Must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer(grpc.UnknownServiceHandler(relay.pass))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	w.Env = append(w.Env, fmt.Sprintf(
		`TF_REATTACH_PROVIDERS={"hashicorp/aws":{"Protocol":"grpc","ProtocolVersion":5,"Pid":%d,"Test":true,"Addr":{"Network":"tcp","String":%q}}}`,
		os.Getpid(), listener.Addr()))
}

var reattachSetting = regexp.MustCompile(`TF_REATTACH_PROVIDERS='(.*)'`)

// startAWS connects to a hashicorp/aws that stops when the test ends.
func startAWS(t *testing.T, env []string) (*grpc.ClientConn, error) {
	program := lo.Must(filepath.Glob(filepath.Join(mirror, "*", "hashicorp", "aws", "*", "*", "terraform-provider-aws*")))[0]
	command := exec.CommandContext(t.Context(), program, "-debug")
	// It leaves its socket behind, and would write megabytes of traces for nobody.
	sockets := lo.Must(os.MkdirTemp("", "aws")) //nolint:usetesting // A test's own folder is too long a path for a socket.
	command.Env = append(append(os.Environ(), env...), "TMPDIR="+sockets, "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off")
	stdout := lo.Must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		return nil, err
	}
	t.Cleanup(func() {
		_ = command.Wait()
		_ = os.RemoveAll(sockets)
	})
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := reattachSetting.FindSubmatch(lines.Bytes()); match != nil {
			var servers map[string]struct{ Addr struct{ String string } }
			lo.Must0(json.Unmarshal(match[1], &servers))
			return grpc.NewClient("unix://"+lo.Values(servers)[0].Addr.String,
				grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(256<<20)))
		}
	}
	return nil, errors.New("hashicorp/aws did not start")
}

func (r awsRelay) pass(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	// The other services carry a plugin's own output, and stop it.
	if !strings.HasPrefix(method, "/tfplugin5.") {
		return status.Error(codes.Unimplemented, method)
	}
	request := &message{}
	if err := stream.RecvMsg(request); err != nil {
		return err
	}
	answer := r.call
	if name := path.Base(method); name == "GetSchema" || name == "GetResourceIdentitySchemas" {
		answer = r.schemas
	}
	reply, err := answer(stream.Context(), method, request)
	if err != nil {
		return err
	}
	return stream.SendMsg(reply)
}

func (r awsRelay) call(ctx context.Context, method string, request *message) (*message, error) {
	provider, err := r.provider()
	if err != nil {
		return nil, err
	}
	reply := &message{}
	return reply, provider.Invoke(ctx, method, request, reply)
}

// allSchemas holds a func() (*message, error) for each method. The replies never change.
var allSchemas sync.Map

func (r awsRelay) schemas(ctx context.Context, method string, request *message) (*message, error) {
	fetch, _ := allSchemas.LoadOrStore(method, sync.OnceValues(func() (*message, error) { return r.call(ctx, method, request) }))
	all, err := fetch.(func() (*message, error))() //nolint:forcetypeassert // Nothing else is stored.
	if err != nil {
		return nil, err
	}
	named, err := awsNamesIn(r.dir)
	var kept []byte
	for rest := all.ProtoReflect().GetUnknown(); len(rest) > 0; {
		_, _, size := protowire.ConsumeField(rest)
		// A schema is an entry of a map, whose key comes first.
		if key := string(contentOf(contentOf(rest))); !strings.HasPrefix(key, "aws_") || named[key] {
			kept = append(kept, rest[:size]...)
		}
		rest = rest[size:]
	}
	reply := &message{}
	reply.ProtoReflect().SetUnknown(kept)
	return reply, err
}

// contentOf returns the first of some fields if it is text or a message, and otherwise nothing.
func contentOf(fields []byte) []byte {
	_, kind, size := protowire.ConsumeTag(fields)
	if size < 0 || kind != protowire.BytesType {
		return nil
	}
	content, _ := protowire.ConsumeBytes(fields[size:])
	return content
}

var awsName = regexp.MustCompile(`aws_\w+`)

// awsNamesIn looks in state too, for resources that have left the configuration.
func awsNamesIn(dir string) (map[string]bool, error) {
	named, files := map[string]bool{}, os.DirFS(dir)
	return named, fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !lo.Contains([]string{".tf", ".hcl", ".tfstate"}, path.Ext(name)) {
			return err
		}
		text, err := fs.ReadFile(files, name)
		for _, found := range awsName.FindAllString(string(text), -1) {
			named[found] = true
		}
		return err
	})
}
