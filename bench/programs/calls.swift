func make(_ step: Int) -> () -> Int {
  var total = 0
  return {
    total += step  // body
    return total
  }
}

func main() {
  let wanted = make(7)
  var other = make(1)
  #if THUNKS
    for _ in 0..<100 { other = [other][0] }
  #endif
  _ = other()  // stop here
  for _ in 0..<1000 { _ = other() }
  _ = wanted()
  print("done")  // end
}

main()
