// Writes the block, mutex and goroutine profiles of workers that share a lock.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

func worker(lock *sync.Mutex, done, never chan bool) {
	lock.Lock()
	time.Sleep(2 * time.Millisecond)
	lock.Unlock()
	done <- true
	<-never
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	var lock sync.Mutex
	done, never := make(chan bool), make(chan bool)
	for range 5 {
		go worker(&lock, done, never)
	}
	for range 5 {
		<-done
	}
	for _, name := range []string{"block", "mutex", "goroutine"} {
		file, _ := os.Create(name + ".pb.gz")
		pprof.Lookup(name).WriteTo(file, 0)
		file.Close()
	}
}
