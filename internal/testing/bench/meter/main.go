//go:build bench && unix

// Command meter stands between Terraform and the provider that METER_PROGRAM
// names. When the provider ends, it appends a line to METER_LOG: peak resident
// memory in bytes, and CPU time in nanoseconds. Terraform's own usage figures
// cannot tell the provider's from its own.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	provider := exec.Command(os.Getenv("METER_PROGRAM"), os.Args[1:]...)
	provider.Stdin, provider.Stdout, provider.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := provider.Run(); err != nil {
		return err
	}
	usage, ok := provider.ProcessState.SysUsage().(*syscall.Rusage)
	if !ok {
		return fmt.Errorf("%s reports no resource usage", runtime.GOOS)
	}
	peak := usage.Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	file, err := os.OpenFile(os.Getenv("METER_LOG"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = fmt.Fprintln(file, peak, usage.Utime.Nano()+usage.Stime.Nano())
	return err
}
