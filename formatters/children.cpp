#include "formatters/children.h"

#include "core/text.h"
#include "formatters/carrier.h"
#include "formatters/lldb_value.h"
#include "formatters/locate.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBType.h>

namespace closure {
namespace {

/// LLDB's counts and indexes pass through an `int`.
constexpr uint64_t maxChildren = INT32_MAX;

/// Gives `ours` the parent's node. If there is none to be had, `raw` answers.
template <class Ours, class Raw> auto withNode(const lldb::SBValue &parent, Ours ours, Raw raw) {
  auto answer = attempt([&]() -> std::optional<decltype(raw())> {
    Shown shown(parent, {});
    Node node = shown.slot ? shown.reader.open(*shown.slot) : Node();
    bool isRead = shown.slot && (node.value.unavailable.empty() || shown.isCarrier());
    // The raw `context` of a Swift closure may be garbage.
    if (!isRead && !shown.isSwiftFunction())
      return std::nullopt;
    if (!node.expands)
      node.value.count = 0;
    node.value.count = std::min(node.value.count, maxChildren);
    return ours(shown, node);
  });
  return answer && *answer ? **answer : raw();
}

/// C's numbers are LLDB's own values, which the user can edit and watch.
lldb::SBValue valueFor(Shown &shown, const Slot &slot) {
  Value value = shown.reader.open(slot).value;
  if (value.address && !std::holds_alternative<std::monostate>(value.scalar))
    if (lldb::SBType type = basicTypeNamed(shown.session.target, value.type); type.IsValid())
      return shown.value.CreateValueFromAddress(printable(slot.name).c_str(), *value.address, type);
  return makeCarrier(shown.session.debuggee(), shown.value, slot, value.address);
}

std::optional<uint32_t> indexIn(const Node &node, llvm::StringRef name) {
  if (uint64_t index = 0; name.starts_with("[") && !name.trim("[]").getAsInteger(10, index))
    return index - node.firstIndex < node.value.count ? std::optional(index - node.firstIndex)
                                                      : std::nullopt;
  std::optional<Slot> member = memberNamed(node, name);
  for (uint64_t index = node.value.count; member && index-- > 0;)
    if (childOf(node, index).name == member->name)
      return index;
  return std::nullopt;
}

} // namespace

bool isPlainNumber(const Value &value) {
  return std::visit(
      [&]<class Number>(const Number &number) {
        if constexpr (std::is_same_v<Number, bool>)
          return value.head == (number ? "true" : "false");
        else if constexpr (std::is_integral_v<Number>)
          return value.head == std::to_string(number);
        return false;
      },
      value.scalar);
}

uint32_t countChildren(lldb::SBValue parent) {
  return withNode(
      parent, [](Shown &, const Node &node) -> uint32_t { return node.value.count; },
      [&] { return parent.GetNumChildren(); });
}

lldb::SBValue childAt(lldb::SBValue parent, uint32_t index) {
  return withNode(
      parent,
      [&](Shown &shown, const Node &node) {
        if (index < node.value.count)
          return valueFor(shown, childOf(node, index));
        // Given no child, LLDB would take the subscript for one of the carrier's own array.
        if (!shown.isCarrier())
          return lldb::SBValue();
        return valueFor(shown, {.name = elementName(index),
                                .unavailable = format("out of range: it has {0}",
                                                      counted(node.value.count, "element"))});
      },
      [&] { return parent.GetChildAtIndex(index); });
}

std::optional<uint32_t> indexOfChild(lldb::SBValue parent, const char *name) {
  return withNode(
      parent, [&](Shown &, const Node &node) { return indexIn(node, name); },
      [&] {
        uint32_t index = parent.GetIndexOfChildWithName(name);
        return index == UINT32_MAX ? std::nullopt : std::optional(index);
      });
}

std::string carriedTypeName(const lldb::SBValue &carrier) {
  return withNode(
      carrier,
      [](Shown &, const Node &node) {
        return node.value.type.empty() ? "?" : printable(node.value.type);
      },
      [] { return std::string(); });
}

lldb::SBValue carriedNumber(const lldb::SBValue &carrier) {
  auto number = [](Shown &shown, const Node &node) {
    auto make = [&](uint64_t bits, const char *type) {
      return shown.value.CreateValueFromData(
          "value",
          lldb::SBData::CreateDataFromUInt64Array(lldb::eByteOrderLittle, wordSize, &bits, 1),
          basicTypeNamed(shown.session.target, type));
    };
    const Scalar &scalar = node.value.scalar;
    if (!isPlainNumber(node.value))
      return lldb::SBValue();
    if (const auto *truth = std::get_if<bool>(&scalar))
      return make(*truth ? 1 : 0, "bool");
    if (const auto *whole = std::get_if<int64_t>(&scalar))
      return make(*whole, "long");
    return make(std::get<uint64_t>(scalar), "unsigned long");
  };
  return withNode(carrier, number, [] { return lldb::SBValue(); });
}

} // namespace closure
