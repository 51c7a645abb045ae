package awsapi

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// mostTemplatePages keeps the listing shorter than the catalog's, in an account with thousands of templates.
const mostTemplatePages = 5

// CurrentTemplateVersions lists the latest and the default version of a region's templates, or of as many as a
// few pages hold. Each stands under its number, and under $Default if it is that, by the template's ID and by its name.
// It stands under $Latest only if the listing is whole, since a later page may hold a higher number.
func (c *Client) CurrentTemplateVersions(ctx context.Context, region string) (map[capacity.TemplateRef]*capacity.TemplateVersion, error) {
	type row struct {
		id, name  string
		number    int64
		isDefault bool
		version   capacity.TemplateVersion
	}
	client, pages, whole := c.ec2(region), 0, true
	rows, err := list(ctx, c, call{"ec2:DescribeLaunchTemplateVersions", region}, func(ctx context.Context, token *string) (p page[row], err error) {
		out, err := client.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{
			Versions: []string{"$Latest", "$Default"}, MaxResults: aws.Int32(200), NextToken: token,
		})
		if err != nil {
			return p, err
		}
		p = newPage[row](out.NextToken)
		if pages++; pages == mostTemplatePages && aws.ToString(p.next) != "" {
			p.next, whole = nil, false
		}
		for _, v := range out.LaunchTemplateVersions {
			if v.LaunchTemplateId == nil || v.LaunchTemplateName == nil || v.VersionNumber == nil {
				return p, errIncompleteRow
			}
			p.rows[*v.LaunchTemplateId+" "+strconv.FormatInt(*v.VersionNumber, 10)] = row{
				*v.LaunchTemplateId, *v.LaunchTemplateName, *v.VersionNumber, aws.ToBool(v.DefaultVersion),
				convertTemplateVersion(*v.LaunchTemplateId, lo.FromPtr(v.LaunchTemplateData)),
			}
		}
		return p, nil
	})
	latest := map[string]int64{}
	for _, r := range rows {
		latest[r.id] = max(latest[r.id], r.number)
	}
	versions := map[capacity.TemplateRef]*capacity.TemplateVersion{}
	for _, r := range rows {
		for name, applies := range map[string]bool{strconv.FormatInt(r.number, 10): true, "$Default": r.isDefault, "$Latest": whole && r.number == latest[r.id]} {
			if applies {
				versions[capacity.TemplateRef{ID: r.id, Version: name}], versions[capacity.TemplateRef{Name: r.name, Version: name}] = &r.version, &r.version
			}
		}
	}
	return versions, err
}
