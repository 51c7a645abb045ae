package provider_test

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

// wireConfig encodes a block in which everything but the given arguments is unset.
func wireConfig(schema *tfprotov6.Schema, given map[string]tftypes.Value) *tfprotov6.DynamicValue {
	values := map[string]tftypes.Value{}
	for _, attribute := range schema.Block.Attributes {
		values[attribute.Name] = tftypes.NewValue(attribute.ValueType(), nil)
	}
	for _, block := range schema.Block.BlockTypes {
		values[block.TypeName] = tftypes.NewValue(block.ValueType(), nil)
	}
	return new(lo.Must(tfprotov6.NewDynamicValue(schema.ValueType(), tftypes.NewValue(schema.ValueType(), lo.Assign(values, given)))))
}

// Released CLIs allow deferral only in experimental builds, so this speaks the protocol itself.
func TestUnknownConfigurationDefersWhereAllowed(t *testing.T) {
	server := acctest.NewServer()
	schemas := lo.Must(server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{}))
	configured := lo.Must(server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{
		Config:             wireConfig(schemas.Provider, map[string]tftypes.Value{"profile": tftypes.NewValue(tftypes.String, tftypes.UnknownValue)}),
		ClientCapabilities: &tfprotov6.ConfigureProviderClientCapabilities{DeferralAllowed: true},
	}))
	read := lo.Must(server.ReadDataSource(t.Context(), &tfprotov6.ReadDataSourceRequest{
		TypeName:           "ec2capacity_offerings",
		Config:             wireConfig(schemas.DataSourceSchemas["ec2capacity_offerings"], nil),
		ClientCapabilities: &tfprotov6.ReadDataSourceClientCapabilities{DeferralAllowed: true},
	}))
	acctest.Equal(t, "diagnostics", len(configured.Diagnostics)+len(read.Diagnostics), 0)
	acctest.Equal(t, "deferral", read.Deferred, &tfprotov6.Deferred{Reason: tfprotov6.DeferredReasonProviderConfigUnknown})
}
