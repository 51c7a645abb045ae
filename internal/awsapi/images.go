package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// Image looks up an AMI, and returns nil if the account cannot see it.
func (c *Client) Image(ctx context.Context, region, id string) (*capacity.Image, error) {
	images, err := list(ctx, c, call{"ec2:DescribeImages", region}, func(ctx context.Context, _ *string) (page[capacity.Image], error) {
		p := newPage[capacity.Image](nil)
		// A deprecated image still launches.
		out, err := c.ec2(region).DescribeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: aws.Bool(true)})
		if err != nil {
			return p, err
		}
		for _, image := range out.Images {
			if image.Architecture == "" {
				return p, errIncompleteRow
			}
			p.rows[id] = convertImage(image)
		}
		return p, nil
	})
	return first(images, err, "InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed")
}

func convertImage(image ec2types.Image) capacity.Image {
	rules := lo.FromPtr(image.InstanceTypeSpecification)
	pattern := func(item ec2types.InstanceTypeItem, _ int) capacity.Pattern {
		return capacity.Pattern(aws.ToString(item.InstanceType))
	}
	converted := capacity.Image{
		ID:               aws.ToString(image.ImageId),
		Architecture:     capacity.Architecture(image.Architecture),
		BootMode:         string(image.BootMode),
		ENA:              aws.ToBool(image.EnaSupport),
		Paravirtual:      image.VirtualizationType == ec2types.VirtualizationTypeParavirtual,
		RootDeviceType:   string(image.RootDeviceType),
		SupportedTypes:   lo.Map(rules.SupportedInstanceTypes, pattern),
		UnsupportedTypes: lo.Map(rules.UnsupportedInstanceTypes, pattern),
	}
	switch {
	case image.PlatformDetails != nil:
		converted.Platform = capacity.Platforms.ParseOrKeep(capacity.Platform(*image.PlatformDetails))
	case image.Platform != "":
		converted.Platform = capacity.Platforms.ParseOrKeep(capacity.Platform(image.Platform))
	default:
		converted.Platform = capacity.Linux
	}
	// An image without a boot mode boots in its architecture's default.
	if converted.BootMode == "" {
		arm := converted.Architecture == capacity.ARM64 || converted.Architecture == capacity.ARM64Mac
		converted.BootMode = lo.Ternary(arm, "uefi", "legacy-bios")
	}
	return converted
}
