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
