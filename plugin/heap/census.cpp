#include "heap/census.h"

#include "core/error.h"

namespace closure::heap {
namespace {

void sortGroups(std::vector<Group> &groups) {
  std::ranges::sort(groups, [](const Group &a, const Group &b) {
    return std::tuple(b.bytes, b.count, keyOf(a.function)) <
           std::tuple(a.bytes, a.count, keyOf(b.function));
  });
}

} // namespace

SourceKey keyOf(const Function &function) {
  bool needsName = function.location().empty() || function.name.find('#') != std::string::npos;
  return {function.file, function.line, needsName ? function.name : ""};
}

SourceLine SourceLine::parse(llvm::StringRef text) {
  if (llvm::StringRef name = text.trim(); name.contains(" in ") && !llvm::isDigit(name.back()))
    return {.name = name.str()};
  auto [file, number] = text.trim().rsplit(':');
  // A column may follow, as compilers and LLDB print one.
  if (auto [path, line] = file.rsplit(':'); !line.empty() && llvm::all_of(line, llvm::isDigit))
    std::tie(file, number) = std::pair(path, line);
  file.consume_front("./");
  SourceLine result{file.str()};
  if (file.empty() || number.trim().getAsInteger(10, result.line))
    fail("'{0}' is not a source line. Write it as `closure list` does, such as Socket.swift:12",
         text);
  return result;
}

bool SourceLine::matches(const Function &function) const {
  if (!name.empty())
    return function.name == name;
  return function.line == line && (function.file == file || function.file.ends_with("/" + file));
}

void CensusTaker::add(const Instance &instance) {
  // The local that a wrapper was made from would count each such closure twice.
  if (instance.standsAlone() && instance.storage == Storage::Stack)
    return;
  Tally &tally = tallies[reinterpret_cast<uintptr_t>(instance.site)];
  if (!tally.site)
    tally = {.site = instance.site, .isWanted = !at || at->matches(instance.site->function)};
  ++tally.count;
  tally.bytes += instance.bytes;
  if (tally.isWanted && instances.size() < maxInstances && at)
    instances.push_back(instance.listed());
}

Census CensusTaker::finish(const Coverage &coverage) {
  std::map<SourceKey, Group> groups;
  for (const Tally &tally : llvm::make_second_range(tallies)) {
    if (!tally.isWanted)
      continue;
    const Function &function = tally.site->function;
    Group &group = groups.try_emplace(keyOf(function), Group{function}).first->second;
    group.count += tally.count;
    group.bytes += tally.bytes;
  }
  Census census{.coverage = coverage};
  if (at)
    census.instances = std::move(instances);
  llvm::append_range(census.groups, llvm::make_second_range(groups));
  sortGroups(census.groups);
  return census;
}

Census takeCensus(AddressSpace &space, const std::optional<SourceLine> &at, uint64_t maxInstances) {
  CensusTaker taker(at, maxInstances);
  Graph graph(space, {.keepsEdges = false,
                      .onClosure = [&](const Instance &instance) { taker.add(instance); }});
  return taker.finish(graph.snapshot.coverage);
}

void compareWith(Census &census, const std::vector<Group> &previous) {
  std::map<SourceKey, const Group *> before;
  for (const Group &group : previous)
    if (group.count > 0)
      before[keyOf(group.function)] = &group;
  for (Group &group : census.groups) {
    auto known = before.extract(keyOf(group.function));
    group.change = static_cast<int64_t>(group.count - (known ? known.mapped()->count : 0));
  }
  for (const Group *gone : llvm::make_second_range(before))
    census.groups.push_back(
        {.function = gone->function, .change = -static_cast<int64_t>(gone->count)});
}

} // namespace closure::heap
