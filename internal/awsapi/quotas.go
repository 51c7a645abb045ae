package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	quotatypes "github.com/aws/aws-sdk-go-v2/service/servicequotas/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var quotaCodes = map[capacity.QuotaClass]map[capacity.Type]string{
	"standard":    {capacity.OnDemand: "L-1216C47A", capacity.Spot: "L-34B43A08"},
	"g-and-vt":    {capacity.OnDemand: "L-DB2E81BA", capacity.Spot: "L-3819A6DF"},
	"p":           {capacity.OnDemand: "L-417A185B", capacity.Spot: "L-7212CCBC"},
	"f":           {capacity.OnDemand: "L-74FC7D96", capacity.Spot: "L-88CF9481"},
	"x":           {capacity.OnDemand: "L-7295265B", capacity.Spot: "L-E3A00192"},
	"inf":         {capacity.OnDemand: "L-1945791B", capacity.Spot: "L-B5D1601B"},
	"trn":         {capacity.OnDemand: "L-2C3B7624", capacity.Spot: "L-6B0D517C"},
	"dl":          {capacity.OnDemand: "L-6E869C2A", capacity.Spot: "L-85EED4F7"},
	"hpc":         {capacity.OnDemand: "L-F7808C92"},
	"high-memory": {capacity.OnDemand: "L-43DA4232"},
}

// VCPUQuota returns a quota in vCPUs: the account's own, else AWS's default,
// else nil, which means unknown and not zero.
func (c *Client) VCPUQuota(ctx context.Context, region string, quota capacity.Quota) (*int64, error) {
	code := quotaCodes[quota.Class][quota.Market]
	if code == "" {
		return nil, nil
	}
	client, service := c.serviceQuotas(region), aws.String("ec2")
	applied, err := c.quotaValue(ctx, call{"servicequotas:GetServiceQuota", region}, func(ctx context.Context) (*quotatypes.ServiceQuota, error) {
		out, err := client.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{ServiceCode: service, QuotaCode: &code})
		if err != nil {
			return nil, err
		}
		return out.Quota, nil
	})
	if applied != nil || err != nil {
		return applied, err
	}
	return c.quotaValue(ctx, call{"servicequotas:GetAWSDefaultServiceQuota", region}, func(ctx context.Context) (*quotatypes.ServiceQuota, error) {
		out, err := client.GetAWSDefaultServiceQuota(ctx, &servicequotas.GetAWSDefaultServiceQuotaInput{ServiceCode: service, QuotaCode: &code})
		if err != nil {
			return nil, err
		}
		return out.Quota, nil
	})
}

func (c *Client) quotaValue(ctx context.Context, what call, get func(context.Context) (*quotatypes.ServiceQuota, error)) (*int64, error) {
	values, err := list(ctx, c, what, func(ctx context.Context, _ *string) (page[int64], error) {
		p := newPage[int64](nil)
		quota, err := get(ctx)
		if quota != nil && quota.Value != nil {
			p.rows[what.action] = int64(*quota.Value)
		}
		return p, err
	})
	return first(values, err, "NoSuchResourceException")
}
