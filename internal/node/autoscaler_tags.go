package node

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// TaintEffects reads the effect of a taint, as Kubernetes or EKS spells it.
var TaintEffects = capacity.Vocabulary[string]{
	Words: []string{"NoSchedule", "NoExecute", "PreferNoSchedule"},
	Aliases: map[string]string{
		"NO_SCHEDULE": "NoSchedule", "NO_EXECUTE": "NoExecute", "PREFER_NO_SCHEDULE": "PreferNoSchedule",
	},
}

const (
	nodeTemplatePrefix = "k8s.io/cluster-autoscaler/node-template/"
	// These are the limits of an Auto Scaling tag.
	maxTagKeyLength   = 128
	maxTagValueLength = 256
)

// AutoscalerTags returns the Auto Scaling group tags from which the cluster
// autoscaler learns what a node of an empty group would be like.
func AutoscalerTags(labels map[string]string, taints []capacity.Taint, resources map[string]string) (map[string]string, error) {
	tags := tagSet{}
	// Keys are sorted so that the same input always gives the same error.
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if err := tags.add("label", key, labels[key]); err != nil {
			return nil, err
		}
	}
	for _, taint := range taints {
		effect, err := TaintEffects.Parse(taint.Effect)
		if err != nil {
			return nil, fmt.Errorf("effect of taint %q: %w", taint.Key, err)
		}
		if err := tags.add("taint", taint.Key, strings.TrimSpace(taint.Value)+":"+effect); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		if _, err := parseAmount(strings.TrimSpace(name), resources[name]); err != nil {
			return nil, fmt.Errorf("resource %q: %w", name, err)
		}
		if err := tags.add("resources", name, resources[name]); err != nil {
			return nil, err
		}
	}
	return tags, nil
}

type tagSet map[string]string

func (tags tagSet) add(section, key, value string) error {
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	kind := strings.TrimSuffix(section, "s")
	tag := nodeTemplatePrefix + section + "/" + key
	earlier, repeated := tags[tag]
	switch {
	case key == "":
		return fmt.Errorf("a %s has an empty key", kind)
	case utf8.RuneCountInString(tag) > maxTagKeyLength || utf8.RuneCountInString(value) > maxTagValueLength:
		return fmt.Errorf("%s %q is too long for an Auto Scaling tag, which takes %d characters in its key and %d in its value",
			kind, key, maxTagKeyLength, maxTagValueLength)
	case repeated && earlier != value:
		// Dropping either would start nodes for pods that cannot run on them.
		return fmt.Errorf("%s %q is given as both %q and %q, and its tag can hold only one", kind, key, earlier, value)
	}
	tags[tag] = value
	return nil
}
