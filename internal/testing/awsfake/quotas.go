package awsfake

import (
	"cmp"
	"fmt"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var quotaCodes = map[string]capacity.Quota{
	"L-1216C47A": onDemandQuota("standard"), "L-34B43A08": spotQuota("standard"),
	"L-DB2E81BA": onDemandQuota("g-and-vt"), "L-3819A6DF": spotQuota("g-and-vt"),
	"L-417A185B": onDemandQuota("p"), "L-7212CCBC": spotQuota("p"),
	"L-74FC7D96": onDemandQuota("f"), "L-88CF9481": spotQuota("f"),
	"L-7295265B": onDemandQuota("x"), "L-E3A00192": spotQuota("x"),
	"L-1945791B": onDemandQuota("inf"), "L-B5D1601B": spotQuota("inf"),
	"L-2C3B7624": onDemandQuota("trn"), "L-6B0D517C": spotQuota("trn"),
	"L-6E869C2A": onDemandQuota("dl"), "L-85EED4F7": spotQuota("dl"),
	"L-F7808C92": onDemandQuota("hpc"),
	"L-43DA4232": onDemandQuota("high-memory"),
}

func onDemandQuota(class capacity.QuotaClass) capacity.Quota {
	return capacity.Quota{Class: class, Market: capacity.OnDemand}
}

func spotQuota(class capacity.QuotaClass) capacity.Quota {
	return capacity.Quota{Class: class, Market: capacity.Spot}
}

// decoyQuotas is how many quotas about other things fill the listing, so that it has pages.
const decoyQuotas = 150

type quotaRow struct {
	code, name string
	value      int64
}

func quotaRows(values map[capacity.Quota]int64) []quotaRow {
	rows := lo.Times(decoyQuotas, func(i int) quotaRow {
		return quotaRow{code: fmt.Sprintf("L-%08d", i), name: fmt.Sprintf("Running Dedicated Hosts of kind %d", i)}
	})
	for code, quota := range quotaCodes {
		if value, ok := values[quota]; ok {
			rows = append(rows, quotaRow{code, fmt.Sprintf("vCPUs of %s %s instances", quota.Market, quota.Class), value})
		}
	}
	return rows
}

func (q quotaRow) render(c *call) object {
	return object{
		"ServiceCode": "ec2", "QuotaCode": q.code, "QuotaName": q.name, "QuotaArn": c.arn("ec2/" + q.code),
		"Value": q.value, "Unit": "None", "Adjustable": true, "GlobalQuota": false,
	}
}

var noSuchQuota = badRequest("NoSuchResourceException", "The request failed because the specified service or quota does not exist.")

func listQuotas(c *call) (string, *refusal) {
	if c.Params.Get("ServiceCode") != "ec2" {
		return "", noSuchQuota
	}
	p, refused := c.page(pageSizes{least: 1, most: 100, usual: 100}, func() listing {
		rows := lo.Filter(quotaRows(c.view.Quotas), func(q quotaRow, _ int) bool { return cmp.Or(c.Params.Get("QuotaCode"), q.code) == q.code })
		rows = shuffled(c.view, rows, func(q quotaRow) string { return q.code })
		return listOf(rows, func(q quotaRow) string { return q.render(c).String() })
	})
	return p.json("Quotas", "NextToken"), refused
}

func getAppliedQuota(c *call) (string, *refusal) { return getQuota(c, c.view.Quotas) }

func getDefaultQuota(c *call) (string, *refusal) { return getQuota(c, c.view.DefaultQuotas) }

func getQuota(c *call, values map[capacity.Quota]int64) (string, *refusal) {
	quota, found := lo.Find(quotaRows(values), func(q quotaRow) bool { return q.code == c.Params.Get("QuotaCode") })
	if !found || c.Params.Get("ServiceCode") != "ec2" {
		return "", noSuchQuota
	}
	return object{"Quota": quota.render(c)}.String(), nil
}
