#include "formatters/summary.h"

#include "core/text.h"
#include "core/tree.h"
#include "formatters/children.h"
#include "formatters/locate.h"

namespace closure {
namespace {

/// No more than this fits on a line.
constexpr Limits lineLimits{.depth = 3, .children = 24, .values = 200};

std::optional<std::string> summaryOf(const lldb::SBValue &given) {
  Shown shown(given, lineLimits);
  if (!shown.slot)
    return std::nullopt;
  Value value = decode(*shown.slot, shown.reader);
  // LLDB has nothing of its own to say about a carrier, except for a number that it was given.
  if (shown.isCarrier())
    return isPlainNumber(value) ? std::nullopt : std::optional(value.summary);
  if (!value.unavailable.empty())
    return std::nullopt;
  // A thunk keeps the body in its context too.
  if (value.closure && value.closure->contextIsUnknown && value.closure->function.name.empty())
    return value.summary + " [body and captures unknown]";
  if (value.closure && value.count == 0 &&
      (value.closure->contextIsUnknown ||
       (value.closure->context && !value.closure->notes.empty())))
    return value.summary + " [captures unknown]";
  return value.summary;
}

} // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): LLDB fixes the signature.
bool writeSummary(lldb::SBValue value, lldb::SBTypeSummaryOptions, lldb::SBStream &stream) {
  try {
    std::optional<std::string> summary = summaryOf(value);
    if (summary)
      stream.Printf("%s", printable(*summary).c_str());
    return summary.has_value();
  } catch (const std::exception &) {
    return false;
  }
}

} // namespace closure
