#include "cxx/instances.h"

#include "cxx/code.h"
#include "cxx/spelling.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <set>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// The major version, if GCC made the unit.
std::optional<unsigned> gccVersionOf(llvm::DWARFUnit &unit) {
  llvm::SmallVector<llvm::StringRef> parts;
  unsigned version = 0;
  bool matches = llvm::Regex("^GNU [^ ]+ ([0-9]+)").match(producerOf(unit.getUnitDIE()), &parts);
  return matches && !parts[1].getAsInteger(10, version) ? std::optional(version) : std::nullopt;
}

/// The callables of this thunk that are described as `instance`'s is, in the order of the source.
/// Empty if their names do not fix an order.
std::vector<std::string> namesakesInSymbols(const Instance &instance, bool numbersAllLambdas) {
  std::string description = describeDemangled(instance.callable);
  std::map<unsigned, std::string> byNumber;
  std::set<std::string> scopes;
  std::set<std::string> parameters;
  llvm::StringSet<> seen;
  bool clashes = false;
  instance.image->module().symbols().forEach([&](const Symbol &symbol) {
    std::optional<Instance> other =
        parseInstance(*instance.row, *instance.thunk, *instance.image, symbol);
    if (!other || symbol.name.contains(".cold") ||
        describeDemangled(other->callable) != description)
      return;
    // The first is `'lambda'(int)`, and the second `'lambda0'(int)`.
    llvm::StringRef own = withoutScopes(other->callable);
    scopes.insert(other->callable.substr(0, other->callable.size() - own.size()));
    unsigned number = 0;
    if (own.consume_front("'lambda") && !own.consumeInteger(10, number))
      ++number;
    parameters.insert(own.str());
    clashes |= !seen.insert(symbol.name).second ||
               byNumber.try_emplace(number, other->callable).first->second != other->callable;
  });
  if (clashes || scopes.size() != 1 || (parameters.size() > 1 && !numbersAllLambdas))
    return {};
  auto ordered = llvm::make_second_range(byNumber);
  return {ordered.begin(), ordered.end()};
}

/// One instance of the template for each callable that is described so, in the order of the source.
std::vector<Die> namesakesInUnit(const Instance &instance, llvm::DWARFUnit &unit) {
  std::string description = describeDemangled(instance.callable);
  std::map<std::pair<uint32_t, uint64_t>, Die> byPosition;
  for (const llvm::DWARFDebugInfoEntry &raw : unit.dies()) {
    Die entry(&unit, &raw);
    if ((entry.getTag() != DW_TAG_subprogram && !isClass(entry)) ||
        withoutArguments(nameOf(entry)) != instance.thunk->templateName)
      continue;
    Die callable = callableIn(entry, *instance.thunk);
    if (!callable ||
        (isLambda(callable) ? lambdaOf(callable).name : typeNameOf(callable)) != description)
      continue;
    Die first =
        byPosition
            .try_emplace({lineOf(callable), toUnsigned(callable.find(DW_AT_decl_column), 0)}, entry)
            .first->second;
    if (callableIn(first, *instance.thunk) != callable)
      return {};
  }
  auto ordered = llvm::make_second_range(byPosition);
  return {ordered.begin(), ordered.end()};
}

/// GCC gives a thunk over a local type no linkage name, and folding takes away its address. But it
/// numbers the lambdas of a function in order, so where there are as many symbols as entries, the
/// two lists pair up.
Die matchByOrder(const Instance &instance) {
  // Later versions number the lambdas of each signature apart.
  constexpr unsigned lastToNumberAll = 12;
  Die found;
  auto search = [&](llvm::DWARFUnit &unit) {
    std::optional<unsigned> version = gccVersionOf(unit);
    std::vector<Die> entries = version ? namesakesInUnit(instance, unit) : std::vector<Die>();
    if (entries.empty())
      return false;
    std::vector<std::string> names = namesakesInSymbols(instance, *version <= lastToNumberAll);
    if (auto own = std::ranges::find(names, instance.callable);
        own != names.end() && names.size() == entries.size())
      found = entries[own - names.begin()];
    return true;
  };
  DebugInfo &debugInfo = instance.image->module().debugInfo();
  if (llvm::DWARFUnit *near = debugInfo.unitAt(instance.symbol.address); near && !search(*near))
    debugInfo.findUnit(search);
  return found;
}

} // namespace

std::optional<Instance> parseInstance(const Wrapper &row, const Wrapper::Thunk &thunk, Image &image,
                                      const Symbol &symbol) {
  if (!thunk.templateName || !symbol.name.contains(thunk.templateName))
    return std::nullopt;
  std::string name = demangledName(symbol.name);
  std::vector<llvm::StringRef> parts = splitOutside(name, "::");
  if (parts.empty() || parts[0] != llvm::StringRef(row.name).split("::").first)
    return std::nullopt;
  Instance instance{&row, &thunk, &image, symbol};
  for (llvm::StringRef part : llvm::ArrayRef(parts).take_back(2)) {
    // libc++ puts an ABI tag before the arguments.
    bool isTemplate = withoutArguments(part).split('[').first == thunk.templateName;
    for (auto [index, argument] : llvm::enumerate(argumentsOf(part))) {
      if (isTemplate && index == thunk.argument)
        instance.callable = llvm::StringRef(argument).rtrim("&").str();
      else if (!argument.contains("'lambda") && parseSignature(argument))
        instance.signature = tidy(argument);
    }
  }
  if (instance.callable.ends_with(" const"))
    instance.callable.resize(instance.callable.rfind(' '));
  return instance.callable.empty() ? std::nullopt : std::optional(instance);
}

Die templateOf(const Instance &instance) {
  Die function = definitionOf(*instance.image, instance.symbol);
  if (!function)
    return matchByOrder(instance);
  for (Die entry : {function, parentOf(function)})
    if (withoutArguments(nameOf(entry)) == instance.thunk->templateName)
      return entry;
  return {};
}

Die callableIn(Die entry, const Wrapper::Thunk &thunk) {
  std::vector<Die> parameters = templateParametersOf(entry);
  if (thunk.argument >= parameters.size())
    return {};
  Die type = unqualified(typeOf(parameters[thunk.argument]));
  bool isReference = type && (type.getTag() == DW_TAG_reference_type ||
                              type.getTag() == DW_TAG_rvalue_reference_type);
  return isReference ? unqualified(typeOf(type)) : type;
}

} // namespace closure::cxx
