package provider_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/shopspring/decimal"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/awsfake"
)

// This file makes the account and the configurations behind testdata/answers.txt.
// Any change to what it draws, or to the order of the draws, changes the answers.

// seededRegions has a healthy region, and one with an impaired zone and a full subnet.
var seededRegions = []string{"us-east-1", "us-west-2"}

// seededTypes are those that the account's objects hold.
var seededTypes = strings.Fields(`c5.large c5.xlarge c6i.large c6i.2xlarge m5.large m5.xlarge m5.2xlarge m5a.xlarge m6i.large m6i.xlarge
	m7i.large m7i.xlarge r5.large r5.xlarge r6i.large t3.large m6g.large g5.xlarge`)

const seededObjects = 8

type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 1))} }

func roll[T any](d dice, faces ...T) T { return faces[d.IntN(len(faces))] }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

// some returns from one to most different words.
func (d dice) some(most int, words []string) []string {
	return lo.Map(d.Perm(len(words))[:1+d.IntN(most)], func(i, _ int) string { return words[i] })
}

func zoneIDs(r *awsfake.Region) []string {
	return lo.Map(r.Zones, func(z awsfake.Zone, _ int) string { return z.ID })
}

func furnishSeededAccount(r *awsfake.Region) {
	r.KeepTypes("c5.*", "c6i.*large", "m5.*", "m5a.*", "m6i.*large", "m7i.*large", "m7i-flex.*", "r5.*large", "r6i.large", "t3.*", "m6g.*large", "g5.*", "g4dn.xlarge", "c4.large", "i3.large")
	d, zones := newDice(len(r.Zones)), zoneIDs(r)
	if r.Name != seededRegions[0] {
		r.Zone(zones[0]).State, r.Subnet(awsfake.SubnetID(zones[1])).AvailableIPs = "impaired", 0
	}
	r.Quotas[capacity.Quota{Class: "g-and-vt", Market: capacity.Spot}], r.Quotas[capacity.Quota{Class: "standard", Market: capacity.OnDemand}] = 0, 48
	for _, name := range seededTypes {
		r.SetSpotHistory(name, r.Offered[name][0], lo.Times(6, func(int) awsfake.SpotRecord {
			return awsfake.SpotRecord{Time: awsfake.Now.Add(-time.Duration(d.IntN(20*24*60)) * time.Minute), Price: decimal.New(int64(10+d.IntN(90)), -3)}
		})...)
	}
	for i := range seededObjects {
		furnishSeededObjects(d, r, i)
	}
}

// furnishSeededObjects adds one object of each kind, all with one name.
func furnishSeededObjects(d dice, r *awsfake.Region, i int) {
	name, id := fmt.Sprint("object-", i), fmt.Sprintf("%017d", i)
	// Half of the objects hold only types that pass the default filters.
	types := seededTypes[:len(seededTypes)-3*(i%2)]
	own := roll(d, types...)
	zone := roll(d, r.Offered[own]...)
	total := int64(1 + d.IntN(6))
	r.Reservations = append(r.Reservations, capacity.Reservation{
		ID: "cr-" + id, InstanceType: own, ZoneID: zone, Total: total, Available: total - 1,
		Match: roll(d, capacity.Open, capacity.Open, capacity.Targeted), Tags: map[string]string{"team": roll(d, "web", "db")},
	})
	version := capacity.TemplateVersion{InstanceType: own, Zone: roll(d, "", zone), MarketType: roll(d, "", "", "spot")}
	if version.MarketType == "" && d.oneIn(2) {
		version.ReservationID = "cr-" + id
	}
	template := capacity.TemplateRef{ID: "lt-" + id, Version: "1"}
	r.Templates = append(r.Templates, awsfake.LaunchTemplate{ID: template.ID, Name: name, Versions: []capacity.TemplateVersion{version}})
	r.Groups = append(r.Groups, awsfake.AutoScalingGroup{Name: name, Template: template, InstanceTypes: roll(d, nil, d.some(3, types), d.some(6, types))})
	r.NodeGroups = append(r.NodeGroups, capacity.NodeGroup{
		Cluster: "main", Name: name, InstanceTypes: d.some(4, types), CapacityType: roll(d, "SPOT", "ON_DEMAND"), AutoScalingGroups: []string{name},
	})
	r.Instances = append(r.Instances, awsfake.Instance{
		ID: "i-" + id, InstanceType: own, Zone: zone, SubnetID: awsfake.SubnetID(zone), ReservationID: "cr-" + id, TargetReservationID: version.ReservationID,
		LaunchTime: awsfake.Now.Add(-time.Hour),
		Tags:       map[string]string{"Name": name, "aws:autoscaling:groupName": name, "aws:ec2launchtemplate:id": template.ID},
	})
	r.Activities = append(r.Activities, awsfake.Activity{
		Group: name, Status: "Failed", Start: awsfake.Now.Add(-time.Minute),
		Message: fmt.Sprintf("We do not have sufficient %s capacity in the Availability Zone you requested (%s).", roll(d, types...), r.Zone(zone).Name),
	})
}

func seededConfiguration(seed int, zonesByRegion map[string][]string) (dataSource string, config block) {
	d := newDice(1000 + seed)
	region := roll(d, seededRegions[0], seededRegions[0], seededRegions[1])
	ids := zonesByRegion[region]
	config = block{"region": region}
	add := func(odds int, choices ...block) {
		if choice := roll(d, choices...); d.oneIn(odds) {
			maps.Copy(config, choice)
		}
	}
	holding := seed%2 == 1
	for range lo.Ternary(holding, 1, 2) {
		add(2, seededFilters(d)...)
	}
	add(2, block{"availability_zones": d.some(3, ids)}, block{"vpc_id": awsfake.VPCID},
		block{"subnet_ids": lo.Map(d.some(3, ids), func(id string, _ int) string { return awsfake.SubnetID(id) })})
	add(4, block{"zone_match": roll(d, "all", "any")})
	add(3, block{"limit": roll(d, 2, 3, 5, 20)})
	add(3, block{"explain": d.some(3, seededTypes)})
	add(5, block{"kubernetes": roll(d, block{}, block{"managed_node_group": true}, block{"ami_family": "AL2", "min_pods": 30}, block{"min_allocatable_memory_gib": 7})})
	if seed%10 == 0 {
		return "ec2capacity_instance_types", config
	}
	add(1, block{}, block{"capacity_types": []string{"spot"}}, block{"capacity_types": d.some(3, []string{"spot", "on-demand", "reserved"})},
		block{"capacity_types": []string{"reserved", "on-demand"}})
	add(3, block{"capacity_unit": roll(d, "vcpu", "vcpu", "memory_gib", "instance")})
	add(3, block{"target_capacity": roll(d, 1, 3, 10, 40.5)})
	add(5, block{"min_instance_types": roll(d, 0, 0, 2)})
	for range 2 {
		add(2, seededMarketRules(d, ids)...)
	}
	if holding {
		config["keep"] = seededKeep(d)
	}
	return "ec2capacity_offerings", config
}

func seededFilters(d dice) []block {
	requirement := func(key, operator string, values []string, minValues *int) block {
		return block{"requirement": []block{{"key": key, "operator": operator, "values": values, "min_values": minValues}}}
	}
	return []block{
		{"min_vcpus": roll(d, 2, 4), "max_vcpus": roll(d, 4, 16)}, {"min_memory_gib": roll(d, 8, 16, 30.5)}, {"max_memory_gib_per_vcpu": 4},
		{"architectures": d.some(2, []string{"x86_64", "arm64"})}, {"allowed_instance_types": d.some(4, []string{"m5.*", "c*", "t3.large", "m6i.large", "r5.xlarge"})},
		{"excluded_instance_types": d.some(3, slices.Concat(seededTypes, []string{"m5.*"}))}, {"burstable": "included", "accelerated": "included"},
		{"min_gpus": 1}, {"like": roll(d, seededTypes...)}, {"image_id": roll(d, awsfake.LinuxImageID, awsfake.ARMImageID, awsfake.WindowsImageID)},
		{"cpu_manufacturers": []string{"intel"}, "min_generation": 6}, {"categories": d.some(2, []string{"c", "m", "t"})},
		requirement("karpenter.k8s.aws/instance-family", "Exists", nil, new(2)),
		requirement("topology.k8s.aws/zone-id", "Exists", nil, new(2)),
		requirement("karpenter.sh/capacity-type", "NotIn", []string{"reserved"}, nil),
		requirement("karpenter.k8s.aws/instance-generation", "Gt", []string{"5"}, nil),
	}
}

func seededMarketRules(d dice, zones []string) []block {
	return []block{
		{"max_price_per_hour": roll(d, 0.05, 0.2)}, {"min_spot_savings_percent": 50}, {"max_spot_interruption_percent": 10},
		{"spot_price_window": roll(d, "6h", "7d", "90d")}, {"check_quotas": true}, {"platform": roll(d, "rhel", "suse")}, {"tenancy": "dedicated"},
		{"discount": []block{{"percent": 40, "instance_types": []string{"m*"}, "capacity_types": []string{"on-demand"}}, {"percent": 7.5}}},
		{"unavailable": []block{{"instance_type": roll(d, seededTypes...)}, {"availability_zone": roll(d, zones...), "capacity_type": roll(d, "spot", "on-demand")}}},
		{"unavailable": []block{{"subnet_id": awsfake.SubnetID(roll(d, zones...))}}},
		{"reservation_selector": []block{{"tags": block{"team": "web"}}, {"id": fmt.Sprintf("cr-%017d", d.IntN(seededObjects+1))}}},
		{"avoid_shortages": block{"autoscaling_group_names": lo.Times(seededObjects, func(i int) string { return fmt.Sprint("object-", i) })}},
	}
}

func seededKeep(d dice) block {
	// One name matches nothing.
	name := fmt.Sprint("object-", d.IntN(seededObjects+1))
	keep := roll(d,
		block{"autoscaling_group_name": name}, block{"autoscaling_group_name": name}, block{"node_group_name": name, "cluster_name": "main"},
		block{"launch_template_name": name}, block{"instance_name": name}, block{"instance_types": d.some(4, seededTypes)})
	maps.Copy(keep, roll(d, block{}, block{}, block{}, block{"switch_on_shortage": true}, block{"reselect": true},
		block{"switch_at_savings_percent": roll(d, 0, 5, 30)}, block{"switch_at_savings_percent": 10, "switch_on_shortage": true}))
	return keep
}
