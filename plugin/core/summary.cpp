#include "core/summary.h"

#include <llvm/ADT/StringExtras.h>

namespace closure {
namespace {

constexpr size_t lineLength = 80;
/// Kept short, so that one large capture does not push the others' names off the line.
constexpr size_t captureLength = 40;

/// The summary if it fits in `room`, or else as little as still says what the value is.
std::string fitted(const Value &value, size_t room, bool &isWhole) {
  if (!value.unavailable.empty()) {
    isWhole = false;
    // Its address alone would pass for that of a live object.
    if (value.object && value.object->state == State::Deiniting)
      return "<deinitialised>";
    if (value.referent && !value.object)
      return "<dead or unreadable>";
    return value.head.empty() ? "?" : value.head;
  }
  if (value.summary.size() <= room) {
    isWhole &= value.summaryIsWhole;
    return value.summary;
  }
  isWhole = false;
  return value.head.empty() || value.head.size() > room ? "..." : value.head;
}

bool holdsNoReference(const Value &capture) {
  return capture.mode == Mode::Weak || capture.mode == Mode::Unowned ||
         capture.mode == Mode::UnownedUnsafe;
}

std::string describeCapture(const Value &capture, bool &isWhole) {
  if (!holdsNoReference(capture))
    return capture.name + " = " + fitted(capture, captureLength, isWhole);
  std::string text = std::string(capture.mode == Mode::Weak ? "weak " : "unowned ") + capture.name;
  if (capture.object && capture.object->state == State::Live)
    return text;
  return text + " = " + fitted(capture, captureLength, isWhole);
}

std::string describeChild(const Value &parent, const Value &child, bool &isWhole) {
  if (parent.shape == Shape::Captures)
    return describeCapture(child, isWhole);
  std::string text = fitted(child, lineLength, isWhole);
  bool isNumbered = child.name.empty() || child.name[0] == '[' || llvm::isDigit(child.name[0]);
  if (isNumbered)
    return text;
  return child.name + (parent.shape == Shape::Payload ? ": " : " = ") + text;
}

std::string listChildren(Value &value) {
  std::string list;
  uint64_t listed = 0;
  for (const Value &child : value.children) {
    std::string item = describeChild(value, child, value.summaryIsWhole);
    if (listed > 0 && list.size() + item.size() > lineLength)
      break;
    list += (listed++ > 0 ? ", " : "") + item;
  }
  if (listed < value.count) {
    value.summaryIsWhole = false;
    list += listed > 0 ? ", ..." : "...";
  }
  return list;
}

} // namespace

void summarise(Value &value, const char *brackets) {
  if (!value.unavailable.empty()) {
    value.summary = value.head + (value.head.empty() ? "<" : " <") + value.unavailable + ">";
  } else if (!value.link.empty()) {
    value.summary = value.head + " (see " + value.link + ")";
  } else if (value.shape == Shape::Entry) {
    value.summary = fitted(value.children[0], lineLength, value.summaryIsWhole) + ": " +
                    fitted(value.children[1], lineLength, value.summaryIsWhole);
  } else if (value.shape == Shape::Leaf || !brackets || (value.count == 0 && !value.head.empty())) {
    value.summary = value.head;
  } else {
    bool spaced = !value.head.empty() && value.shape != Shape::Payload;
    value.summary =
        value.head + (spaced ? " " : "") + brackets[0] + listChildren(value) + brackets[1];
  }
  // A closure has more to tell than any one line holds.
  value.summaryIsWhole &= !value.closure || !value.link.empty();
}

} // namespace closure
