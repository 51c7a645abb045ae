package capacity_test

import (
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestParseDecimal(t *testing.T) {
	for text, want := range map[string]string{
		"0.0960000000": "0.096", "0": "0", "1e3": "1000", "0.12345678901234567890123": "0.12345678901234567890123",
	} {
		if got, err := capacity.ParseDecimal(text); err != nil || got.String() != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestParseDecimalRefuses(t *testing.T) {
	for words, texts := range map[string][]string{
		"not a decimal number": {"", "NaN", "Inf", "$1", "1,5", "1.2.3", "1e999999999", "0e-999999999"},
		"negative":             {"-0.01"},
		"out of range":         {"1e41", "1e-41", "0e41"},
		"too long":             {strings.Repeat("1", 41)},
	} {
		for _, text := range texts {
			if _, err := capacity.ParseDecimal(text); err == nil || !strings.Contains(err.Error(), words) {
				t.Errorf("%q: got error %v, want one with %q", text, err, words)
			}
		}
	}
}
