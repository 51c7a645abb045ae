package inventory

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// mostVersionsAlone is how many template versions a run looks up one by one, before it lists the current ones of all templates.
const mostVersionsAlone = 2

type versionListings struct {
	versionsAsked   atomic.Int64
	templateImages  atomic.Pointer[[]string]
	currentVersions once[map[capacity.TemplateRef]*capacity.TemplateVersion]
}

// fetchTemplateVersion returns nil if the template does not exist. The listing only saves
// requests: whatever it lacks, or if it fails, the look-up gives the answer or the error.
func (r *Region) fetchTemplateVersion(ctx context.Context, ref capacity.TemplateRef) (*capacity.TemplateVersion, error) {
	if r.versionsAsked.Add(1) > mostVersionsAlone {
		current, _ := r.currentVersions.get(ctx, struct{}{}, func(ctx context.Context) (map[capacity.TemplateRef]*capacity.TemplateVersion, error) {
			current, err := r.client.CurrentTemplateVersions(ctx, r.name)
			images := lo.Uniq(lo.Map(lo.Values(current), func(version *capacity.TemplateVersion, _ int) string { return version.ImageID }))
			r.templateImages.Store(new(lo.Filter(images, isImageID)))
			return current, err
		})
		key := capacity.TemplateRef{ID: ref.ID, Version: cmp.Or(ref.Version, "$Default")}
		if ref.ID == "" {
			key.Name = ref.Name
		}
		if version := current[key]; version != nil {
			return version, nil
		}
	}
	return r.client.TemplateVersion(ctx, r.name, ref)
}
