// Command terraform-provider-ec2capacity is a Terraform plugin that chooses EC2
// capacity. Run by hand, it is the command line ec2capacity.
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/command"
	"github.com/ec2capacity/terraform-provider-ec2capacity/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debugging := slices.Equal(os.Args[1:], []string{"-debug"}) || slices.Equal(os.Args[1:], []string{"--debug"})
	// Terraform starts a plugin with this variable, and with no arguments.
	plugin := len(os.Args) == 1 && os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != ""
	if !plugin && !debugging {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		// The first signal cancels the work. A second one kills the process.
		context.AfterFunc(ctx, stop)
		// The report on a large account keeps every instance in memory, so the heap is given less room to grow.
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(50)
		}
		os.Exit(command.Run(ctx, os.Args[1:], command.Environment{Version: version, Now: time.Now(), Stdout: os.Stdout, Stderr: os.Stderr}))
	}
	tuneForPlans()
	newServer := func() tfprotov6.ProviderServer { return provider.NewServer(version, time.Now) }
	var options []tf6server.ServeOpt
	if debugging {
		options = append(options, tf6server.WithManagedDebug())
	}
	if err := tf6server.Serve(provider.Address, newServer, options...); err != nil {
		log.Fatal(err)
	}
}

// tuneForPlans changes two defaults that slow a plan, unless the user has set them.
func tuneForPlans() {
	// The framework writes a trace of every attribute, even when Terraform will only
	// parse it and throw it away. Its level can be set in no other way.
	if os.Getenv("TF_LOG") == "" && os.Getenv("TF_LOG_PROVIDER") == "" && os.Getenv("TF_LOG_SDK") == "" {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			log.Fatal(err)
		}
	}
	// A plan makes much garbage and keeps little, so a larger heap saves many collections.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
