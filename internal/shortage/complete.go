package shortage

import (
	"cmp"
	"slices"
	"time"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// A definition and its templates cost calls to AWS. The methods here tell the
// caller which of those calls would help, and take in their answers.

// NeedsDefinition reports whether a failure since that time lacks a part of its scope.
func (e Evidence) NeedsDefinition(since time.Time) bool {
	return slices.ContainsFunc(e.Failures, func(f Failure) bool { return !f.Time.Before(since) && attribute(f).lacks != lacking{} })
}

// WithDefinition returns the evidence with a definition on every failure.
func (e Evidence) WithDefinition(definition Definition) Evidence {
	return e.withEachFailure(func(f *Failure) { f.Definition = definition })
}

// NeededTemplates returns the templates that could complete a failure since that time, sorted.
func (e Evidence) NeededTemplates(since time.Time) []capacity.TemplateRef {
	var needed []capacity.TemplateRef
	for _, failure := range e.Failures {
		if !failure.Time.Before(since) {
			needed = append(needed, attribute(failure).neededTemplates()...)
		}
	}
	slices.SortFunc(needed, func(a, b capacity.TemplateRef) int {
		return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
	})
	return slices.Compact(needed)
}

// WithTemplates returns the evidence with these templates applied to its definitions.
func (e Evidence) WithTemplates(templates map[capacity.TemplateRef]capacity.TemplateVersion) Evidence {
	return e.withEachFailure(func(f *Failure) {
		f.Definition = lo.Map(f.Definition, func(s Specification, _ int) Specification {
			if template, read := templates[s.Template]; read {
				return s.withTemplate(template)
			}
			return s
		})
	})
}

// WithDenial returns the evidence with a note that AWS denied the IAM action
// that reads its definition or a template.
func (e Evidence) WithDenial(action string) Evidence {
	return e.withEachFailure(func(f *Failure) { f.DeniedAction = action })
}

// WithFormerTypes widens the definitions by the types that their group or fleet may
// still have had when it failed. AWS gives only today's definition, and the usual
// answer to a shortage is to change the type, which must not inherit the old failures.
// The evidence must be that of a single group or fleet, with its launches.
func (e Evidence) WithFormerTypes() Evidence {
	return e.withEachFailure(func(f *Failure) {
		former := formerTypes(f.Definition.instanceTypes(), e.Launches, f.Time)
		f.Definition = lo.Map(f.Definition, func(s Specification, _ int) Specification {
			s.InstanceTypes = slices.Concat(s.InstanceTypes, former)
			return s
		})
	})
}

// formerTypes returns the other types that launched since a current type last did before the failure.
func formerTypes(current []string, launches []Launch, failedAt time.Time) []string {
	if len(current) == 0 {
		return nil
	}
	var confirmed time.Time
	for _, launch := range launches {
		if launch.Time.After(confirmed) && !launch.Time.After(failedAt) && slices.Contains(current, launch.InstanceType) {
			confirmed = launch.Time
		}
	}
	var former []string
	for _, launch := range launches {
		if launch.Time.After(confirmed) && !slices.Contains(current, launch.InstanceType) && !slices.Contains(former, launch.InstanceType) {
			former = append(former, launch.InstanceType)
		}
	}
	return former
}

// withEachFailure changes a copy, since concurrent reads share the evidence.
func (e Evidence) withEachFailure(change func(*Failure)) Evidence {
	e.Failures = slices.Clone(e.Failures)
	for i := range e.Failures {
		change(&e.Failures[i])
	}
	return e
}
