// What generated programs call to report their captures. It is a module of its own so that the
// optimiser cannot see through it, and so that it is compiled only once.

import Dispatch

// MARK: Making values

public func opaque<T>(_ value: T) -> T { value }
public func never() -> Bool { false }
public func sink(_ number: Int) {}
public func sink(text: String) {}

private var kept: [AnyObject] = []

/// Keeps the target of a weak or unowned reference alive.
public func keep<T>(_ object: T) -> T {
  kept.append(object as AnyObject)
  return object
}

public func onHeap(_ text: String) -> String { String(decoding: Array(text.utf8), as: UTF8.self) }
public func slice(_ text: String, _ start: Int, _ count: Int) -> Substring {
  text.dropFirst(start).prefix(count)
}
public func table<Key, Value>(_ keys: [Key], _ values: [Value]) -> [Key: Value] {
  Dictionary(zip(keys, values)) { first, _ in first }
}

/// Sendable keeps `work` off the main actor, whose thread is the one that waits.
public func wait(for work: @escaping @Sendable () async -> Void) {
  let done = DispatchSemaphore(value: 0)
  Task.detached {
    await work()
    done.signal()
  }
  done.wait()
}

// MARK: Reporting

/// A JSON object, with each field already encoded.
private typealias Node = [String: String]

/// The closures now running, innermost last.
private var running: [(line: Int, captures: [Node])] = []

/// The first statement of every generated body.
public func begin(_ line: Int) { running[running.count - 1].line = line }

public func note<T>(_ name: StaticString, _ value: T, _ modes: StaticString) {
  var node = describe(value, named: "\(name)")
  node["modes"] = json("\(modes)")
  running[running.count - 1].captures.append(node)
}

/// Prints one line about the closure of type T that `call` runs.
public func report<T>(_ path: StaticString, _: T.Type, call: () -> Void) {
  var node = observe(call)
  node["name"] = json("\(path)")
  node["type"] = json("\(T.self)")
  print(json(node))
}

private func observe(_ call: () -> Void) -> Node {
  running.append((0, []))
  call()
  let (line, captures) = running.removeLast()
  return ["line": "\(line)", "captures": json(captures)]
}

private func json(_ text: String) -> String {
  let escaped = text.unicodeScalars.map { scalar -> String in
    guard scalar.value < 0x20 || scalar == "\"" || scalar == "\\" else { return String(scalar) }
    return "\\u" + String(0x10000 + scalar.value, radix: 16).dropFirst()
  }
  return "\"\(escaped.joined())\""
}
private func json(_ node: Node) -> String {
  "{" + node.map { "\"\($0)\":\($1)" }.joined(separator: ",") + "}"
}
private func json(_ nodes: [Node]) -> String {
  "[" + nodes.map { json($0) }.joined(separator: ",") + "]"
}

// MARK: Describing values

private func describe<T>(_ value: T, named name: String? = nil) -> Node {
  var node = contents(value)
  node["type"] = json("\(T.self)")
  node["name"] = name.map { json($0) }
  return node
}

/// Mirror stores a child with its static type, so opening it once recovers that type.
private func describe(child: Mirror.Child) -> Node {
  let label = child.label.flatMap { $0.first == "." ? nil : $0 }
  func open<T>(_ value: T) -> Node { describe(value, named: label) }
  return _openExistential(child.value, do: open)
}

private func contents<T>(_ value: T) -> Node {
  if let known = T.self as? Known.Type {
    return withUnsafePointer(to: value) { known.contents(at: $0) }
  }
  let dynamic = type(of: value as Any)
  if dynamic != T.self {
    func open<U>(_: U.Type) -> Node { contents(value as! U) }
    var node = _openExistential(dynamic, do: open)
    node["dynamic_type"] = json("\(dynamic)")
    return node
  }
  switch value {
  case is any BinaryInteger, is any BinaryFloatingPoint, is Bool: return ["value": "\(value)"]
  case is String, is Substring, is Character: return ["value": json("\(value)")]
  case let closure as () -> Int: return observe { _ = closure() }
  default: return reflect(value)
  }
}

private func reflect(_ value: Any) -> Node {
  let mirror = Mirror(reflecting: value)
  if mirror.displayStyle == .enum {
    guard let payload = mirror.children.first else { return ["case": json("\(value)")] }
    let isTuple = Mirror(reflecting: payload.value).displayStyle == .tuple
    var node = describe(child: (nil, payload.value))
    if !isTuple || node["dynamic_type"] != nil { node = ["children": json([node])] }
    return ["case": json(payload.label!), "children": node["children"]!]
  }
  let inheritedFirst = sequence(first: mirror) { $0.superclassMirror }.reversed()
  var node = ["children": json(inheritedFirst.flatMap { $0.children.map(describe(child:)) })]
  if mirror.displayStyle == .class {
    node["identity"] = json("\(ObjectIdentifier(value as AnyObject))")
  }
  return node
}

/// A type whose Mirror would lose the static type of its elements.
private protocol Known {
  var node: Node { get }
}

extension Known {
  /// Takes a pointer because casting an Optional to Known might unwrap it first.
  static func contents(at pointer: UnsafeRawPointer) -> Node {
    pointer.assumingMemoryBound(to: Self.self).pointee.node
  }
}

extension Optional: Known {
  fileprivate var node: Node {
    guard case .some(let wrapped) = self else { return ["nil_depth": "0"] }
    var node = describe(wrapped)
    node["nil_depth"] = node["nil_depth"].map { "\(Int($0)! + 1)" }
    return node
  }
}

extension Array: Known {
  fileprivate var node: Node {
    ["children": json(enumerated().map { describe($1, named: "[\($0)]") })]
  }
}

extension Set: Known {
  fileprivate var node: Node { ["unordered": "true", "children": json(map { describe($0) })] }
}

extension Dictionary: Known {
  fileprivate var node: Node {
    let entries = map {
      ["children": json([describe($0, named: "key"), describe($1, named: "value")])]
    }
    return ["unordered": "true", "children": json(entries)]
  }
}
