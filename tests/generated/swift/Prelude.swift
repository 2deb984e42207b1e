import Support

protocol Shape {}
protocol Delegate: AnyObject {}

struct Pair<First, Second> {
  var first: First
  let second: Second
}

final class Cell<Content> {
  var content: Content
  init(content: Content) { self.content = content }
}

enum Maybe<Wrapped> { case just(Wrapped), nothing, pending }
enum Either<Left, Right> { case left(Left), right(Right), neither }
indirect enum Chain<Element> { case link(Element, Chain), end }

@inline(never) @_silgen_name("checkpoint") public func checkpoint() { sink(#line) }
