package awsapi

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// ImagesPerRequest is EC2's limit on the values of filters.
const ImagesPerRequest = 200

// Images looks up AMIs by ID, and leaves out those that the account cannot see.
func (c *Client) Images(ctx context.Context, region string, ids []string) (map[string]*capacity.Image, error) {
	// A deprecated image still launches.
	input := ec2.DescribeImagesInput{ImageIds: ids, IncludeDeprecated: aws.Bool(true)}
	if len(ids) > 1 {
		// One missing ID would fail the request for all. A filter just matches less.
		input.ImageIds, input.Filters = nil, []ec2types.Filter{{Name: aws.String("image-id"), Values: ids}}
	}
	images, err := list(ctx, c, call{"ec2:DescribeImages", region}, func(ctx context.Context, token *string) (p page[*capacity.Image], err error) {
		input.NextToken = token
		out, err := c.ec2(region).DescribeImages(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[*capacity.Image](out.NextToken)
		for _, image := range out.Images {
			if image.ImageId == nil || image.Architecture == "" {
				return p, errIncompleteRow
			}
			p.rows[*image.ImageId] = new(convertImage(image))
		}
		return p, nil
	})
	if hasCode(err, "InvalidAMIID.NotFound", "InvalidAMIID.Unavailable", "InvalidAMIID.Malformed") {
		return nil, nil
	}
	return lo.KeyBy(images, func(image *capacity.Image) string { return image.ID }), err
}

func convertImage(image ec2types.Image) capacity.Image {
	rules := lo.FromPtr(image.InstanceTypeSpecification)
	pattern := func(item ec2types.InstanceTypeItem, _ int) capacity.Pattern {
		return capacity.Pattern(aws.ToString(item.InstanceType))
	}
	converted := capacity.Image{
		ID:               aws.ToString(image.ImageId),
		Architecture:     capacity.Architecture(image.Architecture),
		BootMode:         bootMode(string(image.BootMode), image.Architecture),
		ENA:              aws.ToBool(image.EnaSupport),
		Paravirtual:      image.VirtualizationType == ec2types.VirtualizationTypeParavirtual,
		RootDeviceType:   string(image.RootDeviceType),
		Platform:         platformOf(image.PlatformDetails, image.Platform),
		TPM:              image.TpmSupport != "",
		Marketplace:      fromMarketplace(image.ProductCodes),
		RootDevice:       aws.ToString(image.RootDeviceName),
		Volumes:          map[string]int64{},
		SupportedTypes:   lo.Map(rules.SupportedInstanceTypes, pattern),
		UnsupportedTypes: lo.Map(rules.UnsupportedInstanceTypes, pattern),
	}
	for _, mapping := range image.BlockDeviceMappings {
		if mapping.Ebs != nil {
			converted.Volumes[aws.ToString(mapping.DeviceName)] = count(mapping.Ebs.VolumeSize)
		}
	}
	return converted
}

// imageOfInstance reads what an instance has kept of its image. Its owner can have added ENA since.
func imageOfInstance(i ec2types.Instance) capacity.Image {
	return capacity.Image{
		ID:             aws.ToString(i.ImageId),
		Architecture:   capacity.Architecture(i.Architecture),
		BootMode:       bootMode(cmp.Or(string(i.BootMode), string(i.CurrentInstanceBootMode)), i.Architecture),
		ENA:            aws.ToBool(i.EnaSupport),
		Paravirtual:    i.VirtualizationType == ec2types.VirtualizationTypeParavirtual,
		RootDeviceType: string(i.RootDeviceType),
		Platform:       platformOf(i.PlatformDetails, i.Platform),
		TPM:            aws.ToString(i.TpmSupport) != "",
		Marketplace:    fromMarketplace(i.ProductCodes),
	}
}

// bootMode gives an image without a boot mode its architecture's default.
func bootMode(mode string, architecture ec2types.ArchitectureValues) string {
	return cmp.Or(mode, lo.Ternary(architecture == ec2types.ArchitectureValuesArm64, "uefi", "legacy-bios"))
}

func platformOf(details *string, platform ec2types.PlatformValues) capacity.Platform {
	return capacity.Platforms.ParseOrKeep(capacity.Platform(cmp.Or(aws.ToString(details), string(platform), string(capacity.Linux))))
}

func fromMarketplace(codes []ec2types.ProductCode) bool {
	return slices.ContainsFunc(codes, func(code ec2types.ProductCode) bool {
		return code.ProductCodeType == ec2types.ProductCodeValuesMarketplace
	})
}
