package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/samber/lo"
)

// ClusterNames lists a region's EKS clusters.
func (c *Client) ClusterNames(ctx context.Context, region string) ([]string, error) {
	client := c.eks(region)
	return list(ctx, c, call{"eks:ListClusters", region}, func(ctx context.Context, token *string) (page[string], error) {
		out, err := client.ListClusters(ctx, &eks.ListClustersInput{MaxResults: aws.Int32(100), NextToken: token})
		if err != nil {
			return page[string]{}, err
		}
		return page[string]{rows: lo.KeyBy(out.Clusters, func(name string) string { return name }), next: out.NextToken}, nil
	})
}
