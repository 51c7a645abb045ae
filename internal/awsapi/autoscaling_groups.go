package awsapi

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	autoscalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// AutoScalingGroups lists every Auto Scaling group of a region. AWS has no
// filter for a name prefix, and does not document its answer to an unknown name.
func (c *Client) AutoScalingGroups(ctx context.Context, region string) ([]capacity.AutoScalingGroup, error) {
	client := c.autoScaling(region)
	return list(ctx, c, call{"autoscaling:DescribeAutoScalingGroups", region}, func(ctx context.Context, token *string) (p page[capacity.AutoScalingGroup], err error) {
		out, err := client.DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
			IncludeInstances: aws.Bool(false), MaxRecords: aws.Int32(100), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.AutoScalingGroup](out.NextToken)
		for _, group := range out.AutoScalingGroups {
			if group.AutoScalingGroupName == nil {
				return p, errIncompleteRow
			}
			if p.rows[*group.AutoScalingGroupName], err = convertAutoScalingGroup(group); err != nil {
				return p, err
			}
		}
		return p, nil
	})
}

func convertAutoScalingGroup(g autoscalingtypes.AutoScalingGroup) (capacity.AutoScalingGroup, error) {
	mixed := lo.FromPtr(lo.FromPtr(g.MixedInstancesPolicy).LaunchTemplate)
	targets := lo.FromPtr(lo.FromPtr(g.CapacityReservationSpecification).CapacityReservationTarget)
	distribution := lo.FromPtr(lo.FromPtr(g.MixedInstancesPolicy).InstancesDistribution)
	group := capacity.AutoScalingGroup{
		Name:    aws.ToString(g.AutoScalingGroupName),
		Created: aws.ToTime(g.CreatedTime),
		// A group has a status only while it is being deleted.
		Deleting:  aws.ToString(g.Status) != "",
		Weights:   map[string]int64{},
		SubnetIDs: sortedWords[string](strings.Fields(strings.ReplaceAll(aws.ToString(g.VPCZoneIdentifier), ",", " "))),
		Zones:     sortedWords[string](g.AvailabilityZones),
		Size:      capacity.GroupSize{Desired: count(g.DesiredCapacity), Min: count(g.MinSize), Max: count(g.MaxSize)},
		Tags: lo.SliceToMap(g.Tags, func(tag autoscalingtypes.TagDescription) (string, string) {
			return aws.ToString(tag.Key), aws.ToString(tag.Value)
		}),
		Template:            templateRefOf(lo.FromPtr(lo.CoalesceOrEmpty(mixed.LaunchTemplateSpecification, g.LaunchTemplate))),
		ReservationTargets:  sortedWords[string](slices.Concat(targets.CapacityReservationIds, targets.CapacityReservationResourceGroupArns)),
		OnDemandBase:        count(distribution.OnDemandBaseCapacity),
		OnDemandPercent:     int64(lo.FromPtrOr(distribution.OnDemandPercentageAboveBaseCapacity, 100)),
		MaxSpotPrice:        maxSpotPrice(distribution.SpotMaxPrice),
		DesiredCapacityType: unless("units", aws.ToString(g.DesiredCapacityType)),
		PlacementGroup:      aws.ToString(g.PlacementGroup),
		Hibernates:          lo.FromPtr(g.WarmPoolConfiguration).PoolState == autoscalingtypes.WarmPoolStateHibernated,
	}
	if len(distribution.DistributionSegments) > 0 {
		// Segments name no spot capacity.
		group.OnDemandBase, group.OnDemandPercent = 0, 100
		group.Markets, group.ReservationTypes = readSegments(distribution.DistributionSegments)
	} else if g.MixedInstancesPolicy != nil {
		group.Markets = marketsOf(group.OnDemandBase, group.OnDemandPercent)
	}
	for _, entry := range mixed.Overrides {
		group.AttributeBased = group.AttributeBased || entry.InstanceRequirements != nil
		name := aws.ToString(entry.InstanceType)
		if name == "" {
			continue
		}
		group.InstanceTypes = append(group.InstanceTypes, name)
		if own := entry.LaunchTemplateSpecification; own != nil {
			group.OwnTemplates = lo.Assign(group.OwnTemplates, map[string]capacity.TemplateRef{name: templateRefOf(*own)})
		}
		if image := aws.ToString(entry.ImageId); image != "" {
			group.OwnImages = lo.Assign(group.OwnImages, map[string]string{name: image})
		}
		if text := aws.ToString(entry.WeightedCapacity); text != "" {
			weight, err := strconv.ParseInt(text, 10, 32)
			if err != nil {
				return group, fmt.Errorf("the weight of %s in group %s: %w", name, group.Name, err)
			}
			group.Weights[name] = weight
		}
	}
	return group, nil
}

func templateRefOf(t autoscalingtypes.LaunchTemplateSpecification) capacity.TemplateRef {
	return capacity.TemplateRef{ID: aws.ToString(t.LaunchTemplateId), Name: aws.ToString(t.LaunchTemplateName), Version: aws.ToString(t.Version)}
}

func marketsOf(onDemandBase, onDemandPercent int64) []capacity.Type {
	switch {
	case onDemandPercent == 100:
		return []capacity.Type{capacity.OnDemand}
	case onDemandPercent == 0 && onDemandBase == 0:
		return []capacity.Type{capacity.Spot}
	}
	return []capacity.Type{capacity.OnDemand, capacity.Spot}
}

var segmentReservations = map[autoscalingtypes.TargetCapacityType]capacity.ReservationType{
	"on-demand-capacity-reservation":     capacity.DefaultReservation,
	"capacity-block":                     capacity.CapacityBlock,
	"interruptible-capacity-reservation": capacity.InterruptibleReservation,
}

func readSegments(segments []autoscalingtypes.DistributionSegment) (markets []capacity.Type, reservations []capacity.ReservationType) {
	for _, segment := range segments {
		for _, target := range segment.TargetCapacityTypes {
			if reservation, reserved := segmentReservations[target]; reserved {
				markets, reservations = append(markets, capacity.Reserved), append(reservations, reservation)
			} else {
				markets = append(markets, capacity.Types.ParseOrKeep(capacity.Type(target)))
			}
		}
	}
	slices.Sort(markets)
	slices.Sort(reservations)
	return slices.Compact(markets), slices.Compact(reservations)
}
