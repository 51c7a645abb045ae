package awsapi

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

const getScores = "ec2:GetSpotPlacementScores"

// PlacementScores asks one region to rate a spot request in up to ten regions.
// EC2 returns the ten best places only. They come sorted by region and zone ID.
func (c *Client) PlacementScores(ctx context.Context, region string, request capacity.ScoreRequest, rated []string) ([]capacity.PlacementScore, error) {
	client := c.ec2(region)
	// The lists are sorted, in case another order would count as a new configuration against the daily cap.
	input := ec2.GetSpotPlacementScoresInput{
		InstanceTypes:          slices.Compact(sortedWords[string](request.InstanceTypes)),
		RegionNames:            sortedWords[string](rated),
		TargetCapacity:         aws.Int32(int32(request.Target)),
		TargetCapacityUnitType: ec2types.TargetCapacityUnitType(request.Unit),
		SingleAvailabilityZone: &request.SingleZone,
		MaxResults:             aws.Int32(1000),
	}
	return list(ctx, c, call{getScores, region}, func(ctx context.Context, token *string) (p page[capacity.PlacementScore], err error) {
		input.NextToken = token
		out, err := client.GetSpotPlacementScores(ctx, &input)
		if err != nil {
			return p, err
		}
		p = newPage[capacity.PlacementScore](out.NextToken)
		for _, row := range out.SpotPlacementScores {
			score := capacity.PlacementScore{Region: aws.ToString(row.Region), Zone: capacity.Zone{ID: aws.ToString(row.AvailabilityZoneId)}, Score: count(row.Score)}
			if score.Region == "" || row.Score == nil || (request.SingleZone && score.Zone.ID == "") {
				return p, errIncompleteRow
			}
			p.rows[score.Region+" "+score.Zone.ID] = score
		}
		return p, nil
	})
}
