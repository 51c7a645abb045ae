package awsapi

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/savingsplans"
	planstypes "github.com/aws/aws-sdk-go-v2/service/savingsplans/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// ReservedInstances lists a region's active Reserved Instances.
func (c *Client) ReservedInstances(ctx context.Context, region string) ([]capacity.Commitment, error) {
	return list(ctx, c, call{"ec2:DescribeReservedInstances", region}, func(ctx context.Context, _ *string) (page[capacity.Commitment], error) {
		p := newPage[capacity.Commitment](nil)
		out, err := c.ec2(region).DescribeReservedInstances(ctx, &ec2.DescribeReservedInstancesInput{
			Filters: []ec2types.Filter{{Name: aws.String("state"), Values: []string{"active"}}},
		})
		if err != nil {
			return p, err
		}
		for _, bought := range out.ReservedInstances {
			if bought.ReservedInstancesId == nil || bought.InstanceType == "" || bought.End == nil {
				return p, errIncompleteRow
			}
			family, _, _ := strings.Cut(string(bought.InstanceType), ".")
			p.rows[*bought.ReservedInstancesId] = capacity.Commitment{Family: family, Kind: capacity.ReservedInstance, End: *bought.End}
		}
		return p, nil
	})
}

// SavingsPlansRegion returns where to ask for a region's Savings Plans, or "" if its partition has no such API.
func SavingsPlansRegion(region string) string {
	switch capacity.PartitionOf(region).ID {
	case capacity.CommercialPartition:
		return "us-east-1"
	case capacity.ChinaPartition, "aws-iso-e", "aws-iso-f":
		return region
	}
	return ""
}

// RegionalCommitment is a commitment from a listing that covers many regions.
type RegionalCommitment struct {
	capacity.Commitment
	Region string
}

// SavingsPlansAction is the IAM action of SavingsPlans.
const SavingsPlansAction = "savingsplans:DescribeSavingsPlans"

// SavingsPlans lists the active EC2 Instance Savings Plans of every region that a SavingsPlansRegion serves.
func (c *Client) SavingsPlans(ctx context.Context, region string) ([]RegionalCommitment, error) {
	client := c.savingsPlans(region)
	return list(ctx, c, call{SavingsPlansAction, region}, func(ctx context.Context, token *string) (p page[RegionalCommitment], err error) {
		out, err := client.DescribeSavingsPlans(ctx, &savingsplans.DescribeSavingsPlansInput{
			States: []planstypes.SavingsPlanState{planstypes.SavingsPlanStateActive}, MaxResults: aws.Int32(1000), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[RegionalCommitment](out.NextToken)
		for _, plan := range out.SavingsPlans {
			if plan.SavingsPlanType != planstypes.SavingsPlanTypeEc2Instance {
				continue
			}
			if plan.SavingsPlanId == nil || plan.Ec2InstanceFamily == nil || plan.Region == nil {
				return p, errIncompleteRow
			}
			end, err := time.Parse(time.RFC3339, aws.ToString(plan.End))
			if err != nil {
				return p, fmt.Errorf("the end of Savings Plan %s: %w", *plan.SavingsPlanId, err)
			}
			commitment := capacity.Commitment{Family: strings.ToLower(*plan.Ec2InstanceFamily), Kind: capacity.EC2InstanceSavingsPlan, End: end}
			p.rows[*plan.SavingsPlanId] = RegionalCommitment{commitment, *plan.Region}
		}
		return p, nil
	})
}

func (c *Client) savingsPlans(region string) *savingsplans.Client {
	return savingsplans.NewFromConfig(c.aws, func(o *savingsplans.Options) {
		o.Region = region
		override(&o.BaseEndpoint, &o.EndpointOptions.UseFIPSEndpoint, &o.EndpointOptions.UseDualStackEndpoint, c.endpoints.SavingsPlans)
	})
}
