package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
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
// costs more than the selection does. So results go around it: a plan of 100 blocks
// (BenchmarkPlans/blocks) took 4.6 s this way, and 6.3 s through the framework's state.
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

	var state tftypes.Value
	// The framework keeps every context until the process ends, and would keep the state with it.
	defer func() { state = tftypes.Value{} }()
	resp, err := s.ProviderServer.ReadDataSource(context.WithValue(ctx, stateKey{}, &state), req)
	if err != nil || state.IsNull() {
		return resp, err
	}
	if resp.State, err = withArgumentsAsTyped(state, req.Config); err != nil {
		return nil, fmt.Errorf("encoding the results of %s: %w", req.TypeName, err)
	}
	return resp, nil
}

// withArgumentsAsTyped encodes a state. The framework has turned absent blocks into
// nulls, and Terraform wants them back as the empty lists that it sent.
func withArgumentsAsTyped(state tftypes.Value, config *tfprotov6.DynamicValue) (*tfprotov6.DynamicValue, error) {
	typed, err := config.Unmarshal(state.Type())
	if err != nil {
		return nil, err
	}
	values, _ := as[map[string]tftypes.Value](state)
	arguments, _ := as[map[string]tftypes.Value](typed)
	arguments = lo.OmitBy(arguments, func(_ string, value tftypes.Value) bool { return value.IsNull() })
	encoded, err := tfprotov6.NewDynamicValue(state.Type(), tftypes.NewValue(state.Type(), lo.Assign(values, arguments)))
	return &encoded, err
}

type stateKey struct{}

// aroundFramework hands a state to the readServer that began the read, and returns one
// without attributes for the framework to walk instead. Under any other server it returns the state.
func aroundFramework(ctx context.Context, state tfsdk.State) tfsdk.State {
	target, served := ctx.Value(stateKey{}).(*tftypes.Value)
	if !served {
		return state
	}
	*target = state.Raw
	return tfsdk.State{Schema: schema.Schema{}, Raw: tftypes.NewValue(tftypes.Object{}, nil)}
}
