package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// NewServer returns the provider as a server of protocol 6. The clock is read once per run.
func NewServer(version string, clock func() time.Time) tfprotov6.ProviderServer {
	return server{newReadServer(providerserver.NewProtocol6(&capacityProvider{version: version, clock: clock})())}
}

type server struct{ tfprotov6.ProviderServer }

// CallFunction spells out null arguments. OpenTofu sends one as no data at all, which the framework refuses.
func (s server) CallFunction(ctx context.Context, req *tfprotov6.CallFunctionRequest) (*tfprotov6.CallFunctionResponse, error) {
	for i, argument := range req.Arguments {
		if argument == nil || len(argument.MsgPack)+len(argument.JSON) == 0 {
			req.Arguments[i] = &tfprotov6.DynamicValue{JSON: []byte("null")}
		}
	}
	return s.ProviderServer.CallFunction(ctx, req)
}
