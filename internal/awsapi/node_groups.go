package awsapi

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// eksNotFound covers both a missing cluster and a missing group.
const eksNotFound = "ResourceNotFoundException"

// NodeGroupNames lists a cluster's node groups. A cluster that does not exist has none.
func (c *Client) NodeGroupNames(ctx context.Context, region, cluster string) ([]string, error) {
	client := c.eks(region)
	names, err := list(ctx, c, call{"eks:ListNodegroups", region}, func(ctx context.Context, token *string) (page[string], error) {
		out, err := client.ListNodegroups(ctx, &eks.ListNodegroupsInput{ClusterName: &cluster, MaxResults: aws.Int32(100), NextToken: token})
		if err != nil {
			return page[string]{}, err
		}
		return page[string]{rows: lo.KeyBy(out.Nodegroups, func(name string) string { return name }), next: out.NextToken}, nil
	})
	if hasCode(err, eksNotFound) {
		return nil, nil
	}
	return names, err
}

// NodeGroup looks up a node group, and returns nil if it or its cluster does not exist.
func (c *Client) NodeGroup(ctx context.Context, region, cluster, name string) (*capacity.NodeGroup, error) {
	groups, err := list(ctx, c, call{"eks:DescribeNodegroup", region}, func(ctx context.Context, _ *string) (page[capacity.NodeGroup], error) {
		p := newPage[capacity.NodeGroup](nil)
		out, err := c.eks(region).DescribeNodegroup(ctx, &eks.DescribeNodegroupInput{ClusterName: &cluster, NodegroupName: &name})
		if err != nil {
			return p, err
		}
		if out.Nodegroup == nil || out.Nodegroup.NodegroupName == nil {
			return p, errIncompleteRow
		}
		p.rows[name] = convertNodeGroup(*out.Nodegroup)
		return p, nil
	})
	return first(groups, err, eksNotFound)
}

// Cluster looks up an EKS cluster, and returns nil if it does not exist.
func (c *Client) Cluster(ctx context.Context, region, name string) (*capacity.Cluster, error) {
	clusters, err := list(ctx, c, call{"eks:DescribeCluster", region}, func(ctx context.Context, _ *string) (page[capacity.Cluster], error) {
		p := newPage[capacity.Cluster](nil)
		out, err := c.eks(region).DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
		if err != nil {
			return p, err
		}
		if out.Cluster == nil || out.Cluster.Name == nil {
			return p, errIncompleteRow
		}
		p.rows[name] = capacity.Cluster{Name: name, IPv6: lo.FromPtr(out.Cluster.KubernetesNetworkConfig).IpFamily == ekstypes.IpFamilyIpv6}
		return p, nil
	})
	return first(clusters, err, eksNotFound)
}

func convertNodeGroup(g ekstypes.Nodegroup) capacity.NodeGroup {
	template, scaling := lo.FromPtr(g.LaunchTemplate), lo.FromPtr(g.ScalingConfig)
	group := capacity.NodeGroup{
		Cluster:        aws.ToString(g.ClusterName),
		Name:           aws.ToString(g.NodegroupName),
		Created:        aws.ToTime(g.CreatedAt),
		Status:         string(g.Status),
		InstanceTypes:  g.InstanceTypes,
		CapacityType:   string(g.CapacityType),
		AMIType:        string(g.AmiType),
		ReleaseVersion: aws.ToString(g.ReleaseVersion),
		DiskSizeGiB:    count(g.DiskSize),
		SubnetIDs:      sortedWords[string](g.Subnets),
		Template:       capacity.TemplateRef{ID: aws.ToString(template.Id), Name: aws.ToString(template.Name), Version: aws.ToString(template.Version)},
		Size:           capacity.GroupSize{Desired: count(scaling.DesiredSize), Min: count(scaling.MinSize), Max: count(scaling.MaxSize)},
		Tags:           g.Tags,
		Labels:         g.Labels,
	}
	for _, owned := range lo.FromPtr(g.Resources).AutoScalingGroups {
		group.AutoScalingGroups = append(group.AutoScalingGroups, aws.ToString(owned.Name))
	}
	slices.Sort(group.AutoScalingGroups)
	for _, taint := range g.Taints {
		group.Taints = append(group.Taints, capacity.Taint{Key: aws.ToString(taint.Key), Value: aws.ToString(taint.Value), Effect: string(taint.Effect)})
	}
	for _, issue := range lo.FromPtr(g.Health).Issues {
		group.HealthIssues = append(group.HealthIssues, capacity.HealthIssue{
			Code: string(issue.Code), Message: aws.ToString(issue.Message), ResourceIDs: sortedWords[string](issue.ResourceIds),
		})
	}
	slices.SortFunc(group.HealthIssues, func(a, b capacity.HealthIssue) int {
		return cmp.Or(cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message), slices.Compare(a.ResourceIDs, b.ResourceIDs))
	})
	return group
}
