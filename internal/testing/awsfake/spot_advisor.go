package awsfake

import (
	"encoding/json"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// SpotAdvisorAction stands for a download of the Spot Advisor file, in the log and in faults.
const SpotAdvisorAction = "GetSpotAdvisorData"

// SpotAdvisorURL returns the address of the Spot Advisor file.
func (s *Server) SpotAdvisorURL() string { return s.URL + "/spot-advisor-data.json" }

var advisedPlatforms = []capacity.Platform{capacity.Linux, capacity.Windows}

// interruptionBands keeps the real file's quirk: each max is not the top of its label.
var interruptionBands = []struct {
	label string
	max   int
}{{"<5%", 5}, {"5-10%", 11}, {"10-15%", 16}, {"15-20%", 22}, {">20%", 100}}

type advice struct {
	Savings int64 `json:"s"`
	Band    int64 `json:"r"`
}

func defaultBand(region string, platform capacity.Platform, name string) int64 {
	return pick(uint64(len(interruptionBands)), region, string(platform), name)
}

func getSpotAdvice(c *call) (string, *refusal) {
	return c.server.advice.get("", func() string {
		var ranges []object
		for i, band := range interruptionBands {
			ranges = append(ranges, object{"index": i, "label": band.label, "dots": i, "max": band.max})
		}
		types := lo.SliceToMap(everyType(), func(t *instanceType) (string, object) {
			return t.Name, object{"emr": !t.BareMetal, "cores": t.VCPUs, "ram_gb": json.Number(capacity.GiB(t.MemoryMiB).StringFixed(1))}
		})
		return object{"instance_types": types, "ranges": ranges, "spot_advisor": adviceByRegion(c.server), "global_rate": "<10%"}.String()
	}), nil
}

// adviceByRegion covers the commercial partition only, as the real file does.
func adviceByRegion(s *Server) map[string]map[string]map[string]advice {
	inUse := lo.KeyBy(s.viewsInUse(), func(v *view) string { return v.Name })
	regions := map[string]map[string]map[string]advice{}
	for _, region := range lo.Union(knownRegions(), lo.Keys(inUse)) {
		if partitionOf(region).name != "aws" {
			continue
		}
		regions[region] = map[string]map[string]advice{}
		for _, platform := range advisedPlatforms {
			regions[region][spell(platform).operatingSystem] = lo.MapValues(bandsOf(inUse[region], region, platform), func(band int64, _ string) advice {
				return advice{Savings: 70 - 5*band, Band: band}
			})
		}
	}
	return regions
}

// bandsOf spares building a region that is not in use, by giving every type its default band.
func bandsOf(v *view, region string, platform capacity.Platform) map[string]int64 {
	if v != nil {
		return v.Interruptions[platform]
	}
	return lo.SliceToMap(everyType(), func(t *instanceType) (string, int64) { return t.Name, defaultBand(region, platform, t.Name) })
}
