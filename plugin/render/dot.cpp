#include "render/dot.h"

#include "core/error.h"
#include "core/text.h"
#include "render/heap_text.h"
#include "render/text.h"

#include <llvm/ADT/StringMap.h>

namespace closure {
namespace {

constexpr const char *objectStyle = R"(fillcolor="#e8f0fb", color="#4a6fa5")";
constexpr const char *closureStyle = R"(fillcolor="#fff4d6", color="#b8860b")";
constexpr const char *rootStyle =
    R"(fillcolor="#e6f4e6", color="#4a8a4a", shape=cds, margin="0.25,0.15")";
constexpr const char *valueStyle = R"(fillcolor="white", color="#bbbbbb")";
constexpr const char *strongStyle = "penwidth=1.6";
constexpr const char *weakStyle =
    R"(style=dashed, arrowhead=empty, color="#777777", fontcolor="#555555")";
constexpr const char *guessStyle = R"(style=dotted, color="#777777", fontcolor="#555555")";
constexpr const char *fixStyle = R"(penwidth=2.6, color="#c62828", fontcolor="#c62828")";

/// Graphviz reads backslash sequences and entities within a quoted string.
std::string label(llvm::ArrayRef<std::string> rows) {
  std::string text;
  for (const std::string &row : rows) {
    if (!text.empty() && !row.empty())
      text += "\\n";
    for (char c : printable(row)) {
      if (c == '"' || c == '\\')
        text += '\\';
      text += c == '&' ? "&amp;" : std::string(1, c);
    }
  }
  return "label=\"" + text + "\"";
}

/// For an edge. A wide label pushes nodes apart and out of its group, and an unindented one touches
/// its line.
std::vector<std::string> wrapped(llvm::ArrayRef<std::string> rows) {
  constexpr size_t width = 32;
  std::vector<std::string> lines;
  for (llvm::StringRef row : rows) {
    while (!row.empty()) {
      size_t end = row.size() > width ? row.take_front(width).rfind(' ') : row.size();
      if (end == llvm::StringRef::npos)
        end = std::min(row.find(' '), row.size());
      lines.push_back("  " + row.take_front(end).str());
      row = row.drop_front(end).ltrim(' ');
    }
  }
  return lines;
}

class Picture {
public:
  /// A node with the same key, unless that is empty, is the same node.
  size_t node(const std::string &key, llvm::ArrayRef<std::string> rows, const char *style) {
    if (!key.empty())
      if (auto [known, isNew] = keys.try_emplace(key, count); !isNew)
        return known->second;
    text += format("  n{0} [{1}, {2}];\n", count, label(rows), style);
    return count++;
  }

  void edge(size_t from, size_t to, llvm::ArrayRef<std::string> rows, const char *style) {
    std::string line =
        format("  n{0} -> n{1} [{2}, {3}];\n", from, to, label(wrapped(rows)), style);
    if (text.find(line) == std::string::npos)
      text += line;
  }

  /// Groups share no nodes, and lie one below the other.
  void beginGroup(const std::string &title) {
    keys.clear();
    groupStart = count;
    text +=
        format("  subgraph cluster{0} {{\n  {1}; margin=14; color=\"#cccccc\"; style=rounded;\n",
               count, label(title));
  }
  void endGroup() {
    text += "  }\n";
    if (*groupStart > 0)
      placeBelow(*groupStart);
  }
  void placeBelow(size_t node) {
    text += format("  n{0} -> n{1} [style=invis];\n", node - 1, node);
  }

  std::string finish(const heap::Coverage &coverage = {}) const {
    std::vector<std::string> gaps;
    gaps.reserve(coverage.gaps.size());
    for (const std::string &gap : coverage.gaps)
      gaps.push_back("Incomplete: " + gap);
    // Side by side, Graphviz reverses groups, lines up their nodes and forgets the labels of loops.
    std::string direction = groupStart ? "TB; nodesep=0.5" : "LR";
    return "digraph closures {\n  rankdir=" + direction + "; fontname=\"Helvetica\"; " +
           label(gaps) +
           ";\n  node [shape=box, style=\"rounded,filled\", fontname=\"Helvetica\"];\n"
           "  edge [fontname=\"Helvetica\", fontsize=11];\n" +
           text + "}\n";
  }

  size_t holder(const heap::Step &step) {
    return node(hex(step.from) + holderOf(step),
                {holderOf(step),
                 step.function && !step.function->location().empty() ? step.function->name : ""},
                step.function ? closureStyle : objectStyle);
  }

  /// Draws the steps from the node `from` to the node `end`.
  void chain(llvm::ArrayRef<heap::Step> steps, size_t from, size_t end,
             std::optional<size_t> fix = std::nullopt) {
    for (auto [index, step] : llvm::enumerate(steps)) {
      size_t to = index + 1 < steps.size() ? holder(steps[index + 1]) : end;
      const char *style = step.isGuess ? guessStyle : strongStyle;
      edge(std::exchange(from, to), to,
           {(step.function ? "captures " : "") + step.via + (step.isGuess ? " (a guess)" : ""),
            step.omitted ? format("and {0} more", step.omitted) : "",
            index == fix ? "fix: " + step.advice : ""},
           index == fix ? fixStyle : style);
    }
  }

  size_t value(const Value &shown) {
    if (shown.closure) {
      const Closure &closure = *shown.closure;
      return node(closure.context
                      ? "closure" + hex(closure.context->address) + closure.function.shortName()
                      : "",
                  {holderOf({.function = closure.function}),
                   closure.function.location().empty() ? "" : closure.function.name},
                  closureStyle);
    }
    if (!isDrawnApart(shown))
      return node("", {abridged(shown.type), shown.summary}, valueStyle);
    return node(isObject(shown) ? hex(shown.object->address) : "",
                {abridged(shown.dynamicType.empty() ? shown.type : shown.dynamicType), shown.head,
                 isObject(shown) ? describeCounts(*shown.object, false) : ""},
                objectStyle);
  }

  /// Every capture is drawn, but of an object's fields only those that lead somewhere.
  void children(const Value &parent, size_t from) {
    for (const Value &child : parent.children) {
      if (!parent.closure && !isDrawnApart(child))
        continue;
      size_t to = value(child);
      bool isWeak = child.mode && child.mode != Mode::Strong && child.mode != Mode::Value &&
                    child.mode != Mode::Box;
      edge(from, to,
           {child.name +
            (child.mode && child.mode != Mode::Value ? format(" ({0})", nameOf(*child.mode)) : "")},
           isWeak ? weakStyle : strongStyle);
      children(child, to);
    }
  }

private:
  static bool isObject(const Value &shown) {
    return shown.object && shown.object->kind != "storage" && shown.object->kind != "box" &&
           shown.head != "nil";
  }
  static bool isDrawnApart(const Value &shown) {
    return shown.closure || isObject(shown) || llvm::any_of(shown.children, isDrawnApart);
  }

  std::string text;
  size_t count = 0;
  std::optional<size_t> groupStart;
  llvm::StringMap<size_t> keys;
};

} // namespace

std::string renderDot(const Value &value) {
  Picture picture;
  size_t root = picture.node("", value.name, rootStyle);
  size_t first = picture.value(value);
  picture.edge(root, first, {}, strongStyle);
  picture.children(value, first);
  return picture.finish();
}

std::string renderDot(const heap::Cycles &cycles) {
  constexpr size_t maxDrawn = 20;
  Picture picture;
  if (cycles.cycles.empty())
    picture.node("", std::string("No cycles through closures were found"), valueStyle);
  for (const heap::Cycle &cycle : llvm::ArrayRef(cycles.cycles).take_front(maxDrawn)) {
    picture.beginGroup(counted(cycle.count, cycle.isLeaked ? "leaked cycle" : "reachable cycle") +
                       ", " + counted(cycle.bytes, "byte"));
    size_t first = picture.holder(cycle.steps[0]);
    picture.chain(cycle.steps, first, first, cycle.breakAt);
    picture.endGroup();
  }
  if (cycles.cycles.size() > maxDrawn)
    picture.placeBelow(picture.node(
        "", format("and {0} more shapes", cycles.cycles.size() - maxDrawn), valueStyle));
  return picture.finish(cycles.coverage);
}

std::string renderDot(const heap::Holders &holders) {
  Picture picture;
  size_t goal = picture.node("", {holders.name, holders.isLeaked ? "leaked" : ""}, objectStyle);
  for (const heap::Path &path : holders.paths) {
    size_t root = picture.node(describeRoot(path.root),
                               {path.root.kind + " " + path.root.name, path.root.place}, rootStyle);
    auto capture = llvm::find_if(llvm::reverse(path.steps),
                                 [](const heap::Step &step) { return !step.advice.empty(); });
    picture.chain(path.steps, root, goal,
                  capture == path.steps.rend()
                      ? std::nullopt
                      : std::optional<size_t>(&*capture - path.steps.data()));
    if (path.steps.empty())
      picture.edge(root, goal, {}, path.isGuess ? guessStyle : strongStyle);
  }
  return picture.finish(holders.coverage);
}

} // namespace closure
