package provider_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/testing/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
