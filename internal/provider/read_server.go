package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"
)

// readServer stands around the framework's reads, for two reasons.
//
// The framework cancels only the reads that it has already begun. One that
// arrives just after Ctrl-C would hold the plan until read_timeout.
//
// And it copies the whole schema several times for each null in a result, which
// costs more than the selection does. So results go around it.
type readServer struct {
	tfprotov6.ProviderServer
	stopped context.Context
	stop    context.CancelFunc
}

func newReadServer(framework tfprotov6.ProviderServer) readServer {
	stopped, stop := context.WithCancel(context.Background())
	return readServer{framework, stopped, stop}
}

func (s readServer) StopProvider(ctx context.Context, req *tfprotov6.StopProviderRequest) (*tfprotov6.StopProviderResponse, error) {
	s.stop()
	return s.ProviderServer.StopProvider(ctx, req)
}

func (s readServer) ReadDataSource(ctx context.Context, req *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.stopped, cancel)()

	var read readResults
	// The framework keeps every context until the process ends, and would keep the results with it.
	defer func() { read = readResults{} }()
	resp, err := s.ProviderServer.ReadDataSource(context.WithValue(ctx, readResultsKey{}, &read), req)
	if err != nil || read.values == nil {
		return resp, err
	}
	if resp.State, err = read.join(req.Config); err != nil {
		return nil, fmt.Errorf("encoding the results of %s: %w", req.TypeName, err)
	}
	return resp, nil
}

// readResults is what a successful read adds to its configuration.
type readResults struct {
	stateType tftypes.Type
	values    map[string]tftypes.Value
}

type readResultsKey struct{}

// deliver hands the results to the readServer that began the read.
func (r readResults) deliver(ctx context.Context) {
	*ctx.Value(readResultsKey{}).(*readResults) = r //nolint:forcetypeassert // Every read comes through a readServer.
}

// join returns the state, in which the arguments go back exactly as they were typed.
func (r readResults) join(config *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	typed, err := config.Unmarshal(r.stateType)
	if err != nil {
		return nil, err
	}
	arguments, _ := as[map[string]tftypes.Value](typed)
	state, err := tfprotov6.NewDynamicValue(r.stateType, tftypes.NewValue(r.stateType, lo.Assign(arguments, r.values)))
	return &state, err
}
