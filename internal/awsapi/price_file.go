package awsapi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/capacity"
)

var errNotPriceList = errors.New("it is not a file of EC2's price list")

// PriceFile is what was wanted of one region's file.
type PriceFile struct {
	PublishedAt time.Time
	Tables      []PriceTable
}

// PriceTable is the on-demand prices of one platform and tenancy.
type PriceTable struct {
	Platform capacity.Platform
	Tenancy  capacity.Tenancy
	capacity.OnDemandPrices
}

// priceFileReader keeps only the wanted products and their terms, which are a few megabytes of some 450.
type priceFileReader struct {
	*jsontext.Decoder
	offerCode string
	PriceFile
	// wanted holds the attributes that pick the products of each table.
	wanted []map[string]string
	// products and terms are keyed by SKU. products is nil until its part of the file has come.
	products map[string]wantedProduct
	terms    map[string]onDemandTerms
}

type wantedProduct struct {
	table        int
	instanceType string
}

func readPriceFile(body io.Reader, region string, platforms []capacity.Platform, tenancies []capacity.Tenancy) (PriceFile, error) {
	// To refuse duplicate names, the decoder would have to remember every SKU.
	r := priceFileReader{Decoder: jsontext.NewDecoder(body, jsontext.AllowDuplicateNames(true)), terms: map[string]onDemandTerms{}}
	for _, platform := range platforms {
		for _, tenancy := range tenancies {
			r.Tables = append(r.Tables, PriceTable{Platform: platform, Tenancy: tenancy})
			r.wanted = append(r.wanted, priceAttributes(region, platform, tenancy))
		}
	}
	// The reserved terms are read past too, since only its end shows that a file is whole.
	if err := r.members(r.part); err != nil {
		return PriceFile{}, err
	}
	if _, err := r.ReadToken(); !errors.Is(err, io.EOF) {
		return PriceFile{}, cmp.Or(err, errNotPriceList)
	}
	if r.offerCode == "" || r.PublishedAt.IsZero() {
		return PriceFile{}, errNotPriceList
	}
	return r.join(region)
}

// members calls read with the name of each member of the next object. It must consume the value.
func (r *priceFileReader) members(read func(name string) error) error {
	if start, err := r.ReadToken(); err != nil {
		return err
	} else if start.Kind() != '{' {
		return errNotPriceList
	}
	for {
		name, err := r.ReadToken()
		if err != nil || name.Kind() == '}' {
			return err
		}
		if err := read(name.String()); err != nil {
			return err
		}
	}
}

func (r *priceFileReader) part(name string) error {
	switch name {
	case "offerCode":
		err := json.UnmarshalDecode(r.Decoder, &r.offerCode)
		if err == nil && r.offerCode != "AmazonEC2" {
			return errNotPriceList
		}
		return err
	case "publicationDate":
		return json.UnmarshalDecode(r.Decoder, &r.PublishedAt)
	case "products":
		r.products = map[string]wantedProduct{}
		return r.members(r.product)
	case "terms":
		return r.members(func(kind string) error {
			if kind != "OnDemand" {
				return r.SkipValue()
			}
			return r.members(r.term)
		})
	}
	return r.SkipValue()
}

func (r *priceFileReader) product(sku string) error {
	var product struct {
		Attributes map[string]string `json:"attributes"`
	}
	if err := json.UnmarshalDecode(r.Decoder, &product); err != nil {
		return err
	}
	if table := slices.IndexFunc(r.wanted, func(wanted map[string]string) bool { return capacity.HasTags(product.Attributes, wanted) }); table >= 0 {
		r.products[sku] = wantedProduct{table, product.Attributes["instanceType"]}
	}
	return nil
}

// term keeps every term that comes before the products, as it can in a copy that a tool has rewritten.
func (r *priceFileReader) term(sku string) error {
	if _, wanted := r.products[sku]; !wanted && r.products != nil {
		return r.SkipValue()
	}
	var terms onDemandTerms
	err := json.UnmarshalDecode(r.Decoder, &terms)
	r.terms[sku] = terms
	return err
}

func (r *priceFileReader) join(region string) (PriceFile, error) {
	rows := make([][]priceRow, len(r.Tables))
	for _, sku := range slices.Sorted(maps.Keys(r.products)) {
		product := r.products[sku]
		hourly, err := r.terms[sku].hourly(product.instanceType)
		if err != nil {
			return PriceFile{}, err
		}
		rows[product.table] = append(rows[product.table], hourly...)
	}
	for i := range r.Tables {
		table := &r.Tables[i]
		if table.OnDemandPrices = joinPriceRows(rows[i], capacity.PartitionOf(region).Currency); len(table.ByType) == 0 {
			return PriceFile{}, fmt.Errorf("it has no %s on-demand prices at %s tenancy for %s", table.Platform, table.Tenancy, region)
		}
	}
	return r.PriceFile, nil
}
