package awsapi

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// Fleet is an EC2 Fleet.
type Fleet struct {
	ID string
	// Instant is set for a fleet that launches once, so that Evidence has all of its launches. Any other has a history to read.
	Instant bool
	// Market is empty for a fleet that mixes markets.
	Market capacity.Type
	// Definition has one specification for each override.
	Definition shortage.Definition
	Evidence   shortage.Evidence
}

// Fleet returns a fleet, or nil if there is none. It asks by ID, since no
// listing shows instant fleets.
func (c *Client) Fleet(ctx context.Context, region, id string) (*Fleet, error) {
	client := c.ec2(region)
	rows, err := list(ctx, c, call{"ec2:DescribeFleets", region}, func(ctx context.Context, token *string) (p page[Fleet], err error) {
		out, err := client.DescribeFleets(ctx, &ec2.DescribeFleetsInput{FleetIds: []string{id}, NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[Fleet](out.NextToken)
		for _, fleet := range out.Fleets {
			if aws.ToString(fleet.FleetId) == id {
				p.rows[id] = c.convertFleet(fleet)
			}
		}
		return p, nil
	})
	return first(rows, err, "InvalidFleetId.NotFound")
}

func (c *Client) convertFleet(f ec2types.FleetData) Fleet {
	target := lo.FromPtr(f.TargetCapacitySpecification)
	fleet := Fleet{
		ID:      aws.ToString(f.FleetId),
		Instant: f.Type == ec2types.FleetTypeInstant,
		Market:  shortage.FleetMarket(string(target.DefaultTargetCapacityType), aws.ToInt32(target.OnDemandTargetCapacity) > 0, aws.ToInt32(target.SpotTargetCapacity) > 0),
	}
	for _, config := range f.LaunchTemplateConfigs {
		// A template without overrides launches too.
		for _, overrides := range lo.CoalesceSliceOrEmpty(config.Overrides, []ec2types.FleetLaunchTemplateOverrides{{}}) {
			fleet.Definition = append(fleet.Definition, fleet.specification(config.LaunchTemplateSpecification, overrides))
		}
	}
	// Errors and instances have no time, but an instant fleet launches as it is created.
	created := aws.ToTime(f.CreateTime)
	for _, failed := range f.Errors {
		tried, definition := lo.FromPtr(failed.LaunchTemplateAndOverrides), fleet.Definition
		overrides := lo.FromPtr(tried.Overrides)
		// An error that names its own template and override leaves no doubt about which was tried.
		if tried.LaunchTemplateSpecification != nil && tried.Overrides != nil {
			definition = shortage.Definition{fleet.specification(tried.LaunchTemplateSpecification, overrides)}
		}
		fleet.Evidence.Failures = append(fleet.Evidence.Failures, shortage.Failure{
			Pool:       fleet.pool(overrides, failed.Lifecycle),
			Isolated:   inPlacementGroup(overrides),
			Definition: definition,
			Code:       aws.ToString(failed.ErrorCode),
			Message:    c.secrets.redact(aws.ToString(failed.ErrorMessage)),
			Source:     shortage.FleetSource(fleet.ID),
			Time:       created,
		})
	}
	for _, launched := range f.Instances {
		pool := fleet.pool(lo.FromPtr(lo.FromPtr(launched.LaunchTemplateAndOverrides).Overrides), launched.Lifecycle)
		pool.InstanceType = cmp.Or(string(launched.InstanceType), pool.InstanceType)
		fleet.Evidence.Launches = append(fleet.Evidence.Launches, shortage.Launch{Pool: pool, Time: created})
	}
	return fleet
}

func (f Fleet) specification(template *ec2types.FleetLaunchTemplateSpecification, overrides ec2types.FleetLaunchTemplateOverrides) shortage.Specification {
	specification, ref := shortage.Override(f.pool(overrides, "")), lo.FromPtr(template)
	specification.AttributeBased, specification.Isolated = overrides.InstanceRequirements != nil, inPlacementGroup(overrides)
	specification.Template = capacity.TemplateRef{
		ID: aws.ToString(ref.LaunchTemplateId), Name: aws.ToString(ref.LaunchTemplateName), Version: aws.ToString(ref.Version),
	}
	return specification
}

func inPlacementGroup(overrides ec2types.FleetLaunchTemplateOverrides) bool {
	return aws.ToString(lo.FromPtr(overrides.Placement).GroupName) != ""
}

func (f Fleet) pool(overrides ec2types.FleetLaunchTemplateOverrides, lifecycle ec2types.InstanceLifecycle) shortage.Pool {
	return shortage.Pool{
		InstanceType: string(overrides.InstanceType),
		Zone:         aws.ToString(overrides.AvailabilityZone),
		ZoneID:       aws.ToString(overrides.AvailabilityZoneId),
		CapacityType: cmp.Or(shortage.Market(string(lifecycle)), f.Market),
		SubnetID:     aws.ToString(overrides.SubnetId),
	}
}

// FleetHistory reads the failures of a fleet that is not instant.
func (c *Client) FleetHistory(ctx context.Context, region string, fleet *Fleet, since time.Time) (shortage.Evidence, error) {
	client := c.ec2(region)
	rows, err := list(ctx, c, call{"ec2:DescribeFleetHistory", region}, func(ctx context.Context, token *string) (p page[shortage.Evidence], err error) {
		out, err := client.DescribeFleetHistory(ctx, &ec2.DescribeFleetHistoryInput{
			FleetId: &fleet.ID, StartTime: &since, MaxResults: aws.Int32(1000), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[shortage.Evidence](out.NextToken)
		for _, record := range out.HistoryRecords {
			information := lo.FromPtr(record.EventInformation)
			event := shortage.FleetEvent{
				FleetID: fleet.ID, Type: string(record.EventType), Market: fleet.Market, Time: aws.ToTime(record.Timestamp),
				SubType: aws.ToString(information.EventSubType), Description: c.secrets.redact(aws.ToString(information.EventDescription)),
			}
			// A record has no ID, so its content is its key.
			p.rows[fmt.Sprint(event)] = event.Evidence()
		}
		return p, nil
	})
	return shortage.Merge(rows...).WithDefinition(fleet.Definition), err
}
