// COUNT sockets of about 500 bytes, each in a cycle with its own closure. One in ten is leaked.

import Glibc

typealias Row = (Int, Int, Int, Int, Int, Int, Int, Int, Int, Int)

final class Socket {
  var onData: (() -> Int)?
  var buffer: (Row, Row, Row, Row, Row, Row)

  init(_ id: Int) {
    let row = (id, 1, 2, 3, 4, 5, 6, 7, 8, 9)
    buffer = (row, row, row, row, row, row)
    onData = { self.buffer.0.1 + id }
  }
}

nonisolated(unsafe) var open: [Socket] = []

func run() {
  let count = getenv("COUNT").map { Int(atol($0)) } ?? 1_000_000
  for id in 0..<count {
    let socket = Socket(id)
    if id % 10 != 0 { open.append(socket) }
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
