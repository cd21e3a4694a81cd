// Package deadloadprobe is what Go's probes call. It is added to a copy of the module.
package deadloadprobe

import (
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const callersPerTest = 4

// Every process of the run maps this file, and the race detector does not watch it.
var due = func() []byte {
	var status syscall.Stat_t
	file, _ := syscall.Open("@TRACE@/due", syscall.O_RDWR, 0)
	defer syscall.Close(file)
	syscall.Fstat(file, &status)
	mapped, _ := syscall.Mmap(file, 0, int(status.Size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	return mapped
}()

var log, _ = syscall.Open("@TRACE@/log", syscall.O_WRONLY|syscall.O_APPEND|syscall.O_CLOEXEC, 0)

// Hit is small enough to be inlined.
func Hit(number int) {
	if due[number] != 0 {
		report(number)
	}
}

func report(number int) {
	if left := due[number]; left != 0 {
		due[number] = left - 1
	}
	var counters [16]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(4, counters[:])])
	line := "call\t" + strconv.Itoa(number) + "\t*"
	for frame, more := frames.Next(); ; frame, more = frames.Next() {
		if strings.HasPrefix(frame.File, "@ROOT@/") {
			line += "\t" + frame.File + ":" + strconv.Itoa(frame.Line)
			break
		}
		if !more {
			break
		}
	}
	syscall.Write(log, []byte(line+"\n"))
}

func mark(kind, name string) {
	syscall.Write(log, []byte(kind+"\t"+name+"\n"))
	for number := range due {
		due[number] = callersPerTest
	}
}

// Open says that a test is under way, until the function that it returns is called.
func Open(test string) func() {
	mark("open", test)
	return func() { mark("close", test) }
}
