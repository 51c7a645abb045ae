package awsapi

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// LaunchTemplates lists every launch template of a region.
func (c *Client) LaunchTemplates(ctx context.Context, region string) ([]capacity.LaunchTemplate, error) {
	client := c.ec2(region)
	return list(ctx, c, call{"ec2:DescribeLaunchTemplates", region}, func(ctx context.Context, token *string) (p page[capacity.LaunchTemplate], err error) {
		out, err := client.DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{MaxResults: aws.Int32(200), NextToken: token})
		if err != nil {
			return p, err
		}
		p = newPage[capacity.LaunchTemplate](out.NextToken)
		for _, template := range out.LaunchTemplates {
			if template.LaunchTemplateId == nil || template.LaunchTemplateName == nil {
				return p, errIncompleteRow
			}
			p.rows[*template.LaunchTemplateId] = capacity.LaunchTemplate{
				ID: *template.LaunchTemplateId, Name: *template.LaunchTemplateName, Created: aws.ToTime(template.CreateTime), Tags: tagMap(template.Tags),
			}
		}
		return p, nil
	})
}

// TemplateVersion looks up one version of a launch template, and returns nil if
// the template does not exist.
func (c *Client) TemplateVersion(ctx context.Context, region string, ref capacity.TemplateRef) (*capacity.TemplateVersion, error) {
	input := ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{cmp.Or(ref.Version, "$Default")}}
	if ref.ID != "" {
		input.LaunchTemplateId = &ref.ID
	} else {
		input.LaunchTemplateName = &ref.Name
	}
	versions, err := list(ctx, c, call{"ec2:DescribeLaunchTemplateVersions", region}, func(ctx context.Context, token *string) (p page[capacity.TemplateVersion], err error) {
		input.NextToken = token
		out, err := c.ec2(region).DescribeLaunchTemplateVersions(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[capacity.TemplateVersion](out.NextToken)
		for _, version := range out.LaunchTemplateVersions {
			if version.LaunchTemplateId == nil {
				return p, errIncompleteRow
			}
			p.rows[*version.LaunchTemplateId] = convertTemplateVersion(*version.LaunchTemplateId, lo.FromPtr(version.LaunchTemplateData))
		}
		return p, nil
	})
	return first(versions, err, "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateName.NotFoundException")
}

func convertTemplateVersion(id string, data ec2types.ResponseLaunchTemplateData) capacity.TemplateVersion {
	placement := lo.FromPtr(data.Placement)
	target := lo.FromPtr(data.CapacityReservationSpecification).CapacityReservationTarget
	version := capacity.TemplateVersion{
		TemplateID:          id,
		InstanceType:        string(data.InstanceType),
		AttributeBased:      data.InstanceRequirements != nil,
		Zone:                cmp.Or(aws.ToString(placement.AvailabilityZoneId), aws.ToString(placement.AvailabilityZone)),
		MarketType:          string(lo.FromPtr(data.InstanceMarketOptions).MarketType),
		MaxSpotPrice:        maxSpotPrice(lo.FromPtr(lo.FromPtr(data.InstanceMarketOptions).SpotOptions).MaxPrice),
		ReservationID:       aws.ToString(lo.FromPtr(target).CapacityReservationId),
		ReservationGroupARN: aws.ToString(lo.FromPtr(target).CapacityReservationResourceGroupArn),
		ImageID:             aws.ToString(data.ImageId),
		Volumes:             map[string]int64{},
		Launch:              templateSettings(data),
	}
	for _, networkInterface := range data.NetworkInterfaces {
		if count(networkInterface.DeviceIndex) == 0 && count(networkInterface.NetworkCardIndex) == 0 {
			version.SubnetID = aws.ToString(networkInterface.SubnetId)
		}
	}
	for _, mapping := range data.BlockDeviceMappings {
		if size := count(lo.FromPtr(mapping.Ebs).VolumeSize); size > 0 {
			version.Volumes[aws.ToString(mapping.DeviceName)] = size
		}
	}
	return version
}
