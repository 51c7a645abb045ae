package provider_test

import (
	"testing"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
