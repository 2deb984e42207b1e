func summing(_ numbers: [Int], from start: Int) -> () -> Int {
  { numbers.reduce(start, +) }
}

func identity<T>(_ value: T) -> T { value }

/// Each trip through generic code adds a thunk on the way in and another on the way out.
func wrapped(thunks: Int, offset: Int) -> (Int) -> Int {
  var fn = { (number: Int) in number + offset }
  for _ in 0..<thunks / 2 { fn = identity(fn) }
  return fn
}

func main() {
  let list = [Int](unsafeUninitializedCapacity: 10_000_000) { buffer, count in
    while count < 10_000_000 {
      buffer[count] = count
      count += 1
    }
  }
  let holdsTen = summing(Array(list[..<10]), from: 0)
  let holdsMillions = summing(list, from: 0)
  let wrappedOnce = wrapped(thunks: 2, offset: 1)
  let chain = wrapped(thunks: 20_000, offset: 1)
  print(holdsTen(), holdsMillions(), wrappedOnce(1), chain(1))  // stop here
}

main()
