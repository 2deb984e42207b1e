#include "render/heap_text.h"

#include "core/error.h"
#include "core/text.h"
#include "render/text.h"

#include <llvm/ADT/StringExtras.h>

namespace closure {
namespace {

std::string amount(uint64_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB"};
  size_t unit = 0;
  for (; bytes >= 10'000 && unit + 1 < units.size(); ++unit)
    bytes = (bytes + 500) / 1000;
  return format("{0} {1}", bytes, units[unit]);
}

/// What `show` and `why` take to find this closure.
std::string argumentFor(const heap::Listed &listed) {
  return listed.address ? "--address " + hex(*listed.address) : "--object " + hex(listed.context);
}

/// Says that there is nothing, or only that nothing was seen.
void addNone(Lines &lines, const char *things, const heap::Coverage &coverage) {
  if (coverage.gaps.empty())
    lines.add(0, {format("No {0} in {1}.", things, counted(coverage.allocations, "allocation"))});
  else
    lines.add(0,
              {{format("No {0} in what could be seen, but there may be some in the rest.", things),
                Tone::Warning}});
}

void addGaps(Lines &lines, const heap::Coverage &coverage) {
  for (const std::string &gap : coverage.gaps)
    lines.add(0, {{"Incomplete: " + gap, Tone::Warning}});
}

void addSteps(Lines &lines, const std::vector<heap::Step> &steps, const std::string &end) {
  for (auto [index, step] : llvm::enumerate(steps)) {
    bool isLast = index + 1 == steps.size();
    Spans spans;
    if (step.function)
      spans = {"captures ",
               {step.via.empty() ? "it" : step.via, Tone::Name},
               step.isGuess ? "" : " strongly"};
    else if (!step.via.empty())
      spans = {{llvm::isAlpha(step.via[0]) || step.via[0] == '_' || !llvm::isASCII(step.via[0])
                    ? "." + step.via
                    : step.via,
                Tone::Name}};
    spans.emplace_back(spans.empty() ? "-> " : " -> ");
    if (step.omitted > 0)
      spans.emplace_back(format("({0} more) -> ", step.omitted), Tone::Faint);
    spans.emplace_back(isLast ? end : holderOf(steps[index + 1]), Tone::Type);
    if (step.isGuess)
      spans.emplace_back("  (a guess)", Tone::Warning);
    lines.add(2, spans);
  }
}

const char *howHeld(const heap::Cycle &cycle) {
  return cycle.endsWithTask ? ", for as long as the task has not finished"
                            : ", still referred to from outside";
}

/// Offsets within a task's frames mean nothing to a reader, and several frames hold the same value.
std::vector<heap::Path> withoutTaskFrames(const std::vector<heap::Path> &paths) {
  std::vector<heap::Path> kept;
  for (heap::Path path : paths) {
    bool isTask = path.root.kind == "task" && !path.steps.empty();
    if (isTask) {
      auto rest = std::find_if(path.steps.begin() + 1, path.steps.end(),
                               [](const heap::Step &step) { return step.type != "memory"; });
      path.steps.erase(path.steps.begin() + 1, rest);
      path.steps[0].via.clear();
    }
    auto isSame = [&](const heap::Path &other) {
      return std::ranges::equal(path.steps, other.steps, [](const auto &a, const auto &b) {
        return a.from == b.from && a.via == b.via;
      });
    };
    if (!isTask || llvm::none_of(kept, isSame))
      kept.push_back(std::move(path));
  }
  return kept;
}

} // namespace

std::string holderOf(const heap::Step &step) {
  if (!step.function)
    return step.type == "memory" ? "memory at " + hex(step.from) : abridged(step.type);
  std::string location = step.function->location();
  return location.empty()
             ? abridged(step.function->name) + (step.function->name.empty() ? "closure" : "")
             : "closure at " + location;
}

std::string describeRoot(const heap::Root &root) {
  if (root.kind == "task")
    return root.name;
  return root.kind + " " + root.name + (root.place.empty() ? "" : " in " + root.place);
}

std::string describeFix(const heap::Step &step) {
  std::string where = step.function->shortName();
  return step.advice + (where.empty() ? "" : " at " + where);
}

void renderHeap(Lines &lines, const heap::Census &census) {
  if (census.groups.empty())
    addNone(lines, census.instances ? "live closures from that line" : "live closures",
            census.coverage);
  if (census.groups.empty() && census.instances)
    lines.add(0, {{"If `closure list` shows one without a line, give --at its name in quotes.",
                   Tone::Faint}});
  bool hasChanges = !census.groups.empty() && census.groups[0].change;
  auto columns = [&](const std::string &count, const std::string &change,
                     const std::string &bytes) {
    return format("{0,9}", count) + (hasChanges ? format("{0,9}", change) : "") +
           format("{0,10}  ", bytes);
  };
  if (!census.groups.empty())
    lines.add(0, {{columns("count", "change", "bytes") + "closure", Tone::Faint}});
  for (const heap::Group &group : census.groups) {
    int64_t change = group.change.value_or(0);
    Spans spans = describeFunction(group.function);
    spans.insert(spans.begin(),
                 {columns(std::to_string(group.count),
                          change == 0 ? "" : (change > 0 ? "+" : "") + std::to_string(change),
                          amount(group.bytes)),
                  change > 0 ? Tone::Warning : Tone::Plain});
    lines.add(0, spans);
  }
  if (census.instances && !census.instances->empty()) {
    lines.add(0, {{"Give one of these to `closure show` or `closure why`:", Tone::Faint}});
    for (const heap::Listed &listed : *census.instances)
      lines.add(1, {argumentFor(listed)}, "context " + hex(listed.context));
    uint64_t count = 0;
    for (const heap::Group &group : census.groups)
      count += group.count;
    if (count > census.instances->size())
      lines.add(1, {{format("... {0} more (-A shows them)", count - census.instances->size()),
                     Tone::Faint}});
  }
  addGaps(lines, census.coverage);
}

void renderHeap(Lines &lines, const heap::Cycles &cycles) {
  if (cycles.cycles.empty())
    addNone(lines, "cycles through closures", cycles.coverage);
  for (const heap::Cycle &cycle : cycles.cycles) {
    if (&cycle != cycles.cycles.data())
      lines.add(0, {});
    lines.add(0, {{format("{0} of this shape, {1}{2}:",
                          counted(cycle.count, cycle.isLeaked ? "leaked cycle" : "cycle"),
                          amount(cycle.bytes), cycle.isLeaked ? "" : howHeld(cycle)),
                   cycle.isLeaked ? Tone::Warning : Tone::Plain}});
    const heap::Step &first = cycle.steps[0];
    lines.add(1, {{holderOf(first), Tone::Type}}, "one is at " + hex(first.from));
    addSteps(lines, cycle.steps, "back to the " + holderOf(first));
    if (cycle.breakAt)
      lines.add(1, {"To break it: ", {describeFix(cycle.steps[*cycle.breakAt]), Tone::Location}});
  }
  addGaps(lines, cycles.coverage);
}

void renderHeap(Lines &lines, const heap::Holders &holders) {
  std::string title;
  if (holders.name != hex(holders.address))
    title =
        (holders.name.starts_with("0x") ? ", whose context is at " : " at ") + hex(holders.address);
  if (holders.strong)
    title +=
        format(": {0} of {1} found", holders.found, counted(*holders.strong, "strong reference"));
  lines.add(0, {{holders.name, Tone::Name}, title});
  if (holders.isLeaked)
    lines.add(
        1, {{"It is leaked: only a cycle keeps it alive. `closure cycles` shows how to break it.",
             Tone::Warning}});
  else if (holders.paths.empty())
    lines.add(1, {{"No global, stack or register leads to it. It was retained and never released, "
                   "or is in a cycle through memory of no known type.",
                   Tone::Warning}});
  for (const heap::Path &path : withoutTaskFrames(holders.paths)) {
    bool namesStart = !path.steps.empty() && path.steps[0].type != "Task";
    lines.add(1, {{describeRoot(path.root), Tone::Location},
                  namesStart ? " -> " : "",
                  {namesStart ? holderOf(path.steps[0]) : "", Tone::Type},
                  {path.isGuess && path.root.kind != "task" &&
                           (path.startIsGuess ||
                            llvm::none_of(path.steps, std::mem_fn(&heap::Step::isGuess)))
                       ? "  (a guess)"
                       : "",
                   Tone::Warning}});
    addSteps(lines, path.steps, holders.name);
  }
  if (holders.isCut)
    lines.add(1, {{"... more paths (-c N shows up to N)", Tone::Faint}});
  addGaps(lines, holders.coverage);
}

void renderHeap(Lines &lines, const heap::Findings &findings) {
  if (findings.findings.empty())
    addNone(lines, "dead captures", findings.coverage);
  for (const heap::Finding &finding : findings.findings) {
    Spans title = describeFunction(finding.function);
    title.emplace_back(finding.count > 1 ? format(" ({0} of them)", finding.count) : "");
    lines.add(0, title);
    lines.add(1, {{finding.message, Tone::Warning}});
    lines.add(1, {{"closure show " + argumentFor(finding.example), Tone::Faint}});
  }
  addGaps(lines, findings.coverage);
}

} // namespace closure
