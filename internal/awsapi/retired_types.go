package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// RetiredInstanceType describes a type that the region does not sell, and returns nil if EC2 no longer knows it.
func (c *Client) RetiredInstanceType(ctx context.Context, region, name string) (*capacity.InstanceType, error) {
	types, err := list(ctx, c, call{"ec2:DescribeInstanceTypes", region}, typeChain(c.ec2(region), ec2.DescribeInstanceTypesInput{
		InstanceTypes: []ec2types.InstanceType{ec2types.InstanceType(name)}, IncludeUnsupportedInRegion: aws.Bool(true),
	}))
	found, err := first(types, err, "InvalidInstanceType")
	if found == nil {
		return nil, err
	}
	return *found, nil
}
