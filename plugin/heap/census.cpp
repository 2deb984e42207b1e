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

Census groupTallies(const Graph &graph, const std::optional<SourceLine> &at) {
  std::map<SourceKey, Group> groups;
  for (const Tally &tally : graph.tallies) {
    const Function &function = tally.site->function;
    if (at && !at->matches(function))
      continue;
    Group &group = groups.try_emplace(keyOf(function), Group{function}).first->second;
    // The tallies are in no order, and the name of a line must not depend on that.
    if (function.name < group.function.name)
      group.function = function;
    group.count += tally.count;
    group.bytes += tally.bytes;
  }
  Census census{.coverage = graph.coverage};
  llvm::append_range(census.groups, llvm::make_second_range(groups));
  sortGroups(census.groups);
  return census;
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

Census censusOf(const Graph &graph) { return groupTallies(graph, std::nullopt); }

Census takeCensus(AddressSpace &space, const std::optional<SourceLine> &at, uint64_t maxInstances) {
  Graph graph(space, {.keepsEdges = false,
                      .lists = [&](const Site &site) { return at && at->matches(site.function); },
                      .maxListed = maxInstances});
  Census census = groupTallies(graph, at);
  if (at)
    llvm::transform(graph.listed, std::back_inserter(census.instances.emplace()),
                    std::mem_fn(&Instance::listed));
  return census;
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
