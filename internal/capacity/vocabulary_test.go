package capacity_test

import (
	"strings"
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

func TestVocabularyTakesWordsAsTyped(t *testing.T) {
	for _, c := range []struct {
		vocabulary capacity.Vocabulary[string]
		want       string
		texts      []string
	}{
		{capacity.Types.Untyped(), "on-demand", []string{"ON_DEMAND", " On Demand\t", "OnDemand"}},
		{capacity.Architectures.Untyped(), "x86_64", []string{"AMD64", "x86-64"}},
		{capacity.Architectures.Untyped(), "arm64", []string{"aarch64"}},
		{capacity.Platforms.Untyped(), "rhel", []string{"red hat  enterprise linux"}},
		{capacity.Features.Untyped(), "nitro_tpm", []string{"Nitro-TPM"}},
	} {
		for _, text := range c.texts {
			if got, err := c.vocabulary.Parse(text); err != nil || got != c.want {
				t.Errorf("%q: got %q, %v; want %s", text, got, err, c.want)
			}
		}
	}
}

func TestVocabularyListsItsWords(t *testing.T) {
	for _, text := range []string{"", "spots"} {
		got, err := capacity.Types.Parse(text)
		if want := `"` + text + `" is not one of: on-demand, spot, reserved`; got != "" || err == nil || err.Error() != want {
			t.Errorf("got %q, %v; want the error %s", got, err, want)
		}
	}
}

// Two spellings that fold alike would make the answer depend on map order.
func TestVocabulariesAreUnambiguous(t *testing.T) {
	for _, v := range []capacity.Vocabulary[string]{
		capacity.Architectures.Untyped(), capacity.Types.Untyped(), capacity.Platforms.Untyped(), capacity.Tenancies.Untyped(),
		capacity.Features.Untyped(), capacity.AcceleratorTypes.Untyped(), capacity.ReservationTypes.Untyped(), capacity.MatchCriteriaWords.Untyped(),
	} {
		folded := map[string]bool{}
		for _, word := range v.Words {
			folded[capacity.Kebab(word)] = true
		}
		for alias, word := range v.Aliases {
			folded[capacity.Kebab(alias)] = true
			if got, err := v.Parse(word); err != nil || got != word {
				t.Errorf("%s stands for %s, which is not a word", alias, word)
			}
		}
		if len(folded) != len(v.Words)+len(v.Aliases) {
			t.Errorf("two spellings of %v are alike", v)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"c5.large", "m5.large", "m5.xlarge"}
	for text, want := range map[string]string{
		"m5.larg": "m5.large", "m5.xlrage": "m5.xlarge", "r5.large": "c5.large", strings.Repeat("x", 1<<20): "m5.xlarge",
	} {
		if got := capacity.Nearest(text, names); got != want {
			t.Errorf("%.20q: got %s, want %s", text, got, want)
		}
	}
	if got := capacity.Nearest("m5.large", nil); got != "" {
		t.Errorf("no candidates gave %q", got)
	}
}
