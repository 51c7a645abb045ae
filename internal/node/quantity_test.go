package node_test

import (
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/node"
)

func TestParseQuantity(t *testing.T) {
	for text, want := range (stringMap{
		"1Gi": "1Gi", "  250m  ": "250m", "0.5": "500m", "1.5Gi": "1536Mi", "7934440Ki": "7934440Ki", "1e3": "1e3", "0": "0", "1Pi": "1Pi",
	}) {
		if q, err := node.ParseQuantity(text); err != nil || q.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, q.String(), err, want)
		}
	}
}

func TestParseQuantityRefuses(t *testing.T) {
	for words, texts := range map[string][]string{
		"is not a Kubernetes quantity": {"", "1GB", "1 Gi", "1gi", "Mi", ".", "+", "e5", "1,5Gi", "10%"},
		"is negative":                  {"-1", "-100Mi"},
		"out of range":                 {"1e999999999", "1E+999999999", "1e-999999999", "1.e999999999", "1e99", "2Pi", "9Ei", "99999999999999999999"},
		"too long":                     {strings.Repeat("9", 1<<20)},
	} {
		for _, text := range texts {
			_, err := node.ParseQuantity(text)
			wantError(t, text[:min(len(text), 30)], err, words)
		}
	}
}

func FuzzParseQuantity(f *testing.F) {
	for _, seed := range []string{"1Gi", "250m", "1e999999999", "-1", "0.1e-9", "8Ei"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := node.ParseQuantity(text)
		if err != nil {
			return
		}
		if value := q.Value(); value < 0 || value > 1<<50 || q.MilliValue() < 0 {
			t.Errorf("%q was accepted as %d", text, value)
		}
	})
}

func TestParseReserved(t *testing.T) {
	for _, c := range [][4]string{
		{"cpu", "100m", "cpu", "100m"},
		{" Memory ", " 1Gi ", "memory", "1Gi"},
		{"ephemeral_storage", "2G", "ephemeral-storage", "2G"},
		{"PID", "100", "pid", "100"},
	} {
		if name, q, err := node.ParseReserved(c[0], c[1]); err != nil || name != c[2] || q.String() != c[3] {
			t.Errorf("%q = %q: got %s = %s, %v", c[0], c[1], name, q.String(), err)
		}
	}
	for _, c := range [][3]string{
		{"disk", "1Gi", "cpu, memory, ephemeral-storage, pid"},
		{"memory", "1GB", "such as 250m or 1Gi"},
		{"memory", "500m", "write 500Mi"},
	} {
		_, _, err := node.ParseReserved(c[0], c[1])
		wantError(t, c[0]+" = "+c[1], err, c[2])
	}
}

func TestParseEviction(t *testing.T) {
	for _, c := range [][3]string{
		{"memory.available", "200Mi", "memory.available"},
		{" Memory.Available", " 7.5 % ", "memory.available"},
		{"nodefs.inodesfree", "5%", "nodefs.inodesFree"},
		{"pid.available", "0%", "pid.available"},
	} {
		if signal, _, err := node.ParseEviction(c[0], c[1]); err != nil || signal != c[2] {
			t.Errorf("%q = %q: got %s, %v", c[0], c[1], signal, err)
		}
	}
	for _, c := range [][3]string{
		{"memory", "5%", "memory.available, nodefs.available"},
		{"memory.available", "101%", "from 0% to 100%"},
		{"memory.available", "-1%", "from 0% to 100%"},
		{"memory.available", "%", "from 0% to 100%"},
		{"memory.available", "1e999999999%", "from 0% to 100%"},
		{"memory.available", "100m", "write 100Mi"},
		{"memory.available", "lots", "not a Kubernetes quantity"},
	} {
		_, _, err := node.ParseEviction(c[0], c[1])
		wantError(t, c[0]+" = "+c[1], err, c[2])
	}
}
