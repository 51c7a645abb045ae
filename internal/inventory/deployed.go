package inventory

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/awsapi"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

type deployedListings struct {
	groups         once[[]capacity.AutoScalingGroup]
	templates      once[[]capacity.LaunchTemplate]
	versions       memo[capacity.TemplateRef, *capacity.TemplateVersion]
	clusterNames   once[[]string]
	nodeGroupNames memo[string, []string]
	nodeGroups     memo[nodeGroupKey, *capacity.NodeGroup]
	instances      once[instanceIndex]
}

type nodeGroupKey struct{ cluster, name string }

// AutoScalingGroups returns all of the region's, even those that are being deleted.
func (r *Region) AutoScalingGroups(ctx context.Context, argument string) ([]capacity.AutoScalingGroup, error) {
	return listing(ctx, r, &r.groups, Need{"Auto Scaling groups", argument}, (*awsapi.Client).AutoScalingGroups)
}

// ClusterNames returns those of the region's EKS clusters.
func (r *Region) ClusterNames(ctx context.Context) ([]string, error) {
	return listing(ctx, r, &r.clusterNames, Need{What: "EKS clusters"}, (*awsapi.Client).ClusterNames)
}

// NodeGroupNames returns those of a cluster, and none if it does not exist.
func (r *Region) NodeGroupNames(ctx context.Context, cluster, argument string) ([]string, error) {
	return live(ctx, r, &r.nodeGroupNames, cluster, Need{"node groups", argument}, func(ctx context.Context) ([]string, error) {
		return r.client.NodeGroupNames(ctx, r.name, cluster)
	})
}

// NodeGroup returns nil if the group or its cluster does not exist.
func (r *Region) NodeGroup(ctx context.Context, cluster, name, argument string) (*capacity.NodeGroup, error) {
	return live(ctx, r, &r.nodeGroups, nodeGroupKey{cluster, name}, Need{"the node group", argument}, func(ctx context.Context) (*capacity.NodeGroup, error) {
		return r.client.NodeGroup(ctx, r.name, cluster, name)
	})
}

// LaunchTemplates returns all of the region's.
func (r *Region) LaunchTemplates(ctx context.Context, argument string) ([]capacity.LaunchTemplate, error) {
	return listing(ctx, r, &r.templates, Need{"launch templates", argument}, (*awsapi.Client).LaunchTemplates)
}

// TemplateVersion reads a version that some object names, so its absence is an error.
func (r *Region) TemplateVersion(ctx context.Context, ref capacity.TemplateRef, argument string) (*capacity.TemplateVersion, error) {
	return live(ctx, r, &r.versions, ref, Need{"the launch template", argument}, func(ctx context.Context) (*capacity.TemplateVersion, error) {
		version, err := r.fetchTemplateVersion(ctx, ref)
		if version == nil && err == nil {
			err = fmt.Errorf("version %s of launch template %s %w", cmp.Or(ref.Version, "$Default"), cmp.Or(ref.ID, ref.Name), errNoTemplate)
		}
		return version, err
	})
}

var errNoTemplate = errors.New("does not exist")

// IsDeletedTemplate reports whether TemplateVersion failed because the template or its version is gone.
func IsDeletedTemplate(err error) bool {
	return errors.Is(err, errNoTemplate) || awsapi.IsMissingTemplateVersion(err)
}
