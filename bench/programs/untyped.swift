// Half a million closures that wait in a dispatch queue, whose records have no types.

import Dispatch
import Glibc

final class Job: @unchecked Sendable { var total = 0 }

let queue = DispatchQueue(label: "paused")

func run() {
  queue.suspend()
  for id in 0..<500_000 {
    let job = Job()
    queue.async { job.total += id }
  }
  if let check = dlsym(nil, "__lsan_do_recoverable_leak_check") {
    let start = ContinuousClock.now
    _ = unsafeBitCast(check, to: (@convention(c) () -> Int32).self)()
    print("seconds", (ContinuousClock.now - start) / .seconds(1))
    fflush(nil)
  }
  _exit(0)  // stop here
}

run()
