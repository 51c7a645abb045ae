package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// People write and edit snapshots, so their words are read as those of a configuration are.
// An unknown word stays, since a recorded file holds whatever AWS has added.

var (
	architectures = capacity.Vocabulary[capacity.Architecture]{
		Words: append(slices.Clone(capacity.Architectures.Words), "i386"), Aliases: capacity.Architectures.Aliases,
	}
	usageClasses    = capacity.Vocabulary[string]{Words: []string{"on-demand", "spot", "capacity-block"}, Aliases: capacity.Types.Untyped().Aliases}
	rootDeviceTypes = capacity.Vocabulary[string]{Words: []string{"ebs", "instance-store"}}
	makers          = capacity.Vocabulary[string]{Words: []string{"amd", "apple", "aws", "intel", "nvidia"}, Aliases: map[string]string{"amazon": "aws", "amazon-web-services": "aws"}}
	zoneTypes       = capacity.Vocabulary[string]{Words: []string{capacity.OrdinaryZone, "local-zone", "wavelength-zone"}}
)

// readWord refuses an empty word, which is what a null becomes, and one that is a letter away from a known word.
func readWord[W ~string](field string, vocabulary capacity.Vocabulary[W], word *W) error {
	if slices.Contains(vocabulary.Words, *word) {
		return nil
	}
	known, err := vocabulary.Parse(string(*word))
	if err == nil {
		*word = known
		return nil
	}
	text := capacity.Kebab(string(*word))
	if text == "" {
		return fmt.Errorf("%s has a null or an empty word", field)
	}
	if nearest := capacity.Nearest(text, capacity.Strings(vocabulary.Words)); levenshtein.Distance(text, capacity.Kebab(nearest), nil) == 1 {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

func readWords[W ~string](field string, vocabulary capacity.Vocabulary[W], words []W) error {
	defer slices.Sort(words)
	for i := range words {
		if err := readWord(field, vocabulary, &words[i]); err != nil {
			return err
		}
	}
	return nil
}

func readTypeWords(t *capacity.InstanceType) error {
	t.Hypervisor, t.LocalStorage.Type = capacity.Kebab(t.Hypervisor), capacity.Kebab(t.LocalStorage.Type)
	err := cmp.Or(readMaker("cpu_manufacturer", &t.CPUManufacturer),
		readWords("architectures", architectures, t.Architectures), readWords("features", capacity.Features, t.Features),
		readWords("usage_classes", usageClasses, t.UsageClasses), readWords("root_device_types", rootDeviceTypes, t.RootDeviceTypes),
	)
	for i := range t.Accelerators {
		device := &t.Accelerators[i]
		device.Name = capacity.Kebab(device.Name)
		err = cmp.Or(err, readMaker("manufacturer", &device.Manufacturer), readWord("the type of an accelerator", capacity.AcceleratorTypes, &device.Type))
	}
	return err
}

func readMaker(field string, maker *string) error {
	if *maker = capacity.Kebab(*maker); *maker == "" {
		return nil
	}
	return readWord(field, makers, maker)
}

var currencyCode = regexp.MustCompile(`^([A-Z]{3})?$`)

func tidyName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// tidyKeys is for maps by the name of a region, a type or a zone.
func tidyKeys[V any](field string, entries map[string]V, tidy func(string) string) error {
	for _, key := range slices.Sorted(maps.Keys(lo.OmitBy(entries, func(key string, _ V) bool { return tidy(key) == key }))) {
		if lo.HasKey(entries, tidy(key)) {
			return fmt.Errorf("%s has %s twice", field, tidy(key))
		}
		entries[tidy(key)] = entries[key]
		delete(entries, key)
	}
	return nil
}

// readRegionWords also turns the names of zones into their IDs.
func readRegionWords(record regionRecord) error {
	err := cmp.Or(tidyKeys("offerings", record.Offerings, tidyName), tidyKeys("instance_types", record.InstanceTypes, tidyName))
	for i := range record.Zones {
		zone := &record.Zones[i]
		zone.ID, zone.Name = tidyName(zone.ID), tidyName(zone.Name)
		err = cmp.Or(err, readWord("the type of a zone", zoneTypes, &zone.Type))
	}
	declared := capacity.Catalog{Zones: record.Zones}
	zoneID := func(text string) string {
		zone, _ := declared.Zone(tidyName(text))
		return cmp.Or(zone.ID, tidyName(text))
	}
	// EC2 may speak of a Local or Wavelength Zone that the account cannot use. Their IDs have more than two parts.
	undeclared := func(id string) bool {
		_, found := declared.Zone(id)
		return !found && (strings.Count(id, "-") < 2 || !strings.Contains(id, "az") && !strings.Contains(id, "wlz"))
	}
	for _, name := range slices.Sorted(maps.Keys(record.Offerings)) {
		ids := lo.Map(record.Offerings[name], func(text string, _ int) string { return zoneID(text) })
		if id, found := lo.Find(ids, undeclared); found {
			err = cmp.Or(err, fmt.Errorf("%s is offered in %q, which is not among its zones", name, id))
		}
		slices.Sort(ids)
		record.Offerings[name] = slices.Compact(ids)
	}
	for i := range record.OnDemand {
		table := &record.OnDemand[i]
		if table.Currency = strings.ToUpper(strings.TrimSpace(table.Currency)); !currencyCode.MatchString(table.Currency) {
			err = cmp.Or(err, fmt.Errorf("the currency %q is not a code such as USD", table.Currency))
		}
		err = cmp.Or(err, tidyKeys("on_demand_prices", table.Prices, tidyName),
			readWord("the platform of on_demand_prices", capacity.Platforms, &table.Platform), readWord("the tenancy of on_demand_prices", capacity.Tenancies, &table.Tenancy))
	}
	for i := range record.Spot {
		table := &record.Spot[i]
		err = cmp.Or(err, tidyKeys("spot_prices", table.Prices, tidyName), readWord("the platform of spot_prices", capacity.Platforms, &table.Platform))
		for _, name := range slices.Sorted(maps.Keys(table.Prices)) {
			err = cmp.Or(err, tidyKeys("the spot price of "+name, table.Prices[name], zoneID))
			if ids := lo.Keys(table.Prices[name]); len(record.Offerings[name]) > 0 && len(ids) > 0 && lo.EveryBy(ids, undeclared) {
				err = cmp.Or(err, fmt.Errorf("%s has a spot price in %q, which is not among its zones", name, slices.Min(ids)))
			}
		}
	}
	return err
}
