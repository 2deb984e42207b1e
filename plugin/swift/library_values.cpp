// Library structs that people know by their meaning and not by their fields. Each reader finds
// the fields by name, and the bare fields are shown if a release has changed them.
#include "core/path.h"
#include "core/text.h"
#include "core/tree.h"
#include "core/words.h"
#include "swift/runtime.h"
#include "swift/types.h"

#include <cmath>
#include <ctime>

namespace closure::swift {
namespace {

struct LibraryValue {
  const SwiftType &type;
  const Place &place;
  const Node &fields;
  Reader &reader;

  Slot at(const std::string &path) const {
    return follow({.open = [this](Reader &) { return fields; }}, parsePath(path), reader);
  }

  int64_t number(const std::string &path) const {
    Scalar scalar = reader.open(at(path)).value.scalar;
    if (const auto *natural = std::get_if<uint64_t>(&scalar))
      return static_cast<int64_t>(*natural);
    if (const auto *integer = std::get_if<int64_t>(&scalar))
      return *integer;
    fail("not a number");
  }

  Node range() const {
    Node node = fields;
    Reader brief(reader.memory, {.depth = 1, .children = 4});
    node.value.head = decode(at("lowerBound"), brief).summary +
                      (type.name().starts_with("Closed") ? "..." : "..<") +
                      decode(at("upperBound"), brief).summary;
    node.brackets = nullptr;
    return node;
  }

  Node date() const {
    constexpr double referenceDate = 978'307'200;
    constexpr double farthest = 1e15;
    double seconds = at("_time").place.read<double>(reader.memory) + referenceDate;
    if (!(std::abs(seconds) < farthest))
      fail("not a date");
    auto whole = static_cast<time_t>(std::floor(seconds));
    std::tm parts{};
    gmtime_r(&whole, &parts);
    std::string text(64, '\0');
    text.resize(std::strftime(text.data(), text.size(), "%F %T", &parts));
    if (auto milliseconds = static_cast<int>((seconds - std::floor(seconds)) * 1000))
      text += "." + std::to_string(1000 + milliseconds).substr(1);
    return Node::leaf(text + " +0000");
  }

  Node uuid() const {
    std::string digits = llvm::toHex(place.read<std::array<uint8_t, 16>>(reader.memory));
    for (size_t dash : {8, 13, 18, 23})
      digits.insert(dash, "-");
    return Node::leaf(digits, digits);
  }

  Node url() const {
    std::optional<Slot> text = attempt([&] { return at("_url._parseInfo.urlString"); });
    Node node = reader.open(text ? *text : at("_parseInfo.urlString"));
    node.value.type = type.name();
    node.value.address.reset();
    node.explain = nullptr;
    return node;
  }

  Node data() const {
    std::string form = reader.open(at("_representation")).value.enumCase;
    std::string payload = "_representation.0.";
    Place start;
    int64_t count = 0;
    if (form == "inline") {
      start = at(payload + "bytes").place;
      count = number(payload + "length");
    } else if (form != "empty") {
      std::string bounds = payload + (form == "large" ? "slice.range" : "slice");
      int64_t lower = number(bounds + ".lowerBound");
      count = number(bounds + ".upperBound") - lower;
      start = Place::at(at(payload + "storage._bytes").place.word(reader.memory) + lower -
                        number(payload + "storage._offset"));
    }
    if (count < 0)
      fail("not data");
    Node node = Node::elements(*scalarType(type.runtime, "UInt8", {}), start, count);
    node.value.head = counted(count, "byte");
    return node;
  }

  Node duration() const {
    constexpr size_t places = 18;
    llvm::APInt attoseconds(
        128, {static_cast<uint64_t>(number("_low")), static_cast<uint64_t>(number("_high"))});
    std::string digits = llvm::toString(attoseconds.abs(), 10, false);
    digits.insert(0, places + 1 - std::min(digits.size(), places + 1), '0');
    digits.insert(digits.size() - places, ".");
    digits.erase(std::max(digits.find_last_not_of('0'), digits.find('.') + 1) + 1);
    return Node::leaf((attoseconds.isNegative() ? "-" : "") + digits + " seconds");
  }

  Node mutex() const {
    Node node;
    Slot value = at("value");
    value.name = "value";
    node.setChildren(Shape::Fields, {value});
    node.explain = [lock = at("handle")](Sketch &sketch) {
      sketch.part(lock.place, lock.type->extent().size, "lock", "zero when nobody holds it");
    };
    return node;
  }

  Node task() const {
    Node node = reader.open(at("_task"));
    node.value.type = type.name();
    return node;
  }

  /// Numbers and collections have boxes of their own, which keep the value under another name.
  Node anyHashable() const {
    std::optional<Slot> plain = attempt([&] { return at("_box._baseHashable"); });
    Slot base = plain ? *plain : at("_box._value");
    if (!base.type)
      fail("not a value");
    Node node = reader.openInside(*base.type, base.place);
    if (node.value.dynamicType.empty())
      node.value.dynamicType = base.type->name();
    node.value.type = type.name();
    if (node.value.count == 0 && !node.explain)
      node.explain = [base, head = node.value.head](Sketch &sketch) {
        sketch.part(base.place, base.type->extent().size, "value",
                    base.type->name() + " = " + head);
      };
    if (Node box = reader.open(at("_box")); box.explain)
      node.explainFirst(box.explain);
    return node;
  }

  Node vector() const {
    uint64_t count = 0;
    if (llvm::StringRef(type.id.nominal->path()).substr(4).getAsInteger(10, count) ||
        type.id.arguments.empty())
      fail("not a vector");
    return Node::elements(*type.id.arguments[0], place, count);
  }
};

using Read = Node (LibraryValue::*)() const;

Read readerOf(const Nominal &nominal) {
  std::string name = nominal.path();
  if (nominal.module == "Synchronization" && name == "Mutex")
    return &LibraryValue::mutex;
  if (nominal.module == "Swift" || nominal.module == "_Concurrency")
    return llvm::StringSwitch<Read>(name)
        .Case("AnyHashable", &LibraryValue::anyHashable)
        .Case("Duration", &LibraryValue::duration)
        .Case("Task", &LibraryValue::task)
        .Cases("Range", "ClosedRange", &LibraryValue::range)
        .StartsWith("SIMD", &LibraryValue::vector)
        .Default(nullptr);
  if (nominal.module == "Foundation" || nominal.module == "FoundationEssentials")
    return llvm::StringSwitch<Read>(name)
        .Case("Date", &LibraryValue::date)
        .Case("UUID", &LibraryValue::uuid)
        .Case("URL", &LibraryValue::url)
        .Case("Data", &LibraryValue::data)
        .Default(nullptr);
  return nullptr;
}

} // namespace

void presentLibraryValue(const SwiftType &type, const Place &place, Node &node, Reader &reader) {
  if (Read read = readerOf(*type.id.nominal))
    if (auto better = attempt([&] { return (LibraryValue{type, place, node, reader}.*read)(); }))
      node = std::move(*better);
}

} // namespace closure::swift
