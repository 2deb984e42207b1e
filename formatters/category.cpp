#include "formatters/category.h"

#include "formatters/carrier.h"
#include "formatters/summary.h"
#include "formatters/wrapper_types.h"

#include <lldb/API/SBTypeCategory.h>
#include <lldb/API/SBTypeFormat.h>
#include <lldb/API/SBTypeNameSpecifier.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBTypeSynthetic.h>

namespace closure {
namespace {

constexpr const char *categoryName = "closure";

/// A formatter hides LLDB's own even when it declines a value, so each pattern must be exact.
struct Family {
  std::string pattern;
  uint32_t options;
  /// Of the summary. Null if there is none.
  const char *description;
  const char *provider = "Provider";
};

/// The parentheses are balanced, so that a tuple which starts with a function does not match.
std::string swiftFunctionPattern() {
  constexpr unsigned maxNesting = 6;
  std::string list = R"(\([^()]*\))";
  for (unsigned depth = 1; depth < maxNesting; ++depth)
    list = R"(\(([^()]|)" + list + R"()*\))";
  std::string attribute =
      R"(@[^ (]+|@convention\((c|block|swift)[^)]*\)|@isolated\(any\)|nonisolated\([a-z]+\))";
  return "((" + attribute + ") )*" + list + R"(( async)?( throws(\(.+\))?)? -> .+)";
}

constexpr uint32_t aggregate = lldb::eTypeOptionCascade | lldb::eTypeOptionSkipPointers;
/// LLDB's value for these is a code address, which the summary replaces.
constexpr uint32_t pointer = aggregate | lldb::eTypeOptionHideValue;

Family swiftFunctions() { return {"^" + swiftFunctionPattern() + "$", pointer, "Swift closure"}; }

std::vector<Family> families() {
  std::vector<Family> all{
      swiftFunctions(),
      // LLDB's summary of an optional already asks for that of the value inside.
      {R"(^Swift\.Optional<)" + swiftFunctionPattern() + ">$", aggregate, nullptr},
      {R"(^[^(]*\(\^[a-z ]*\)\(.*\)$)", pointer, "block"},
      // Through typedefs this would match most of C's structs.
      {R"(\(unnamed (class|struct)\)$)", lldb::eTypeOptionSkipPointers, "C++ lambda"},
      {carrierPattern, lldb::eTypeOptionSkipPointers, "part of a closure", "CarrierProvider"},
  };
  for (const std::string &pattern : wrapperPatterns())
    all.push_back({pattern, aggregate, "C++ callable"});
  return all;
}

lldb::SBTypeNameSpecifier typesOf(const Family &family) { return {family.pattern.c_str(), true}; }

} // namespace

void addSummaries(lldb::SBDebugger &debugger) {
  lldb::SBTypeCategory category = debugger.CreateCategory(categoryName);
  if (category.GetNumSummaries() > 0)
    return;
  for (const Family &family : families())
    if (family.description)
      category.AddTypeSummary(
          typesOf(family),
          lldb::SBTypeSummary::CreateWithCallback(
              writeSummary, family.options | lldb::eTypeOptionHideChildren, family.description));
  // An editor puts LLDB's value before the summary, and that is a thunk's whole name.
  category.AddTypeFormat(typesOf(swiftFunctions()),
                         lldb::SBTypeFormat(lldb::eFormatHex, lldb::eTypeOptionCascade));
  category.SetEnabled(true);
}

void addChildren(lldb::SBDebugger &debugger, const char *module) {
  lldb::SBTypeCategory category = debugger.CreateCategory(categoryName);
  for (const Family &family : families())
    category.AddTypeSynthetic(
        typesOf(family), lldb::SBTypeSynthetic::CreateWithClassName(
                             format("{0}.{1}", module, family.provider).c_str(), family.options));
}

} // namespace closure
