package shortage

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/samber/lo"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

// reading is what the text of a failure says by itself.
type reading struct {
	Pool
	// code is the one that the text spells out, and implied the one that its wording belongs to.
	code, implied string
	// healthy holds the zones that the text suggests instead.
	healthy  []string
	confined bool
}

// wordings holds the sentences that EC2 is known to use. The first match counts.
var wordings = []struct {
	code    string
	market  capacity.Type
	pattern *regexp.Regexp
}{
	{codeNoStock, "", regexp.MustCompile(`not have sufficient (?P<type>\S+) capacity(?: in the availability zone you requested \((?P<zone>[^)]*)\))?`)},
	{codeNoStock, capacity.Spot, regexp.MustCompile(`no spot capacity available|capacity-not-available|capacity-oversubscribed`)},
	{codeUnsupported, "", regexp.MustCompile(`instance type(?: \((?P<type>[^)]*)\))? is not supported in (?:your|the) requested availability zone(?: \((?P<zone>[^)]*)\))?`)},
	{codeUnfulfillable, "", regexp.MustCompile(`unable to fulfill capacity`)},
	{codeVCPUQuota, "", regexp.MustCompile(`current vcpu limit of`)},
	{codeSpotQuota, capacity.Spot, regexp.MustCompile(`max spot instance count exceeded`)},
	{codeSubnetFull, "", regexp.MustCompile(`not enough free addresses in subnet(?: '?(?P<subnet>subnet-\w+))?`)},
	{codeReservationFull, "", regexp.MustCompile(`reservation .*does not have sufficient`)},
}

var (
	// Auto Scaling puts the market and the code before EC2's own text.
	scalingPrefix = regexp.MustCompile(`(?i)could not launch (on-demand|spot) instances\.(?: ([a-z][a-z0-9.]*) - )?`)
	suggestion    = regexp.MustCompile(`choosing ([a-z0-9, -]+)`)
	reservationID = regexp.MustCompile(`\bcr-[0-9a-f]{8,17}\b`)
)

func readMessage(message string) reading {
	var read reading
	message = oneLine(message)
	if prefix := scalingPrefix.FindStringSubmatch(message); prefix != nil {
		read.CapacityType, read.code = Market(prefix[1]), prefix[2]
	}
	text := strings.ToLower(message)
	for _, wording := range wordings {
		if match := wording.pattern.FindStringSubmatch(text); match != nil {
			named := lo.SliceToMap(lo.Zip2(wording.pattern.SubexpNames(), match), lo.Tuple2[string, string].Unpack)
			read.InstanceType, read.Zone, read.SubnetID = named["type"], named["zone"], named["subnet"]
			read.implied, read.CapacityType = wording.code, cmp.Or(read.CapacityType, wording.market)
			break
		}
	}
	if zones := suggestion.FindStringSubmatch(text); zones != nil {
		read.healthy = strings.Fields(strings.ReplaceAll(zones[1], ",", " "))
	}
	if ids := lo.Uniq(reservationID.FindAllString(text, -1)); len(ids) == 1 {
		read.ReservationID = ids[0]
	}
	read.confined = strings.Contains(text, "placement group")
	return read
}

// over completes the pool that the text names with the one that its record names.
func (r reading) over(record Pool) Pool {
	said, record := r.wellFormed(), record.wellFormed()
	pool := Pool{
		InstanceType:  cmp.Or(said.InstanceType, record.InstanceType),
		Zone:          cmp.Or(said.Zone, record.Zone, record.ZoneID),
		CapacityType:  cmp.Or(said.CapacityType, record.CapacityType),
		SubnetID:      cmp.Or(said.SubnetID, record.SubnetID),
		ReservationID: cmp.Or(said.ReservationID, record.ReservationID),
	}
	if slices.Contains(r.healthy, pool.Zone) {
		pool.Zone, pool.SubnetID = "", ""
	}
	return pool
}

var identifier = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{0,63}$`)

// wellFormed forgets whatever is not one plain name, such as a list of zones or
// a type that would act as a pattern.
func (p Pool) wellFormed() Pool {
	for _, field := range []*string{&p.InstanceType, &p.Zone, &p.ZoneID, &p.SubnetID, &p.ReservationID} {
		*field = identifier.FindString(strings.ToLower(strings.TrimSpace(*field)))
	}
	if _, ok := capacity.ParseName(p.InstanceType); !ok {
		p.InstanceType = ""
	}
	return p
}

const (
	maxMessageLength = 500
	maxCodeLength    = 100
)

// secret matches an encoded authorization message, an access key ID, and any
// run as long as a secret key. The longest error code has no such run.
var secret = regexp.MustCompile(`(?i:encoded authorization failure message).*|(?:AKIA|ASIA)[A-Z0-9]{16}|[\w+/=]{40,}[\w+/=-]*`)

// publishable makes text fit for Terraform's state.
func publishable(text string, length int) string {
	return lo.Ellipsis(secret.ReplaceAllString(oneLine(text), "[redacted]"), length)
}

func oneLine(text string) string {
	blank := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), blank), " ")
}
