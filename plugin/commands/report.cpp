#include "commands/heap_command.h"
#include "heap/survey.h"
#include "host/dead_captures.h"

namespace closure {
namespace {

template <class Visit> void forEachSection(const heap::Survey &survey, Visit visit) {
  visit("list", "Live closures", survey.census);
  visit("cycles", "Cycles", survey.cycles);
  visit("check", "Dead captures", survey.findings);
}

class Report final : public HeapCommand {
  void declare(Options &options) override {
    HeapCommand::declare(options);
    options.flag("--with-text", addsText, "Put the text in the JSON too, as `text`");
  }

  std::string inspect(Session &session, Finder &) override {
    ProcessSpace space(session.debuggee());
    heap::Survey survey = heap::takeSurvey(space, Fates(session.debuggee()));
    for (const heap::Finding &finding : survey.findings.findings)
      remember(session, finding.example);
    auto text = [&](Lines &lines) {
      forEachSection(survey, [&, isFirst = true](const char *, const char *heading,
                                                 const auto &result) mutable {
        if (!std::exchange(isFirst, false))
          lines.add(0, {});
        lines.add(0, {{format("== {0}", heading), Tone::Name}});
        renderHeap(lines, result);
      });
    };
    auto fields = [&](Json &json) {
      forEachSection(survey, [&](const char *command, const char *, const auto &result) {
        json.attributeObject(command, [&] { renderHeap(json, result); });
      });
      if (!addsText)
        return;
      Lines lines(false);
      text(lines);
      json.text("text", lines.take());
    };
    return print(fields, text);
  }

  bool addsText = false;
};

} // namespace

const CommandInfo reportCommand{"report", "Run list, cycles and check on one scan of the heap.",
                                "closure report [-j [--with-text]]",
                                R"(  (lldb) closure report
  == Live closures
      count     bytes  closure
          1      24 B  closure #1 in main() at main.swift:40

  == Cycles
  No cycles through closures in 12 allocations.

  == Dead captures
  No dead captures in 12 allocations.
)",
                                makeCommand<Report>};

} // namespace closure
