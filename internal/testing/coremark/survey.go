package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/reference"
)

// survey is what the ratios are worked out from. Both maps are keyed by the name of a type.
type survey struct {
	perVCPU           map[string]decimal.Decimal
	processors        map[string]processor
	firstDay, lastDay string
}

// processor is all that EC2 says of a type's processor. It does not name the model.
type processor struct {
	manufacturer   string
	clockGHz       json.Number
	threadsPerCore int64
}

func readSurvey(folder string) (*survey, error) {
	s := &survey{perVCPU: map[string]decimal.Decimal{}, processors: map[string]processor{}}
	vcpus, err := karpenterVCPUs(filepath.Join(folder, "karpenter-labels-and-allocatable.json.gz"))
	if err != nil {
		return nil, err
	}
	records, err := reference.ReadPacked[map[string]struct {
		VCpuInfo      struct{ DefaultVCpus, DefaultThreadsPerCore int64 }
		ProcessorInfo struct {
			Manufacturer             string
			SustainedClockSpeedInGhz json.Number
		}
	}](recordsFile)
	if err != nil {
		return nil, err
	}
	for name, record := range records {
		vcpus[name] = record.VCpuInfo.DefaultVCpus
		s.processors[name] = processor{record.ProcessorInfo.Manufacturer, record.ProcessorInfo.SustainedClockSpeedInGhz, record.VCpuInfo.DefaultThreadsPerCore}
	}
	return s, s.readScores(filepath.Join(folder, "measured-instance-types.csv"), vcpus)
}

// karpenterVCPUs covers the measured types that are newer than the built-in catalog.
func karpenterVCPUs(path string) (map[string]int64, error) {
	types, err := reference.ReadPacked[map[string]struct {
		Labels struct {
			VCPUs int64 `json:"karpenter.k8s.aws/instance-cpu,string"`
		}
	}](path)
	vcpus := map[string]int64{}
	for name, t := range types {
		vcpus[name] = t.Labels.VCPUs
	}
	return vcpus, err
}

// readScores leaves out a type whose number of vCPUs no source gives.
func (s *survey) readScores(path string, vcpus map[string]int64) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	columns := []string{"instance_type", "measured_on", "coremark_per_second"}
	if len(rows) < 2 || len(rows[0]) < len(columns) || !slices.Equal(rows[0][:len(columns)], columns) {
		return fmt.Errorf("%s needs rows whose columns start with %v", path, columns)
	}
	for _, row := range rows[1:] {
		name, day := row[0], row[1]
		score, err := capacity.ParseDecimal(row[2])
		if err != nil {
			return fmt.Errorf("the score of %s: %w", name, err)
		}
		if vcpus[name] > 0 && score.IsPositive() {
			s.perVCPU[name] = score.Div(decimal.NewFromInt(vcpus[name]))
			s.firstDay, s.lastDay = min(cmp.Or(s.firstDay, day), day), max(s.lastDay, day)
		}
	}
	if len(byFamily(s.perVCPU)[baseline]) == 0 {
		return fmt.Errorf("%s has no score of the %s family", path, baseline)
	}
	return nil
}
