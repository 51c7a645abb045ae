package inventory

import (
	"context"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/shortage"
)

// The calls here only complete failures, and an IAM policy that is enough to read
// the failures may not allow them. So a denial is noted in the evidence, and is no
// error. An outage still is one, since the answer would otherwise change with it.

// withGroupDefinition adds a group's definition to its failures, if one of them lacks something.
func (r shortageRead) withGroupDefinition(ctx context.Context, evidence shortage.Evidence, name string, need Need) (shortage.Evidence, error) {
	if !evidence.NeedsDefinition(r.since()) {
		return evidence, nil
	}
	groups, err := r.allGroups(ctx)
	if action := DeniedAction(err); action != "" {
		return evidence.WithDenial(action), nil
	}
	group, exists := lo.Find(groups, func(g capacity.AutoScalingGroup) bool { return g.Name == name })
	if !exists {
		return evidence, err
	}
	return r.withTemplates(ctx, evidence.WithDefinition(shortage.GroupDefinition(group)), need)
}

// withTemplates reads the launch templates that could complete a failure.
func (r shortageRead) withTemplates(ctx context.Context, evidence shortage.Evidence, need Need) (shortage.Evidence, error) {
	refs := evidence.NeededTemplates(r.since())
	if len(refs) == 0 {
		return evidence, nil
	}
	type outcome struct {
		version      *capacity.TemplateVersion
		deniedAction string
	}
	outcomes, err := Each(ctx, refs, func(ctx context.Context, ref capacity.TemplateRef) (outcome, error) {
		version, err := r.TemplateVersion(ctx, ref, need.Argument)
		if action := DeniedAction(err); action != "" || IsDeletedTemplate(err) {
			return outcome{deniedAction: action}, nil
		}
		return outcome{version: version}, err
	})
	versions := map[capacity.TemplateRef]capacity.TemplateVersion{}
	for i, read := range outcomes {
		switch {
		case read.version != nil:
			versions[refs[i]] = *read.version
		case read.deniedAction != "":
			evidence = evidence.WithDenial(read.deniedAction)
		}
	}
	return evidence.WithTemplates(versions), err
}
