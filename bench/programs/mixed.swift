// COUNT closures in the places where an application keeps them: dictionaries, enums, existentials,
// generic contexts and boxes, among strings and weak references. One session in ten is leaked.

import Glibc

protocol Plugin { var name: String { get } }

struct Logger: Plugin {
  let name: String
  let write: (String) -> Int
}

enum State {
  case idle
  case waiting(Int, (Int) -> Void)
  case failed(String)
}

final class Session {
  let name: String
  var state = State.idle
  var handlers: [String: () -> Int] = [:]
  var plugins: [any Plugin] = []
  weak var previous: Session?

  init(_ id: Int) { name = "a session whose number is \(id)" }
}

func constant<T>(_ value: T, _ extra: Int) -> () -> Int { { "\(value)".count + extra } }

nonisolated(unsafe) var open: [Int: Session] = [:]

func run() {
  let count = getenv("COUNT").map { Int(atol($0)) } ?? 1_000_000
  for id in 0..<count / 4 {
    let session = Session(id)
    var total = id
    session.previous = open[id - 1]
    session.state = .waiting(id) { total += $0 + session.name.count }
    session.handlers["total"] = { [weak session] in total + (session?.name.count ?? 0) }
    session.handlers["name"] = constant(session.name, id)
    session.plugins.append(Logger(name: "log") { [name = session.name] in name.count + $0.count })
    if id % 10 != 0 { open[id] = session }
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
