#if FOUNDATION
  import Foundation
#endif

func makeCounter(step: Int, label: String) -> () -> Int {
  var total = 0
  return {
    total += step
    return total + label.count
  }
}

func main() {
  #if FOUNDATION
    print(Date(timeIntervalSince1970: 0))
  #endif
  let fn = makeCounter(step: 5, label: "visits")
  print(fn())  // stop here
}

main()
