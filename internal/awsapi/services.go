package awsapi

import (
	"cmp"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudtrail"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// override applies a custom URL. The SDK refuses one together with FIPS or
// dual-stack, so the URL wins, as it does in hashicorp/aws.
func override(base **string, fips *aws.FIPSEndpointState, dualStack *aws.DualStackEndpointState, url string) {
	if url != "" {
		*base = &url
	}
	if *base != nil {
		*fips, *dualStack = aws.FIPSEndpointStateDisabled, aws.DualStackEndpointStateDisabled
	}
}

func (c *Client) ec2(region string) *ec2.Client {
	return ec2.NewFromConfig(c.aws, func(o *ec2.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.EC2)
	})
}

func (c *Client) pricing(region string) *pricing.Client {
	return pricing.NewFromConfig(c.aws, func(o *pricing.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.Pricing)
	})
}

func (c *Client) eks(region string) *eks.Client {
	return eks.NewFromConfig(c.aws, func(o *eks.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.EKS)
	})
}

func (c *Client) autoScaling(region string) *autoscaling.Client {
	return autoscaling.NewFromConfig(c.aws, func(o *autoscaling.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.AutoScaling)
	})
}

func (c *Client) cloudTrail(region string) *cloudtrail.Client {
	return cloudtrail.NewFromConfig(c.aws, func(o *cloudtrail.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.CloudTrail)
	})
}

func (c *Client) serviceQuotas(region string) *servicequotas.Client {
	return servicequotas.NewFromConfig(c.aws, func(o *servicequotas.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.ServiceQuotas)
	})
}

func (c *Client) sts(region string) *sts.Client {
	return sts.NewFromConfig(c.aws, c.stsOptions(region))
}

func (c *Client) stsOptions(region string) func(*sts.Options) {
	return func(o *sts.Options) {
		o.Region, o.APIOptions = region, slices.Clone(c.aws.APIOptions)
		o.BaseEndpoint = cmp.Or(o.BaseEndpoint, c.aws.BaseEndpoint)
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.STS)
	}
}
